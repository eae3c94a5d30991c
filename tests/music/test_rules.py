from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from generator import api
from generator.music.key import Key
from generator.music.metre import QUARTER, Metre, regular_bars
from generator.music.piece import BASS, ChordLabel, Note, Piece, Repeat
from generator.music.rules import KINDS, PARALLELS, find_clashes, find_faults, find_parallels
from tests.music.written import blocks, written

CLEAN = "E4,C4,G3,C3 F4,C4,A3,F2 D4,B3,G3,G2 E4,C4,G3,C3!"
MINOR = "C5,A4,E4,A2 B4,G#4,E4,E3 A4,A4,C4,A2!"
TO_MINOR_V = "C5,A4,E4,A2 D5,A4,F4,D3 B4,G4,E4,E3"
TO_II6 = "E4,C4,G3,C3 F4,D4,A3,F2"
TO_V = "E4,C4,G3,C3 D4,B3,G3,G2"
EXAMPLES = {
    "parallel fifths": ("E4,C4,G3,C3 F4,F4,A3,D3", (2, 3)),
    "parallel octaves": ("C5,G4,E4,C3 D5,F4,A3,D3", (0, 3)),
    "contrary fifths": ("E4,C4,G3,C3 F4,C4,C4,F2", (2, 3)),
    "contrary octaves": ("G4,D4,B3,G3 C5,E4,C4,C3", (0, 3)),
    "hidden fifths": ("E4,C4,G3,C3 A4,F4,A3,D3", (0, 3)),
    "hidden octaves": ("C5,G4,C4,E3 F5,A4,C4,F3", (0, 3)),
    "crossing": ("G4,C4,E4,C3", (1, 2)),
    "overlap": ("E4,C4,G3,C3 C5,G4,E4,C3", (0, 1)),
    "wide spacing": ("E5,C4,G3,C3", (0, 1)),
    "out of range": ("E4,C4,G3,G1", (3,)),
    "augmented interval": ("D5,F4,A3,D3 B4,G#4,B3,E3", (1,)),
    "awkward leap": ("D4,B3,G3,G2 D4,B3,G3,F3", (3,)),
    "doubled leading note": ("C5,G4,C4,E3 B4,D4,B3,G3 C5,E4,G3,C3", (0, 2)),
    "unresolved leading note": ("B4,G4,D4,G3 G4,E4,C4,C3", (0,)),
    "unresolved seventh": ("D5,F4,B3,G3 C5,G4,C4,E3", (1,)),
    "missing third": ("C5,G4,C4,C3", (0, 1, 2, 3)),
    "unison passage": ("C5,C4,C4,C3 D5,D4,D4,D3", (0, 1, 2, 3)),
    "unexplained dissonance": ("E4,C4,G3,C3 A4,C4,F#3,F2 D4,B3,G3,G2", (3,)),
    "unprepared dissonance": ("G4,D4,G3,B2 F4,D4,C4,D3 F4,D4,B3,G2", (2,)),
    "unresolved dissonance": ("C5,G4,G3,E3 C5,G4,D4,G3 E5,G4,C4,C3", (0,)),
    "doubled seventh": ("E5,E4,G3,C3 F5,F4,B3,G2 E5,E4,C4,C3", (0, 1)),
    "false relation": ("C5,A4,F4,F3 D5,F#4,A3,D3 D5,F4,A3,D3 E5,G4,C4,C3 E5,E4,B3,G#2", (1, 3)),
    "misused six-four": ("E4,C4,G3,C3 F4,D4,A3,A2 G4,D4,B3,D3 A4,C4,A3,F3", (3,)),
    "retrogression": ("C5,G4,E4,C3 B4,G4,D4,G3 C5,A4,C4,F3 C5,G4,E4,C3", (3,)),
    "weak final cadence": ("C5,G4,E4,C3 A4,F4,D4,D3 C5,E4,G3,C3", (0, 1, 2, 3)),
    "wrong final cadence": ("C5,G4,E4,C3 B4,G4,D4,G3 D5,F4,A3,D3", (0, 1, 2, 3)),
}


