"""Our encoding, and what it is made from: implied harmony, upbeats and templates."""

from dataclasses import replace
from itertools import accumulate

import numpy as np
import pytest

from generator.compose.crbm import roles
from generator.compose.crbm.corpus import read_folder, with_upbeat
from generator.compose.crbm.dataset import fresh_notes
from generator.compose.crbm.harmony import LocalChord, implied_harmony
from generator.compose.crbm.rhythm import RhythmTemplate, learn_templates
from generator.music.key import Key
from generator.music.metre import Metre, regular_bars
from generator.music.piece import Note, Piece
from tests.readers.samples import WALTZ, midi, saved, time_signature, timed

CADENCE = [48, 52, 55, 60, 55, 52, 53, 57, 60, 65, 60, 57, 43, 47, 50, 53, 50, 47, 48, 52, 55, 60]


def melody(pitches, durations=None, metre="3/4"):
    durations = durations or [12] * len(pitches)
    notes = map(Note, [0, *accumulate(durations)], durations, pitches, [0] * len(pitches))
    return Piece((tuple(notes),), Key(0), regular_bars(Metre.parse(metre), sum(durations)))


def test_broken_chords_imply_their_harmony():
    assert implied_harmony(melody(CADENCE))[::6] == [LocalChord(0, 0, d) for d in (0, 3, 4, 0)]


def test_a_passage_in_a_far_key_is_heard_there():
    harmonies = implied_harmony(melody(CADENCE[:18] * 2 + [p + 4 for p in CADENCE[:18] * 2]))
    assert (harmonies[0].tonic, harmonies[-1].tonic) == (0, 4)


def test_a_note_is_told_nothing_of_its_own_pitch_or_later_ones():
    piece = melody(CADENCE)
    plan, pitches = roles.conditions(piece, implied_harmony(piece)), np.array([CADENCE])
    patterns, contexts = roles.choices(pitches, plan, np.arange(len(CADENCE)))
    for at in range(len(CADENCE)):
        hidden = np.where(np.arange(len(CADENCE)) < at, pitches, 0)
        pattern, context = roles.choices(hidden, plan, np.array([at]))
        assert (pattern[0] == patterns[at]).all() and (context[0] == contexts[at]).all()


def test_every_pitch_has_its_own_pattern_with_one_unit_in_each_group():
    piece = melody(CADENCE)
    plan = roles.conditions(piece, implied_harmony(piece))
    patterns, _ = roles.choices(np.array([CADENCE]), plan, np.arange(len(CADENCE)))
    edges = np.cumsum(list(roles.GROUPS.values()))
    assert (np.digitize(patterns, edges) == np.arange(len(edges))).all()
    assert {len(np.unique(pattern, axis=0)) for pattern in patterns} == {len(roles.PITCHES)}


def test_a_lost_upbeat_is_found_and_none_is_invented():
    bars = [36, 12, 12, 12] * 4
    assert with_upbeat(melody([55, *CADENCE[:16]], [12, *bars])).pickup == 12
    assert with_upbeat(melody(CADENCE[:16], bars)).pickup == 0
    assert with_upbeat(melody(CADENCE[:12], [24, 36, 12] * 4)).pickup == 0  # a sarabande


@pytest.mark.parametrize(("rest", "pickup"), [(0, 0), (2, 24)])
def test_in_three_only_the_file_can_vouch_for_a_whole_beats_upbeat(tmp_path, rest, pickup):
    saved(tmp_path, midi(timed(*WALTZ, rest), meta=[time_signature(3, 4)]), "dance.mid")
    assert read_folder(tmp_path)["dance.mid"].pickup == pickup


def test_a_dance_keeps_its_commonest_bars_first():
    piece = melody(CADENCE[:14], [48, 24] + [12] * 12)
    (template,) = learn_templates([piece])
    assert template == RhythmTemplate(Metre(3, 4), 0, ((12,) * 6, (48, 24)), (2, 1))
    assert RhythmTemplate.from_json(template.to_json()) == template
    unmetred = replace(piece, bars=tuple(replace(bar, metre=None) for bar in piece.bars))
    assert learn_templates([unmetred]) == []


def test_a_repeat_written_out_is_not_learned_twice():
    line = np.random.default_rng(0).integers(40, 60, 100)
    assert sum(fresh_notes(np.tile(line, 3))) == 123
