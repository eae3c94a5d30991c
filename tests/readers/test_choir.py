import pytest

from generator.errors import UserError
from generator.readers.melody import read_choir
from generator.render.midi import to_midi
from generator.render.musicxml import to_musicxml
from tests.doubles import little_piece
from tests.readers.samples import (
    HYMNAL,
    abc,
    kern,
    mei_layers,
    mei_notes,
    midi,
    musicxml,
    saved,
    written,
    xml_notes,
)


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


@pytest.mark.parametrize(
    "bass",
    [
        "C,2 ^F,2 F,2 G,2 | C,4 |",  # and the sharp ends where the bar line belongs
        "C,2 ^F,2 F,2 | G,2 | C,4 |",
        "C,2 | ^F,2 | F,2 G,2 | C,4 |",
        "C,2 ^F,2 F,2 G,2 C,4",
    ],
)
def test_one_voices_bar_lines_are_brought_into_line(bass):
    def score(bass):
        return abc(f"V:S\nc4 | d4 | c4 |\nV:A\nE4 | F4 | E4 |\nV:T\nG,4 | A,4 | G,4 |\nV:B\n{bass}")

    reading = read_choir(score(bass).encode())
    assert reading.piece == read_choir(score("C,2 ^F,2 | F,2 G,2 | C,4 |").encode()).piece
    assert "bar lines disagree, first in bar 1" in reading.remarks[0]


def test_a_musicxml_part_that_lacks_a_bar_line(tmp_path):
    text = musicxml(
        {
            "Soprano": list(map(xml_notes, ("C5:4", "D5:4", "C5:4"))),
            "Bass": list(map(xml_notes, ("C3:4 G3:4", "C3:4"))),
        }
    )
    assert voices(tmp_path, text) == ["C5 D5 C5", "", "", "C3 G3 C3"]


def test_a_miscounted_bar_shifts_nothing_after_it(tmp_path):
    text = abc("V:1\nc4 | d4 | e4 | c4 |\nV:2\nC,3 | G,4 | C,4 | C,4 |")
    assert voices(tmp_path, text)[3] == "C3:72 r:24 G3 C3 C3"


SHARED = "V:1\nc d e z | c4 |\nV:2\nE x G x | E4 |\nV:3\nG,2 x2 | G,4 |\nV:4\nC,2 E,2 | C,4 |"


def test_hidden_rests_on_a_shared_staff_are_unisons(tmp_path):
    text = abc(SHARED).replace("K:", "%%score (1 2) (3 4)\nK:")
    assert voices(tmp_path, text)[1:3] == ["E4:24 D5:24 G4:24 r:24 E4", "G3:48 E3:48 G3"]
    assert "2 hidden rests for unisons" in read_choir(text.encode()).remarks[-1]
    assert voices(tmp_path, abc(SHARED))[1] == "E4:24 r:24 G4:24 r:24 E4"


def test_a_gap_in_a_layer_is_a_unison_but_not_a_printed_rest_or_a_sketchs_empty_bar(tmp_path):
    def bar(alto):
        return xml_notes("G4:2 A4:2 <4", "<voice>1</voice>") + xml_notes(alto, "<voice>2</voice>")

    upper = [bar("E4:2"), bar("E4:2 r:2"), *[bar("E4:4")] * 6, bar("")]
    text = musicxml({"Upper": upper, "Lower": [xml_notes("C3:4 +G3:4")] * 9})
    alto = "E4:48 A4:48 E4:48 r:48" + " E4" * 6
    assert voices(tmp_path, text, to_complete=True)[1] == alto
    assert voices(tmp_path, text)[1] == alto + " G4:48 A4:48"


@pytest.mark.parametrize(
    "body",
    [
        "V:1\nA4 & [FA]4 |\nV:2\n[D,D]4 |",
        "V:1\n[Ac]4 & F4 |\nV:2\n[D,D]4 |",
        "V:S\nA4|\nV:A\n[FA]4|\nV:T\nD4|\nV:B\n[D,A,]4|",
    ],
)
def test_a_divided_voice_does_not_displace_its_neighbour(tmp_path, body):
    assert voices(tmp_path, abc(body))[1:] == ["F4", "D4", "D3"]


