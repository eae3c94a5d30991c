"""Verovio's toolkit: the few methods that engraving needs, and two ways to get a native one.

Verovio can kill the process that it runs in. `isolated_toolkit` therefore runs this very file
as a helper process, which is why it imports nothing of Fermata's.
"""

import atexit
import os
import pickle
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Protocol

_PATIENCE = 300  # seconds for one call, after which the helper gives up


class Toolkit(Protocol):
    """Verovio's Python and JavaScript toolkits both have these methods."""

    def setOptions(self, options: dict[str, Any], /) -> object: ...
    def loadData(self, data: str, /) -> object: ...
    def redoLayout(self) -> object: ...
    def getPageCount(self) -> int: ...
    def renderToSVG(self, page: int, /) -> str: ...


@cache
def native_toolkit() -> Toolkit:
    """Return this process's own toolkit, for callers that outlive a crash in some other way."""
    import verovio

    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit(False)
    # The default path is known only to the thread that imported Verovio.
    toolkit.setResourcePath(str(Path(verovio.__file__).parent / "data"))
    return toolkit


class IsolatedToolkit:
    """A toolkit in a helper process. If that dies, the call raises ChildProcessError."""

    def __init__(self) -> None:
        self.process = self._start()
        atexit.register(self._stop)

    @staticmethod
    def _start() -> subprocess.Popen[bytes]:
        pipe, command = subprocess.PIPE, [sys.executable, "-P", __file__]
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)

    def _stop(self) -> None:
        self.process.kill()
        with suppress(OSError), self.process:  # closes the pipes, and waits
            pass

    def _call(self, method: str, *arguments: object) -> Any:
        assert self.process.stdin and self.process.stdout
        try:
            pickle.dump((method, arguments), self.process.stdin)
            self.process.stdin.flush()
            return pickle.load(self.process.stdout)
        except BaseException as error:
            # After an interruption too: the answer would be taken for that of the next call.
            self._stop()
            self.process = self._start()
            if isinstance(error, OSError | EOFError | pickle.UnpicklingError):
                raise ChildProcessError("Verovio crashed") from None
            raise

    def setOptions(self, options: dict[str, Any], /) -> object:
        # Every engraving begins here, so a helper that died while idle costs nothing.
        if self.process.poll() is not None:
            self._stop()
            self.process = self._start()
        return self._call("setOptions", options)

    def loadData(self, data: str, /) -> object:
        return self._call("loadData", data)

    def redoLayout(self) -> object:
        return self._call("redoLayout")

    def getPageCount(self) -> int:
        return self._call("getPageCount")

    def renderToSVG(self, page: int, /) -> str:
        return self._call("renderToSVG", page)


@cache
def _helper_of(process_id: int) -> IsolatedToolkit:
    return IsolatedToolkit()


def isolated_toolkit() -> IsolatedToolkit:
    """Return this process's helper. The first call starts it, and does not wait for it."""
    return _helper_of(os.getpid())


def _serve() -> None:
    """Answer calls until the parent closes the pipe, which ends this with an EOFError."""
    import faulthandler

    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # nothing that Verovio prints may get among the answers
    toolkit = native_toolkit()
    while True:
        method, arguments = pickle.load(sys.stdin.buffer)
        faulthandler.dump_traceback_later(_PATIENCE, exit=True)
        pickle.dump(getattr(toolkit, method)(*arguments), answers)
        answers.flush()
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    _serve()
