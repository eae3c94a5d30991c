"""The passing notes and turns within a tune's syllables, drawn from Bach's in like places."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np

from generator.compose.cantor.melody_rules import spellings
from generator.compose.cantor.planning import BEAT, Ornament, TunePlan, beat_of
from generator.music.metre import QUARTER

SMOOTHING = 2.0  # the weight of a broader context's chances, in syllables
PRECEDENTS = 3  # of an ornament in the broadest context
LEAST_CHANCE = 0.03
FLORIDITY = 1.3  # makes up for the rare ornaments, which are left out

Context = tuple[int, ...]


def _contexts(plan: TunePlan, pitches: Sequence[int]) -> Iterator[list[Context]]:
    """Describe each syllable, in rising detail. A line's last gets no description."""
    start = 0
    for line in plan.stanza.lines:
        tune = pitches[start : start + len(line.lengths)]
        places = accumulate(line.lengths, initial=line.place)
        for at, (place, length) in enumerate(zip(places, line.lengths[:-1], strict=False)):
            onward, to_end = tune[at + 1] - tune[at], len(tune) - 1 - at
            broad = (plan.key.is_minor, tune[at] % 12, onward, length, place % BEAT)
            beat = place // BEAT % 2 if plan.stanza.beats % 3 else 2 + place // BEAT % 3
            finer = (*broad, min(to_end, 3), beat)
            yield [broad, finer, (*finer, tune[at] - tune[at - 1] if at else 99)]
        yield []
        start += len(tune)


def _in_keeping(plan: TunePlan, nearby: Sequence[int]) -> set[int]:
    """List the pitches that an ornament may have: those nearby, and the scale's below the top."""
    others = np.arange(plan.compass.low, plan.compass.high)
    twins = abs(spellings(others)[:, None] - spellings(np.array(nearby))) == 7
    scale = plan.key.scale
    return {*nearby, *(p for p in others[~twins.any(1)].tolist() if (p + plan.final) % 12 in scale)}


def _decorated_share(plan: TunePlan) -> float:
    """Find the share of a stanza's syllables that its own tune decorates, smoothed."""
    found = [bool(ornament) for line in plan.stanza.lines for ornament in line.ornaments]
    return (sum(found) + 0.5) / (len(found) + 5)


class Ornaments:
    """Decorates a syllable as Bach does one of the same degree and length that leads as far."""

    def __init__(self, models: Sequence[TunePlan]) -> None:
        self._counts: dict[Context, Counter[Ornament]] = defaultdict(Counter)
        self._usual_share = float(np.mean([*map(_decorated_share, models)]))
        for model in models:
            lines = model.stanza.lines
            described = _contexts(model, [pitch for line in lines for pitch in line.pitches])
            ornaments = (ornament for line in lines for ornament in line.ornaments)
            for contexts, ornament in zip(described, ornaments, strict=True):
                for context in contexts:
                    self._counts[context][ornament] += 1

    def _chances(self, contexts: Sequence[Context]) -> dict[Ornament, float]:
        """Estimate the chances of no ornament and of the usual ones, backing off to the broad."""
        known = self._counts.get(contexts[0], Counter())
        chances = {ornament: 0.0 for ornament in known if known[ornament] >= PRECEDENTS}
        chances[()] = 1.0
        for counts in filter(None, map(self._counts.get, contexts)):
            total = counts.total() + SMOOTHING
            chances = {o: (counts[o] + SMOOTHING * chance) / total for o, chance in chances.items()}
        return {o: chance for o, chance in chances.items() if chance >= LEAST_CHANCE or not o}

    def draw(
        self, plan: TunePlan, pitches: Sequence[int], random: np.random.Generator
    ) -> list[Ornament]:
        """Decorate as freely as the stanza's own tune is. A recalled figure keeps its ornament."""
        floridity = FLORIDITY * _decorated_share(plan) / self._usual_share
        beat = beat_of(plan.metre)
        shortest = 1 if beat >= QUARTER and beat % 9 else 2

        def choose(at: int, chances: dict[Ornament, float]) -> Ornament:
            if len(chances) == 1:
                return ()
            allowed = _in_keeping(plan, pitches[max(at - 3, 0) : at + 5])
            fitting = [
                ornament
                for ornament in chances
                if all(on % shortest == 0 and pitches[at] + up in allowed for on, up in ornament)
            ]
            odds = np.array([chances[each] * (floridity if each else 1) for each in fitting])
            return fitting[random.choice(len(odds), p=odds / odds.sum())]

        chosen: dict[tuple[int, ...], Ornament] = {}
        ornaments = []
        for at, contexts in enumerate(_contexts(plan, pitches)):
            figure = (plan.sources[at], *contexts[0]) if contexts else ()
            if figure not in chosen:
                chosen[figure] = choose(at, self._chances(contexts)) if figure else ()
            ornaments.append(chosen[figure])
        return ornaments
