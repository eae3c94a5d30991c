"""Work that can be cached and shared among processes, as the site's builders describe it."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol

from generator.jobs.cache import Product, Stored
from generator.jobs.fingerprints import code_digest, digest


class Job:
    """A call of a pure, top-level function.

    The arguments' `repr` is part of the cache key, so it must tell all that the result depends
    on: frozen dataclasses, tuples, strings and numbers do.
    """

    def __init__(self, function: Callable[..., Product], *arguments: Any) -> None:
        self.function = function
        self.arguments = arguments


def job_key(job: Job, salt: str = "") -> str:
    function = job.function
    return digest(code_digest(function.__module__), function.__qualname__, job.arguments, salt)


class JobRunner(Protocol):
    def expect(self, jobs: Iterable[Job]) -> None:
        """Give the workers jobs that `run` will be asked for later."""

    def run(self, jobs: Sequence[Job], label: str = "") -> list[Stored]:
        """Finish the jobs that are not in the cache, under a progress bar named `label`."""
