"""One pool of processes for composing and rendering, in front of the cache."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from tqdm import tqdm

from generator.errors import UserError
from generator.jobs.cache import Cache, Stored
from generator.jobs.job import Job, job_key
from generator.jobs.memory import use_one_thread
from generator.jobs.workers import WorkerPool

T = TypeVar("T")
# Each worker holds its own model, corpus and note bank.
MOST_DEFAULT_JOBS = 4


def default_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MOST_DEFAULT_JOBS)


def progress(label: str, total: int, unit: str = "piece") -> tqdm:
    """Make a bar on stderr, shown if the work takes a while. In a log it moves seldom."""
    seconds = 0.1 if os.isatty(2) else 5
    return tqdm(
        desc=label, total=total, unit=unit, mininterval=seconds, delay=0.1, disable=not total
    )


def failure_of(call: Future[Any]) -> str | None:
    """Wait for a call, and say why it failed if it did.

    A fault of the machine, such as a full disk, is raised instead: it would fail the next call too.
    """
    error = call.exception()
    if isinstance(error, OSError | MemoryError | ImportError):
        raise error
    if error is None:
        return None
    return str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"


class _ThisProcess(Executor):
    def submit(self, function: Callable[..., T], /, *arguments: Any, **named: Any) -> Future[T]:
        future: Future[T] = Future()
        try:
            future.set_result(function(*arguments, **named))
        except Exception as error:
            future.set_exception(error)
        return future


def _make(cache: Cache, key: str, job: Job) -> Stored:
    return cache.keep(key, job.function(*job.arguments))


class CachedExecutor:
    """Runs calls in `jobs` worker processes or, if `jobs` is 1, in this process."""

    def __init__(self, cache: Cache, workers: WorkerPool, jobs: int, salt: str) -> None:
        self.cache = cache
        self.jobs = jobs
        self.salt = salt
        self.pool: Executor = workers if jobs > 1 else _ThisProcess()
        self._workers = workers
        self._started: dict[str, Stored | Future[Stored]] = {}

    def _in_order(self, calls: Iterator[T]) -> Iterable[T]:
        # Workers are given everything at once; this process goes one by one, so that bars move.
        return list(calls) if self.jobs > 1 else calls

    def submit_each(
        self, function: Callable[..., T], items: Iterable[Any], *rest: Any
    ) -> Iterable[Future[T]]:
        """Start `function(item, *rest)` for every item, uncached."""
        return self._in_order(self.pool.submit(function, item, *rest) for item in items)

    def each(self, function: Callable[..., T], items: Iterable[Any], *rest: Any) -> Iterator[T]:
        """Yield `function(item, *rest)` for every item, in order and uncached."""
        return (call.result() for call in self.submit_each(function, items, *rest))

    def start(self, job: Job, isolated: bool = False) -> Stored | Future[Stored]:
        """Set a job going, unless it is cached or already under way.

        An `isolated` job never runs in this process, which therefore survives its crash.
        """
        key = job_key(job, self.salt)
        if key not in self._started:
            pool = self._workers if isolated else self.pool
            self._started[key] = self.cache.find(key) or pool.submit(_make, self.cache, key, job)
        return self._started[key]

    def expect(self, jobs: Iterable[Job]) -> None:
        """Give the workers jobs that `run` will be asked for later."""
        if self.jobs > 1:
            for job in jobs:
                self.start(job)

    def _watch(self, jobs: Sequence[Job], label: str) -> Iterator[Stored | Future[Stored]]:
        started = self._in_order(map(self.start, jobs))
        with progress(label or "rendering", len(jobs), "job") as bar:
            for work in started:
                yield work
                bar.update()

    def run(self, jobs: Sequence[Job], label: str = "") -> list[Stored]:
        """Finish the jobs that are not in the cache, under a progress bar named `label`."""
        started = self._watch(jobs, label)
        return [work.result() if isinstance(work, Future) else work for work in started]

    def attempt(self, jobs: Sequence[Job], label: str = "") -> list[Stored | str]:
        """Finish the jobs as `run` does, but return the reason in place of a job that fails."""
        return [
            (failure_of(work) or work.result()) if isinstance(work, Future) else work
            for work in self._watch(jobs, label)
        ]


@contextmanager
def open_executor(
    cache_folder: Path, jobs: int | None = None, salt: str = ""
) -> Iterator[CachedExecutor]:
    """Provide an executor, and stop its workers afterwards.

    `salt` joins every cache key, for what the jobs' arguments name only by its path.
    """
    jobs = jobs or default_jobs()
    use_one_thread()
    with WorkerPool(jobs) as workers:
        yield CachedExecutor(Cache(cache_folder), workers, jobs, salt)
