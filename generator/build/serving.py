"""A preview server. The standard library's lacks Range requests, so its audio cannot seek."""

import os
import re
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

HOST = "127.0.0.1"


def requested_bytes(header: str, size: int) -> range | None:
    """Find the bytes that a Range header asks for, by RFC 9110; None if it is to be ignored."""
    found = re.fullmatch(r"bytes=(\d{0,18})-(\d{0,18})", header.strip(), re.IGNORECASE)
    if not found or not any(found.groups()):
        return None
    first, last = found.groups()
    if not first:
        return range(max(size - int(last), 0), size)
    if last and int(last) < int(first):
        return None
    return range(int(first), min(int(last) + 1, size) if last else size)


class _Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    # A system's own table may lack these, and browsers refuse a module of the wrong type.
    extensions_map = SimpleHTTPRequestHandler.extensions_map | {
        ".js": "text/javascript",
        ".mid": "audio/midi",
        ".mjs": "text/javascript",
        ".musicxml": "application/vnd.recordare.musicxml+xml",
        ".ogg": "audio/ogg",
        ".wasm": "application/wasm",
    }

    def __init__(self, *arguments: Any, prefix: str, **named: Any) -> None:
        self.prefix = prefix
        super().__init__(*arguments, **named)

    def handle(self) -> None:
        with suppress(ConnectionError):  # a browser hangs up whenever it seeks
            super().handle()

    def translate_path(self, path: str) -> str:
        if not path.startswith(self.prefix) or "%00" in path:
            return ""
        return super().translate_path(path.removeprefix(self.prefix[:-1]))

    def end_headers(self) -> None:
        self.send_header("Accept-Ranges", "bytes")
        self.send_header("Cache-Control", "no-cache")
        super().end_headers()

    def do_GET(self) -> None:
        path = Path(self.translate_path(self.path))
        size = path.stat().st_size if os.path.isfile(path) else 0  # noqa: PTH113 (never raises)
        wanted = requested_bytes(self.headers.get("Range", ""), size)
        if wanted is None or not size:
            super().do_GET()
            return
        self.send_response(
            HTTPStatus.PARTIAL_CONTENT if wanted else HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE
        )
        span = f"{wanted.start}-{wanted.stop - 1}" if wanted else "*"
        self.send_header("Content-Range", f"bytes {span}/{size}")
        self.send_header("Content-Type", self.guess_type(path))
        self.send_header("Content-Length", str(len(wanted)))
        self.end_headers()
        if wanted:
            with path.open("rb") as file:
                self.connection.sendfile(file, wanted.start, len(wanted))

    def log_message(self, *arguments: Any, **named: Any) -> None:
        pass


def make_server(folder: Path, port: int = 0, prefix: str = "/") -> ThreadingHTTPServer:
    """Serve `folder` on loopback under `prefix`, which begins and ends with a slash."""
    return ThreadingHTTPServer((HOST, port), partial(_Handler, directory=folder, prefix=prefix))
