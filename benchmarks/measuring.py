"""The time and memory of a command, with all the processes that it starts."""

import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import NamedTuple

import psutil

CHECKOUT = Path(__file__).resolve().parents[1]
SAMPLING_SECONDS = 0.1


class Cost(NamedTuple):
    """`peak_mb` adds up resident sizes, so it counts shared libraries once in each process."""

    seconds: float
    core_seconds: float
    peak_mb: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.core_seconds:.1f} core-s, {self.peak_mb:.0f} MB"

    @classmethod
    def parse(cls, text: str) -> "Cost":
        return cls(*map(float, re.findall(r"[\d.]+", text)))


def _peak_bytes(process: psutil.Process, ended: Event) -> int:
    peak = 0
    while not ended.wait(SAMPLING_SECONDS):
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
    return peak


def measure(*words: object, status: int = 0, checkout: Path = CHECKOUT) -> Cost:
    """Run a checkout's `python -m generator` with these arguments; it must exit with `status`."""
    command, ended = [sys.executable, "-m", "generator", *map(str, words)], Event()
    before, start = os.times(), time.perf_counter()
    with (
        subprocess.Popen(command, cwd=checkout, stdout=subprocess.DEVNULL) as process,
        ThreadPoolExecutor(1) as watcher,
    ):
        peak = watcher.submit(_peak_bytes, psutil.Process(process.pid), ended)
        try:
            process.wait()
            seconds, after = time.perf_counter() - start, os.times()
        finally:
            ended.set()
    if process.returncode != status:
        raise subprocess.CalledProcessError(process.returncode, command)
    cores = after.children_user + after.children_system
    return Cost(seconds, cores - before.children_user - before.children_system, peak.result() / 1e6)
