"""Time each command and each page's first view, at the usual size and ten times that.

    python -m benchmarks.speed [PART ...] [--full] [--seed S] [--shrink N]

Prints Markdown for docs/speed.md. Run it on a quiet machine: the ratios compare parts of one run.
"""

import argparse
import json
import os
import platform
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from statistics import median_low

import psutil
import soundfile

from benchmarks.inputs import write_logs, write_score
from benchmarks.measuring import CHECKOUT, Cost, measure
from benchmarks.pages import View, first_views
from generator.compose.models import MODEL_NAMES
from generator.config import Counts
from generator.wording import markdown_table

NIGHT, BIG_BUILD, BASELINE_PIECES = 24, 200, 6


@dataclass
class Run:
    """Each method named in `PARTS` measures one thing, and adds rows to the tables."""

    scratch: Path
    seed: str
    full: bool
    shrink: int
    targets: list[tuple[str, str, str]] = field(default_factory=list)
    costs: dict[str, list[str]] = field(default_factory=dict)
    views: dict[int, dict[str, View]] = field(default_factory=dict)
    build_peaks: list[float] = field(default_factory=list)

    def _sizes(self, usual: int, tenfold: bool = True) -> list[int]:
        size = max(1, usual // self.shrink)
        return [size, 10 * size] if tenfold else [size]

    def _note(self, work: str, size: str, cost: Cost) -> Cost:
        print(f"{work}, {size}: {cost}", file=sys.stderr)
        self.costs.setdefault(work, []).append(f"{size}: {cost}")
        return cost

    def _folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def _build(self, home: Path, count: int, night: str = "") -> Cost:
        places = ["--out", home / "site", "--archive", home / "archive", "--cache", home / "cache"]
        cost = measure("build", *places, "--count", count, "--seed", self.seed + night)
        self.build_peaks.append(cost.peak_mb)
        return cost

    def _seeded(self, *words: object) -> Cost:
        return measure(*words, "--seed", self.seed, "--out", self._folder())

    def start(self) -> None:
        for work, words, status in (
            ("`--help`", "--help", 0),
            ("A mistyped flag", "build --cuont", 2),
        ):
            cost = median_low(measure(*words.split(), status=status) for _ in range(5))
            self.targets.append((work, f"{cost.seconds:.2f} s", "under 0.2 s"))

    def ratio(self) -> None:
        home, count = self._folder(), self._sizes(BIG_BUILD)[0]
        new, again = self._build(home, count), self._build(home, 0)
        pieces = [p for p in json.loads((home / "site/pieces.json").read_bytes()) if p["audio"]]
        made = (p for p in (home / "site").rglob("*.mp3") if p.parent.parent.name != "banks")
        minutes = {
            "all the MP3s that it made": sum(soundfile.info(path).duration for path in made) / 60,
            "the new pieces' MP3s alone": sum(piece["seconds"] for piece in pieces) / 60,
        }
        chorales = [home / "site" / piece["midi"] for piece in pieces if piece["kind"] == "chorale"]
        command = [
            sys.executable,
            "-m",
            "benchmarks.baseline",
            *chorales[: self._sizes(BASELINE_PIECES)[0]],
        ]
        stages = json.loads(subprocess.check_output(command, cwd=CHECKOUT).splitlines()[-1])
        plain = sum(stages.values())
        shares = ", ".join(f"{name} {seconds:.2f}" for name, seconds in stages.items())
        self.targets += [
            ("The baseline, for each minute of music", f"{plain:.2f} s: {shares}", ""),
            (f"`build --count {count}`, nothing cached", str(new), ""),
            *(
                (
                    f"The same, for each of the {length:.0f} minutes of {counted}",
                    f"{new.seconds / length:.3f} s: **{plain * length / new.seconds:.1f} times**",
                    "10 times; goal 20",
                )
                for counted, length in minutes.items()
            ),
            (
                "`build --count 0` after it",
                f"{again.seconds:.2f} s: **{new.seconds / again.seconds:.0f} times**",
                "20 times; goal 50",
            ),
        ]

    def build(self) -> None:
        night = self._sizes(NIGHT)[0]
        for count in self._sizes(Counts().total):
            home, size = self._folder(), f"{count} pieces"
            cold = self._note("`build`, nothing cached", size, self._build(home, count))
            if not self.views:
                work = f"The very first `build`, of {size}"
                self.targets.append((work, f"{cold.seconds:.1f} s", "under 60 s; goal 20"))
            self.views[count] = first_views(home / "site")
            self._note("`build --count 0`, nothing changed", size, self._build(home, 0))
            self._note(f"`build`, a night of {night} more", size, self._build(home, night, "+"))

    def compose(self) -> None:
        for model in MODEL_NAMES:
            for count in self._sizes(4):
                cost = self._seeded("compose", "--model", model, "--count", count)
                self._note(f"`compose --model {model}`", f"{count} pieces", cost)

    def harmonize(self) -> None:
        for bars in (16, 160):
            tune = write_score(self._folder() / "tune.musicxml", bars, 1, Random(self.seed))
            self._note("`harmonize`", f"{bars} bars", self._seeded("harmonize", tune))

    def check(self) -> None:
        for bars in (16, 160):
            score = write_score(self._folder() / "score.musicxml", bars, 4, Random(self.seed))
            cost = measure("check", score, "--out", self._folder())
            self._note("`check --mark`", f"{bars} bars", cost)

    def results(self) -> None:
        for people in self._sizes(100):
            logs = write_logs(self._folder() / "logs", people, Random(self.seed))
            self._note(
                "`results`", f"{people} logs", measure("results", logs, "--out", self._folder())
            )

    def evaluate(self) -> None:
        for count in self._sizes(30, self.full):
            count = max(count, 2)  # one piece is no set
            cost = self._seeded("evaluate", "--count", count, "--cache", self._folder())
            self._note("`evaluate`", f"{count} pieces a set", cost)

    def train(self) -> None:
        for model in MODEL_NAMES:
            for epochs in self._sizes(1, self.full):
                places = ["--out", self._folder(), "--cache", self._folder()]
                cost = measure("train", model, "--epochs", epochs, "--device", "cpu", *places)
                self._note(f"`train {model}`", f"`--epochs {epochs}`", cost)


PARTS = ("start", "ratio", "build", "compose", "harmonize", "check", "results", "evaluate", "train")


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return f"\n{markdown_table(headings, listed)}" if (listed := list(rows)) else ""


def report(run: Run) -> str:
    targets = list(run.targets)
    if run.build_peaks:
        peak = f"{max(run.build_peaks):.0f} MB"
        targets.append(("Peak memory of any of these builds", peak, "under 2 GB; goal 1"))
    names = dict.fromkeys(name for views in run.views.values() for name in views)
    memory = psutil.virtual_memory().total / 2**30
    machine = (
        f"{os.cpu_count()} cores ({platform.machine()}), {memory:.0f} GB, "
        f"{platform.system()}, Python {platform.python_version()}; seed `{run.seed}`.\n"
    )
    return (
        machine
        + _table(["Work", "Measured", "Target"], targets)
        + _table(
            ["Command", "Usual size", "Ten times that"],
            ([work, *cells, "not run"][:3] for work, cells in run.costs.items()),
        )
        + _table(
            ["First view", *(f"Site of {count} pieces" for count in run.views)],
            ([name, *(views.get(name, "") for views in run.views.values())] for name in names),
        )
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=f"default: all of {', '.join(PARTS)}")
    add("--full", action="store_true", help="train and evaluate at ten times the size too")
    add(
        "--seed", default=secrets.token_hex(4), help="default: a new one, to which nothing is tuned"
    )
    add(
        "--shrink", type=int, default=1, metavar="N", help="divide the counts, to try the benchmark"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no part is called {unknown.pop()}; choose from {', '.join(PARTS)}")
    with tempfile.TemporaryDirectory() as scratch:
        run = Run(Path(scratch), arguments.seed, arguments.full, arguments.shrink)
        try:
            for part in arguments.parts or PARTS:
                getattr(run, part)()
        finally:
            print(report(run), end="")


if __name__ == "__main__":
    main()
