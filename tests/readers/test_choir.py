import pytest

from generator.errors import UserError
from generator.readers.melody import read_choir
from generator.render.midi import to_midi
from generator.render.musicxml import to_musicxml
from tests.doubles import little_piece
from tests.readers.samples import HYMNAL, abc, musicxml, saved, written, xml_notes


def voices(folder, content, **options):
    piece = read_choir(saved(folder, content), **options).piece
    return [written(piece, voice).replace(":96", "") for voice in range(4)]


def test_a_hymnal_in_voices_and_in_chords(tmp_path):
    assert voices(tmp_path, HYMNAL) == [
        "E4:48 G4:48 r:24 A4:24 G4:48",
        "C4:24 D4:24 E4:24 D4:24 F4:48 E4:48",
        "G3:48 C3:48 C4:48 C4:48",
        "C3:48 C3:48 F3:48 C3:48",
    ]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("[C,G,Ec]4|", ["C5", "E4", "G3", "C3"]),
        ("V:1\n[EGc]4|\nV:2\nC,4|", ["C5", "G4", "E4", "C3"]),
        ("V:1\nc4|\nV:2\nC,4|", ["C5", "", "", "C3"]),
        ("V:B\nC,4|\nV:T\nG,4|\nV:S\nz4|\nV:A\nE4|", ["", "E4", "G3", "C3"]),
        ("V:S\nc4|d4|\nV:A\nE4|\nV:T\nG,4|\nV:B\nC,4|\nV:Organ\nC4|", ["C5 D5", "E4", "G3", "C3"]),
    ],
)
def test_other_layouts(tmp_path, body, expected):
    assert voices(tmp_path, abc(body)) == expected


@pytest.mark.parametrize("write", [to_midi, to_musicxml, lambda p: to_musicxml(p, closed=True)])
def test_our_own_files_read_back(tmp_path, write):
    piece = little_piece(3)
    assert read_choir(saved(tmp_path, write(piece))).piece.voices == piece.voices


def test_a_fifth_note_is_reported_and_stops_a_completion(tmp_path):
    text = abc("[C,G,Ec]4 | [C,G,CEc]4 |")
    assert "first in bar 2" in read_choir(saved(tmp_path, text)).remarks[-1]
    with pytest.raises(UserError, match=r"bar 2 has more notes.*--keep"):
        voices(tmp_path, text, to_complete=True)


def test_a_quintet_is_no_choir(tmp_path):
    with pytest.raises(UserError, match="not a four-part score"):
        voices(tmp_path, musicxml({f"Horn {n}": [xml_notes("C4:4")] for n in range(5)}))