def kinds(piece):
    return [fault.kind for fault in find_faults(piece)]


def test_a_correct_cadence_has_no_fault():
    assert find_faults(blocks(CLEAN)) == []


@pytest.mark.parametrize("kind", EXAMPLES)
def test_each_kind_is_found_in_its_voices(kind):
    text, voices = EXAMPLES[kind]
    assert (kind, voices) in [(fault.kind, fault.voices) for fault in find_faults(blocks(text))]


def test_every_kind_has_an_example():
    assert set(KINDS) - set(EXAMPLES) == {"unraised leading note", "wrong chord"}  # see below


def test_a_fault_names_its_place_and_its_notes():
    piece = blocks("E4,C4,G3,C3 E4,C4,G3,C3 F4,F4,A3,D3", pickup=1)
    [fault] = find_parallels(piece)
    assert str(fault) == "bar 1, beat 2: parallel fifths in tenor and bass"
    assert [note.name for _, note in fault.notes(piece)] == ["G3", "C3", "A3", "D3"]
    assert fault.is_error
    assert fault.explanation == (
        "The tenor goes from G3 to A3 while the bass goes from C3 to D3, in fifths."
    )


def test_parallels_in_triplets_are_placed_exactly():
    piece = written("C5:1/3 D5:2/3", "G4", "E4", "C3:1/3 D3:2/3")
    assert [str(f) for f in find_parallels(piece)] == [
        "bar 1, beat 1.33: parallel octaves in soprano and bass"
    ]


@pytest.mark.parametrize(
    "text",
    ["E4,C4,G3,C3 E4,C4,G3,C3", "E4,C4,G3,C3 r,r,r,r F4,F4,A3,D3", "E4,C4,G3,C3 E5,C5,G4,C4"],
)
def test_repeated_notes_rests_and_octave_leaps_make_no_parallels(text):
    assert find_parallels(blocks(text)) == []


def test_parallels_between_phrases_are_cautions():
    [fault] = find_parallels(blocks("E4,C4,G3,C3! F4,F4,A3,D3"))
    assert (fault.severity, fault.excuse) == ("caution", "between phrases")


def test_cadential_fifths_by_anticipation_are_cautions():
    piece = written("D5:1/2 C5:1/2 C5", "B4 G4", "G4:1/2 F4:1/2 E4", "G3 C3")
    assert [fault.excuse for fault in find_parallels(piece)] == ["made by an anticipation"]


def test_the_step_back_to_a_repeats_start_is_checked():
    piece = blocks("E4,C4,G3,C3 F4,C4,A3,F2 E4,C4,G3,C3 F4,D4,A3,F3 F4,F4,A3,D3:4")
    assert find_parallels(piece) == []
    [fault] = find_parallels(replace(piece, repeats=(Repeat(0, 8 * QUARTER),)))
    assert str(fault) == "bar 1, beat 1: parallel fifths in tenor and bass, at the repeat"


def test_a_second_ending_follows_what_precedes_the_first():
    chords = {"C": "E4,C4,G3,C3:4", "G": "D4,B3,G3,G2:4", "d": "F4,F4,A3,D3:4"}
    repeats = [Repeat(0, 8 * QUARTER, 4 * QUARTER)]
    never_heard, heard = (
        blocks(" ".join(chords[name] for name in names), repeats=repeats)
        for names in ("GCd", "CGd")
    )
    assert find_parallels(never_heard) == []
    assert [(fault.start, fault.bar) for fault in find_parallels(heard)] == [(0, 3)]


def test_a_long_crossing_is_one_fault():
    assert kinds(blocks("G4,C4,E4,C3 A4,C4,F4,F3 G4,C4,E4,C3")).count("crossing") == 1


