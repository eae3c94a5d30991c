import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from generator.build.archive import Archive
from generator.build.options import BuildOptions, today
from generator.jobs.job import Job
from generator.site.piece_files import piece_jobs
from tests.doubles import little_entries
from tests.folders import contents, size_of, written

ONLY_CHORALES = "[counts]\nchorales = 3\nharmonizations = 0\nmelodies = 0\n"


@pytest.fixture
def build(fermata, composers):
    return lambda *words: fermata("build", "--jobs", 1, *words)


def pieces():
    return json.loads(Path("output/pieces.json").read_bytes())


def test_each_new_seed_adds_exactly_its_count(build, composers):
    assert build("--count", 8, "--seed", "a")[0] == 0
    first = pieces()
    assert {piece["kind"] for piece in first} == {"chorale", "harmonization", "melody"}
    for piece in first:
        assert all((Path("output") / piece[kind]).stat().st_size for kind in ("page", "audio"))
    composers["cantor"].calls.clear()
    status, said = build("--count", 9, "--seed", "a")
    assert status == 0 and "already" in said and not composers["cantor"].calls
    assert pieces() == first
    build("--count", 1, "--seed", "b")
    assert [piece["page"] for piece in pieces()[1:]] == [piece["page"] for piece in first]


def test_the_seed_is_todays_date_and_an_earlier_date_names_its_night(build):
    Path("fermata.toml").write_text(ONLY_CHORALES)
    build()
    [night] = Archive(Path("archive")).nights
    assert (night.seed, night.date, len(night.entries)) == (today(), today(), 3)
    nights = [BuildOptions(1, seed).night for seed in ("2020-02-29", "20200229", "2999-01-01", "7")]
    assert nights == ["2020-02-29", today(), today(), today()]


def test_a_site_is_rebuilt_only_when_its_inputs_or_its_files_have_changed(build):
    assert build("--count", 0)[0] == 0 and pieces() == []
    assert "Nothing has changed" in build("--count", 0)[1]
    whole = contents("output")
    page = Path("output/index.html")
    for spoil in (page.unlink, lambda: page.write_bytes(page.read_bytes().swapcase())):
        spoil()
        build("--count", 0)
        assert contents("output") == whole
    Path("fermata.toml").write_text('title = "Evensong"')
    build("--count", 0, "--base-url", "https://example.org/x")
    assert "Evensong" in page.read_text()
    assert "https://example.org/x/" in Path("output/sitemap.xml").read_text()


def test_merged_shards_give_what_one_process_gives(build, composers, monkeypatch):
    monkeypatch.setattr("generator.compose.batches.BATCH_SIZE", 2)
    night = ("--count", 8, "--seed", "a")
    build(*night, "--archive", "alone", "--out", "other")
    assert build(*night, "--shard", "1/2", "--parts", "parts")[0] == 0
    status, said = build(*night, "--parts", "parts")
    assert status == 2 and "lacks pieces" in said and not Path("archive").exists()
    build(*night, "--shard", "2/2", "--parts", "parts")
    composers["cantor"].calls.clear()
    assert build(*night, "--parts", "parts")[0] == 0
    assert contents("archive") == contents("alone") and not composers["cantor"].calls


def test_a_damaged_part_and_one_planned_from_another_archive_are_composed_again(build):
    night = ("--count", 2, "--seed", "b")
    shard = (*night, "--shard", "1/1", "--parts", "parts", "--archive", "none")
    build(*shard)
    sound = contents("parts")
    for part in Path("parts").iterdir():
        part.write_bytes(part.read_bytes()[:-9])
    assert build(*shard)[0] == 0 and contents("parts") == sound
    build(*night, "--parts", "parts", "--archive", "scratch", "--out", "scratch-site")
    earlier = [replace(e, seed="a") for e in Archive(Path("scratch")).entries() if e.source]
    for folder in ("archive", "alone"):
        Archive(Path(folder)).add("a", "2020-01-01", earlier)
    assert build(*night, "--parts", "parts")[0] == 0
    assert build(*night, "--archive", "alone", "--out", "other")[0] == 0
    assert contents("archive") == contents("alone")


def test_a_withdrawn_piece_leaves_and_a_missed_night_comes_and_the_others_keep_their_numbers(
    build, fermata
):
    Archive(Path("archive")).add("a", "2020-01-02", little_entries("a", 3, "2020-01-02"))
    build("--count", 0)
    before = {piece["id"]: piece["number"] for piece in pieces()}
    gone = pieces()[1]["id"]
    fermata("archive", "withdraw", gone)
    assert build("--count", 1, "--seed", "2020-01-01")[0] == 0
    assert [piece["number"] for piece in pieces()] == [3, 1, 4]
    assert all(before[piece["id"]] == piece["number"] for piece in pieces()[:2])
    assert not [name for name, data in contents("output").items() if gone.encode() in data]


