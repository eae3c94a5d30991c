"""The time and memory of a command, with all the processes that it starts."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

CHECKOUT = Path(__file__).resolve().parents[1]


class Cost(NamedTuple):
    """`peak_mb` adds up resident sizes, so it counts shared libraries once in each process."""

    seconds: float
    core_seconds: float
    peak_mb: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.core_seconds:.1f} core-s, {self.peak_mb:.0f} MB"


def measure(*words: object, status: int = 0) -> Cost:
    """Run `python -m generator` with these arguments; it must exit with `status`."""
    before, start, peak = os.times(), time.perf_counter(), 0
    command = [sys.executable, "-m", "generator", *map(str, words)]
    with psutil.Popen(command, cwd=CHECKOUT, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.01 if time.perf_counter() - start < 2 else 0.1)
    seconds, after = time.perf_counter() - start, os.times()
    if process.returncode != status:
        raise subprocess.CalledProcessError(process.returncode, command)
    cores = after.children_user + after.children_system
    return Cost(seconds, cores - before.children_user - before.children_system, peak / 1e6)
