"""Time Fermata's commands, and compare them with the baseline or with another checkout.

    python -m benchmarks.speed [PART ...] [--against CHECKOUT]

Prints a table for docs/speed.md. Run it on a quiet machine: the ratios compare parts of one run.
"""

import argparse
import compileall
import json
import os
import platform
import secrets
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from random import Random
from statistics import median_low

import psutil
import soundfile

from benchmarks.inputs import write_logs, write_score
from benchmarks.measuring import CHECKOUT, Cost, measure
from generator.compose.models import MODEL_NAMES, model_named
from generator.config import Counts
from generator.wording import markdown_table

NIGHT, BIG_BUILD, LARGE_SITE, BASELINE_PIECES = 24, 200, 10_000, 6
SHORT_RUNS = 5  # of a command that takes seconds, whose median counts
MAIN_PARTS = ("harmonize", "first", "ratio", "night", "evaluate")
FURTHER_PARTS = ("start", "long", "compose", "check", "results", "tenfold", "train")


def _last_lines(checkout: Path, module: str, *words: object) -> list[str]:
    command = [sys.executable, "-m", module, *map(str, words)]
    return subprocess.check_output(command, cwd=checkout, text=True).splitlines()[::-1]


@dataclass
class Run:
    """Each method that is named as a part measures one thing, and adds rows to the table."""

    scratch: Path
    seed: str
    against: Path | None
    evaluate_flags: str
    shrink: int
    rows: list[list[str]] = field(default_factory=list)

    def _size(self, usual: int) -> int:
        return max(1, usual // self.shrink)

    def _folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def _note(self, work: str, cost: Cost, comparison: str = "") -> None:
        print(f"{work}: {cost}. {comparison}", file=sys.stderr)
        peak = f"{cost.peak_mb:,.0f} MB" if cost.peak_mb else ""
        self.rows.append([work, f"{cost.seconds:.2f} s", peak, comparison])

    def _compare(self, work: str, timed: Callable[[Path], Cost], runs: int = 1) -> None:
        """Time this checkout and the other in turn."""
        checkouts = [CHECKOUT, *filter(None, [self.against])]
        turns = [[timed(checkout) for checkout in checkouts] for _ in range(runs)]
        ours, *others = (median_low(costs) for costs in zip(*turns, strict=True))
        comparisons = (
            f"{theirs.seconds / ours.seconds:.2f} times as fast as the other checkout "
            f"({theirs.seconds:.2f} s, {theirs.peak_mb:,.0f} MB)"
            for theirs in others
        )
        self._note(work, ours, "".join(comparisons))

    def _build(self, home: Path, count: int, night: str = "", checkout: Path = CHECKOUT) -> Cost:
        places = ["--out", home / "site", "--archive", home / "archive", "--cache", home / "cache"]
        seed = self.seed + night
        return measure("build", *places, "--count", count, "--seed", seed, checkout=checkout)

    def _seeded(self, *words: object, checkout: Path = CHECKOUT) -> Cost:
        return measure(*words, "--seed", self.seed, "--out", self._folder(), checkout=checkout)

    def _tune(self, bars: int, voices: int = 1) -> Path:
        return write_score(self._folder() / "tune.musicxml", bars, voices, Random(self.seed))

    def warm_up(self) -> None:
        """Compile each checkout and read its libraries from the disk, before anything is timed."""
        for checkout in filter(None, [CHECKOUT, self.against]):
            compileall.compile_dir(checkout / "generator", quiet=1)
            self._seeded("harmonize", self._tune(4), checkout=checkout)

    def harmonize(self) -> None:
        tune = self._tune(16)
        work = "`harmonize`, 16 bars"
        self._compare(work, lambda at: self._seeded("harmonize", tune, checkout=at), SHORT_RUNS)

    def first(self) -> None:
        count = self._size(Counts().total)
        work = f"The first `build`, of {count} pieces"
        self._compare(work, lambda at: self._build(self._folder(), count, checkout=at))

    def ratio(self) -> None:
        home, count = self._folder(), self._size(BIG_BUILD)
        cost, site = self._build(home, count), home / "site"
        made = (path for path in site.rglob("*.mp3") if path.parent.parent.name != "banks")
        minutes = sum(soundfile.info(path).duration for path in made) / 60
        pieces = json.loads((site / "pieces.json").read_bytes())
        chorales = [site / piece["midi"] for piece in pieces if piece["kind"] == "chorale"]
        sample = chorales[: self._size(BASELINE_PIECES)]
        plain = sum(json.loads(_last_lines(CHECKOUT, "benchmarks.baseline", *sample)[0]).values())
        self._note(
            f"`build --count {count}`, with {minutes:.0f} minutes of MP3s",
            cost,
            f"{plain * minutes / cost.seconds:.1f} times as fast as the baseline "
            f"({plain:.2f} s a minute)",
        )
        self._note("`build --count 0` after it", self._build(home, 0))

    def night(self) -> None:
        pieces = self._size(LARGE_SITE)

        def timed(checkout: Path) -> Cost:
            lines = _last_lines(checkout, "benchmarks.scale", "--shortcut", "--pieces", pieces)
            return Cost.parse(next(line for line in lines if line.startswith("one more night")))

        self._compare(f"A night of {NIGHT} added to {pieces:,} pieces", timed)

    def evaluate(self) -> None:
        words = ["evaluate", *shlex.split(self.evaluate_flags)]
        self._compare(
            f"`{shlex.join(words)}`",
            lambda at: measure(*words, "--cache", self._folder(), checkout=at),
        )

    def start(self) -> None:
        self._compare("`--help`", lambda at: measure("--help", checkout=at), SHORT_RUNS)

    def long(self) -> None:
        tune = self._tune(160)
        work = "`harmonize`, 160 bars"
        self._compare(work, lambda at: self._seeded("harmonize", tune, checkout=at))

    def compose(self) -> None:
        for model in (name for name in MODEL_NAMES if not model_named(name).only_harmonizes):
            for count in self._size(4), self._size(40):
                words = ["compose", "--model", model, "--count", str(count)]
                self._note(f"`{shlex.join(words)}`", self._seeded(*words))

    def check(self) -> None:
        for bars in 16, 160:
            cost = measure("check", self._tune(bars, 4), "--out", self._folder())
            self._note(f"`check --mark`, {bars} bars", cost)

    def results(self) -> None:
        for people in self._size(100), self._size(1000):
            logs = write_logs(self._folder() / "logs", people, Random(self.seed))
            cost = measure("results", logs, "--out", self._folder())
            self._note(f"`results`, {people:,} logs", cost)

    def tenfold(self) -> None:
        from benchmarks.pages import first_views  # which needs a browser

        home, count = self._folder(), self._size(10 * Counts().total)
        build = partial(self._build, home)
        self._note(f"`build --count {count}`", build(count))
        self._note(f"A night of {NIGHT} added to those", build(self._size(NIGHT), "+"))
        for name, view in first_views(home / "site").items():
            self.rows.append([f"First view: {name}", str(view), "", ""])

    def train(self) -> None:
        # A model that only harmonizes learns from hymnals, which do not ship.
        for model in (name for name in MODEL_NAMES if not model_named(name).only_harmonizes):
            places = ["--out", self._folder(), "--cache", self._folder()]
            cost = measure("train", model, "--epochs", 1, "--device", "cpu", *places)
            self._note(f"`train {model} --epochs 1`", cost)


def report(run: Run) -> str:
    memory = psutil.virtual_memory().total / 2**30
    return (
        f"{os.cpu_count()} cores ({platform.machine()}), {memory:.0f} GB, "
        f"{platform.system()}, Python {platform.python_version()}; seed `{run.seed}`.\n\n"
    ) + markdown_table(["Work", "Time", "Peak memory", "Compared"], run.rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add, parts = parser.add_argument, ", ".join(MAIN_PARTS + FURTHER_PARTS)
    add("parts", nargs="*", metavar="PART", help=f"of {parts}; default: the first five")
    add("--against", type=Path, metavar="CHECKOUT", help="another commit's folder, to compare with")
    add("--evaluate-flags", default="", metavar="FLAGS", help="such as '--model cantor --count 50'")
    add("--seed", default=secrets.token_hex(4), help="default: a new one")
    add("--shrink", type=int, default=1, metavar="N", help="divide the counts, for a trial")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts).difference(MAIN_PARTS, FURTHER_PARTS):
        parser.error(f"no part is called {unknown.pop()}; choose from {parts}")
    # Without this check, Python would quietly time the installed package twice.
    if (against := arguments.against) and not (against / "generator" / "__main__.py").is_file():
        parser.error(f"{against} is not a checkout of Fermata")
    with tempfile.TemporaryDirectory() as scratch:
        run = Run(
            Path(scratch), arguments.seed, against, arguments.evaluate_flags, arguments.shrink
        )
        try:
            run.warm_up()
            for part in arguments.parts or MAIN_PARTS:
                getattr(run, part)()
        finally:
            print(report(run), end="")


if __name__ == "__main__":
    main()
