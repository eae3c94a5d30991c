"""What a build does when it is killed, starved, doubled or pointed at the wrong folder."""

import errno
import json
import multiprocessing
import os
import resource
import shutil
import signal
import socket
import sys
from pathlib import Path
from urllib.error import URLError

import pytest

from generator.build.archive import Archive
from generator.cli.main import main
from generator.jobs.locks import locked
from tests.build.servers import served
from tests.doubles import little_entries
from tests.folders import contents

NIGHT = ("build", "--jobs", "1", "--count", "1", "--seed", "tonight")
REBUILD = ("build", "--jobs", "1", "--count", "0")
fork = multiprocessing.get_context("fork")


@pytest.fixture
def last_site(fermata, composers):
    """Yesterday's archive and site in the working folder; the site's contents."""
    Archive(Path("archive")).add("yesterday", "2020-01-01", little_entries("yesterday", 1))
    Path("output").mkdir()
    Path("output/.gitignore").write_text("*\n")
    assert fermata(*REBUILD)[0] == 0
    return contents("output")


def start(words, prepare=lambda: None):
    """A build in a process of its own, which inherits the composers' doubles."""

    def child():
        prepare()
        sys.exit(main(words))

    process = fork.Process(target=child)
    process.start()
    return process


def status_of(process):
    process.join(120)
    return process.exitcode


def on_every_change(act):
    """Call `act(event)` just before this process writes, renames or removes anything."""

    def hook(event, arguments):
        writing = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if writing or event in ("os.rename", "os.remove", "os.rmdir", "os.mkdir", "ctypes.dlopen"):
            act(event)

    sys.addaudithook(hook)


def kill_at(moment):
    passed = iter(range(sys.maxsize))
    on_every_change(lambda _: next(passed) == moment and os.kill(os.getpid(), signal.SIGKILL))


def go_back(saved):
    for name in ("archive", "output"):
        shutil.rmtree(name)
        shutil.copytree(Path(saved, name), name, copy_function=os.link)


def test_a_build_killed_at_any_moment_leaves_a_whole_site_and_the_next_finishes(fermata, last_site):
    for name in ("archive", "output"):
        shutil.copytree(name, Path("saved", name))
    fermata(*NIGHT)
    new_site, new_archive = contents("output"), contents("archive/nights")
    go_back("saved")
    with Path("events").open("wb", buffering=0) as log:
        status_of(start(NIGHT, lambda: on_every_change(lambda e: log.write(f"{e}\n".encode()))))
    events = Path("events").read_text().split()
    # Each side of the two steps that commit, the archive's and the site's, and the runs between.
    archived, swapped = events.index("os.rename"), events.index("ctypes.dlopen")
    moments = [
        archived - 1,
        archived,
        archived + 1,
        swapped // 2,
        swapped,
        swapped + 1,
        swapped + 50,
    ]
    sites = []
    for moment in moments:
        go_back("saved")
        assert status_of(start(NIGHT, lambda at=moment: kill_at(at))) == -signal.SIGKILL
        sites.append([last_site, new_site].index(contents("output")))
        assert Archive(Path("archive")).seeded("yesterday").entries
        assert fermata(*NIGHT)[0] == 0
        assert (
            contents("output") == new_site
            and new_archive.items() <= contents("archive/nights").items()
        )
        assert Archive(Path("archive")).size == 2 and not list(Path().glob(".*draft"))
    assert sites == [0, 0, 0, 0, 0, 1, 1]


def test_without_an_atomic_exchange_the_next_build_puts_the_last_site_back(
    fermata, last_site, monkeypatch
):
    monkeypatch.setattr("generator.build.output._exchange", lambda *_: False)

    def die_between_the_renames():
        on_every_change(lambda _: Path("output").exists() or os.kill(os.getpid(), signal.SIGKILL))

    assert status_of(start(NIGHT, die_between_the_renames)) == -signal.SIGKILL
    assert fermata(*REBUILD, "--models", "unused")[0] == 0
    assert len(json.loads(Path("output/pieces.json").read_bytes())) == 2
    assert Path("output/.gitignore").read_text() == "*\n"


@pytest.mark.parametrize("most_bytes", [500, 20_000], ids=["in the archive", "in the site"])
def test_a_full_disk_leaves_the_last_site_and_the_next_build_finishes(
    fermata, last_site, most_bytes
):
    def run_short():
        sys.stderr = Path("said").open("w", buffering=1)  # noqa: SIM115
        resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))

    fermata(*NIGHT, "--archive", "scratch", "--out", "scratch-site")  # fills the cache
    assert status_of(start(NIGHT, run_short)) == 2
    assert os.strerror(errno.EFBIG) + "; free some space" in Path("said").read_text()
    assert contents("output") == last_site and not list(Path().glob(".*draft"))
    assert Archive(Path("archive")).size == (1 if most_bytes == 500 else 2)
    assert fermata(*NIGHT)[0] == 0
    assert len(json.loads(Path("output/pieces.json").read_bytes())) == 2


def test_two_builds_at_once_take_turns_and_both_nights_are_published(last_site):
    builds = [start([*NIGHT[:-1], seed]) for seed in ("one", "two")]
    assert list(map(status_of, builds)) == [0, 0]
    assert len(json.loads(Path("output/pieces.json").read_bytes())) == 3


@pytest.mark.parametrize("busy", ["archive", "output"])
def test_a_build_says_that_it_waits(last_site, busy):
    reading, writing = os.pipe()
    go = fork.Event()

    def report():
        sys.stderr = os.fdopen(writing, "w")
        go.wait()

    build = start(NIGHT, report)
    os.close(writing)
    with os.fdopen(reading) as said:
        with locked(Path(busy)):
            go.set()
            assert "waiting for another build" in said.readline()
            assert Archive(Path("archive")).size == 1
        assert status_of(build) == 0


