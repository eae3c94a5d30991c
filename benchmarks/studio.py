"""Time the studio in Chromium against the `harmonize` command, in one run.

Usage: python -m benchmarks.studio SITE [TUNES [BARS]]

SITE is a built site with a studio. Each tune is drawn afresh. A studio's time runs from the click
until the score is drawn, and its core-seconds are those of all the browser's processes.
"""

import shutil
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

import psutil
from playwright.sync_api import Page, sync_playwright

from benchmarks.inputs import write_score
from benchmarks.measuring import measure
from generator.build.serving import make_server

Timing = tuple[float, float]  # seconds, and core-seconds
STYLES = ("bach", "plain")
_IDLE = """() => new Promise((done) => {
    const look = () => document.querySelector("[aria-busy=true], #busy:not([hidden])")
        ? setTimeout(look, 10) : done();
    look();
})"""


def _core_seconds() -> float:
    total = 0.0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:2]) if "chrom" in process.name() else 0
    return total


def _timed(page: Page, act: Callable[[], object]) -> Timing:
    cores, start = _core_seconds(), time.perf_counter()
    act()
    page.evaluate(_IDLE)
    seconds = time.perf_counter() - start
    if problem := page.text_content("#problem-text"):
        raise RuntimeError(problem)
    return seconds, _core_seconds() - cores


def _click(page: Page, selector: str) -> Timing:
    return _timed(page, partial(page.dispatch_event, selector, "click"))


def _time_tune(page: Page, tune: Path, timings: dict[str, list[Timing]]) -> None:
    timings["open the file"].append(_timed(page, partial(page.set_input_files, "#file", tune)))
    for style in STYLES:
        cost = measure("harmonize", tune, "--style", style, "--out", tune.parent)
        timings[f"{style}: the command"].append((cost.seconds, cost.core_seconds))
        _click(page, f"[name=style][value={style}]")
        timings[f"{style}: Harmonize"].append(_click(page, "#harmonize"))
        page.locator("#score .note.bass .notehead").nth(20).click(force=True)
        page.click("#whole-phrase")
        timings[f"{style}: three versions of a phrase"].append(_click(page, "#other-versions"))
        _click(page, "#close-versions")
    timings["move a note and check"].append(_click(page, "#note-up"))


def main(site: Path, tunes: int = 5, bars: int = 16) -> None:
    timings: dict[str, list[Timing]] = defaultdict(list)
    with make_server(site) as server, sync_playwright() as playwright, TemporaryDirectory() as tmp:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(reduced_motion="reduce")
        page.set_default_timeout(0)
        address = f"http://127.0.0.1:{server.server_address[1]}/studio/"
        timings["first start"].append(_timed(page, partial(page.goto, address)))
        page.wait_for_selector("#offline")
        timings["later start"].append(_timed(page, page.reload))
        for number in range(tunes):
            _time_tune(
                page, write_score(Path(tmp, f"{number}.musicxml"), bars, 1, Random()), timings
            )
        server.shutdown()

    megabytes = sum(path.stat().st_size for path in (site / "studio/runtime").iterdir()) / 1e6
    print(f"The runtime is {megabytes:.1f} MB. Over {tunes} tunes of {bars} bars:")
    print(f"{'':<36}{'median s':>10}{'most s':>10}{'core-s':>10}")
    for name, times in timings.items():
        seconds, cores = zip(*times, strict=True)
        print(f"{name:<36}{median(seconds):>10.2f}{max(seconds):>10.2f}{median(cores):>10.2f}")
    for style in STYLES:
        pairs = [
            *zip(timings[f"{style}: Harmonize"], timings[f"{style}: the command"], strict=True)
        ]
        wall, work = ([ours[at] / theirs[at] for ours, theirs in pairs] for at in (0, 1))
        print(
            f"{style}: Harmonize takes {median(wall):.2f} times the command's time (at most "
            f"{max(wall):.2f}), and {median(work):.2f} times its core-seconds"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
