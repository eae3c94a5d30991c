"""Each cost, shown by two chords that differ only in the fault."""

from dataclasses import replace

import numpy as np
import pytest

from generator.compose.sampling.constraints import FrameConstraints, frame_constraints
from generator.compose.sampling.costs import (
    FrameContext,
    chord_costs,
    harmonic_costs,
    melodic_costs,
)
from generator.compose.sampling.frames import LOWEST, ORDER, Frames
from generator.music.key import Key
from generator.music.metre import Metre, regular_bars
from generator.music.piece import ChordLabel, Piece
from generator.music.task import Task
from tests.music.written import line

SILENCE = np.full((1, 4), -1)


def pitches(text):
    return np.array([[-1 if name == "r" else line(name)[0][0].pitch for name in text.split()]])


def cost(before, now, *, following=None, label=None, key="C", choir="satb", for_choir=False):
    """What the sampler pays for `now` on the second beat, choosing its voices in turn."""
    key, labels = Key.parse(key), (ChordLabel(24, label),) if label else ()
    bars = regular_bars(Metre(4, 4), 96)
    piece = Piece(((),) * 4, key, bars, chord_labels=labels, choir=choir)
    task = replace(Task.rewriting(piece, "SATB"), for_choir=for_choir)
    ticks = np.arange(0, 96, 24)
    whole = frame_constraints(task, Frames(ticks, ticks >= 0, ticks >= 0))
    before, now = pitches(before), pitches(now)
    context = FrameContext(
        before,
        pitches(following) if following else SILENCE,
        SILENCE,
        np.stack([before, SILENCE], 1),
        SILENCE,
        FrameConstraints(*(field[1:2] for field in whole)),
    )
    total, known = chord_costs(now, np.array([0]), context)[0], SILENCE.copy()
    voices = [voice for voice in ORDER if now[0, voice] >= 0]
    for turn, voice in enumerate(voices, 1):
        costs = harmonic_costs(voice, known, np.array([len(voices) - turn]), context)
        total += (costs + melodic_costs(context)[:, voice])[0, now[0, voice] - LOWEST[voice]]
        known[0, voice] = now[0, voice]
    return total


TONIC, DOMINANT = "C5 G4 E4 C3", "B4 G4 D4 G2"
CASES = {
    "parallel octaves": (TONIC, "B4 G4 D4 G3", "D5 F4 B3 D3", 50),
    "parallel fifths": ("E5 G4 E4 C3", "D5 G4 B3 G2", "D5 A4 F4 D3", 50),
    "hidden octaves": ("E4 C4 G3 C3", "F4 C4 A3 F2", "A4 C4 F3 A3", 1),
    "out of range": (TONIC, "C5 G4 E4 C3", "C5 G4 E4 B1", 50),
    "augmented second": ("C5 F4 C4 F3", "B4 G4 D4 E3", "B4 G#4 B3 E3", 20),
    "seventh leap": ("C5 F4 A3 F2", "C5 G4 C4 E2", "C5 G4 C4 E3", 1),
    "crossing": ("C5 E4 E4 C3", "C5 G4 E4 C3", "C5 E4 G4 C3", 0.5),
    "overlap": ("G4 E4 C4 C3", "G4 E4 C4 C3", "C5 G4 G4 E3", 0.5),
    "wide spacing": ("E5 E4 G3 C3", "E5 E4 G3 C3", "E5 C4 G3 C3", 0.5),
    "missing third": (TONIC, TONIC, "C5 G4 C4 C3", 1),
    "doubled leading note": ("C5 E4 C4 A2", "B4 G4 D4 G2", "B4 D4 B3 G2", 1),
    "unresolved leading note": (DOMINANT, TONIC, "G4 G4 E4 C3", 1),
    "unresolved seventh": ("B4 F4 D4 G2", "C5 E4 C4 C3", "C5 G4 E4 C3", 1),
    "retrogression": ("D5 G4 B3 G3", "E5 G4 C4 C3", "F5 A4 C4 F3", 4),
    "false relation": ("A4 F4 C4 F3", "A4 F#4 D4 D3", "A4 D4 F#3 D3", 1),
    "dissonance by leap": ("E5 C5 G4 C3", "C5 G4 C4 E3", "C5 G4 D4 E3", 8),
    "dissonance left by leap": ("C5 G4 D4 E3", "C5 G4 C4 E3", "E5 C5 G4 C3", 8),
}


@pytest.mark.parametrize("fault", CASES)
def test_a_fault_costs_more_than_its_mending(fault):
    before, mended, faulty, least = CASES[fault]
    assert cost(before, faulty) - cost(before, mended) >= least


def test_a_faultless_progression_is_free():
    assert cost(DOMINANT, TONIC, for_choir=True) == 0


def test_parallels_into_the_notes_after_a_gap_are_forbidden():
    assert cost(TONIC, TONIC, following="D5 F4 B3 D3") > 50 > cost(TONIC, TONIC, following=DOMINANT)


def test_only_a_choir_minds_a_low_bass_and_a_far_note():
    for before, now in (("G4 E4 C4 G2", "G4 E4 C4 C2"), (TONIC, "C5 G4 Eb4 C3")):
        assert cost(before, now, for_choir=True) - cost(before, now) > 5


def test_an_asked_chord_needs_its_notes_its_bass_and_its_seventh():
    met = cost("C5 G4 C4 E3", "C5 G4 Bb3 E3", label="C7/E")
    assert met < 3
    for unmet in ("C5 A4 Bb3 E3", "E5 G4 Bb3 C3", "C5 G4 C4 E3"):
        assert cost("C5 G4 C4 E3", unmet, label="C7/E") > 10


def test_three_voices_must_have_the_third():
    assert cost("C5 E4 r C3", "C5 G4 r C3", choir="sab") > 20
    assert cost("C5 E4 r C3", "C5 G4 r E3", choir="sab") < 3


def test_a_choir_pays_for_a_seventh_chord_and_more_if_its_seventh_is_struck():
    def extra(before, now):
        return cost(before, now, for_choir=True) - cost(before, now)

    assert extra("A4 E4 C4 A2", "G4 E4 C4 C3") == 0
    prepared, struck = extra("G4 E4 C4 C3", "G4 E4 C4 A2"), extra("A4 F4 C4 F2", "G4 E4 C4 A2")
    assert 0 < prepared < struck
