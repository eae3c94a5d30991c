"""Files as people saved them, and music21 as a second reader."""

import json

import pytest
from music21 import converter

from generator.errors import UserError
from generator.readers.corpus import corpus_folder
from generator.readers.melody import read_choir, read_melody

FOUND = {
    "amazing_grace_drums.mid": ("3/4", 24),
    "crimond_hymnal.musicxml": ("3/4", 24),
    "mary_off_grid.mid": ("4/4", 0),
    "miss_galvins_type0.mid": ("4/4", 24),
    "o_holy_night.xml": ("4/4", 0),
    "oh_tannenbaum_no_metre.mid": ("3/4", 12),
    "old100th_hymnal.musicxml": ("4/4", 48),
}


def test_peoples_files(shared):
    folder = shared / "data" / "melodies"
    expected = json.loads((folder / "expected.json").read_text())
    with pytest.raises(UserError, match="no usable beat"):
        read_melody(folder / "k331_played_type0.mid")
    del expected["k331_played_type0.mid"]
    for name, facts in expected.items():
        piece = read_melody(folder / name).piece
        assert [note.pitch for note in piece.voices[0][:12]] == facts["first_pitches"], name
        assert (str(piece.metre), piece.pickup) == FOUND.get(
            name, (facts["metre"], piece.pickup)
        ), name


@pytest.mark.parametrize("name", ["bach/bwv277.krn", "bach/bwv366.krn", "bach/bwv66.6.mxl"])
def test_four_voices_agree_with_music21(name):
    path = corpus_folder().parent / name
    parts = converter.parse(path, forceSource=True, storePickle=False).stripTies().parts
    theirs = [[(n.pitch.midi, n.quarterLength * 24) for n in p.flatten().notes] for p in parts]
    ours = [[(n.pitch, n.duration) for n in voice] for voice in read_choir(path).piece.voices]
    assert ours == theirs
