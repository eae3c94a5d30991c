from xml.etree import ElementTree

import pytest

from generator.readers.melody import read_choir, read_melody
from tests.doubles import LittleComposer
from tests.readers.samples import abc, saved

TUNE = abc("E F G2 | D2 HC2 |]")


@pytest.fixture(autouse=True)
def loads(monkeypatch):
    """Each loading of the model, which is a double here."""
    from generator import api

    loaded = []
    monkeypatch.setattr(
        "generator.harmonize.settings.load_composer",
        lambda name: loaded.append(1) or LittleComposer(),
    )
    api.composer_for.cache_clear()
    yield loaded
    api.composer_for.cache_clear()


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_with_no_flag_it_writes_four_formats_and_says_what_it_understood(fermata, tmp_path):
    status, said = fermata("harmonize", saved(tmp_path, TUNE, "air.abc"))
    assert status == 0
    assert names(tmp_path / "harmonized") == ["air.mid", "air.mp3", "air.musicxml", "air.svg"]
    for fact in ("1 of 1, sung by the soprano", "C major", "4/4, 2 bars", "2:3 (fermatas)"):
        assert fact in said


def test_a_bad_file_stops_no_other_and_the_model_loads_once(fermata, tmp_path, loads):
    files = [saved(tmp_path, text, name) for name, text in (("a", TUNE), ("b", ""), ("c", TUNE))]
    status, said = fermata("harmonize", *files, "--format", "mid", "--out", "out")
    assert (status, names(tmp_path / "out"), loads) == (2, ["a.mid", "c.mid"], [1])
    assert "b: it is empty" in said


def test_bad_input_loads_no_model_and_writes_nothing(fermata, tmp_path, loads):
    assert fermata("harmonize", saved(tmp_path, "hello"))[0] == 2
    assert (names(tmp_path), loads) == (["tune"], [])


def test_the_input_is_never_overwritten(fermata, tmp_path):
    fermata("harmonize", saved(tmp_path, TUNE), "--format", "musicxml", "--out", ".")
    first = (tmp_path / "tune.musicxml").read_bytes()
    fermata("harmonize", "tune.musicxml", "--format", "musicxml", "--out", ".", "--seed", "other")
    assert (tmp_path / "tune.musicxml").read_bytes() == first
    assert (tmp_path / "tune-2.musicxml").read_bytes() != first


def test_variants_and_rehearsal_tracks(fermata, tmp_path):
    fermata("harmonize", saved(tmp_path, TUNE), "--format", "mid", "--variants", 2, "--rehearsal")
    voices = ("-alto.mp3", "-bass.mp3", "-soprano.mp3", "-tenor.mp3", ".mid")
    assert names(tmp_path / "harmonized") == [f"tune-v{n}{end}" for n in (1, 2) for end in voices]


def test_keep_gives_a_finished_hymn_back_as_it_is(fermata, tmp_path):
    path = saved(tmp_path, abc("[C,G,Ec]2 [G,,G,DB]2 | [C,G,Ec]4 |]"))
    status, said = fermata("harmonize", path, "--keep", "--format", "musicxml")
    assert status == 0 and "it comes back as it is" in said
    back = read_choir(tmp_path / "harmonized" / "tune.musicxml").piece
    assert back.voices == read_choir(path).piece.voices


def test_titles_and_words_stay_text(fermata, tmp_path):
    title = "../<script>alert(1)</script> & co"
    path = saved(tmp_path, TUNE.replace("Air", title + "\x07") + 'w: <b>la</b> ]]> & " <!\n')
    assert fermata("harmonize", path, "--format", "svg,musicxml")[0] == 0
    svg = ElementTree.parse(tmp_path / "harmonized" / "tune.svg").getroot()
    assert not [e for e in svg.iter() if e.tag.rpartition("}")[2] in ("script", "b")]
    assert "<script>" in "".join(svg.itertext())
    back = read_melody(tmp_path / "harmonized" / "tune.musicxml").piece
    assert (back.title, back.voices[0]) == (title, read_melody(path).piece.voices[0])
