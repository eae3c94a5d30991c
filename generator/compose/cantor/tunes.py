"""Writing a tune to a plan: first a pitch for each syllable, then the ornaments between them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from generator.compose.backend import NUMPY, Parameters
from generator.compose.cantor.melody_rules import LineRules, note_costs, spellings
from generator.compose.cantor.ornaments import Ornaments
from generator.compose.cantor.planning import Ornament, TunePlan, empty_piece, ticks_of
from generator.compose.cantor.tune_discriminator import TABLE, line_features
from generator.compose.cantor.tune_network import PITCHES, TuneEncoder, TuneNetwork
from generator.compose.sampling.constraints import AVOIDED
from generator.compose.sampling.smc import BELOW_MIN_P, resample
from generator.music.piece import Note, Piece

PARTICLES = 32
TEMPERATURE, MIN_P = 0.9, 0.02
FLAW = 8.0  # nats


class Tunes(NamedTuple):
    """Pitches above the final, (tunes, syllables), and how many rules each tune breaks."""

    pitches: np.ndarray
    flaws: np.ndarray


class TuneWriter:
    """Samples tunes by sequential Monte Carlo, resampling after each line."""

    def __init__(self, arrays: Parameters, models: Sequence[TunePlan]) -> None:
        self.network, self.scores = TuneNetwork(arrays, NUMPY), arrays[TABLE]
        self.rules, self.ornaments = LineRules(models), Ornaments(models)

    def sample(self, plan: TunePlan, count: int, random: np.random.Generator) -> Tunes:
        """Draw `count` of the finished particles by their weights."""
        encoder, rows = TuneEncoder(plan), np.arange(PARTICLES)
        tunes = np.zeros((PARTICLES, len(plan.sources)), int)
        weights, flaws = np.zeros((2, PARTICLES))
        for line in range(len(plan.stanza.lines)):
            (parents,), (weights,) = resample(weights[None], random.random(1))
            tunes, flaws = tunes[parents], flaws[parents]
            for step in (step for step in encoder.steps if step.line == line):
                logits = self.network.logits(encoder.inputs(step, tunes)) / TEMPERATURE
                odds = np.exp(logits - logits.max(1, keepdims=True), dtype=float)
                odds[odds < MIN_P] *= BELOW_MIN_P
                costs = note_costs(encoder, step, tunes)
                totals = (odds * np.exp(-costs)).cumsum(1)
                weights += np.log(totals[:, -1] / odds.sum(1))
                picks = (totals <= random.random((PARTICLES, 1)) * totals[:, -1:]).sum(1)
                tunes[:, plan.sources == step.syllable] = PITCHES[picks, None]
                flaws += costs[rows, picks] / AVOIDED
            found = self.rules.flaws(encoder, line, tunes)
            flaws += found
            weights += self.scores[line_features(encoder, line, tunes)].sum(1) - FLAW * found
        drawn = np.argmax(weights + random.gumbel(size=(count, PARTICLES)), axis=1)
        return Tunes(tunes[drawn], flaws[drawn])

    def notated(self, plan: TunePlan, tune: np.ndarray, random: np.random.Generator) -> Piece:
        """Give the plan's piece with this tune, decorated. A syllable's notes are slurred."""
        pitches = tune.tolist()
        notes = _notes(plan, pitches, self.ornaments.draw(plan, pitches, random))
        return replace(empty_piece(plan), voices=(notes, (), (), ()))


def _notes(
    plan: TunePlan, pitches: Sequence[int], ornaments: Sequence[Ornament]
) -> tuple[Note, ...]:
    notes, syllables, now = [], zip(pitches, ornaments, strict=True), 0
    for line in plan.stanza.lines:
        for length, (pitch, ornament) in zip(line.lengths, syllables, strict=False):
            for (onset, rise), (after, _) in pairwise([(0, 0), *ornament, (length, 0)]):
                start, end = (ticks_of(now + time, plan.metre) for time in (onset, after))
                spelling = plan.key.tonic + int(spellings(np.array(pitch + rise)))
                note = Note(start, end - start, plan.final + pitch + rise, spelling)
                notes.append(replace(note, slurred=after < length))
            now += length
        now += line.rest
    return tuple(notes)
