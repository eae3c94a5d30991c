"""A whole site under a sub-path, a loudspeaker that can be listened to, and the two browsers."""

import os
import subprocess
import threading
from contextlib import contextmanager

import numpy as np
import pytest

from generator.build.serving import make_server
from generator.jobs.executor import open_executor
from generator.site.gallery import gallery_files
from generator.site.quiz.page import quiz_files
from tests.folders import written
from tests.integration.browsers import eventually, firefox, program, running, webkit
from tests.integration.connection import Connection
from tests.site.quiz.doubles import two_pools
from tests.site.sample import SETTINGS, many_listings, sample_entries, sample_files

SUB_PATH = "/some/repository/"
PIECES = 1100


@pytest.fixture(scope="session")
def samples():
    return sample_entries()


@pytest.fixture(scope="session")
def folder(samples, corpus, tmp_path_factory):
    """The sample site, with a catalogue of two shards and a quiz of five pairs."""
    with open_executor(tmp_path_factory.mktemp("cache"), jobs=1) as executor:
        return written(
            tmp_path_factory.mktemp("site"),
            sample_files(samples, executor),
            gallery_files(many_listings(samples, PIECES), SETTINGS),
            quiz_files(two_pools(corpus)[1], SETTINGS, executor),
        )


@contextmanager
def _serving(server):
    with server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def connection(folder):
    with (
        _serving(make_server(folder, port=0, prefix=SUB_PATH)) as server,
        _serving(Connection(server.server_address)) as connection,
    ):
        yield connection
        connection.cut()


@pytest.fixture
def site(connection):
    return f"http://127.0.0.1:{connection.server_address[1]}{SUB_PATH}"


class Loudspeaker:
    """A PulseAudio server whose sound goes nowhere, but can be recorded."""

    def __init__(self, environment):
        self.environment = environment

    def _peak(self):
        command = [program("parec"), "--device=null.monitor", "--format=s16le", "--latency-msec=50"]
        with running(*command, stdout=subprocess.PIPE, env=os.environ | self.environment) as parec:
            return np.abs(np.frombuffer(parec.stdout.read(40_000), "<i2") / 2**15).max()

    def sounds(self):
        eventually(lambda: self._peak() > 0.01, "the loudspeaker sounds")

    def falls_silent(self):
        eventually(lambda: self._peak() < 0.001, "the loudspeaker is silent")


@pytest.fixture(scope="session")
def loudspeaker(tmp_path_factory):
    home = tmp_path_factory.mktemp("sound")
    environment = {"HOME": str(home), "XDG_RUNTIME_DIR": str(home)}
    environment["PULSE_SERVER"] = f"unix:{home}/socket"
    modules = [
        "--load=module-null-sink sink_name=null",
        f"--load=module-native-protocol-unix auth-anonymous=1 socket={home}/socket",
    ]
    command = [program("pulseaudio"), "-n", "--exit-idle-time=-1", "--disable-shm", *modules]
    with running(*command, env=os.environ | environment):
        eventually((home / "socket").exists, "PulseAudio has started")
        yield Loudspeaker(environment)


@pytest.fixture(params=[firefox, webkit])
def browser(request, loudspeaker, tmp_path_factory):
    """A new browser for each test, which fails if a script of its last page has raised an error."""
    with request.param(tmp_path_factory.mktemp("profile"), loudspeaker.environment) as browser:
        yield browser
        assert not browser.value("window.errors")
