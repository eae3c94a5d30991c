"""The chords on which a new chorale's phrases close, drawn from Bach's under like notes."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from generator.compose.cantor.conditioning import MAJOR, NEITHER, Goal, goals_of
from generator.music.key import Key
from generator.music.piece import Piece
from generator.music.stanza import sung_syllables

LONGEST_CONTEXT = 4  # syllables at the end of a line
ENOUGH = (6, 6, 1, 1, 1)  # precedents for each context, the longest first; else a shorter is used
LEAST_SHARE = 0.2  # of the commonest chord's precedents; a rarer one had a reason in the words
_TRIES = 12


def _contexts(piece: Piece, key: Key) -> list[list[tuple[int, ...]]]:
    """List each line's last degrees in the key, from the longest context to none."""
    found = []
    for line in sung_syllables(piece):
        degrees = [(notes[-1].pitch - key.pitch_class) % 12 for notes in reversed(line)]
        found.append([(key.is_minor, *degrees[:n]) for n in range(LONGEST_CONTEXT, -1, -1)])
    return found


def monotony(goals: Sequence[Goal]) -> int:
    """Count how often three cadences running have one bass, and whether none leaves the key."""
    basses = [goal.bass for goal in goals]
    stuck = sum(len(set(basses[i : i + 3])) == 1 for i in range(len(basses) - 2))
    at_home = all(
        goal.bass == 0
        or (goal.bass in (8, 9) and goal.soprano == 0)
        or (goal.third == MAJOR and goal.bass in (5, 7) and goal.soprano != 7)
        for goal in goals
    )
    return stuck + (at_home and len(goals) > 3)


class CadencePlanner:
    def __init__(self, pieces: Sequence[Piece]) -> None:
        self._goals: dict[tuple[int, ...], list[Goal]] = defaultdict(list)
        self._last_thirds = []  # of the chorales in minor
        for piece in pieces:
            *goals, last = goals_of(piece)
            if piece.key.is_minor and last.bass == 0 and last.third != NEITHER:
                self._last_thirds.append(last.third)
            inner = zip(goals, _contexts(piece, piece.key), strict=False)
            for goal, contexts in inner:
                for context in set(contexts) if goal.third != NEITHER else ():
                    self._goals[context].append(goal)

    def _precedents(self, contexts: Sequence[tuple[int, ...]]) -> list[Goal]:
        found = (self._goals.get(context, []) for context in contexts)
        goals = next(
            goals for goals, least in zip(found, ENOUGH, strict=True) if len(goals) >= least
        )
        counts = Counter(goals)
        return [goal for goal in goals if counts[goal] >= LEAST_SHARE * max(counts.values())]

    def draw(self, piece: Piece, key: Key, random: np.random.Generator) -> list[Goal]:
        """Draw a chord for each phrase of a tune, counted in the `key` that the network is told."""
        choices = list(map(self._precedents, _contexts(piece, key)[:-1]))
        final = (piece.key.pitch_class - key.pitch_class) % 12
        has_choice = piece.key.is_minor and final == 0
        last = Goal(final, final, int(random.choice(self._last_thirds)) if has_choice else MAJOR)
        tries = []
        for _ in range(_TRIES):
            tries.append([*(goals[random.integers(len(goals))] for goals in choices), last])
            if not monotony(tries[-1]):
                break
        return min(tries, key=monotony)
