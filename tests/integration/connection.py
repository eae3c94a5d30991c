"""A relay between the browser and the test's own server, which can be starved, cut and mended."""

import socket
import threading
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer


class Connection(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, server_address):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.target = server_address
        self.sockets = []
        self.mend()

    def mend(self):
        self.is_cut, self.starved = False, None

    def starve(self, path: str, after_bytes: int):
        """From now on, let only so many bytes through of each answer for a path."""
        self.starved = path.encode(), after_bytes

    def cut(self):
        self.is_cut = True
        while self.sockets:
            with suppress(OSError):
                self.sockets.pop().shutdown(socket.SHUT_RDWR)


class _Relay(BaseRequestHandler):
    allowance = None

    def handle(self):
        if self.server.is_cut:
            return
        self.server.sockets.append(self.request)
        with socket.create_connection(self.server.target) as site, suppress(OSError):
            threading.Thread(target=self._answer, args=(site,), daemon=True).start()
            while request := self.request.recv(65536):
                path, allowance = self.server.starved or (b"", None)
                self.allowance = allowance if path in request.partition(b"\n")[0] else None
                site.sendall(request)

    def _answer(self, site):
        with suppress(OSError):
            while data := site.recv(65536):
                if self.allowance is not None:
                    data = data[: self.allowance]
                    self.allowance -= len(data)
                self.request.sendall(data)
            self.request.shutdown(socket.SHUT_WR)
