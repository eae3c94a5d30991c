from dataclasses import replace

import pytest

from generator.compose.acceptance import failed_checks
from generator.music.copying import CopyIndex
from generator.music.harmony import cadences
from generator.music.key import Key
from generator.music.piece import ChordLabel, Span
from generator.music.task import Task
from tests.music.written import blocks, written

PHRASE = "E4,C4,G3,C3 F4,C4,A3,F2 D4,B3,G3,G2 E4,C4,G3,C3! "
FIFTHS = "E4,C4,G3,C3 F4,F4,A3,D3 D4,B3,G3,G2 E4,C4,G3,C3!"


def mentions(found, words):
    return any(words in objection for objection in found)


def harmonized(text, voices, **options):
    piece = blocks(text, **options)
    return failed_checks(piece, task=Task.rewriting(piece, voices))


def test_a_good_chorale_passes_unless_it_is_a_copy(corpus):
    piece = corpus.named("bwv269").piece
    assert failed_checks(piece) == []
    assert mentions(
        failed_checks(piece.transposed(1), CopyIndex({"bwv269": piece})), "are in bwv269"
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (FIFTHS, "parallel fifths"),
        (PHRASE + "F4,F4,A3,D3 F4,C4,A3,F2 D4,B3,G3,G2 E4,C4,G3,C3!", "between phrases"),
        (PHRASE.replace("F2", "F1"), "out of range"),
        (PHRASE.replace("G3,C3!", "Bb3,C3!") + PHRASE, "no consonant chord"),
        (PHRASE.replace("C3!", "G2!") + PHRASE, "no consonant chord"),
        (PHRASE + "D4,B3,G3,G2 E4,C4,G3,C3!", "is 2 beats long"),
        (PHRASE.replace("!", "") * 6 + PHRASE, "is 28 beats long"),
        (PHRASE + "E4,C4,G3,C3:2 F4,C4,A3,F2 D4,B3,G3,G2!", "does not end with a full cadence"),
        (PHRASE * 4, "never leaves C major"),
        (PHRASE * 4, "hardly a passing note"),
        (PHRASE.replace("!", ""), "no phrase"),
    ],
)
def test_each_failing_of_a_new_chorale_is_named(text, words):
    assert not mentions(failed_checks(blocks(PHRASE * 2)), words)
    assert mentions(failed_checks(blocks(text)), words)


def test_a_chorale_must_be_in_the_key_that_it_claims(corpus):
    found = failed_checks(replace(corpus.named("bwv269").piece, key=Key(-1)))
    assert mentions(found, "does not establish F major")


def test_most_of_bachs_ordinary_chorales_pass_but_for_parallels(corpus):
    pieces = [chorale.piece for chorale in corpus.chorales[::2]]
    ordinary = [p for p in pieces if len(p.phrase_ends) > 2 and cadences(p)[-1].key == p.key]
    ordinary = [p for p in ordinary if cadences(p)[-1].kind not in ("half", "Phrygian")]
    passed = [all("parallel" in found for found in failed_checks(piece)) for piece in ordinary]
    assert sum(passed) > 0.8 * len(passed) > 120


WRONG_NOTE = "E4,C4,G3,C3 A4,C4,F#3,F2 D4,B3,G3,G2 E4,C4,G3,C3!"


def test_a_clash_is_refused_unless_the_given_notes_make_it():
    assert mentions(failed_checks(blocks(WRONG_NOTE)), "unexplained dissonance")
    assert mentions(harmonized(WRONG_NOTE, "T"), "unexplained dissonance")
    assert mentions(harmonized(WRONG_NOTE, "SAB"), "unexplained dissonance")
    assert harmonized(WRONG_NOTE, "S") == []


def test_a_passage_in_unison_is_no_way_around_parallels():
    text = "C5,C4,C4,C3 D5,D4,D4,D3 B4,D4,G3,G2 C5,E4,G3,C3!"
    assert mentions(harmonized(text, "ATB"), "unison passage")


def test_an_asked_chord_outranks_the_cadence_and_must_be_sung():
    piece = blocks("E4,C4,G3,C3 F4,C4,A3,F2 D4,B3,G3,G2 C4,C4,E3,A2!")
    for text, refused in (("Am", False), ("C", True)):
        asked = replace(piece, chord_labels=(ChordLabel(72, text),))
        found = failed_checks(asked, task=Task.rewriting(asked, "ATB"))
        assert mentions(found, "wrong chord") == bool(found) == refused


@pytest.mark.parametrize(
    ("key", "text"),
    [
        ("E phrygian", "B4,G4,E4,E3 C5,G4,E4,C3 A4,F4,D4,F3 G#4,E4,B3,E3!"),
        ("G mixolydian", "B4,G4,D4,G2 C5,G4,E4,C3 A4,F4,C4,F3 B4,D4,D4,G3!"),
        ("D dorian", "A4,F4,D4,D3 B4,G4,D4,G2 G4,E4,C4,C3 F4,D4,A3,D3!"),
    ],
)
def test_a_modal_chorale_may_close_as_its_mode_does(key, text):
    found = failed_checks(blocks(" ".join([text] * 4), key=key))
    assert not any(mentions(found, words) for words in ("cadence", "establish", "never leaves"))


def test_parallels_between_given_voices_are_not_blamed():
    assert harmonized(FIFTHS, "A") == []
    assert mentions(harmonized(FIFTHS, "T"), "parallel fifths")


def test_only_the_gap_is_blamed():
    piece = blocks(FIFTHS)
    for span, blamed in ((Span(24, 48), True), (Span(48, 72), False)):
        task = Task(piece, ((), (), (span,), ()))
        assert bool(failed_checks(piece, task=task)) == blamed


def test_a_dissonant_close_that_the_given_voices_force_is_not_blamed():
    seventh = PHRASE.replace("G3,C3!", "Bb3,C3!")
    assert harmonized(seventh, "A") == []
    assert mentions(harmonized(seventh, "T"), "no consonant chord")


def test_a_major_tune_does_not_end_on_the_relative_minor():
    text = "E4,C4,G3,C3 F4,C4,A3,F2 D4,B3,G3,G2 C4,C4,E3,A2!"
    assert harmonized(text, "ATB") == ["it does not end on the chord of C major"]
    assert harmonized(text, "AT") == []


def test_a_phrygian_tune_may_end_on_the_dominant():
    assert harmonized("A4,E4,C4,A2 F4,D4,A3,D3 E4,B3,G#3,E3!", "ATB", key="Am") == []


@pytest.mark.parametrize(
    ("text", "objection"),
    [
        ("C3 E3 G3 F3 D3 B2 C3", None),
        ("C3 G2 B1 C2", "it leaves the cello's range"),
        ("C3 C#3 D#3 F#3 C3", "it does not stay in C major"),
        ("C3 E3 D3", "it does not end on the tonic of C major"),
        ("C3 E3 G3 " * 12 + "C3", "it repeats one figure for 37 notes"),
    ],
)
def test_melodies(text, objection):
    assert failed_checks(written(text)) == ([objection] if objection else [])
