import hashlib
import subprocess

import pytest

from generator.errors import UserError
from generator.site.studio import runtime


@pytest.fixture
def clients(monkeypatch):
    """Stands in for pip and npm, which bring files of the right names and the wrong contents."""
    commands = []

    def run(command, cwd, env, **_):
        commands.append((command, env))
        for pin in (*runtime.WHEELS, *runtime.NPM_PACKAGES):
            (cwd / f"{pin.name}-{pin.version}.download").write_bytes(b"other")
        return subprocess.CompletedProcess(command, 0)

    monkeypatch.setattr(subprocess, "run", run)
    return commands


def test_a_download_with_another_checksum_leaves_nothing(clients, tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_CONSTRAINT", "the native pins")
    with pytest.raises(UserError, match=r"numpy .* pinned checksum"):
        runtime.fetch_runtime(tmp_path)
    assert not any(path.is_dir() for path in tmp_path.iterdir())
    assert clients and all("PIP_CONSTRAINT" not in env for _, env in clients)


def test_a_download_with_the_pinned_checksum_is_taken(tmp_path):
    (path := tmp_path / "thing-1.0.tgz").write_bytes(b"right")
    pin = runtime.Pin("thing", "1.0", hashlib.sha256(b"right").hexdigest())
    assert runtime._checked(tmp_path, pin) == path


def test_a_client_that_fails_is_one_message(fermata, monkeypatch):
    failed = subprocess.CompletedProcess([], 1, "", "no route to the index")
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: failed)
    status, said = fermata("studio")
    assert status == 2 and "no route to the index" in said and "check the connection" in said


def test_without_the_runtime_the_site_is_built_and_says_why(fermata, tmp_path):
    status, said = fermata("build", "--count", 0, "--jobs", 1)
    assert status == 0 and "no studio" in said and "python -m generator studio" in said
    assert not (tmp_path / "output/studio").exists()
    assert "studio/" not in (tmp_path / "output/index.html").read_text()
