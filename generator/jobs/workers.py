"""A pool of processes in which a crash fails only the call that caused it.

The standard `ProcessPoolExecutor` fails every waiting call when one worker dies, and cannot tell
which call was to blame. Here a thread feeds each worker one call at a time.
"""

import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

from generator.errors import UserError
from generator.jobs.memory import collect_seldom

T = TypeVar("T")
_SIGNAL_NAMES = {-number: number.name for number in signal.Signals}


class WorkerCrash(UserError):
    """A worker process ended in the middle of a call."""


def _serve(connection: Connection) -> None:
    """Answer each call from the parent with a pair: its result and its exception."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C for all
    collect_seldom()
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    while True:
        try:
            function, arguments, named = connection.recv()
        except EOFError:
            return
        try:
            connection.send((function(*arguments, **named), None))
        except Exception as error:
            error.add_note(f"In a worker:\n{traceback.format_exc()}")
            connection.send((None, error))


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


class WorkerPool(Executor):
    """Up to `size` processes, each started when it is first needed and replaced if it dies."""

    def __init__(self, size: int) -> None:
        self._threads = ThreadPoolExecutor(size)
        self._workers: dict[int, tuple[BaseProcess, Any]] = {}  # with its pipe, by feeding thread
        self._lock = threading.Lock()
        self._closed = False

    def submit(self, function: Callable[..., T], /, *arguments: Any, **named: Any) -> Future[T]:
        return self._threads.submit(self._call, (function, arguments, named))

    def _worker(self) -> tuple[BaseProcess, Any]:
        """Return this thread's process and its pipe, starting one if there is none."""
        with self._lock:
            if self._closed:
                raise CancelledError
            if (thread := threading.get_ident()) not in self._workers:
                context = multiprocessing.get_context("spawn")
                ours, theirs = context.Pipe()
                process = context.Process(target=_serve, args=(theirs,))
                process.start()
                theirs.close()
                self._workers[thread] = process, ours
            return self._workers[thread]

    def _call(self, call: tuple[Any, ...], is_retry: bool = False) -> Any:
        process, connection = self._worker()
        try:
            connection.send(call)
            result, error = connection.recv()
        except (EOFError, ConnectionError):
            with self._lock:
                process.join()
                del self._workers[threading.get_ident()]
            connection.close()
            cause = _SIGNAL_NAMES.get(process.exitcode or 0, f"exit status {process.exitcode}")
            if cause == "SIGKILL" and not is_retry:  # it came from outside, so it may not recur
                return self._call(call, is_retry=True)
            raise WorkerCrash(f"a worker process died with {cause}") from None
        if error:
            raise error
        return result

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        """Stop at once: after an error or Ctrl-C, nobody wants the calls that are under way."""
        self._threads.shutdown(wait=False, cancel_futures=cancel_futures)
        with self._lock:
            self._closed = True
            for process, _ in self._workers.values():
                process.terminate()
        self._threads.shutdown()
        for process, connection in self._workers.values():
            process.join()
            connection.close()
