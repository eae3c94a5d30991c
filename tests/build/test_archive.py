import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from generator.build.archive import Archive, decode_night, encode_night
from generator.errors import UserError
from generator.music.entry import Entry
from tests.doubles import little_entries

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
    newer = json.dumps({"format": "fermata-night", "version": 2}).encode()
    with pytest.raises(UserError, match=r"version 2.*upgrade"):
        decode_night(tmp_path, newer)


def test_merging_is_a_union_even_of_one_seed_from_two_machines(fermata, tmp_path):
    Archive(tmp_path / "archive").add("same", "2020-01-01", little_entries("here", 2))
    Archive(tmp_path / "other").add("same", "2020-01-01", little_entries("there", 3))
    for _ in range(2):
        assert fermata("archive", "merge", "other") == (0, "Nights in archive: 2; pieces: 5\n")
    assert fermata("archive", "verify")[0] == 0
    assert fermata("archive", "merge", "typo")[0] == 2