def test_a_minor_third_and_a_chromatic_step_are_not_augmented():
    assert kinds(written("F4 Ab4 A4 D#4")) == []
    assert kinds(written("F4 G#4 F4")) == ["augmented interval"] * 2


def severities(piece, kind, **options):
    return [fault.severity for fault in find_faults(piece, **options) if fault.kind == kind]


@pytest.mark.parametrize(
    "text",
    [
        "C5,G4,E4,C3 C5,A4,D4,F3 C5,G4,E4,G3 B4,F4,D4,G3 C5,E4,C4,C3!",  # cadential six-four
        "E4,C4,G3,C3 D4,B3,G3,D3 C4,C4,G3,E3 C4,C4,A3,F3 E4,C4,G3,C3!",  # passing six-four
        "E4,C4,G3,C3 F4,C4,A3,C3 E4,C4,G3,C3 D4,B3,G3,G2 E4,C4,G3,C3!",  # over a held bass
        "E4,C4,G3,C3 E4,C4,G3,G2 E4,C4,G3,C3 D4,B3,G3,G2 E4,C4,G3,C3!",  # arpeggiated
        "E4,C4,G3,C3 F4,B3,G3,D3 G4,C4,G3,E3 G4,D4,B3,G2 G4,E4,C4,C3!",  # V43 rising to I6
        "C5,G4,E4,C3 B4,G4,D4,G2 C5,F4,C4,A2 D5,F4,B3,G2 C5,E4,C4,C3!",  # V to IV6
        "C5,G4,E4,C3 C5,G4,D4,G3 B4,G4,D4,G3 C5,G4,E4,C3!",  # a 4-3 suspension
        "E4,C4,G3,C3 F4,C4,G3,C3 G4,C4,G3,E3 F4,C4,A3,F3 E4,C4,G3,C3!",  # a slow passing note
        "C5,A4,F4,F3 C5,A4,D4,F#3 B4,G4,D4,G3 C5,G4,E4,C3!",  # a chromatic step in one voice
    ],
)
def test_textbook_progressions_have_no_fault(text):
    assert [str(fault) for fault in find_faults(blocks(text))] == []


@pytest.mark.parametrize(
    "soprano",
    [
        "E4:1/2 F4:1/2 G4 G4 G4",  # passing
        "G4:1/2 A4:1/2 G4 G4 G4",  # neighbour
        "E4:1/2 F4:1/2 C5 B4 C5",  # escape
        "G4 D5:1/2 C5:1/2 B4 C5",  # appoggiatura
        "C5 C5 B4:1/2 C5:1/2 C5",  # anticipation
        "C5 C5 C5:1/4 A4:1/4 B4:1/2 C5",  # a suspension with an ornamental resolution
    ],
)
def test_embellishments_are_no_clashes(soprano):
    assert find_clashes(written(soprano, "E4:2 D4 E4", "G3:2 G3 G3", "C3:2 G2 C3")) == []


@pytest.mark.parametrize("soprano", ["C5:1/2 F4:1/2 C5 B4 C5", "C5 F4 B4 C5", "E4 F4 B4 C5"])
def test_a_note_outside_the_chord_that_leaps_is_a_clash(soprano):
    [fault] = find_clashes(written(soprano, "E4:2 D4 E4", "G3:2 G3 G3", "C3:2 G2 C3"))
    assert fault.is_error
    assert "F4" in fault.explanation


def test_a_cluster_is_a_clash_though_every_voice_moves_by_step():
    [fault] = find_clashes(blocks("C5,E4,G3,C3 D5,F4,Ab3,C#3 E5,G4,G3,C3"))
    assert "C♯3" in fault.explanation


def test_a_six_four_may_neither_open_nor_close_a_piece():
    piece = blocks("C5,G4,E4,G3 B4,G4,D4,G3 C5,G4,E4,C3 B4,G4,D4,G3 C5,G4,E4,G3")
    found = [f.explanation for f in find_faults(piece) if f.kind == "misused six-four"]
    assert [sentence.split(" C5 ")[1] for sentence in found] == [
        "opens the piece.",
        "ends the piece.",
    ]


