from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from generator.compose.sampling.constraints import frame_constraints
from generator.compose.sampling.frames import CHOICES, Frames, realize
from generator.compose.sampling.smc import FrameStart, Logits, SamplerConfig, resample, sample
from generator.music.piece import Span
from generator.music.rules import find_parallels
from generator.music.task import Task
from tests.doubles import little_piece

C_MAJOR = np.where(np.isin(CHOICES % 12, [0, 2, 4, 5, 7, 9, 11]), 0.0, -30.0)


class Ignorant:
    """Knows the scale of C and nothing else, so all that is right in its music is the sampler's."""

    def __init__(self, rows, guide=None):
        self.heard, self.guide = [[] for _ in range(rows)], guide

    def begin(self, frame):
        if self.guide and frame:
            return FrameStart(np.array([self.guide(heard[-1]) for heard in self.heard]))
        return FrameStart()

    def logits(self, frame, voice, rows, pitches, struck):
        return Logits(np.tile(C_MAJOR[voice], (len(rows), 1)), np.full(len(rows), 9.0))

    def advance(self, frame, pitches, struck):
        self.heard = [[*old, new] for old, new in zip(self.heard, pitches.tolist(), strict=True)]

    def keep(self, rows):
        self.before, self.heard = self.heard, [self.heard[row] for row in rows]


def sampled(task, config, guide=None, penalty=None):
    ticks = np.arange(0, task.given.length, 24)
    constraints = frame_constraints(task, Frames(ticks, ticks >= 0, ticks >= 0))
    proposal = Ignorant(config.particles, guide)
    [found] = sample(lambda _: proposal, [constraints], [np.random.default_rng(0)], config, penalty)
    return realize(task, ticks, found.pitches[0], found.struck[0]), found, proposal


TASK = Task.rewriting(little_piece(0, beats=32), "ATB")


def test_the_rules_keep_parallels_out_of_random_notes():
    assert find_parallels(sampled(TASK, SamplerConfig(rules=False))[0])
    assert not find_parallels(sampled(TASK, SamplerConfig())[0])


def test_resampling_carries_the_models_state_along():
    _, found, proposal = sampled(TASK, SamplerConfig())
    assert sorted(proposal.before) == sorted(found.pitches.tolist())
    assert len({tuple(particle[0]) for particle in found.pitches.tolist()}) < len(found.pitches)


@pytest.mark.parametrize("by", ["guide", "penalty"])
def test_guidance_and_penalties_steer_through_resampling(by):
    def bass(**steering):
        config = SamplerConfig(particles=32, rules=False)
        return sampled(TASK, config, **steering)[1].pitches[0, :-1, 3].mean()

    low = {"guide": lambda chord: -chord[3], "penalty": lambda pitches: 1.0 * pitches[:, -1, 3]}
    assert bass(**{by: low[by]}) < 40 < 45 < bass()


def test_a_gap_is_sampled_after_the_given_opening_has_been_heard():
    piece, gap = little_piece(0), Span(8 * 24, 10 * 24)
    lower = [
        tuple(n for n in voice if not gap.start <= n.start < gap.end) for voice in piece.voices
    ]
    task = Task(replace(piece, voices=(piece.voices[0], *lower[1:])), ((), *[(gap,)] * 3))
    filled, found, proposal = sampled(task, SamplerConfig())
    assert [len(voice) for voice in filled.voices] == [16] * 4
    assert proposal.before[0][:8] == found.pitches[0, :8].tolist()


@given(st.lists(st.floats(-8, 0), min_size=2, max_size=16), st.floats(0.001, 0.999))
def test_resampling_copies_each_particle_by_its_weight_and_keeps_the_total(logs, uniform):
    logs = np.array(logs)
    [parents], [weights] = resample(logs[None], np.array([uniform]))
    assert np.exp(weights).sum() == pytest.approx(np.exp(logs).sum())
    shares = np.exp(logs) / np.exp(logs).sum()
    if 1 / (shares**2).sum() < 0.7 * len(logs):
        copies = np.bincount(parents, minlength=len(logs))
        assert (abs(copies - shares * len(logs)) < 1 + 1e-9).all()


def test_even_weights_are_left_alone():
    logs = np.array([[0, -0.1, 0.1, 0]])
    parents, weights = resample(logs, np.array([0.9]))
    assert parents.tolist() == [[0, 1, 2, 3]] and (weights == logs).all()


class Stubborn(Ignorant):
    """Favours notes that follow from all that its row has heard, so that particles often agree."""

    scored = 0

    def logits(self, frame, voice, rows, pitches, struck):
        self.scored += len(rows)
        heard = np.array([np.sum(self.heard[row]) for row in rows]) + pitches.sum(1)
        notes = C_MAJOR[voice] - 3.0 * ((CHOICES[voice] + heard[:, None]) % 11)
        return Logits(notes, heard % 7 - 3.0)


def test_particles_that_share_rows_come_out_as_those_that_do_not():
    ticks = np.arange(0, TASK.given.length, 24)
    constraints = [frame_constraints(TASK, Frames(ticks, ticks >= 0, ticks >= 0))] * 2

    def run(shares_rows):
        proposal = Stubborn(16, guide=lambda chord: -0.1 * chord[3])
        randoms = list(map(np.random.default_rng, (0, 1)))
        found = sample(
            lambda _: proposal, constraints, randoms, SamplerConfig(), shares_rows=shares_rows
        )
        return [array.tolist() for particles in found for array in particles], proposal.scored

    (apart, all_rows), (shared, fewer_rows) = run(False), run(True)
    assert shared == apart and fewer_rows < 0.8 * all_rows
