import os
import signal
import subprocess
import sys
import time
from dataclasses import fields, replace
from pathlib import Path

import pytest

from generator.errors import UserError
from generator.jobs import fingerprints
from generator.jobs.cache import Cache, Product
from generator.jobs.executor import failure_of, open_executor
from generator.jobs.job import Job, job_key
from generator.music.piece import Note
from generator.render.formats import Sound

calls = []


def spell(word):
    calls.append(word)
    return Product({"upper": word.upper().encode(), "twice": word.encode() * 2}, (len(word),))


def run(folder, *words, salt=""):
    calls.clear()
    with open_executor(folder, 1, salt) as executor:
        stored = executor.run([Job(spell, word) for word in words])
    return [(*each.files().values(), each.facts) for each in stored]


def test_a_job_is_done_once_for_its_arguments_and_salt(tmp_path):
    fresh = run(tmp_path, "ab", "c", "ab")
    assert fresh == [(b"AB", b"abab", [2]), (b"C", b"cc", [1]), (b"AB", b"abab", [2])]
    assert calls == ["ab", "c"]
    assert run(tmp_path, "ab", "c", "ab") == fresh and calls == []
    assert run(tmp_path, "c", salt="another bank") and calls == ["c"]


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[:-1], lambda b: b[:-1] + b"!", lambda b: b"\0" * len(b)]
)
def test_a_damaged_entry_is_made_again(tmp_path, damage):
    sound = run(tmp_path, "word")
    [entry] = Cache(tmp_path).folder.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert run(tmp_path, "word") == sound and calls == ["word"]


def test_an_entry_under_anothers_name_is_made_again(tmp_path):
    sound = run(tmp_path, "one", "two")
    first, second = Cache(tmp_path).folder.iterdir()
    second.write_bytes(first.read_bytes())
    assert run(tmp_path, "one", "two") == sound and len(calls) == 1


def test_pruning_takes_only_our_own_unused_entries(tmp_path):
    cache = Cache(tmp_path)
    run(tmp_path, "used", "forgotten")
    (cache.folder / "notes.txt").touch()
    for path in cache.folder.iterdir():
        os.utime(path, (0, 0))
    run(tmp_path, "used")
    cache.prune()
    run(tmp_path, "used", "forgotten")
    assert calls == ["forgotten"] and (cache.folder / "notes.txt").exists()


def test_a_key_follows_the_code_that_a_job_imports_and_no_other(tmp_path, monkeypatch):
    package = tmp_path / "generator"
    package.mkdir()
    monkeypatch.setattr(fingerprints, "PACKAGE", package)
    sources = {"job": "def f():\n from generator import near", "near": "import generator.far"}

    def key(**changed):
        for name, source in {**sources, "far": "", "other": "", **changed}.items():
            (package / f"{name}.py").write_text(source)
        return fingerprints.code_digest.__wrapped__("generator.job")

    assert key() == key(other="x = 1") != key(far="x = 1")


def test_a_key_follows_the_sound_but_not_where_the_cache_lies():
    def key(**sound):
        return job_key(Job(spell, Sound(**sound)))

    assert key(cache=Path("here")) == key(cache=Path("there")) != key(tempo=99)


def test_a_crash_or_an_error_fails_only_its_own_call(tmp_path):
    calls = [(abs, -1), (signal.raise_signal, signal.SIGSEGV), (os._exit, 3), (int, "x"), (abs, -2)]
    with open_executor(tmp_path, 2) as executor:
        futures = [executor.pool.submit(*call) for call in calls]
        first, crashed, exited, raised, last = map(failure_of, futures)
    assert (first, last, futures[0].result(), futures[-1].result()) == (None, None, 1, 2)
    assert crashed.endswith("SIGSEGV") and exited.endswith("status 3") and "ValueError" in raised


def test_a_fault_of_the_machine_is_not_blamed_on_a_job(tmp_path):
    with open_executor(tmp_path, 1) as executor, pytest.raises(FileNotFoundError):
        executor.attempt([Job(os.stat, tmp_path / "absent")])


def test_an_error_does_not_wait_for_the_calls_under_way(tmp_path):
    with pytest.raises(UserError), open_executor(tmp_path, 2) as executor:
        endless = executor.pool.submit(time.sleep, 3600)
        executor.pool.submit(int).result()
        raise UserError
    assert endless.done()


def test_workers_do_not_outlive_a_killed_build():
    script = (
        "import os; from generator.jobs.executor import open_executor\n"
        "with open_executor(None, 2) as e: e.pool.submit(int).result(); os._exit(0)"
    )
    # The workers inherit the pipe, so it closes only when the last of them has gone.
    checkout = Path(__file__).parents[2]
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, timeout=60, cwd=checkout
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("field", fields(Note), ids=lambda field: field.name)
def test_a_key_follows_every_field_of_a_note(field):
    note = Note(0, 24, 60, 0)
    assert job_key(Job(spell, note)) != job_key(Job(spell, replace(note, **{field.name: 1})))
