import shutil
from pathlib import Path

import numpy as np
import pytest

from generator.build import git as plumbing
from generator.build.archive import Archive
from generator.build.git import git, tree_of
from generator.compose.weights import save_weights
from tests.doubles import little_entries

WHO = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]


def train(value):
    save_weights(Path("models/cantor"), "cantor", {"w": np.float32([value])}, {"config": {}})


def add(folder, seed):
    return Archive(Path(folder)).add(seed, "2020-01-01", little_entries(seed, 2))


def remote(*words):
    return git("-C", "remote.git", *words).decode().splitlines()


@pytest.fixture(autouse=True)
def checkout(fermata, monkeypatch):
    """The working folder is a checkout on a runner: it has an origin, and git knows no author."""
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", "/dev/null")
    git("init", "--bare", "remote.git")
    git("init", "--initial-branch=main")
    git("remote", "add", "origin", "remote.git")
    train(1)
    git("add", "models")
    git(*WHO, "commit", "-m", "Start")
    git("push", "origin", "main")


def test_the_branch_is_created_grows_and_restores(fermata):
    assert fermata("archive", "restore") == (0, "Nights in archive: 0; pieces: 0\n")
    head = git("rev-parse", "HEAD")
    for seed in "ab":
        add("archive", seed)
        assert fermata("archive", "push")[0] == fermata("archive", "push")[0] == 0
    assert len(remote("log", "--oneline", "archive")) == 2
    assert fermata("archive", "restore", "--archive", "copy")[0] == 0
    assert Archive(Path("copy")).entries() == Archive(Path("archive")).entries()
    assert git("rev-parse", "HEAD") == head and not git("diff", "--cached")


def test_pushing_a_smaller_archive_removes_nothing(fermata):
    add("archive", "a")
    fermata("archive", "push")
    shutil.rmtree("archive")
    add("archive", "b")
    fermata("archive", "push")
    assert len(remote("ls-tree", "-r", "archive")) == 2


def test_a_push_that_is_overtaken_starts_again(fermata, monkeypatch):
    add("archive", "ours")
    add("rival", "theirs")
    commit = plumbing._commit

    def overtaken(*arguments):
        monkeypatch.setattr(plumbing, "_commit", commit)
        fermata("archive", "push", "--archive", "rival")
        return commit(*arguments)

    monkeypatch.setattr(plumbing, "_commit", overtaken)
    assert fermata("archive", "push")[0] == 0
    assert len(remote("ls-tree", "-r", "archive")) == 2


def test_a_remote_that_does_not_answer_is_not_taken_for_a_first_night(fermata):
    Path("remote.git").rename("away.git")
    status, said = fermata("archive", "restore")
    assert status == 2 and "ls-remote failed" in said


def test_damage_is_never_pushed_and_the_code_branch_is_no_archive(fermata):
    night = add("archive", "a")
    status, said = fermata("archive", "push", "--branch", "main")
    assert status == 2 and "no archive" in said
    night.path.write_bytes(night.path.read_bytes()[:-9])
    status, said = fermata("archive", "push")
    assert status == 2 and night.path.name in said
    assert remote("for-each-ref", "--format=%(refname:short)") == ["main"]


def test_only_changed_weights_are_pushed(fermata):
    assert "no new" in fermata("keep", "cantor")[1]
    train(2)
    Path("models/stray").touch()
    assert "Pushed" in fermata("keep", "cantor")[1]
    assert "no new" in fermata("keep", "cantor")[1]
    assert len(remote("log", "--oneline", "main")) == 2
    assert tree_of("FETCH_HEAD").keys() == tree_of("HEAD").keys()


def test_weights_that_arrived_during_training_are_not_overwritten(fermata):
    train(2)
    fermata("keep", "cantor")
    train(1)
    assert "no new" in fermata("keep", "cantor")[1]
    train(3)
    status, said = fermata("keep", "cantor")
    assert status == 2 and "other cantor weights" in said
    assert len(remote("log", "--oneline", "main")) == 2