DIVIDED = {
    "musicxml": musicxml(
        {
            "Upper": [xml_notes("A4:4 <4") + xml_notes("F4:4 +A4:4", "<voice>2</voice>")],
            "Lower": [xml_notes("D3:4 +D4:4")],
        }
    ),
    "kern": kern("**kern  **kern  **kern  **kern", "1D  1d  1f 1a  1a", "*-  *-  *-  *-"),
    "mei": mei_layers(
        mei_notes("a4:1"),
        f"<chord>{mei_notes('f4:1 a4:1')}</chord>",
        *map(mei_notes, ("d4:1", "d3:1")),
    ),
    "midi": midi([(0, 4, 69)], [(0, 4, 65), (0, 4, 69)], [(0, 4, 62)], [(0, 4, 50)]),
}


@pytest.mark.parametrize("kind", DIVIDED)
def test_an_alto_that_also_holds_the_sopranos_note(tmp_path, kind):
    assert voices(tmp_path, DIVIDED[kind]) == ["A4", "F4", "D4", "D3"]


@pytest.mark.parametrize(
    ("body", "title", "choir"),
    [
        ("V:1\nc4|\nV:2\nG,4|\nV:3\nE,4|", "Air", "satb"),
        ("V:1\nc4|\nV:2\nG,4|\nV:3\nE,4|", "Air (SAB)", "sab"),
        ('V:1\nc4|\nV:2\nG,4|\nV:3 name="Baritone"\nE,4|', "Air", "sab"),
        ("V:Women\n[G,c]4|\nV:Men\nE,4|", "Air", "sab"),
    ],
)
def test_three_parts_leave_the_tenor_empty(tmp_path, body, title, choir):
    text = abc(body).replace("Air", title)
    assert voices(tmp_path, text) == ["C5", "G3", "", "E3"]
    assert read_choir(text.encode()).piece.choir == choir


def test_men_in_two_parts_are_tenor_and_bass(tmp_path):
    text = abc("V:Women\n[Ec]4|\nV:Men\n[C,G,]4|")
    assert voices(tmp_path, text) == ["C5", "E4", "G3", "C3"]
    assert read_choir(text.encode()).piece.choir == "satb"


@pytest.mark.parametrize(
    ("last", "key"),
    [("[D,A,Fd]4", "C major"), ("[A,,A,EA]4", "C major"), ("[E,^G,EB]2 [A,,A,EA]2", "A minor")],
)
def test_the_written_key_stands_unless_a_cadence_confirms_another(last, key):
    text = abc(f"[C,G,Ec]2 [D,A,Fd]2 | [F,A,Fd]2 [A,,A,EA]2 | [D,A,FA]2 [G,,G,DB]2 | {last} |")
    assert str(read_choir(text.encode()).piece.key) == key


@pytest.mark.parametrize(
    ("chords", "key"),
    [
        ("[C,G,CE] [F,,A,CF] [C,G,CE] [G,,G,B,D]", "C major"),
        ("[A,,A,Ec] [A,,A,Ec] [D,A,Fd] [E,^G,EB]", "A minor"),
        ("[G,,B,DG] [D,A,D^F] [E,G,B,G] [C,G,EA] | [D,A,D^F]4", "G major"),
    ],
)
def test_a_midi_exercise_takes_its_key_from_all_its_voices(chords, key):
    voices = read_choir(abc(chords).encode()).piece.voices
    rows = ([(n.start / 24, n.duration / 24, n.pitch) for n in voice] for voice in voices)
    piece = read_choir(midi(*rows)).piece
    assert (str(piece.key), piece.voices) == (key, voices)


def test_a_modal_setting_keeps_its_mode():
    phrase = "[A,,A,EA] [G,,G,DB] [A,,A,Ec] [G,,G,DB] | [F,,A,CF] [C,G,CE] H[D,F,A,D]2 |"
    assert str(read_choir(abc(phrase * 4).encode()).piece.key) == "D dorian"


@pytest.mark.parametrize(("tenor", "named"), [("C2 C", 1), ("C2 C z", 0), ("C2 C2 C", 0)])
def test_a_voice_that_lacks_a_beat_is_named(tmp_path, tenor, named):
    body = f"V:S\ne4|e4|e4|\nV:A\nG4|G4|G4|\nV:T\nC4|{tenor}|C4|\nV:B\nC,4|C,4|C,4|"
    short = [r for r in read_choir(saved(tmp_path, abc(body))).remarks if "too few beats" in r]
    assert ["the tenor in bar 2" in remark for remark in short] == [True] * named