def test_a_damaged_cache_is_made_again(fermata, last_site, product_cache):
    used = sorted(product_cache.glob("products-*/*"), key=lambda path: -path.stat().st_mtime)[:2]
    for entry in used:
        entry.write_bytes(entry.read_bytes()[:-100] + bytes(100))
    Path("output/index.html").unlink()
    assert fermata(*REBUILD)[0] == 0
    assert contents("output") == last_site


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [(b"[0,24,", b"[0,12,", "is damaged"), (b'"version":2', b'"version":3', "newer Fermata")],
)
@pytest.mark.parametrize("words", [NIGHT, REBUILD], ids=["night", "rebuild"])
def test_a_damaged_or_newer_archive_file_stops_the_build(
    fermata, last_site, words, old, new, message
):
    [night] = Path("archive/nights").iterdir()
    night.write_bytes(night.read_bytes().replace(old, new, 1))
    damaged = contents("archive")
    status, said = fermata(*words)
    assert status == 2 and night.name in said and message in said
    assert contents("archive") == damaged and contents("output") == last_site


@pytest.mark.parametrize("words", [NIGHT, REBUILD], ids=["night", "rebuild"])
def test_a_build_that_would_lose_pieces_is_refused(fermata, last_site, words):
    Archive(Path("other")).add("other", "2020-01-01", little_entries("other", 2))
    for wrong in ("mistyped", "other"):
        status, said = fermata(*words, "--archive", wrong)
        assert status == 2 and f"1 piece that {wrong} lacks" in said
    assert contents("output") == last_site and not Path("mistyped").exists()


def test_a_runner_does_not_replace_a_live_gallery_with_one_night(fermata, last_site):
    runner = (*NIGHT, "--out", "fresh", "--live")
    with served(Path("output")) as address:
        status, said = fermata(*runner, address, "--archive", "empty")
        assert status == 2 and "1 piece that empty lacks" in said and not Path("fresh").exists()
        Path("output/pieces.json").write_text("<p>Please sign in")
        status, said = fermata(*runner, address, "--archive", "empty")
        assert status == 2 and "cannot be read" in said
        status, said = fermata(*runner, address)
        assert status == 0 and "not compared" in said
        shutil.rmtree("fresh")
        assert fermata(*runner, f"{address}not-yet/", "--archive", "empty")[0] == 0


@pytest.mark.parametrize(("code", "status"), [(socket.EAI_NONAME, 0), (socket.EAI_AGAIN, 2)])
def test_a_name_server_that_is_down_does_not_mean_that_there_is_no_gallery(
    fermata, composers, monkeypatch, code, status
):
    def fail(*_, **__):
        raise URLError(socket.gaierror(code, "no address"))

    monkeypatch.setattr("generator.build.safeguards.urlopen", fail)
    assert fermata(*REBUILD, "--live", "https://gallery.invalid/")[0] == status


@pytest.mark.parametrize("flag", ["--out", "--archive", "--cache"])
def test_a_loop_of_links_is_a_plain_error(fermata, flag):
    Path("loop").symlink_to("loop")
    status, said = fermata(*REBUILD, flag, "loop")
    assert status == 2 and os.strerror(errno.ELOOP) in said


def test_a_night_that_cannot_pass_the_rules_changes_nothing(fermata, last_site, monkeypatch):
    monkeypatch.setattr("generator.compose.batches.failed_checks", lambda *_: ["parallel fifths"])
    archived = contents("archive")
    status, said = fermata(*NIGHT, "--summary", "summary.md")
    assert status == 2 and "parallel fifths" in said
    assert "parallel fifths" in Path("summary.md").read_text()
    assert contents("archive") == archived and contents("output") == last_site


@pytest.mark.parametrize(
    "out",
    ["letters", "letters/dear.txt", "link", "archive", "archive/nights", "archive/new", ".", ".."],
)
def test_an_out_that_is_not_ours_is_refused(fermata, composers, out):
    Archive(Path("archive")).add("yesterday", "2020-01-01", little_entries("yesterday", 1))
    Path("letters").mkdir()
    Path("letters/dear.txt").write_text("Dear Anna Magdalena")
    Path("link").symlink_to("letters")
    before = contents(".")
    status, said = fermata(*NIGHT, "--out", out)
    assert status == 2 and f"--out {out}" in said
    assert contents(".") == before


def test_the_checkout_and_an_archive_yet_to_be_made_are_refused_as_out(fermata, composers):
    Path("checkout/.git").mkdir(parents=True)
    Path("checkout/.git/HEAD").touch()
    assert fermata(*NIGHT, "--out", "checkout")[0] == 2
    assert fermata(*NIGHT, "--out", "new", "--archive", "new/archive")[0] == 2
    assert fermata(*NIGHT, "--out", "new", "--cache", "new/cache")[0] == 2
    assert fermata(*NIGHT, "--out", "new", "--parts", "new/parts")[0] == 2
    assert contents(".") == {"checkout/.git/HEAD": b""}


@pytest.mark.parametrize("when", ["before", "during"])
def test_a_file_put_into_a_built_site_is_not_deleted(fermata, composers, last_site, when):
    compose = composers["cantor"].compose

    def compose_and_intrude(*arguments):
        Path("output/quiz/mine.txt").write_text("mine")
        return compose(*arguments)

    composers["cantor"].compose = compose_and_intrude
    if when == "before":
        compose_and_intrude([])
    status, said = fermata(*NIGHT)
    assert status == 2 and "quiz/mine.txt" in said
    assert contents("output") == last_site | {"quiz/mine.txt": b"mine"}
