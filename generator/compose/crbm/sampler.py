"""Pitches by Gibbs sampling: for a plan in the roles encoding, or freely in the paper's."""

import numpy as np

from generator.compose.backend import NUMPY
from generator.compose.crbm import roles
from generator.compose.crbm.corpus import pitches_of
from generator.compose.crbm.encodings import Combination
from generator.compose.crbm.model import Crbm
from generator.compose.crbm.network import GaussianUnits, PatternUnits
from generator.compose.crbm.penalties import penalties
from generator.compose.crbm.plan import MelodyPlan

TRIED, KEPT = 12, 3
RUNAWAY = 1e6  # standard deviations; a chain that has blown up is held here, short of infinity


def sample(model: Crbm, plan: MelodyPlan, seed: int, count: int, penalized: bool) -> np.ndarray:
    """Draw `count` melodies at once, as pitches shaped (count, notes).

    Without penalties they are independent samples. With them, the penalties join the energy, and
    after each bar only the least penalized few go on, as in a stochastic beam search; the best
    comes first. Choosing the likeliest instead would leave little but scales.
    """
    notes = plan.piece.voices[0]
    conditions = roles.conditions(plan.piece, plan.harmonies, model.settings.chords)
    melodies = np.tile(pitches_of(plan.piece), (count, 1))
    chains, totals = model.chains(count, seed), NUMPY.zeros(count)
    bar_ends = {bar.end for bar in plan.piece.bars}
    for at, note in enumerate(notes):
        patterns, context = roles.choices(melodies, conditions, np.array([at]))
        biases = chains.biases(context)
        if at < plan.given:
            frame = roles.multi_hot(patterns[:, note.pitch - roles.LOWEST], roles.WIDTH)
            chains.observe(frame, biases)
            continue
        penalty = NUMPY.array(penalties(plan, melodies, at)) if penalized else NUMPY.zeros(1)
        units = PatternUnits(patterns, penalty)
        chains.append(chains.sample(biases, units, model.settings.gibbs_steps))
        melodies[:, at] = roles.PITCHES[units.chosen]
        if penalized:
            totals += penalty[units.rows, units.chosen]
            if note.end in bar_ends:
                best = totals.argsort(stable=True)[units.rows % KEPT]
                chains.select_rows(best)
                melodies, totals = melodies[best], totals[best]
    return melodies


def continue_primers(
    model: Crbm, primers: np.ndarray, length: int, seed: int, decoded: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Go on from `primers` (rows, notes) for `length` notes, in one of the paper's encodings.

    Return the new pitches (rows, length) and the frames behind them (rows, length, units). As in
    the paper, the machine is fed its own frames, which need not be those of any note; with
    `decoded` it is fed the frames of the notes instead.
    """
    encoding, rows = Combination(model.settings.encoding), len(primers)
    chains, no_context = model.chains(rows, seed), NUMPY.zeros(rows, 0)
    given = np.stack([encoding.frames(primer) for primer in primers], axis=1)
    for frame in given:
        chains.observe(model.standardized(frame), chains.biases(no_context))
    recent = np.pad(primers, ((0, 0), (encoding.memory, 0)), mode="edge")[:, -encoding.memory :]
    before, pitches, frames = given[-1], [], []
    for _ in range(length):
        biases = chains.biases(no_context)
        drawn = chains.sample(biases, GaussianUnits(), model.settings.gibbs_steps)
        drawn[0] = drawn[0].clip(-RUNAWAY, RUNAWAY)
        frames.append(drawn[0] * model.spread + model.mean)
        pitches.append(encoding.decode(frames[-1], before, recent[:, -1]))
        recent = np.column_stack([recent[:, 1:], pitches[-1]])
        before = encoding.encode(recent) if decoded else frames[-1]
        if decoded:
            chains.observe(model.standardized(before), biases)
        else:
            chains.append(drawn)
    return np.stack(pitches, axis=1), np.stack(frames, axis=1)


def sample_as_in_the_paper(model: Crbm, plan: MelodyPlan, seed: int) -> np.ndarray:
    """Lay free pitches on the plan's rhythm, since the paper's encodings know no plan.

    The machine starts from the primer or the tonic chord. Notes off the cello move by octaves,
    and the last becomes the nearest tonic.
    """
    pitches, tonic = pitches_of(plan.piece), plan.piece.key.pitch_class
    given = pitches[: plan.given]
    start = given if plan.given else 48 + np.array(plan.harmonies[-1].triad)
    made = continue_primers(model, start[None], len(pitches) - plan.given, seed)[0][0]
    made[-1] = made[-2] + (tonic - made[-2] + 6) % 12 - 6
    return np.concatenate([given, roles.folded(made)])
