import json
import shutil
from pathlib import Path

import pytest

from generator.build.archive import Archive
from generator.build.options import BuildOptions, today
from tests.doubles import little_entries
from tests.folders import contents, size_of

TUNE = "X:1\nT:Evening\nM:4/4\nL:1/4\nK:C\nEDCD|EEHE2|DDED|HC4|]\n"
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
    build(*night, "--archive", "alone")
    assert build(*night, "--shard", "1/2", "--parts", "parts")[0] == 0
    status, said = build(*night, "--parts", "parts")
    assert status == 2 and "lacks pieces" in said and not Path("archive").exists()
    build(*night, "--shard", "2/2", "--parts", "parts")
    composers["cantor"].calls.clear()
    assert build(*night, "--parts", "parts")[0] == 0
    assert contents("archive") == contents("alone") and not composers["cantor"].calls


@pytest.fixture
def tunes(build):
    Path("tunes").mkdir()
    Path("fermata.toml").write_text('melodies = "tunes"')
    return Path("tunes")


def test_a_tune_saved_during_a_build_is_set_by_the_next(build, composers, tunes):
    compose = composers["cantor"].compose

    def compose_and_save(*arguments):
        (tunes / "late.abc").write_text(TUNE)
        return compose(*arguments)

    composers["cantor"].compose = compose_and_save
    assert build("--count", 1)[0] == 0 and len(pieces()) == 1
    assert build("--count", 0)[0] == 0 and len(pieces()) == 2


def test_a_tune_that_cannot_be_engraved_stays_out_of_the_archive(build, tunes, monkeypatch):
    def fail(*_, **__):
        raise RuntimeError("Verovio drew 0 notes")

    monkeypatch.setattr("generator.site.products.to_svgs", fail)
    (tunes / "odd.abc").write_text(TUNE.replace("Evening", "Undrawable"))
    with pytest.raises(RuntimeError):
        build("--count", 0)
    assert Archive(Path("archive")).size == 0


def test_a_tune_in_the_melodies_folder_is_set_once(build, tunes):
    (tunes / "one.abc").write_text(TUNE)
    assert build("--count", 1, "--seed", "a")[0] == 0
    entries = Archive(Path("archive")).entries()
    [tune] = [entry for entry in entries if entry.kind == "harmonization"]
    assert (tune.piece.title, tune.made, len(pieces())) == ("Evening", "ATB", 2)
    assert [note.pitch for note in tune.piece.voices[0][:3]] == [64, 62, 60]
    Path("tunes/one.abc").rename("tunes/renamed.abc")
    assert build("--count", 0)[0] == 0 and len(pieces()) == 2
    Path("tunes/empty.mid").touch()
    status, said = build("--count", 0)
    assert status == 2 and "empty.mid" in said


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