def test_the_leading_note_is_raised_in_minor_but_not_in_a_mode():
    text = "C5,A4,E4,A2 B4,G4,E4,E3 A4,A4,C4,A2!"
    [fault] = find_faults(blocks(text, key="Am"))
    assert (fault.kind, fault.voices) == ("unraised leading note", (1,))
    assert "G4 should be G♯" in fault.explanation
    assert find_faults(blocks(text.replace("G4", "G#4"), key="Am")) == []
    assert find_faults(blocks(text, key="A dorian")) == []


def test_the_written_key_stands_when_a_piece_ends_off_its_tonic():
    piece = blocks("C5,G4,E4,C3 B4,G4,D4,G3 C5,G4,E4,C3 D5,F4,A3,D3 C#5,E4,A3,A2 D5,F4,A3,D3!")
    [fault] = [fault for fault in find_faults(piece) if fault.kind == "wrong final cadence"]
    assert "not on the tonic chord of C major" in fault.explanation


def test_a_half_cadence_at_the_end_is_an_error_only_in_a_classroom():
    piece = blocks("E4,C4,G3,C3 F4,C4,A3,F2 D4,B3,G3,G2!")
    assert severities(piece, "wrong final cadence") == ["caution"]
    assert severities(piece, "wrong final cadence", strict=True) == ["error"]


@pytest.mark.parametrize(
    ("text", "kind", "usual", "strict"),
    [
        ("G4,E4,C4,C3 C5,A4,C4,F3", "overlap", [], ["error"]),
        ("D5,G4,B3,G3 C5,E4,G3,C3", "unresolved leading note", [], ["caution"]),
        ("G4,C4,E4,C3", "crossing", ["caution"], ["error"]),
        ("E4,C4,G3,C3! F4,F4,A3,D3", "parallel fifths", ["caution"], ["error"]),
        ("E4,C4,G3,C2", "out of range", [], ["caution"]),
    ],
)
def test_a_classroom_is_stricter(text, kind, usual, strict):
    assert severities(blocks(text), kind) == usual
    assert severities(blocks(text), kind, strict=True) == strict


@pytest.mark.parametrize(
    ("text", "key", "kind", "usual", "strict"),
    [
        # ii to I, and vii° to IV
        (f"A4,F4,D4,D3 G4,E4,E3,C3 {CLEAN}", "C", "retrogression", [], ["error"]),
        (f"C5,G4,E4,C3 B4,F4,D4,D3 A4,F4,C4,F3 {CLEAN}", "C", "retrogression", [], ["error"]),
        # The minor dominant: at a half cadence, and before VI. Then VII6 for vii°6.
        (f"{TO_MINOR_V}! {MINOR}", "Am", "unraised leading note", ["caution"], ["error"]),
        (f"{TO_MINOR_V} A4,A4,C4,F3 {MINOR}", "Am", "unraised leading note", [], ["error"]),
        (
            f"A4,E4,C4,A2 G4,D4,D4,B2 A4,E4,A3,C3 {MINOR}",
            "Am",
            "unraised leading note",
            [],
            ["error"],
        ),
        # Closing with ii6 to I, with I64 to I, and on a six-four.
        (f"{TO_II6} E4,C4,G3,C3!", "C", "weak final cadence", [], ["error"]),
        (f"{TO_II6} E4,C4,G3,G2 E4,C4,G3,C3!", "C", "weak final cadence", ["caution"], ["error"]),
        (f"{TO_II6} D4,B3,G3,G2 E4,C4,G3,G2!", "C", "wrong final cadence", ["error"], ["error"]),
        # What hymnals do: a leap within V7, a V7 whose third comes late, octaves at the close.
        (
            "C5,E4,G3,C3 F4,D4,B3,G2 B4,F4,D4,G2 C5,E4,C4,C3",
            "C",
            "augmented interval",
            ["caution"],
            ["error"],
        ),
        ("E4,C4,G3,C3 F4,D4,G3,G2 F4,B3,G3,G2 E4,C4,G3,C3", "C", "missing third", [], ["error"]),
        ("G4,E4,C4,C3 G4,D4,B3,G3 C5,E4,C4,C3", "C", "contrary octaves", ["caution"], ["caution"]),
        ("E5,G4,r,C4 D5,B4,r,G3 C5,C5,r,C4", "C", "missing third", ["caution"], ["caution"]),
    ],
)
def test_a_classroom_judges_harmony_more_strictly(text, key, kind, usual, strict):
    assert severities(blocks(text, key=key), kind) == usual
    assert severities(blocks(text, key=key), kind, strict=True) == strict


