"""The shipped model of the plain style, on tunes that it has not seen."""

from itertools import combinations

import numpy as np
import pytest

from generator import api
from generator.compose.models import load_composer
from generator.evaluation.hymns import singability
from generator.music.grid import sample_at
from generator.music.rules import find_faults
from generator.music.task import Task
from tests.music.written import written
from tests.readers.samples import abc

LINE = "G | c B c d | e d Hc e | f e d c | Hd3"
HYMN = abc(f"{LINE} {LINE} d | e c A A | G E HG G | A c d B | Hc3 |]", key="C").encode()
SONG = abc("G | G E E G | c2 c B | A A c A | HG3 G | G E E G | c2 c e | d c B d | Hc3 |]").encode()
LULLABY = abc("A>B A F3 | G2 E C2 D | F>G A d2 B | A>G E D3 |]", "D", "6/8", "1/8").encode()


def plain(file, **options):
    return api.harmonize(file, style="plain", **options)


def chords_of(piece):
    """The four pitches under each note of the tune."""
    return sample_at(piece, [note.start for note in piece.voices[0]]).pitches


@pytest.fixture(scope="module")
def hymn():
    return plain(HYMN).piece


def test_a_choir_can_sing_it_as_it_is(hymn):
    counts = singability(hymn)
    assert not any(counts[name][0] for name in ("unsung", "clashes", "strained", "crossed"))
    assert np.divide(*counts["chromatic"]) < 2.5
    assert not find_faults(hymn)


def test_a_line_that_returns_keeps_all_its_voices(hymn):
    chords = chords_of(hymn)
    assert (chords[1:14] == chords[15:28]).all()  # the upbeat may differ, to avoid fifths


def test_it_has_a_hymnals_chords_and_smooth_inner_voices():
    """With its weights zeroed, the tagger gives few primary triads, and the voicer more leaps."""
    chords = chords_of(plain(SONG).piece)
    primary = [{0, 4, 7}, {5, 9, 0}, {7, 11, 2, 5}]
    assert np.mean([any(set(row % 12) <= notes for notes in primary) for row in chords]) > 0.6
    assert abs(np.diff(chords[:, 1:3], axis=0)).mean() < 2.6
    assert list(chords[-2:, 3] % 12) == [7, 0]


def test_in_compound_time_the_bass_holds_under_a_fleeting_note():
    piece = plain(LULLABY).piece
    basses = chords_of(piece)[:, 3]
    fleeting = np.flatnonzero([note.duration == 6 for note in piece.voices[0]])
    assert len(fleeting) == 3 and not find_faults(piece)
    assert list(basses[-2:] % 12) == [9, 2]
    slurred = plain(LULLABY.replace(b"A>B", b"(A>B)").replace(b"F>G", b"(F>G)")).piece
    assert not {6 * 3, 72 * 2 + 18} & {note.start for note in slurred.voices[3]}


@pytest.mark.parametrize(
    ("key", "tune", "approaches", "last"),
    [
        ("E phr", "B B c B | A G HA2 | G A G F | HE4 |]", {2, 5}, {4, 8, 11}),
        ("D dor", "D F G A | B c HA2 | G F E E | HD4 |]", {9}, {2, 5, 9}),
        ("Am", "A B c d | e d HB2 | c B A ^G | HA4 |]", {4}, {9, 0, 4}),
    ],
)
def test_the_last_cadence_suits_the_mode(key, tune, approaches, last):
    chords = chords_of(plain(abc(tune, key).encode()).piece) % 12
    assert chords[-2, 3] in approaches and chords[-1, 3] == chords[-1, 0]
    assert set(chords[-1]) <= last and len(set(chords[-1])) >= 2


def test_variants_differ_and_a_seed_gives_the_same_again(hymn):
    pieces = plain(HYMN, variants=3).pieces
    assert pieces[0] == hymn
    for one, other in combinations(pieces, 2):
        assert np.mean((chords_of(one)[:, 3] - chords_of(other)[:, 3]) % 12 != 0) > 0.2


@pytest.mark.parametrize("tune", ["C5:4!", "D5 C5:3!", "E5 r D5 r C5:4!"])
def test_the_shortest_tunes_are_set(tune):
    task = Task.rewriting(written(tune, "r", "r", "r"), "ATB")
    (piece,) = load_composer("hymnal").complete([task], [0])
    assert chords_of(piece)[-1, 3] % 12 == 0 and (chords_of(piece) > 0).all()
