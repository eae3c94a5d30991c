import threading
from contextlib import contextmanager

from generator.build.serving import HOST, make_server


@contextmanager
def served(folder, prefix="/"):
    """The address of a folder, served on this computer as a published site would be."""
    with make_server(folder.absolute(), prefix=prefix) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://{HOST}:{server.server_port}{prefix}"
        server.shutdown()
