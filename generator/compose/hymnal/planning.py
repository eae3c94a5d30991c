"""Choosing a harmony for every step: a path through the lattice of the tagger's candidates.

The path is drawn at a low temperature by forward filtering and backward sampling, so each choice
takes account of the whole tune and of every cost. A penalty on earlier plans makes further
variants really differ (diverse M-best; Batra et al., 2012).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from generator.compose.backend import NUMPY
from generator.compose.hymnal import features, harmonies
from generator.compose.hymnal.network import Tagger
from generator.compose.hymnal.plan_costs import asked_at, harmony_costs, progression_costs
from generator.compose.hymnal.reprises import find_reprises
from generator.compose.hymnal.steps import Steps
from generator.music.chords import requested_chords
from generator.music.key import Key
from generator.music.piece import Piece

CANDIDATES = 14  # harmonies that are considered at each step
LEAST_LOG_PROBABILITY = -14.0  # so that the costs can overrule the tagger
REPRISE_BONUS = 6.0  # nats for each step of a repeated line that keeps its harmony
WANTED_DIFFERENCE = 0.38  # the share of a variant's time that has other harmonies
DIVERSITY_PENALTY = 0.3  # nats a beat on the harmonies of earlier plans, added until that is so
MOST_PENALTIES = 16
_STEPS_AT_ONCE = 128  # which bounds the memory used


@dataclass(frozen=True)
class PlanConfig:
    """`marginal_weight` is the share of the tagger's head that ignores the previous harmony.

    More of it, or a lower `temperature`, gives the likelier chords but less variety. Long notes
    and phrase ends, where an odd chord is heard most, add `long_note_weight` to it.
    """

    marginal_weight: float = 0.25
    long_note_weight: float = 0.5
    temperature: float = 0.5


class Calibration(NamedTuple):
    """Nats to add to a path, so that it has each progression about as often as hymnals do.

    The likeliest path alone would have the commonest chords too often. The first axis is 1 for
    keys with a minor third, and harmonies are counted from the tonic.
    """

    harmonies: np.ndarray  # (2, harmonies)
    progressions: np.ndarray  # (2, harmonies, harmonies)
    bass_moves: np.ndarray  # (12, 12): two successive intervals of the bass

    @classmethod
    def zeros(cls) -> "Calibration":
        count = harmonies.COUNT
        return cls(np.zeros((2, count)), np.zeros((2, count, count)), np.zeros((12, 12)))

    def named(self) -> dict[str, np.ndarray]:
        """Give the tables under the names that they have among the weights."""
        return {f"calibration.{name}": table for name, table in self._asdict().items()}

    @staticmethod
    def places(key: Key, options: np.ndarray) -> list[tuple]:
        """Index each table for (steps, k) harmonies, by one, two and three steps in a row."""
        minor = int(key.is_minor)
        relative = (options - key.pitch_class * len(harmonies.SHAPES)) % harmonies.COUNT
        bass = harmonies.BASS_NOTE[options]
        moves = (bass[1:, None] - bass[:-1, :, None]) % 12
        return [
            (minor, relative),
            (minor, relative[:-1, :, None], relative[1:, None]),
            (moves[:-1, :, :, None], moves[1:, None]),
        ]


class _Scores(NamedTuple):
    """Log-potentials of candidates at one, two and three steps in a row."""

    singles: np.ndarray  # (steps, k)
    pairs: np.ndarray  # (steps - 1, k, k)
    triples: np.ndarray  # (steps - 2, k, k, k)

    def favouring(self, bonus: np.ndarray) -> "_Scores":
        return self._replace(singles=self.singles + bonus)

    def total(self, path: np.ndarray) -> float:
        at = np.arange(len(path))
        return (
            self.singles[at, path].sum()
            + self.pairs[at[:-1], path[:-1], path[1:]].sum()
            + self.triples[at[:-2], path[:-2], path[1:-1], path[2:]].sum()
        )

    def sample(self, temperature: float, random: np.random.Generator) -> np.ndarray:
        """Draw a candidate for each step, with odds of exp(total / temperature)."""

        def draw(logits: np.ndarray) -> int:
            return int(np.argmax(logits + random.gumbel(size=logits.shape)))

        singles, pairs, triples = (part / temperature for part in self)
        if len(singles) == 1:
            return np.array([draw(singles[0])])
        pairs = pairs + singles[1:, None]
        # forward[t][i, j] sums the paths that have candidate i at step t and j at step t + 1.
        forward = [singles[0, :, None] + pairs[0]]
        for pair, odds in zip(pairs[1:], np.exp(triples), strict=True):
            best = forward[-1].max(0)
            summed = np.einsum("hi,hij->ij", np.exp(forward[-1] - best), odds)
            forward.append(np.log(summed) + best[:, None] + pair)
        backward = [*reversed(divmod(draw(forward[-1]), singles.shape[1]))]
        for sums, triple in zip(forward[-2::-1], triples[::-1], strict=True):
            backward.append(draw(sums[:, backward[-1]] + triple[:, backward[-1], backward[-2]]))
        return np.array(backward[::-1])


def _pooled(values: np.ndarray, source: np.ndarray) -> np.ndarray:
    """Average (steps, harmonies) values over the steps that repeat one `source` step."""
    sums = np.zeros_like(values)
    np.add.at(sums, source, values)
    return sums[source] / np.bincount(source)[source, None]


def _averaged(each: Sequence[np.ndarray]) -> np.ndarray:
    """Combine the taggers' log-probabilities by their geometric mean."""
    return np.maximum(NUMPY.log_softmax(np.mean(each, axis=0)), LEAST_LOG_PROBABILITY)


