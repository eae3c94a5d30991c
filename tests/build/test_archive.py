import json
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from generator.build.archive import NUMBERS, Archive
from generator.build.night_file import decode_night, encode_night
from generator.errors import UserError
from generator.music.entry import Entry
from generator.music.piece import Credit, Verse
from tests.doubles import little_entries
from tests.folders import contents

NIGHT = encode_night("seed", "2020-01-01", 1, little_entries("seed", 2))


def test_pieces_and_provenance_come_back_as_they_went_in(tmp_path, corpus):
    entries = [
        Entry(c.piece, "harmonization", "cantor", "f00d", "ü\n", n, "2020-01-01", "AT", c.name, "x")
        for n, c in enumerate(corpus.chorales[::80])
    ]
    Archive(tmp_path).add("ü\n", "2020-01-01", entries)
    assert Archive(tmp_path).entries() == entries


def test_the_newest_night_comes_first_and_then_the_latest_build_of_a_date(tmp_path):
    archive = Archive(tmp_path)
    for seed, date in [("b", "2020-01-02"), ("c", "2020-01-01"), ("a", "2020-01-02")]:
        archive.add(seed, date, little_entries(seed, 2, date))
    found = [(entry.seed, entry.number) for entry in Archive(tmp_path).entries()]
    assert found == [("a", 1), ("a", 2), ("b", 1), ("b", 2), ("c", 1), ("c", 2)]


def test_a_piece_in_two_nights_keeps_its_first_provenance(tmp_path):
    archive, [entry] = Archive(tmp_path), little_entries("first", 1)
    archive.add("second", "2020-01-02", [replace(entry, seed="second")])
    archive.add("first", "2020-01-01", [entry])
    assert archive.entries() == [entry]


@given(st.integers(0, len(NIGHT) - 2), st.integers(0, 7))
def test_any_changed_bit_is_found(tmp_path_factory, place, bit):
    damaged = bytearray(NIGHT)
    damaged[place] ^= 1 << bit
    with pytest.raises(UserError, match=r"night\.jsonl"):
        decode_night(tmp_path_factory.getbasetemp() / "night.jsonl", bytes(damaged))


@pytest.mark.parametrize(
    "data", [b"", b"[]", b"[" * 100_000, NIGHT[:-40], NIGHT.rsplit(b"\n", 2)[0]], ids=len
)
def test_a_cut_or_foreign_file_is_damage(tmp_path, data):
    with pytest.raises(UserError, match="is damaged"):
        decode_night(tmp_path, data)


def test_line_ends_that_git_changed_are_no_damage(tmp_path):
    windows = decode_night(tmp_path, NIGHT.replace(b"\n", b"\r\n"))
    assert list(windows.entries) == little_entries("seed", 2)


def test_a_newer_format_is_refused(tmp_path):
    newer = json.dumps({"format": "fermata-night", "version": 3}).encode()
    with pytest.raises(UserError, match=r"version 3.*upgrade"):
        decode_night(tmp_path, newer)


def test_merging_is_a_union_even_of_one_seed_from_two_machines(fermata, tmp_path):
    Archive(tmp_path / "archive").add("same", "2020-01-01", little_entries("here", 2))
    Archive(tmp_path / "other").add("same", "2020-01-01", little_entries("there", 3))
    for _ in range(2):
        assert fermata("archive", "merge", "other") == (0, "Nights in archive: 2; pieces: 5\n")
    assert fermata("archive", "verify")[0] == 0
    assert fermata("archive", "merge", "typo")[0] == 2


def numbers(folder):
    return {entry.id: entry.gallery_number for entry in Archive(Path(folder)).entries()}


def test_what_version_2_adds_to_a_piece_comes_back(tmp_path):
    [entry] = little_entries("seed", 1)
    more = {"credits": (Credit("composer", "N. N."),), "verses": (Verse("2", ("a", "b")),)}
    entry = replace(entry, piece=replace(entry.piece, **more))
    assert Archive(tmp_path).add("seed", "2020-01-01", [entry]).version == 2
    assert Archive(tmp_path).entries() == [entry]


@given(
    st.lists(
        st.tuples(st.sampled_from(["add", "withdraw", "merge"]), st.integers(1, 9)), max_size=5
    )
)
@settings(max_examples=20)
def test_a_piece_never_changes_its_number(tmp_path_factory, steps):
    folder = tmp_path_factory.mktemp("archive")
    given_out = {}
    for place, (step, day) in enumerate([("add", 5), *steps]):
        archive, date, entries = Archive(folder), f"2020-01-0{day}", little_entries(place, 2)
        if step == "add":
            archive.add(str(place), date, entries)
        elif step == "withdraw":
            archive.withdraw([archive.numbering[day % len(archive.numbering)]], date)
        else:
            other = Archive(tmp_path_factory.mktemp("other"))
            other.add(str(place), date, entries)
            archive.merge(other.files, [*archive.numbering, *other.numbering])
        now = numbers(folder)
        given_out = now | given_out
        assert now.items() <= given_out.items()
        assert sorted(given_out.values()) == list(range(1, len(given_out) + 1))


def test_a_withdrawal_survives_a_merge_in_either_direction(fermata):
    gone, kept = little_entries("a", 2)
    for folder in ("archive", "other"):
        Archive(Path(folder)).add("a", "2020-01-01", [gone, kept])
    assert fermata("archive", "withdraw", f"https://example.org/pieces/{gone.id}/")[0] == 0
    fermata("archive", "merge", "other")
    fermata("archive", "merge", "archive", "--archive", "other")
    assert numbers("archive") == numbers("other") == {kept.id: 1}


@pytest.mark.parametrize("wrong", ["0123456789ab", "20"])
def test_a_mistyped_id_withdraws_nothing(fermata, wrong):
    [entry] = Archive(Path("archive")).add("a", "2020-01-01", little_entries("a", 1)).entries
    status, said = fermata("archive", "withdraw", entry.id, wrong)
    assert status == 2 and wrong in said and Archive(Path("archive")).size == 1


def test_stray_files_are_no_damage_and_a_renamed_night_counts_once(tmp_path):
    night = Archive(tmp_path).add("a", "2020-01-01", little_entries("a", 2))
    for name in ("Thumbs.db", "README.md", ".gitkeep", "notes.jsonl", f"{night.path.name}.bak"):
        (tmp_path / "nights" / name).write_text("stray")
    (tmp_path / "nights" / "@eaDir").mkdir()
    (tmp_path / "nights" / "copy of a night.jsonl").write_bytes(night.data)
    assert len(Archive(tmp_path).nights) == 1
    night.path.unlink()
    assert Archive(tmp_path).size == 2


def test_verifying_writes_nothing_and_names_every_damaged_file(fermata):
    archive = Archive(Path("backup/archive"))
    paths = [archive.add(seed, "2020-01-01", little_entries(seed, 1)).path for seed in "ab"]
    before = contents(".")
    assert fermata("archive", "verify", "--archive", "backup/archive")[0] == 0
    assert contents(".") == before
    for path in (*paths, archive.folder / NUMBERS):
        path.write_bytes(path.read_bytes()[:-9])
    status, said = fermata("archive", "verify", "--archive", "backup/archive")
    assert status == 2 and said.count("is damaged") == 3
