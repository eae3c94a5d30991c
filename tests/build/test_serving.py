import threading
from http.client import HTTPConnection

import pytest

from generator.build.serving import make_server

DATA = bytes(range(100))


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    (folder / "secret").write_text("outside the site")
    (folder / "site" / "quiz").mkdir(parents=True)
    (folder / "site" / "quiz" / "index.html").write_text("quiz")
    (folder / "site" / "a.mp3").write_bytes(DATA)
    with make_server(folder / "site", prefix="/sub/") as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def get(server, path, **headers):
    connection = HTTPConnection(*server.server_address)
    connection.request("GET", path, headers=headers)
    response = connection.getresponse()
    answer = response.status, response.getheader("Content-Range"), response.read()
    connection.close()
    return answer


@pytest.mark.parametrize(
    ("asked", "answer"),
    [
        ("bytes=10-19", (206, "bytes 10-19/100", DATA[10:20])),
        ("bytes=90-", (206, "bytes 90-99/100", DATA[90:])),
        ("bytes=90-500", (206, "bytes 90-99/100", DATA[90:])),
        ("bytes=-5", (206, "bytes 95-99/100", DATA[95:])),
        ("bytes=100-", (416, "bytes */100", b"")),
        ("bytes=9-1", (200, None, DATA)),
        ("bytes=0-1,5-6", (200, None, DATA)),
    ],
)
def test_ranges(server, asked, answer):
    assert get(server, "/sub/a.mp3", Range=asked) == answer


def test_it_serves_only_the_site_and_only_on_loopback(server):
    assert server.server_address[0] == "127.0.0.1"
    assert get(server, "/sub/quiz/") == (200, None, b"quiz")
    for path in ("/a.mp3", "/sub/../secret", "/sub/%2e%2e/secret", "/sub/%00", "/sub/" + "x" * 999):
        assert get(server, path)[0] == 404


def test_the_command_names_a_missing_site_and_a_taken_port(fermata, server, tmp_path):
    status, said = fermata("serve")
    assert status == 2 and "run `build` first" in said
    (tmp_path / "index.html").touch()
    status, said = fermata("serve", "--out", tmp_path, "--port", server.server_port)
    assert status == 2 and "another --port" in said