def _transitions(
    readings: Sequence[tuple[Tagger, np.ndarray]], anchors: np.ndarray, candidates: np.ndarray
) -> np.ndarray:
    """Give each candidate's log-probability after each of the step before: (steps, k, k)."""
    previous, parts = np.vstack([np.full(CANDIDATES, -1), candidates[:-1]]), []
    for first in range(0, len(candidates), _STEPS_AT_ONCE):
        before = previous[first : first + _STEPS_AT_ONCE].ravel()
        at = first + np.arange(len(before)) // CANDIDATES
        each = [tagger.transitions(states[at], anchors[at], before) for tagger, states in readings]
        parts.append(np.take_along_axis(_averaged(each), candidates[at], 1))
    return np.concatenate(parts).reshape(-1, CANDIDATES, CANDIDATES)


class HarmonyPlanner:
    """The lattice of one piece, whose `candidates` are harmonies shaped (steps, CANDIDATES).

    `asked` has each step's requested chord, and `reprise` the earlier step that it repeats.
    """

    def __init__(
        self, taggers: Sequence[Tagger], piece: Piece, steps: Steps, config: PlanConfig
    ) -> None:
        self.key, self.temperature = piece.key, config.temperature
        self.beats = (steps.ends - steps.ticks) / steps.beat
        self.asked = asked_at(steps, requested_chords(piece)[0])
        self.reprise = find_reprises(piece, steps.ticks)
        self.source = np.where(self.reprise < 0, np.arange(len(steps)), self.reprise)
        while (self.source != self.source[self.source]).any():
            self.source = self.source[self.source]

        rows, anchors = features.tagger_input(piece, steps)
        lengths = np.array([len(steps)])
        readings = [(tagger, tagger.encode(rows[None], lengths)) for tagger in taggers]
        marginals = _averaged([tagger.marginals(states, anchors) for tagger, states in readings])
        marginals, costs = _pooled(marginals, self.source), harmony_costs(piece, steps, self.asked)
        self.candidates = np.argsort(costs - marginals, axis=1, kind="stable")[:, :CANDIDATES]

        weight = config.marginal_weight
        moves = (1 - weight) * _transitions(readings, anchors, self.candidates)
        weights = weight + config.long_note_weight * (steps.is_long | steps.closing)[:, None]
        self.singles = np.take_along_axis(weights * marginals - costs, self.candidates, 1)
        self.singles[0] += moves[0, 0]
        is_asked = np.array([request is not None for request in self.asked])
        self.pairs = moves[1:] - progression_costs(piece, steps, self.candidates, is_asked)

    def _harmonies(self, path: np.ndarray) -> np.ndarray:
        return self.candidates[np.arange(len(path)), path]

    def _draw(self, scores: _Scores, random: np.random.Generator) -> np.ndarray:
        """Plan freely, then give a repeated line the harmony of its first or of its last time."""
        plan = self._harmonies(scores.sample(self.temperature, random))
        is_repeated = np.bincount(self.source)[self.source] > 1
        if not is_repeated.any():
            return plan
        latest = np.zeros_like(self.source)
        np.maximum.at(latest, self.source, np.arange(len(plan)))
        found = []
        for model in (self.source, latest[self.source]):
            bonus = REPRISE_BONUS * (self.candidates == plan[model, None]) * is_repeated[:, None]
            path = scores.favouring(bonus).sample(self.temperature, random)
            again = self._harmonies(path)
            kept = np.sum(again == again[self.source])
            found.append((scores.total(path) + REPRISE_BONUS * kept, again))
        return max(found, key=lambda pair: pair[0])[1]

    def plan(
        self,
        calibration: Calibration,
        random: np.random.Generator,
        earlier: Sequence[np.ndarray] = (),
    ) -> np.ndarray:
        """Give each step's harmony, in a plan that differs from the `earlier` ones if it can."""
        places = Calibration.places(self.key, self.candidates)
        singles, pairs, triples = (table[at] for table, at in zip(calibration, places, strict=True))
        scores = _Scores(self.singles + singles, self.pairs + pairs, triples)
        plan = self._draw(scores, random)
        for _ in range(MOST_PENALTIES):
            alike = [
                other
                for other in earlier
                if np.average(plan != other, weights=self.beats) < WANTED_DIFFERENCE
            ]
            if not alike:
                break
            taken = np.mean([self.candidates == other[:, None] for other in alike], axis=0)
            scores = scores.favouring(-DIVERSITY_PENALTY * self.beats.clip(max=1)[:, None] * taken)
            plan = self._draw(scores, random)
        return plan
