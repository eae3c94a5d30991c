"""Where a new chorale goes: the chord at each fermata, as cadences follow each other in Bach."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from generator.music.piece import Piece
from generator.neural.cantor.script import NEITHER, Goal, goals_of

FIRST, INNER, BEFORE_REPEAT, LAST_BUT_ONE, LAST = range(5)
_TRIES = 50
_ENOUGH = 3  # precedents for a step; with fewer, the step before it is disregarded


def _roles(piece: Piece) -> list[int]:
    returns = {repeat.end for repeat in piece.repeats}
    roles = [INNER] * len(piece.phrase_ends)
    roles[0] = FIRST
    if len(roles) > 2:
        roles[-2] = LAST_BUT_ONE
    for number, close in enumerate(piece.phrase_ends):
        if close.end in returns:
            roles[number] = BEFORE_REPEAT
    return [*roles[:-1], LAST]


def _is_away(goal: Goal) -> bool:
    """Neither the tonic nor a half cadence on its dominant."""
    return goal.bass != 0 and (goal.bass != 7 or goal.soprano == 7)


class Itineraries:
    def __init__(self, pieces: Sequence[Piece]) -> None:
        self._after: dict[tuple[bool, int, Goal | None], list[Goal]] = defaultdict(list)
        for piece in pieces:
            goals = goals_of(piece)
            if len(goals) < 4 or goals[-1].bass != 0 or goals[-1].third == NEITHER:
                continue
            for role, before, goal in zip(_roles(piece), [None, *goals], goals, strict=False):
                if goal.third != NEITHER:
                    for context in {before, None}:
                        self._after[piece.key.is_minor, role, context].append(goal)

    def _walk(self, plan: Piece, random: np.random.Generator) -> list[Goal]:
        goals: list[Goal] = []
        for role in _roles(plan):
            choices = self._after[plan.key.is_minor, role, goals[-1] if goals else None]
            if len(choices) < _ENOUGH:
                choices = self._after[plan.key.is_minor, role, None]
            goals.append(choices[random.integers(len(choices))])
        return goals

    def draw(self, plan: Piece, random: np.random.Generator) -> list[Goal]:
        """Cadences that leave the key, if there is room, and never stay put three times."""
        for _ in range(_TRIES):
            goals = self._walk(plan, random)
            stuck = any(len({g.bass for g in goals[i : i + 3]}) == 1 for i in range(len(goals) - 2))
            if not stuck and (len(goals) < 4 or any(map(_is_away, goals))):
                break
        return goals
