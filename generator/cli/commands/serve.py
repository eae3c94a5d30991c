"""Preview the built site on this computer."""

import argparse
from pathlib import Path

from generator.cli import options
from generator.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    port = options.whole_number(0, 65535)
    add("--out", type=Path, default=Path("output"), metavar="DIR", help="default: output")
    add("--port", type=port, default=8000, metavar="P", help="default: 8000; 0 takes a free one")


def run(arguments: argparse.Namespace) -> None:
    from generator.build.serving import HOST, make_server

    if not (arguments.out / "index.html").is_file():
        raise UserError(f"there is no site in {arguments.out}; run `build` first, or give --out")
    try:
        server = make_server(arguments.out.absolute(), arguments.port)
    except OSError as error:
        cause = f"cannot listen on port {arguments.port}: {error.strerror}"
        raise UserError(f"{cause}; give another --port") from None
    with server:
        address = f"http://{HOST}:{server.server_port}/"
        print(f"Serving {arguments.out} at {address} (Ctrl-C stops it)", flush=True)
        server.serve_forever()