@pytest.mark.parametrize(
    ("text", "key"),
    [
        # The Neapolitan sixth, which contradicts the dominant's fifth.
        ("C5,G4,Eb4,C3 Db5,Ab4,F4,F3 B4,G4,D4,G3 C5,G4,Eb4,C3!", "Cm"),
        # A sequence of sevenths, with the root of viiø7 doubled.
        ("E5,G4,C4,C3 E5,A4,C4,F3 D5,A4,B3,B2 D5,G4,B3,E3 C5,G4,A3,A2 C5,F4,A3,D3 "
         "B4,F4,G3,G2 C5,E4,G3,C3!", "C"),
        # A six-four that interrupts V7.
        ("C5,E4,G3,C3 D5,F4,B3,G2 E5,G4,C4,G2 D5,F4,B3,G2 C5,E4,C4,C3!", "C"),
        # A close from the dominant with a sixth in place of its fifth.
        (f"{TO_II6} E4,B3,G3,G2 C4,C4,E3,C3!", "C"),
        # An entry in unison after a rest.
        ("E4,C4,G3,C3 r,r,r,r G4,G4,G3,G3 G4,D4,B3,G3 G4,E4,C4,C3!", "C"),
    ],
)  # fmt: skip
def test_what_a_teacher_would_not_mark(text, key):
    assert [str(fault) for fault in find_faults(blocks(text, key=key))] == []


def test_a_neighbour_note_that_touches_the_seventh_need_not_resolve():
    piece = written("E4 F4 E4", "C4 B3 C4", "G3 G3:1/2 F3:1/2 G3", "C3 D3 C3")
    assert severities(piece, "unresolved seventh") == []


def test_a_six_four_may_pass_in_a_running_bass():
    piece = written("B4 B4 C5 C5", "G4 G4 G4 G4", "D4 D4 C4 C4", "G3 F3:1/2 D3:1/2 E3 C3")
    assert severities(piece, "misused six-four") == []


def test_a_wrong_note_is_blamed_and_not_the_note_held_against_it():
    [fault] = find_clashes(blocks("C5,E4,G3,C3 B4,D4,G3,A2 C5,E4,G3,C3"))
    assert (fault.kind, fault.voices) == ("unexplained dissonance", (3,))


def test_a_note_that_began_as_a_dissonance_must_still_resolve_a_later_suspension():
    text = "D5,F#4,Eb4,C#3 C5,G4,Eb4,C#3:2 C5,A4,F4,F3 C5,G4,D4,G3 E5,G4,C4,C3"
    assert [f.beat for f in find_faults(blocks(text)) if f.kind == "unresolved dissonance"][
        -1:
    ] == [1]


def test_three_voices_in_octaves_are_one_remark():
    text = "C5,E4,C4,C3 D5,F4,D4,D3 E5,G4,E4,E3 D5,B4,D4,D3 C5,G4,C4,C3"
    found = [
        (f.kind, f.voices) for f in find_faults(blocks(text)) if f.kind.startswith(("par", "uni"))
    ]
    assert found == [("unison passage", (0, 2, 3))]


