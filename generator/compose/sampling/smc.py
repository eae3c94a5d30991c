"""Sequential Monte Carlo sampling of four voices (Doucet, de Freitas and Gordon, 2001).

Several particles, each a setting in progress, grow side by side. Each note is drawn from the
model's probabilities times exp(-cost), and its particle is weighted by the probability that the
costs left. When the weights grow uneven, light particles give way to copies of heavy ones. The
result is a sample of the model's own music, given that it keeps the rules.

A row is one particle of one task. Rows go task by task, the longest task first. Copies stay alike
for many frames, so a proposal may hold one row for all of them, which saves it a third of its work.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from generator.compose.backend import NUMPY
from generator.compose.progress import report
from generator.compose.sampling.constraints import REQUIRED, FrameConstraints
from generator.compose.sampling.costs import (
    FrameContext,
    chord_costs,
    harmonic_costs,
    melodic_costs,
)
from generator.compose.sampling.frames import CHOICES, ORDER, UNKNOWN, pad
from generator.music.grid import REST

# From pitches up to and including a frame, (rows, frames, voices), to that frame's cost in nats.
Penalty = Callable[[np.ndarray], np.ndarray]
FRAMES_AT_ONCE = 120_000  # of all particles together, which bounds the memory used
LEAST_EFFECTIVE_SHARE = 1 / 1.4  # of the particles; a smaller effective sample is resampled
BELOW_MIN_P = 1e-3  # not 0, since the costs may leave nothing else
TAIL_POWER = 0.25  # flattens what lies below min-p, so that no model's dislike outweighs a rule
WORTH_PRICING = 1e-3  # of the likeliest choice; a rarer one is dropped
FRAMES_AFTER_A_GAP = 5  # in which given notes may still show a fault of the made ones
# A row's uniform random numbers for one frame: a pitch and a restrike for each voice, then these.
_GATE, _RESAMPLE, _DRAWS = 8, 9, 10
_PLACE_VALUES = 512 ** np.arange(4)  # nine bits hold a voice's pitch and whether it is struck


@dataclass(frozen=True)
class SamplerConfig:
    """`min_p` all but drops every choice less likely than that share of the likeliest.

    `guidance_weight` scales the proposal's own scores, and `rules` turns the costs on.
    """

    particles: int = 8
    temperature: float = 1.0
    min_p: float = 0.0
    guidance_weight: float = 1.0
    rules: bool = True
    order: tuple[int, ...] = ORDER  # in which a frame's voices are chosen


class Logits(NamedTuple):
    """One voice's `CHOICES`, (rows, choices), and striking an unchanged pitch again, (rows,).

    `costs` are the model's own additions to those of the rules, in nats.
    """

    notes: np.ndarray
    restrike: np.ndarray
    costs: np.ndarray | float = 0.0


class FrameStart(NamedTuple):
    """Shaped (rows,): a score to add to the log weight, and the logit that any voice moves."""

    guidance: np.ndarray | float = 0.0
    gate: np.ndarray | None = None  # None where the voices are always chosen


class Proposal(Protocol):
    """A model's state for all rows. Each frame calls `begin`, `logits` and `advance` in turn.

    If it `shares_rows`, particles with the same past have one row. `logits` may then be asked
    about a row more than once, and `keep` may also come just before `advance`.
    """

    def begin(self, frame: int) -> FrameStart: ...

    def logits(
        self, frame: int, voice: int, rows: np.ndarray, pitches: np.ndarray, struck: np.ndarray
    ) -> Logits:
        """Score `voice` in these rows. `pitches`, (rows, voices), is `UNKNOWN` where unchosen."""

    def advance(self, frame: int, pitches: np.ndarray, struck: np.ndarray) -> None:
        """Take in the finished frame of every row."""

    def keep(self, rows: np.ndarray) -> None:
        """Go on with these rows, which may repeat."""


class Particles(NamedTuple):
    """One task's results, the heaviest first: (particles, frames, voices), and log weights.

    `scores` are each particle's log probability at the sampling temperature, less its costs.
    """

    pitches: np.ndarray
    struck: np.ndarray
    weights: np.ndarray
    scores: np.ndarray


def resample(log_weights: np.ndarray, uniform: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Resample each task systematically (Kitagawa, 1996) if its weights are uneven.

    Take (tasks, particles) and (tasks,); give each particle's parent and its new log weight.
    """
    count = log_weights.shape[1]
    best = log_weights.max(1, keepdims=True)
    shares = np.exp(log_weights - best)
    mean = shares.mean(1, keepdims=True)
    shares /= mean * count
    uneven = 1 / (shares**2).sum(1, keepdims=True) < LEAST_EFFECTIVE_SHARE * count
    marks = (uniform[:, None] + np.arange(count)) / count
    parents = (shares.cumsum(1)[:, None] < marks[:, :, None]).sum(2).clip(max=count - 1)
    return (
        np.where(uneven, parents, np.arange(count)),
        np.where(uneven, best + np.log(mean), log_weights),
    )


