import shutil
from pathlib import Path

import numpy as np
import pytest

from generator.build import git as plumbing
from generator.build.archive import NUMBERS, Archive
from generator.build.git import Branch, git, store_blob, tree_of
from generator.compose.weights import save_weights
from tests.doubles import little_entries

WHO = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]


def train(value):
    save_weights(Path("models/cantor"), "cantor", {"w": np.float32([value])}, {"config": {}})


def add(folder, seed, date="2020-01-01"):
    return Archive(Path(folder)).add(seed, date, little_entries(seed, 2))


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
    assert len(remote("ls-tree", "archive:nights")) == 2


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
    assert len(remote("ls-tree", "archive:nights")) == 2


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


def put_on_branch(files):
    tree = {path: store_blob(data) for path, data in files.items()}
    Branch("origin", "archive").push(lambda _: (tree, "By hand"))


def numbers(folder):
    return {entry.id: entry.gallery_number for entry in Archive(Path(folder)).entries()}


def test_pushing_where_there_is_no_archive_is_refused(fermata, monkeypatch):
    add("archive", "a")
    assert fermata("archive", "push", "--archive", "archvie")[0] == 2
    monkeypatch.chdir("models")
    status, said = fermata("archive", "push")
    assert status == 2 and "there is no archive in" in said


def test_cleaning_the_checkout_spares_an_ignored_archive(fermata, composers):
    Path(".git/info").mkdir(exist_ok=True)
    Path(".git/info/exclude").write_text("/archive/\n")
    for folder in ("archive", "tracked"):
        add(folder, "a")
        assert fermata("build", "--count", 0, "--jobs", 1, "--archive", folder)[0] == 0
    git("add", "tracked")
    assert b"tracked/nights/" in git("ls-files")
    git("clean", "-xdf")
    assert Archive(Path("archive")).size == 2 and not Path("output").exists()


def test_a_mistyped_branch_is_not_taken_for_a_first_night(fermata):
    add("archive", "a")
    fermata("archive", "push")
    status, said = fermata("archive", "restore", "--archive", "fresh", "--branch", "archvie")
    assert status == 2 and "--branch archive" in said


def test_housekeeping_files_on_the_branch_are_no_damage(fermata):
    put_on_branch(dict.fromkeys([".gitkeep", "README.md", "nights/.gitkeep"], b"x"))
    assert fermata("archive", "restore")[0] == 0
    add("archive", "a")
    assert fermata("archive", "push")[0] == 0
    put_on_branch({"nights/Thumbs.db": b"x", "nights/notes.jsonl": b"x"})
    assert fermata("archive", "restore", "--archive", "fresh")[0] == 0
    assert numbers("fresh") == numbers("archive")


def test_damage_on_the_branch_is_read_from_its_history_and_repaired_by_a_push(fermata):
    add("archive", "a", "2020-01-02")
    path = f"nights/{add('archive', 'made up').file_name}"
    fermata("archive", "push")
    sound = remote("rev-parse", "archive^{tree}")
    put_on_branch({path: b"torn", NUMBERS: b"torn"})
    assert fermata("archive", "restore", "--archive", "fresh")[0] == 0
    assert numbers("fresh") == numbers("archive")
    assert fermata("archive", "push", "--archive", "fresh")[0] == 0
    assert remote("rev-parse", "archive^{tree}") == sound


def test_a_night_that_was_never_sound_on_the_branch_needs_a_good_copy(fermata):
    night = add("archive", "a")
    put_on_branch({f"nights/{night.file_name}": b"torn"})
    status, said = fermata("archive", "restore", "--archive", "fresh")
    assert status == 2 and night.file_name in said
    assert fermata("archive", "restore")[0] == fermata("archive", "push")[0] == 0
    assert fermata("archive", "restore", "--archive", "fresh")[0] == 0


def test_restoring_repairs_the_local_archive(fermata):
    night = add("archive", "a")
    fermata("archive", "push")
    night.path.write_bytes(b"")
    Path("archive", NUMBERS).write_bytes(b"")
    assert fermata("archive", "restore")[0] == 0 and Archive(Path("archive")).size == 2


def test_another_clones_push_undoes_no_withdrawal_and_changes_no_number(fermata):
    gone = add("archive", "a", "2020-01-05").entries[0].id
    fermata("archive", "push")
    fermata("archive", "restore", "--archive", "behind")
    add("archive", "b", "2020-01-06")
    fermata("archive", "withdraw", gone)
    fermata("archive", "push")
    published = numbers("archive")
    add("behind", "missed", "2020-01-01")
    fermata("archive", "push", "--archive", "behind")
    for folder in ("archive", "behind", "fresh"):
        fermata("archive", "restore", "--archive", folder)
        found = numbers(folder)
        assert published.items() < found.items() and sorted(found.values()) == [1, 3, 4, 5, 6]