@pytest.mark.parametrize(
    ("kind", "allowed", "broken"),
    [
        ("wide spacing", "C5,C4,G3,E3", "C#5,C4,G3,E3"),
        ("awkward leap", "E4,C4,G3,C3 E4,C4,G3,C2", "G4,E4,C4,C4 F4,D4,B3,B2"),
        ("awkward leap", "G4,E4,C4,C4! F4,D4,A3,D3", "G4,E4,C4,C4 F4,D4,A3,D3"),
        ("retrogression", f"{TO_V} C4,C4,E3,A2 {CLEAN}", f"{TO_V} F4,A3,F3,D3 {CLEAN}"),
        (
            "misused six-four",
            f"E4,C4,G3,C3 D4,B3,G3,D3 C4,C4,G3,E3 {CLEAN}",
            f"F4,C4,A3,A2 D4,B3,G3,D3 C4,C4,G3,E3 {CLEAN}",
        ),
        ("misused six-four", f"{TO_II6} E4,C4,G3,G2 {CLEAN}", f"{TO_II6} E4,C4,G3,G2! {CLEAN}"),
        ("weak final cadence", f"{TO_V} E4,C4,G3,C3", "E4,C4,G3,C3 D4,D4,G3,B2 E4,C4,G3,C3"),
        (
            "unexplained dissonance",
            "E4,r,r,C3 B4,r,r,G2 G4,r,r,C3",
            "E4,r,r,C3 A4,r,r,G2 E4,r,r,C3",
        ),
    ],
)
def test_each_rule_has_its_limit(kind, allowed, broken):
    assert kind not in kinds(blocks(allowed))
    assert kind in kinds(blocks(broken))


def test_a_classroom_wants_a_cadential_six_four_on_the_stronger_beat():
    text = f"{TO_II6} E4,C4,G3,G2 D4,B3,G3,G2 C4,C4,E3,C3!"
    assert severities(blocks(text), "misused six-four", strict=True) == []
    assert severities(blocks(text, metre="3/4"), "misused six-four", strict=True) == ["caution"]


def test_a_given_tunes_range_is_one_caution():
    piece = blocks("C6,G4,E4,C3 G5,G4,D4,B2 C6,G4,E4,C3")
    assert severities(piece, "out of range", strict=True) == ["caution"]
    assert severities(piece, "out of range", tune=BASS) == ["error", "error"]


def test_a_passage_in_unison_is_one_remark():
    unison = " ".join(f"{note}5,{note}4,{note}3,{note}3" for note in "CDEDC")
    assert kinds(blocks(f"{unison} {CLEAN}")) == ["unison passage"]
    shared = "E4,E4,G3,C3 F4,F4,A3,D3 G4,G4,G3,B2 E4,E4,G3,C3 "
    assert [(f.kind, f.voices) for f in find_faults(blocks(shared)) if 1 in f.voices][:1] == [
        ("unison passage", (0, 1))
    ]
    assert "parallel octaves" not in kinds(blocks(shared))


@pytest.mark.parametrize("empty", [(1,), (2,), (1, 2)])
def test_the_rules_hold_for_three_voices_and_two(empty):
    piece = blocks("C5,E4,E4,C3 D5,F4,F4,D3 E5,G4,G4,E3 F5,A4,A4,F3 E5,G4,G4,E3")
    piece = replace(
        piece, voices=tuple(() if v in empty else n for v, n in enumerate(piece.voices))
    )
    assert severities(piece, "parallel octaves") == ["error"] * 4


def test_a_baritone_has_his_own_name_and_range_and_needs_a_third():
    piece = replace(blocks("C5,G4,r,C3 C5,A4,r,C2 C5,E4,r,C3"), choir="sab")
    assert [str(fault) for fault in find_faults(piece)] == [
        "bar 1, beat 1: missing third in soprano, alto and baritone",
        "bar 1, beat 2: out of range in baritone",
    ]


