"""One pool of processes for composing and rendering, in front of the cache."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from tqdm import tqdm

from generator.errors import UserError
from generator.jobs.cache import Cache, Stored
from generator.jobs.job import Job, job_key
from generator.jobs.memory import collect_seldom

T = TypeVar("T")
# Each worker holds its own torch. More of them than this would pass 2 GB.
MOST_DEFAULT_JOBS = 4
# The processes fill the cores already, and a fixed thread count keeps sampling repeatable.
_ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def default_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MOST_DEFAULT_JOBS)


def progress(label: str, total: int, unit: str = "piece") -> tqdm:
    """A bar on stderr, unless the work is over at once. In a log it moves seldom."""
    seconds = 0.1 if os.isatty(2) else 5
    return tqdm(
        desc=label, total=total, unit=unit, mininterval=seconds, delay=0.1, disable=not total
    )


class _ThisProcess(Executor):
    def submit(self, function: Callable[..., T], /, *arguments: Any, **named: Any) -> Future[T]:
        future: Future[T] = Future()
        future.set_result(function(*arguments, **named))
        return future


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C for all
    collect_seldom()
    threading.Thread(target=_leave_with_parent, daemon=True).start()


def _leave_with_parent() -> None:
    """A pool's workers would wait for ever if their parent were killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _make(cache: Cache, key: str, job: Job) -> Stored:
    return cache.keep(key, job.function(*job.arguments))


class CachedExecutor:
    def __init__(self, cache: Cache, pool: Executor, jobs: int, salt: str) -> None:
        self.salt = salt
        self.cache = cache
        self.pool = pool
        self.jobs = jobs
        self._known: dict[str, Stored | Future[Stored]] = {}

    def each(self, function: Callable[..., T], items: Iterable[Any], *rest: Any) -> Iterator[T]:
        """`function(item, *rest)` for every item, in order and uncached."""
        calls = (self.pool.submit(function, item, *rest) for item in items)
        # Workers are given everything at once; this process goes one by one, so that bars move.
        return (call.result() for call in (list(calls) if self.jobs > 1 else calls))

    def start(self, job: Job) -> Stored | Future[Stored]:
        """Set a job going, unless it is cached or already under way."""
        key = job_key(job, self.salt)
        if key not in self._known:
            found = self.cache.find(key)
            self._known[key] = found or self.pool.submit(_make, self.cache, key, job)
        return self._known[key]

    def expect(self, jobs: Iterable[Job]) -> None:
        if self.jobs > 1:
            for job in jobs:
                self.start(job)

    def run(self, jobs: Sequence[Job], label: str = "") -> list[Stored]:
        started: Iterable[Stored | Future[Stored]] = map(self.start, jobs)
        if self.jobs > 1:
            started = list(started)
        finished = []
        with progress(label or "rendering", len(jobs), "job") as bar:
            for work in started:
                finished.append(work.result() if isinstance(work, Future) else work)
                bar.update()
        return finished


@contextmanager
def open_executor(
    cache_folder: Path, jobs: int | None = None, salt: str = ""
) -> Iterator[CachedExecutor]:
    """Workers start when they are first needed. With one job, all is done in this process.

    `salt` joins every cache key, for what the jobs' arguments name only by its path.
    """
    jobs = jobs or default_jobs()
    os.environ.update(dict.fromkeys(_ONE_THREAD, "1"))
    pool: Executor = _ThisProcess()
    if jobs > 1:
        pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _start_worker)
    strangers = set(multiprocessing.active_children())
    try:
        yield CachedExecutor(Cache(cache_folder), pool, jobs, salt)
    except BrokenProcessPool:
        raise UserError(
            "a worker process died, perhaps for lack of memory; run again with a smaller --jobs"
        ) from None
    except BaseException:
        # Else an error or Ctrl-C would wait for batches that nobody wants any more.
        for worker in set(multiprocessing.active_children()) - strangers:
            worker.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)
