"""The network that gives each syllable of a tune its pitch, for NumPy and for torch.

A line's last note is chosen before its others, so that each of those knows where it must lead.
A feed-forward network reads the plan and the notes so far. It scores each candidate pitch by its
relations: to the last note, to the next known one, to the compass, and to figures heard before.
Pitches are in semitones above the tune's final.
"""

from typing import NamedTuple

import numpy as np

from generator.compose.backend import Array, Backend, Parameters
from generator.compose.cantor.network import column_offsets
from generator.compose.cantor.planning import BEAT, MODES, TunePlan

PITCHES = np.arange(-14, 18)  # the candidates
DROPOUT, BLANKING = 0.2, (0.1, 0.6)
LONGEST_ECHO = 4  # notes
MEMORY = 64  # syllables
_NONE = 40  # in place of a pitch that there is not
_PITCH, _MOVE = len(PITCHES) + 1, 26  # values of a pitch's and of an interval's column

CONTEXT_SIZES = (
    len(MODES), 14, 9, 9, 9, 25, 4 * 5, 2 * 6, 5 * 5, 5, 2, 3 * 6,
    *[2 * _PITCH] * 8, *[_MOVE] * 9, 6 * _MOVE, _MOVE**2, 2 * _PITCH**2,
)  # fmt: skip
RELATION_SIZES = (
    2 * _PITCH, len(MODES) * _PITCH, *[_MOVE] * 5, *[LONGEST_ECHO + 1] * 2, 6, 16, 4
)  # fmt: skip
_NEARBY = np.isin(
    np.arange(len(CONTEXT_SIZES)), (1, 2, 4, 5, 12, 13, 14, 15, 20, 21, 22, 29, 30, 31)
)
_RELATION_OFFSETS = column_offsets(RELATION_SIZES) - 1


class Step(NamedTuple):
    """One choice: the `syllable`, its `line`, and which syllables are `known` by then."""

    syllable: int
    line: int
    known: np.ndarray


class TuneInputs(NamedTuple):
    """Whole numbers shaped (rows, context columns) and (rows, candidates, relation columns)."""

    context: np.ndarray
    relations: np.ndarray


def _pitch(pitches: np.ndarray) -> np.ndarray:
    return np.minimum(np.maximum(pitches - PITCHES[0], 0), _PITCH - 1)


def _move_table() -> np.ndarray:
    pitches = np.r_[0 : _NONE + 1, -_NONE:0]  # in this order a negative pitch indexes its own place
    table = (pitches - pitches[:, None]).clip(-12, 12) + 12
    table[_NONE] = table[:, _NONE] = _MOVE - 1
    return table


_MOVES = _move_table()