def labelled(text, kind, *labels):
    found = tuple(ChordLabel(QUARTER * beat, label, kind) for beat, label in enumerate(labels))
    return replace(blocks(text), chord_labels=found)


@pytest.mark.parametrize(
    ("kind", "right", "wrong", "sentence"),
    [
        ("numeral", "IV", "ii6", "C4 is not in ii6 (D, F and A)."),
        ("numeral", "IV", "IV6", "The bass of IV6 (F, A and C) is A, not F2."),
        ("numeral", "IV", "ii65", "F2, A3, C4 and F4 lack the D of ii65 (D, F, A and C)."),
        ("figures", "5", "6", "C4 is not in the figured chord F, A and D."),
        ("symbol", "F", "Fm", "A3 is not in Fm (F, A♭ and C)."),
    ],
)
def test_a_chord_that_contradicts_its_label_is_wrong(kind, right, wrong, sentence):
    assert find_faults(labelled(CLEAN, kind, "", right, "")) == []
    [fault] = find_faults(labelled(CLEAN, kind, "", wrong, ""))
    assert (fault.kind, fault.severity, fault.explanation) == ("wrong chord", "error", sentence)


def test_a_chord_that_is_asked_for_is_no_clash():
    text = "G4,E4,C4,C3 B4,E4,G3,C3 G4,D4,B3,G2 G4,E4,C4,C3!"
    assert find_clashes(blocks(text))
    assert find_faults(labelled(text, "symbol", "C", "Cmaj7", "G", "C")) == []


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("cluster", "unexplained dissonance"),
        ("false-relation", "false relation"),
        ("overlap", "overlap"),
        ("retrogression", "retrogression"),
        ("six-four", "misused six-four"),
        ("wrong-ending", "wrong final cadence"),
    ],
)
def test_exercises_with_a_known_fault(shared, name, kind):
    found = api.check(shared / f"data/failing/exercises/{name}.abc")
    assert kind in [fault.kind for fault in found.faults]


def test_bach_earns_few_errors_and_cautions(corpus):
    pieces = [chorale.piece for chorale in corpus.chorales[::4]]
    found = Counter(fault.severity for piece in pieces for fault in find_faults(piece))
    hundreds = sum(piece.length for piece in pieces) / QUARTER / 100
    assert 0 < found["error"] <= 0.6 * hundreds
    assert found["caution"] <= 8 * hundreds


@st.composite
def any_piece(draw):
    voices = []
    for _ in range(4):
        notes, tick = [], 0
        events = st.tuples(st.sampled_from([3, 8, 12, 24, 36]), st.none() | st.integers(50, 70))
        for duration, pitch in draw(st.lists(events, max_size=8)):
            if pitch:
                notes.append(Note(tick, duration, pitch, (pitch * 7 + 3) % 12 - 3))
            tick += duration
        voices.append(tuple(notes))
    length = max([QUARTER, *(note.end for voice in voices for note in voice)])
    metre = Metre.parse(draw(st.sampled_from(["4/4", "6/8", "3/2"])))
    labels = [("G7", "symbol"), ("ii6", "numeral"), ("6/4", "figures")]
    placed = draw(st.lists(st.tuples(st.integers(0, length), st.sampled_from(labels)), max_size=2))
    asked = tuple(ChordLabel(tick, *label) for tick, label in placed)
    return Piece(tuple(voices), Key(0), regular_bars(metre, length), chord_labels=asked)


@settings(max_examples=100, phases=[Phase.generate])
@given(any_piece(), st.integers(-6, 6))
def test_any_notes_give_markable_faults_and_parallels_in_any_key(piece, semitones):
    faults = find_faults(piece)
    assert all(fault.notes(piece) for fault in faults + find_faults(piece, strict=True))
    parallels = [str(fault) for fault in faults if fault.kind in PARALLELS]
    if "unison passage" not in kinds(piece):
        assert parallels == [str(fault) for fault in find_parallels(piece.transposed(semitones))]
