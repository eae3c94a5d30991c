"""Choosing a harmony for every step: the likeliest path through the tagger's lattice.

The path is found by the Viterbi algorithm. Gumbel noise on the scores makes each seed's plan a
little different (perturb-and-MAP; Papandreou and Yuille, 2011), and a penalty on earlier plans
makes further variants really differ (diverse M-best; Batra et al., 2012).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from generator.compose.backend import NUMPY
from generator.compose.hymnal import features
from generator.compose.hymnal.network import Tagger
from generator.compose.hymnal.plan_costs import harmony_costs, progression_costs
from generator.compose.hymnal.steps import Steps
from generator.music.chords import RequestedChord
from generator.music.piece import Piece

CANDIDATES = 12  # harmonies that are considered at each step
LEAST_LOG_PROBABILITY = -14.0  # so that the costs can overrule the tagger
REPRISE_BONUS = 8.0  # nats for each step of a repeated line that keeps its harmony
WANTED_DIFFERENCE = 0.38  # the share of a variant's time that has other harmonies
DIVERSITY_PENALTY = 0.3  # nats a beat on the harmonies of earlier plans, added until that is so
MOST_PENALTIES = 16
_STEPS_AT_ONCE = 128  # which bounds the memory used


@dataclass(frozen=True)
class PlanConfig:
    """The weights of the tagger's two heads, and the scale of the noise in nats."""

    transition_weight: float = 0.6
    marginal_weight: float = 0.4
    noise: float = 0.15


def _pooled(values: np.ndarray, source: np.ndarray) -> np.ndarray:
    """Average (steps, harmonies) values over the steps that repeat one `source` step."""
    sums = np.zeros_like(values)
    np.add.at(sums, source, values)
    return sums[source] / np.bincount(source)[source, None]


def _averaged(each: Sequence[np.ndarray]) -> np.ndarray:
    """Combine the taggers' log-probabilities by their geometric mean."""
    return np.maximum(NUMPY.log_softmax(np.mean(each, axis=0)), LEAST_LOG_PROBABILITY)


def _viterbi(scores: np.ndarray, moves: np.ndarray) -> np.ndarray:
    """Find the best candidate for each step from (steps, k) and (steps - 1, k, k) scores."""
    totals, pointers = scores[0], []
    for move, score in zip(moves, scores[1:], strict=True):
        options = totals[:, None] + move
        pointers.append(options.argmax(0))
        totals = options.max(0) + score
    path = [totals.argmax()]
    for pointer in reversed(pointers):
        path.append(pointer[path[-1]])
    return np.array(path[::-1])


class Planner:
    """The lattice of one task: `candidates` and their `scores` are shaped (steps, CANDIDATES).

    `reprise` gives the earlier step that each step repeats, or -1.
    """

    def __init__(
        self,
        taggers: Sequence[Tagger],
        piece: Piece,
        steps: Steps,
        asked: Sequence[RequestedChord | None],
        reprise: np.ndarray,
        config: PlanConfig,
    ) -> None:
        self.config, self.each = config, np.arange(len(steps))
        self.beats = (steps.ends - steps.ticks) / steps.beat
        self.source = np.where(reprise < 0, self.each, reprise)
        while (self.source != self.source[self.source]).any():
            self.source = self.source[self.source]

        rows, anchors = features.tagger_input(piece, steps)
        encoded = [tagger.encode(rows[None], np.array([len(steps)])) for tagger in taggers]
        pairs = list(zip(taggers, encoded, strict=True))
        marginals = _averaged([tagger.marginals(states, anchors) for tagger, states in pairs])
        marginals, costs = _pooled(marginals, self.source), harmony_costs(piece, steps, asked)
        ranked = np.argsort(costs - 0.5 * marginals, axis=1, kind="stable")
        self.candidates = ranked[:, :CANDIDATES]
        self.scores = np.take_along_axis(
            config.marginal_weight * marginals - costs, self.candidates, 1
        )

        previous = np.vstack([np.full(CANDIDATES, -1), self.candidates[:-1]])
        parts = []
        for first in range(0, len(steps), _STEPS_AT_ONCE):
            some = self.each[first : first + _STEPS_AT_ONCE]
            at, before = some.repeat(CANDIDATES), previous[some].ravel()
            odds = _averaged(
                [t.transitions(states[at], anchors[at], before) for t, states in pairs]
            )
            parts.append(np.take_along_axis(odds, self.candidates[at], 1))
        moves = config.transition_weight * np.concatenate(parts).reshape(-1, CANDIDATES, CANDIDATES)
        is_asked = np.array([request is not None for request in asked])
        self.scores[0] += moves[0, 0]
        self.moves = moves[1:] - progression_costs(piece, steps, self.candidates, is_asked)

    def _total(self, scores: np.ndarray, path: np.ndarray) -> float:
        plan = self.candidates[self.each, path]
        moves = self.moves[self.each[:-1], path[:-1], path[1:]].sum()
        kept = (plan == plan[self.source]).sum()
        return scores[self.each, path].sum() + moves + REPRISE_BONUS * kept

    def _best(self, scores: np.ndarray) -> np.ndarray:
        """Plan freely, then give a repeated line the harmony of its first or of its last time."""
        plan = self.candidates[self.each, _viterbi(scores, self.moves)]
        is_repeated = np.bincount(self.source)[self.source] > 1
        if not is_repeated.any():
            return plan
        latest = np.zeros_like(self.source)
        np.maximum.at(latest, self.source, self.each)
        paths = []
        for model in (self.source, latest[self.source]):
            agrees = (self.candidates == plan[model, None]) & is_repeated[:, None]
            paths.append(_viterbi(scores + REPRISE_BONUS * agrees, self.moves))
        return self.candidates[self.each, max(paths, key=lambda path: self._total(scores, path))]

    def plan(self, random: np.random.Generator, earlier: Sequence[np.ndarray] = ()) -> np.ndarray:
        """Give each step's harmony, in a plan that differs from the `earlier` ones if it can."""
        noise = random.gumbel(size=(len(self.each), self.candidates.max() + 1))[self.source]
        scores = self.scores + self.config.noise * np.take_along_axis(noise, self.candidates, 1)
        plan = self._best(scores)
        for _ in range(MOST_PENALTIES):
            shares = [np.average(plan != other, weights=self.beats) for other in earlier]
            alike = [
                other for other, s in zip(earlier, shares, strict=True) if s < WANTED_DIFFERENCE
            ]
            if not alike:
                break
            taken = np.mean([self.candidates == other[:, None] for other in alike], axis=0)
            scores = scores - DIVERSITY_PENALTY * self.beats.clip(max=1)[:, None] * taken
            plan = self._best(scores)
        return plan