def test_a_piece_that_cannot_be_rendered_costs_only_itself_and_is_tried_again(build, monkeypatch):
    bad, good = Archive(Path("archive")).add("a", "2020-01-01", little_entries("a", 2)).entries

    def jobs(entry, *rest):
        return [Job(fail)] if entry.id == bad.id else piece_jobs(entry, *rest)

    with monkeypatch.context() as patch:
        patch.setattr("generator.build.publisher.piece_jobs", jobs)
        status, said = build("--count", 0)
        assert status == 0 and f"piece {bad.id}: it is left out" in said
        assert [piece["id"] for piece in pieces()] == [good.id]
        patch.setattr("generator.build.publisher.MOST_FAILURES", 0)
        assert build("--count", 0)[0] == 2
    assert build("--count", 0)[0] == 0 and len(pieces()) == 2


def fail():
    raise RuntimeError("Verovio drew 0 notes")


def test_the_summary_shows_the_nights_pieces_and_keeps_a_seed_as_text(build):
    build("--count", 2, "--seed", "<b>|*x*", "--summary", "summary.md")
    summary = Path("summary.md").read_text()
    assert summary.startswith(r"## Seed \<b\>\|\*x\*")
    assert all(piece["id"] in summary for piece in pieces())
    assert "Parallel fifths and octaves" in summary and "shares with Bach" in summary


def test_a_tight_budget_takes_away_the_oldest_mp3s_and_then_the_oldest_pages(build):
    Archive(Path("archive")).add("a", "2020-01-01", little_entries("a", 12))
    archived, every = contents("archive"), [entry.id for entry in little_entries("a", 12)]

    def build_within(size):
        Path("fermata.toml").write_text(f"budget_mb = {size / 1e6}")
        status, said = build("--count", 0)
        assert status == 0 and size_of("output") <= size
        assert [piece["id"] for piece in pieces()] == every[: len(pieces())]
        return [piece["audio"] is not None for piece in pieces()], said

    assert build_within(900e6)[0] == [True] * 12
    full = size_of("output/pieces")
    fixed = size_of("output") - full
    recorded, said = build_within(fixed + full / 2)
    assert len(recorded) == 12 and recorded == sorted(recorded, reverse=True)
    assert recorded[0] and not recorded[-1] and "the rest play from the note bank" in said
    recorded, said = build_within(fixed + size_of(Path("output/pieces", every[-1])) * 6)
    assert 0 < len(recorded) < 12 and "in the archive only" in said
    assert [piece["number"] for piece in pieces()] == list(range(12, 12 - len(recorded), -1))

    Path("fermata.toml").write_text("recordings = 2")
    assert "The newest 2 have MP3s" in build("--count", 0)[1]
    assert [piece["audio"] is not None for piece in pieces()] == [True] * 2 + [False] * 10

    last_site = contents("output")
    Path("fermata.toml").write_text("budget_mb = 1")
    status, said = build("--count", 0)
    assert status == 2 and "raise budget_mb" in said
    assert contents("output") == last_site and contents("archive") == archived


def test_deleting_the_site_and_the_cache_loses_nothing(build, product_cache):
    build("--count", 1, "--seed", "a")
    whole = contents("output")
    shutil.rmtree("output")
    for entry in product_cache.glob("products-*/*"):
        entry.unlink()
    assert build("--count", 0)[0] == 0
    assert contents("output") == whole


@pytest.mark.parametrize(
    "words",
    [
        ("--count", "-1"),
        ("--count", "1e3"),
        ("--seed", " "),
        ("--jobs", 0),
        ("--shard", "1/2"),
        ("--config", "absent.toml"),
    ],
)
def test_a_bad_option_is_named_and_nothing_is_made(build, words):
    status, said = build(*words)
    assert status == 2 and (words[0] in said or words[1] in said)
    assert not list(Path().iterdir())


def test_the_owners_files_and_pages_are_published_and_followed(build):
    Path("fermata.toml").write_text('static = "static"\narticles = "pages"')
    written(Path(), [("static/CNAME", b"example.org"), ("pages/us.md", b"# Our choir\n\nHello.")])
    assert build("--count", 0)[0] == 0 and Path("output/CNAME").read_text() == "example.org"
    assert "Our choir" in Path("output/articles/us.html").read_text()
    written(Path(), [("static/deep/rota.txt", b"rota")])
    assert build("--count", 0)[0] == 0 and Path("output/deep/rota.txt").exists()
    Path("static/index.html").touch()
    status, said = build("--count", 0)
    assert status == 2 and "its own index.html" in said
    status, said = build("--count", 0, "--out", "static/site")
    assert status == 2 and "inside the static folder" in said
