"""Where a new chorale goes: the chord at each fermata, as cadences follow each other in Bach."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from generator.compose.cantor.conditioning import NEITHER, Goal, goals_of
from generator.compose.cantor.timeline import Timeline
from generator.compose.sampling.cadences import CadenceChords, allow_cadences
from generator.compose.sampling.constraints import FrameConstraints
from generator.compose.sampling.frames import closing_frames
from generator.compose.sampling.sonorities import CONSONANT, MOST, of_pitches, sonority, transposed
from generator.music.grid import REST, sample_at
from generator.music.key import Key
from generator.music.metre import QUARTER
from generator.music.piece import BASS, SOPRANO, Piece

FIRST, INNER, BEFORE_REPEAT, LAST_BUT_ONE, LAST = range(5)
REPRISE_CHANCE = 0.6
_WAYS = 10  # to reach one goal
_ENDINGS = ((0, 0), (4, 0))  # the tonic or its major third, over the tonic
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


class CadenceTarget(NamedTuple):
    """How a phrase may end: by the `planned` cadences, which reach the goal, or by `others`.

    `reprise` is the number of an earlier phrase whose tune this one sings again.
    """

    goal: Goal
    planned: list[CadenceChords]
    others: list[CadenceChords]
    reprise: int | None


def _cadences(piece: Piece) -> list[CadenceChords]:
    """Moved to the tonic C."""
    ticks = [(close.start - QUARTER // 2, close.end - 1) for close in piece.phrase_ends]
    pitches = sample_at(piece, np.ravel(ticks)).pitches
    chords = of_pitches(np.where(pitches == REST, REST, pitches - piece.key.pitch_class))
    return [CadenceChords(*pair) for pair in chords.reshape(-1, 2).tolist()]


def _is_full(cadence: CadenceChords, tonic: int) -> bool:
    """From the dominant, with its leading note, to the tonic."""
    dominant, home = sonority(tonic + 7, (0, 4)), sonority(tonic, (0,))
    return cadence.approach & dominant == dominant and cadence.close & home == home


def _reprises(plan: Piece, goals: list[Goal], random: np.random.Generator) -> dict[int, int]:
    """Hymn tunes often return to a line. Two lines can share a tune if they scan and end alike."""
    lines = [
        (plan.place(start)[1], close.start - start, end - start, goal.soprano)
        for (start, end), close, goal in zip(plan.phrases, plan.phrase_ends, goals, strict=True)
    ]
    pairs = [(j, i) for i, j in combinations(range(len(lines)), 2) if lines[i] == lines[j]]
    pairs = [(later, earlier) for later, earlier in pairs if later - earlier > 1]
    if not pairs or random.random() > REPRISE_CHANCE:
        return {}
    return dict([pairs[random.integers(len(pairs))]])


class CadencePlanner:
    def __init__(self, pieces: Sequence[Piece]) -> None:
        self._after: dict[tuple[bool, int, Goal | None], list[Goal]] = defaultdict(list)
        self._ways: dict[tuple[bool, Goal | None], Counter[CadenceChords]] = defaultdict(Counter)
        for piece in pieces:
            goals, cadences = goals_of(piece), _cadences(piece)
            if len(goals) < 4 or goals[-1][:2] not in _ENDINGS or not _is_full(cadences[-1], 0):
                continue
            for goal, cadence in zip(goals, cadences, strict=True):
                if goal.third != NEITHER:
                    for context in (goal, None):
                        self._ways[piece.key.is_minor, context][cadence] += 1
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

    def draw(self, plan: Piece, random: np.random.Generator) -> list[CadenceTarget]:
        """Cadences that leave the key, if there is room, and never stay put three times."""
        for _ in range(_TRIES):
            goals = self._walk(plan, random)
            stuck = any(len({g.bass for g in goals[i : i + 3]}) == 1 for i in range(len(goals) - 2))
            if not stuck and (len(goals) < 4 or any(map(_is_away, goals))):
                break
        reprises, targets = _reprises(plan, goals, random), []
        usual = self._usual(plan.key, None, MOST)
        for number, goal in enumerate(goals):
            planned = self._usual(plan.key, goal, _WAYS)
            others = [cadence for cadence in usual if cadence not in planned]
            if number == len(goals) - 1:
                planned, others = [c for c in planned if _is_full(c, plan.key.pitch_class)], []
            targets.append(
                CadenceTarget(goal, planned, others[: MOST - _WAYS], reprises.get(number))
            )
        return targets

    def _usual(self, key: Key, goal: Goal | None, most: int) -> list[CadenceChords]:
        """Bach's commonest cadences, to one goal or to any, leaving out his one-time oddities."""
        ways = self._ways[key.is_minor, goal].most_common(most)
        return [
            CadenceChords(*(transposed(chord, key.pitch_class) for chord in cadence))
            for cadence, count in ways
            if count > 1 or ways[0][1] == 1
        ]


def follow_plan(
    targets: Sequence[CadenceTarget], piece: Piece, time: Timeline, constraints: FrameConstraints
) -> None:
    """Constrain a wholly open piece to its planned cadences and returning lines."""
    tonic, spans = piece.key.pitch_class, closing_frames(piece, time.ticks)
    begins = [0, *spans[:, 1]]
    for (start, end), begin, target in zip(spans, begins, targets, strict=False):
        goal, planned, others, reprise = target
        allow_cadences(constraints, start - 2, start, planned, others)
        constraints.allow(
            slice(start + 1, end), CONSONANT if others else [c.close for c in planned]
        )
        constraints.closing[start:end] = True
        # The tune draws near its last note in good time, so as not to have to jump there.
        for beats, slack in enumerate((0, 2, 5)):
            stake = 2 if others else 6 if beats else 25
            constraints.goal[start - 4 * beats] = (tonic + goal.soprano) % 12, slack, stake
        # Under a fermata the outer voices strike once and hold.
        constraints.entering[start, [SOPRANO, BASS]] = True
        constraints.struck[start, [SOPRANO, BASS]] = True
        constraints.movable[start + 1 : end, [SOPRANO, BASS]] = False
        if reprise is not None:
            constraints.reprise[begin:start:4] = begins[reprise] + np.arange(0, start - begin, 4)
            constraints.reprised[begin:start:4, SOPRANO] = True