def _move(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    return _MOVES[before, after]


def _echoes(series: np.ndarray, base: np.ndarray | int) -> np.ndarray:
    """Find for each candidate the longest run of `series` that it went on from before.

    `series` is (rows, time), and `base` plus one of its values is a pitch.
    """
    rows, count = series.shape
    found = np.zeros((rows, len(PITCHES) + 1), int)
    alike, followers = np.ones(series.shape, bool), _pitch(series + base)
    for length in range(1, min(LONGEST_ECHO, count - 1) + 1):
        alike = alike[:, 1:] & (series[:, : count - length] == series[:, -length, None])
        row, place = alike.nonzero()
        found[row, followers[row, place + length]] = length
    return found[:, :-1]


class TuneEncoder:
    """The order of a plan's choices, and what the network is told at each."""

    def __init__(self, plan: TunePlan) -> None:
        lines = plan.stanza.lines
        self.plan = plan
        self.bounds = np.cumsum([0, *(len(line.lengths) for line in lines)]).tolist()
        self.lengths = np.concatenate([line.lengths for line in lines])
        self.places = np.concatenate([np.cumsum([n.place, *n.lengths[:-1]]) for n in lines])
        self.steps: list[Step] = []
        known = plan.sources == plan.sources[-1]  # the final, wherever it is sung
        for line in range(len(lines)):
            start, end = self.bounds[line : line + 2]
            for syllable in (end - 1, *range(start, end - 1)):
                if not known[syllable]:
                    self.steps.append(Step(syllable, line, known))
                    known = known | (plan.sources == syllable)

    def _planned(self, step: Step, gap: int) -> list[int]:
        """Give the columns that are the same for every row."""
        stanza, (at, line, _) = self.plan.stanza, step
        start, end = self.bounds[line : line + 2]
        to_end, to_come = end - 1 - at, len(stanza.lines) - 1 - line
        bar = 3 if stanza.beats % 3 == 0 else 4
        length, following = (min(self.lengths[i] // 2, 5) - 1 for i in (at, min(at + 1, end - 1)))
        return [
            MODES.index(self.plan.key.mode),
            self.places[at] % (BEAT * bar) // 2 + 8 * (bar == 3),
            min(gap, 8), min(at - start, 8), min(to_end, 8),
            5 * max(length, 0) + max(following, 0),
            5 * min(to_come, 3) + min(to_end, 4),
            6 * (line + 1 == stanza.repeated) + min(to_end, 5),
            5 * min(line, 4) + min(at - start, 4),
            min((end - start) // 3, 4),
            line < stanza.repeated,
        ]  # fmt: skip

    def inputs(self, step: Step, tunes: np.ndarray) -> TuneInputs:
        """Encode one step for `tunes`, (rows, syllables), reading only their known syllables."""
        plan, (at, line, known), bounds = self.plan, step, self.bounds
        start, end = bounds[line : line + 2]
        none = np.full(len(tunes), _NONE)
        earlier = np.flatnonzero(known[:at])[-MEMORY:]
        later = at + 1 + np.flatnonzero(known[at + 1 : end])
        sung = tunes[:, earlier]
        recent = np.concatenate([np.full((len(tunes), 5), _NONE), sung], 1)[:, :-6:-1].T
        goal, beyond = (tunes[:, later[i]] if len(later) > i else none for i in (0, 1))
        so_far = sung[:, earlier >= start] if (earlier >= start).any() else none[:, None]
        finals = [tunes[:, bounds[line - back] - 1] if line > back else none for back in (0, 1)]
        low, high = (np.full(len(tunes), limit) for limit in plan.compass)
        reached = (tunes[:, start:end][:, known[start:end]] == plan.compass.high).any(1)
        last, minor = recent[0], _PITCH * plan.key.is_minor

        pitches = minor + _pitch(np.stack([*recent[:3], goal, *finals, low, high]))
        moves = _move(
            np.stack([*recent[1:], goal, last, last, last, last]),
            np.stack([*recent[:4], beyond, so_far.max(1), so_far.min(1), low, high]),
        )
        context = np.empty((len(tunes), len(CONTEXT_SIZES)), int)
        context[:, :11] = self._planned(step, at - earlier[-1] if len(earlier) else 0)
        context[:, 11] = 6 * plan.climaxes[line] * (1 + reached) + min(end - 1 - at, 5)
        context[:, 12:20], context[:, 20:29] = pitches.T, moves.T
        context[:, 29] = _MOVE * min(later[0] - at if len(later) else 0, 5) + _move(last, goal)
        context[:, 30] = _MOVE * moves[0] + moves[1]
        context[:, 31] = _PITCH * pitches[0] + _pitch(recent[1])

        relations = np.zeros((len(tunes), len(PITCHES), len(RELATION_SIZES)), int)
        relations[..., 0] = minor + _pitch(PITCHES)
        relations[..., 1] = _PITCH * MODES.index(plan.key.mode) + _pitch(PITCHES)
        anchors = np.stack([last, recent[1], goal, low, high], 1)
        relations[..., 2:7] = _move(anchors[:, None], PITCHES[:, None])
        if earlier.size and earlier[-1] == at - 1:
            relations[..., 7] = _echoes(sung, 0)
            relations[..., 8] = _echoes(np.diff(sung), last[:, None])
        relations[..., 9] = np.ceil(np.log2(1 + (sung[..., None] == PITCHES).sum(1))).clip(max=5)
        # The same place in the two lines before, counted from their beginnings and their ends.
        for back in range(1, min(line, 2) + 1):
            first, after = bounds[line - back : line - back + 2]
            for side, twin in enumerate((first + at - start, after + at - end)):
                if first <= twin < after:
                    relations[..., 10] += (tunes[:, twin, None] == PITCHES) << 2 * back + side - 2
        closes = tunes[:, np.array(bounds[1 : line + 1], int) - 1]
        relations[..., 11] = (closes[..., None] == PITCHES).sum(1).clip(max=3)
        return TuneInputs(context, relations)


class TuneNetwork:
    """The parameters' names are those of the weight file."""

    def __init__(self, parameters: Parameters, backend: Backend) -> None:
        self.parameters, self.backend = parameters, backend

    def _linear(self, name: str, inputs: Array) -> Array:
        weight, bias = (self.parameters[f"tune.{name}.{part}"] for part in ("weight", "bias"))
        return self.backend.linear(self.backend.dropout(inputs, DROPOUT), weight, bias)

    def logits(self, inputs: TuneInputs) -> Array:
        """Score the candidates, shaped (rows, candidates)."""
        ops, rows = self.backend, inputs.context + column_offsets(CONTEXT_SIZES)
        table, summed = self.parameters["tune.context.table"], 0
        for columns, rate in zip((_NEARBY, ~_NEARBY), BLANKING, strict=True):
            some = rows[:, columns]
            if (kept := ops.kept(some.shape, rate)) is None:
                summed = summed + ops.embedding_sum(table, some)
            else:
                summed = summed + ops.embedding_sum(table, some * kept) / (1 - rate)
        hidden = ops.gelu(summed)
        hidden = hidden + ops.gelu(self._linear("hidden", hidden))
        scores = self._linear("relations", hidden)
        firsts = np.arange(len(rows))[:, None, None] * scores.shape[1] + _RELATION_OFFSETS
        return scores.reshape(-1)[inputs.relations + firsts].sum(-1)