def _distinct(
    pasts: np.ndarray, pitches: np.ndarray, struck: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Group the particles that agree in their past and this frame; give firsts and each's group."""
    notes = (2 * (pitches.astype(np.int64) - UNKNOWN) + struck) @ _PLACE_VALUES
    _, firsts, groups = np.unique(pasts.astype(np.int64) * 512**4 + notes, True, True)
    return firsts, groups


def _taken(context: FrameContext, rows: np.ndarray) -> FrameContext:
    if np.array_equal(rows, np.arange(len(context.before))):
        return context
    pitches = [field.take(rows, 0) for field in context[:-1]]
    constraints = FrameConstraints._make(field.take(rows, 0) for field in context.constraints)
    return FrameContext._make([*pitches, constraints])


def _apply_rules(
    chances: np.ndarray, voice: int, pitches: np.ndarray, melodic: np.ndarray, context: FrameContext
) -> None:
    """Scale `chances`, (rows, choices), by exp(-cost) in place."""
    sung = context.constraints.sung
    if not sung[:, voice].any():
        return
    known = np.where(sung, np.maximum(pitches, REST), REST)
    left = ((pitches == UNKNOWN) & sung).sum(1) - 1
    costs = melodic + harmonic_costs(voice, known, left, context)
    chances *= np.exp(-costs * sung[:, voice, None])
    # Whole chords are dear to price, so rare choices wait until the likely ones prove faulty.
    unpriced = np.repeat(((left == 0) & sung[:, voice])[:, None], chances.shape[1], 1)
    due = unpriced & (chances >= WORTH_PRICING * chances.max(1, keepdims=True))
    while due.any():
        rows, choices = np.nonzero(due)
        now = known[rows]
        now[:, voice] = CHOICES[voice, choices]
        chances[due] *= np.exp(-chord_costs(now, rows, context))
        unpriced &= ~due
        best = np.where(unpriced, 0, chances).max(1, keepdims=True)
        outdone = (unpriced & (chances > best / 10)).any(1, keepdims=True)
        due = unpriced & outdone & (chances >= WORTH_PRICING * best)
    chances[unpriced] = 0


class _Sampler:
    def __init__(
        self,
        proposal: Proposal,
        constraints: Sequence[FrameConstraints],
        draws: np.ndarray,
        config: SamplerConfig,
        shares_rows: bool,
    ) -> None:
        self.proposal, self.config, self.draws = proposal, config, draws
        self.constraints = FrameConstraints(*(pad(list(f)) for f in zip(*constraints, strict=True)))
        self.lengths = np.array([len(one.given) for one in constraints])
        self.tasks = np.repeat(np.arange(len(constraints)), config.particles)
        self.pitches = self.constraints.given[self.tasks].astype(np.int8)
        self.struck = self.constraints.struck[self.tasks]
        self.weights, self.scores = np.zeros((2, len(self.tasks)))
        self.shares_rows = shares_rows
        self.pasts = np.arange(len(self.tasks))  # each particle's row in the proposal

    def keep(self, rows: np.ndarray) -> None:
        self.tasks, self.weights, self.scores = (
            self.tasks[rows],
            self.weights[rows],
            self.scores[rows],
        )
        self.pitches, self.struck = self.pitches[rows], self.struck[rows]
        self.follow(self.pasts[rows])

    def follow(self, pasts: np.ndarray) -> None:
        """Let each particle go on from this row of the proposal."""
        if self.shares_rows:
            kept, self.pasts = np.unique(pasts, return_inverse=True)
        else:
            kept, self.pasts = pasts, np.arange(len(pasts))
        self.proposal.keep(kept)

    def uniforms(self, frame: int) -> np.ndarray:
        return self.draws[: len(self.tasks) // self.config.particles, frame].reshape(-1, _DRAWS)

    def step(self, frame: int) -> None:
        tasks, draws, constraints = self.tasks, self.uniforms(frame), self.constraints
        guidance, gate = self.proposal.begin(frame)
        guidance = guidance[self.pasts] if isinstance(guidance, np.ndarray) else guidance
        self.weights += self.config.guidance_weight * guidance
        is_open, moving = constraints.open[tasks, frame], constraints.movable[tasks, frame]
        if gate is not None:
            opens = draws[:, _GATE] < NUMPY.sigmoid(gate[self.pasts] / self.config.temperature)
            opens |= constraints.entering[tasks, frame].any(1) | (
                constraints.stake[tasks, frame] >= REQUIRED
            )
            moving &= opens[:, None]
        pitches = self.pitches[:, frame]
        last = self.pitches[:, frame - 1] if frame else np.full_like(pitches, REST)
        np.copyto(pitches, np.where(moving, UNKNOWN, last), where=is_open)
        chooses = (pitches == UNKNOWN).any(1)
        if len(rows := np.flatnonzero(chooses)):
            self.sample_frame(frame, rows, last[rows], draws[rows])
        if self.config.rules and len(rows := np.flatnonzero(~chooses & (pitches != last).any(1))):
            # Given notes have moved against held ones.
            context = self.context(frame, rows)
            now = np.where(context.constraints.sung, pitches[rows], REST).astype(int)
            costs = chord_costs(now, np.arange(len(rows)), context)
            self.weights[rows] -= costs
            self.scores[rows] -= costs
        self.advance(frame)

    def advance(self, frame: int) -> None:
        """Hand the frame to the proposal, with a row of their own for particles that part ways."""
        pitches, struck = self.pitches[:, frame], self.struck[:, frame]
        firsts, pasts = _distinct(self.pasts, pitches, struck)
        if len(firsts) > self.pasts.max() + 1:
            self.proposal.keep(self.pasts[firsts])
        self.pasts = pasts
        self.proposal.advance(frame, pitches[firsts], struck[firsts])

    def context(self, frame: int, rows: np.ndarray) -> FrameContext:
        tasks = self.tasks[rows]
        constraints = FrameConstraints(*(f[:, frame].take(tasks, 0) for f in self.constraints))

        def chord(at: np.ndarray) -> np.ndarray:
            """The sung pitches of an earlier frame in each row, or rests where `at` is negative."""
            sung = constraints.sung & (at >= 0)[:, None]
            return np.where(sung, self.pitches[rows, at.clip(0)], REST).clip(REST).astype(int)

        before = constraints.before
        if frame:
            was_open = self.constraints.open[tasks, frame - 1] & constraints.sung
            before = np.where(was_open, self.pitches[rows, frame - 1], before)
        reprised = np.where(constraints.reprised, chord(constraints.reprise), REST)
        beat = constraints.last_beat
        beats = chord(beat), chord(np.where(beat < 0, -1, self.constraints.last_beat[tasks, beat]))
        following = chord(constraints.leads_to)
        return FrameContext(
            before, following, reprised, np.stack(beats, 1), chord(beat - 1), constraints
        )

    def probabilities(self, logits: np.ndarray, possible: np.ndarray) -> np.ndarray:
        scaled = np.where(possible, logits.astype(float) / self.config.temperature, -np.inf)
        odds = np.exp(scaled - scaled.max(1, keepdims=True))
        least = self.config.min_p
        rare = odds < least
        odds[rare] = BELOW_MIN_P * least * (odds[rare] / least) ** TAIL_POWER
        return odds / odds.sum(1, keepdims=True)

    def sample_frame(
        self, frame: int, rows: np.ndarray, last: np.ndarray, draws: np.ndarray
    ) -> None:
        """Choose these rows' unknown notes, voice by voice."""
        pasts, firsts, past_of = np.unique(self.pasts[rows], True, True)
        context = self.context(frame, rows[firsts])  # a row for each past
        constraints = context.constraints
        pitches, struck = self.pitches[rows, frame].astype(int), self.struck[rows, frame]
        melodic = melodic_costs(context) if self.config.rules else None
        for voice in self.config.order:
            some = np.flatnonzero(pitches[:, voice] == UNKNOWN)
            if not len(some):
                continue
            # Each group of like particles is scored once, and each particle draws for itself.
            firsts, group = _distinct(past_of[some], pitches[some], struck[some])
            scored = some[firsts]
            at = past_of[scored]
            logits = self.proposal.logits(frame, voice, pasts[at], pitches[scored], struck[scored])
            possible = constraints.silent[at, None] == (CHOICES[voice] == REST)
            chances = self.probabilities(logits.notes / constraints.temperature[at, None], possible)
            if melodic is not None:
                chances *= np.exp(-logits.costs)
                own = _taken(context, at)
                _apply_rules(chances, voice, pitches[scored], melodic[at, voice], own)
            totals = chances.cumsum(1)[group]
            self.weights[rows[some]] += np.log(totals[:, -1])
            picks = (totals <= draws[some, voice, None] * totals[:, -1:]).sum(1)
            self.scores[rows[some]] += np.log(chances[group, picks])
            pitches[some, voice] = chosen = CHOICES[voice, picks]
            again = draws[some, 4 + voice] < NUMPY.sigmoid(logits.restrike)[group]
            again = constraints.struck[at, voice][group] | (again & ~constraints.tied[at][group])
            struck[some, voice] = (again | (chosen != last[some, voice])) & (chosen != REST)
        self.pitches[rows, frame], self.struck[rows, frame] = pitches, struck

    def resample(self, frame: int) -> None:
        count = self.config.particles
        uniform = self.uniforms(frame)[::count, _RESAMPLE]
        parents, weights = resample(self.weights.reshape(-1, count), uniform)
        rows = (parents + count * np.arange(len(parents))[:, None]).ravel()
        if (rows != np.arange(len(rows))).any():
            self.keep(rows)
        self.weights = weights.ravel()

    def read_opening(self, frames: int) -> None:
        """Pass over given frames with one row a task, since all its particles are alike there."""
        firsts = np.arange(0, len(self.tasks), self.config.particles)
        self.proposal.keep(firsts)
        for frame in range(frames):
            self.proposal.begin(frame)
            self.proposal.advance(frame, self.pitches[firsts, frame], self.struck[firsts, frame])
        self.follow(self.tasks)

    def run(self, penalty: Penalty | None, resampling_interval: int) -> list[Particles]:
        is_open = np.flatnonzero(self.constraints.open.any((0, 2))).tolist() or [0]
        first = min(is_open[0], self.lengths[-1] - 1)
        lasts = np.minimum(self.lengths - 1, is_open[-1] + FRAMES_AFTER_A_GAP)
        self.read_opening(first)
        finished = []
        for frame in range(first, lasts[0] + 1):
            self.step(frame)
            report(float((frame + 1 - first) / (lasts[0] + 1 - first)))
            if penalty:
                self.weights -= penalty(self.pitches[:, : frame + 1])
            for task in np.flatnonzero(lasts == frame)[::-1]:
                rows = np.flatnonzero(self.tasks == task)
                rows = rows[np.argsort(-self.weights[rows], kind="stable")]
                whole = rows, slice(self.lengths[task])
                notes = self.pitches[whole].astype(int), self.struck[whole]
                finished.append(Particles(*notes, self.weights[rows], self.scores[rows]))
                self.keep(np.flatnonzero(self.tasks < task))
            if (frame + 1) % resampling_interval == 0 and len(self.tasks):
                self.resample(frame)
        return finished[::-1]


def sample(
    start_proposal: Callable[[list[int]], Proposal],
    constraints: Sequence[FrameConstraints],
    randoms: Sequence[np.random.Generator],
    config: SamplerConfig,
    penalty: Penalty | None = None,
    resampling_interval: int = 1,
    shares_rows: bool = False,
) -> list[Particles]:
    """Sample each task with its own random numbers.

    `start_proposal` is given the numbers of some tasks, and makes `config.particles` rows for
    each in that order. Particles may be resampled once in `resampling_interval` frames. See
    `Proposal` for `shares_rows`, which changes no result beyond the rounding of its sums.
    """
    lengths = np.array([len(one.given) for one in constraints])
    waiting = np.argsort(-lengths, kind="stable").tolist()
    found: dict[int, Particles] = {}
    while waiting:
        size = max(1, FRAMES_AT_ONCE // (lengths[waiting[0]] * config.particles))
        some, waiting = waiting[:size], waiting[size:]
        draws = [
            randoms[i].random((lengths[i], config.particles, _DRAWS), np.float32) for i in some
        ]
        wanted = [constraints[i] for i in some]
        sampler = _Sampler(start_proposal(some), wanted, pad(draws), config, shares_rows)
        found.update(zip(some, sampler.run(penalty, resampling_interval), strict=True))
    return [found[index] for index in range(len(constraints))]
