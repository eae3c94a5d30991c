"""Filling the open tokens of a piece whose other tokens are clamped.

With a beam of one this is the paper's greedy harmonization. A wider beam also counts how likely
the given tokens are after each choice, which is the only way that this network can look ahead.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from generator.compose.bachbot.encoding import (
    HIGHEST,
    LOWEST,
    SILENT,
    VOCABULARY,
    Frames,
    from_tokens,
    is_struck,
    pitches_of,
    tie_after,
    to_tokens,
    voice_order,
)
from generator.compose.bachbot.stepper import Stepper

# What stands in a form for a token to be chosen: any note, a new note, or the last one held.
OPEN, STRIKE, HOLD = range(len(VOCABULARY), len(VOCABULARY) + 3)
WHOLE_COMPASS = ((LOWEST, HIGHEST),) * 4
MEMORY = 40  # tokens: of two hypotheses that agree for this long, only the likelier goes on
ROWS = 256  # hypotheses read at once

_TOKENS = np.arange(len(VOCABULARY))


@dataclass(frozen=True)
class Form:
    """Frames with blanks, and each voice's lowest and highest pitch.

    Gumbel noise from `seed`, scaled by `noise`, is added to each choice: with a beam of one,
    noise 0 is greedy and noise 1 is ancestral sampling.
    """

    frames: Frames
    ranges: Sequence[tuple[int, int]] = WHOLE_COMPASS
    seed: int = 0
    noise: float = 0.0


def _may_strike(form: Form, order: str) -> np.ndarray:
    """For each place in a frame, the tokens that begin a note in its voice's range."""
    low, high = np.array(form.ranges)[voice_order(order)].T[:, :, None]
    return is_struck(_TOKENS) & (low <= pitches_of(_TOKENS)) & (pitches_of(_TOKENS) <= high)


def _repeats(recent: np.ndarray) -> np.ndarray:
    """Which hypotheses have the same recent tokens as an earlier, likelier one of their form."""
    words = recent.view(f"V{MEMORY}")  # compared whole, which is far quicker than token by token
    same = words == words.swapaxes(1, 2)
    return np.tril(same, -1).any(-1)


def _search(stepper: Stepper, forms: Sequence[Form], width: int) -> list[Frames]:
    """`forms` come longest first, so those still being read are always the first few."""
    templates = [to_tokens(form.frames, stepper.order) for form in forms]
    lengths = np.array(list(map(len, templates)))
    clamped = np.array([np.pad(row, (0, lengths[0] - len(row))) for row in templates])
    places = ((clamped >= SILENT).cumsum(1) - 1) % 4
    may_strike = np.array([_may_strike(form, stepper.order) for form in forms])
    rngs = [np.random.default_rng(form.seed) for form in forms]

    chosen = np.repeat(clamped.T[:, :, None], width, 2)
    parents = np.zeros(chosen.shape, int)
    scores = np.tile(np.where(np.arange(width), -np.inf, 0), (len(forms), 1))
    previous = np.full((len(forms), width, 4), SILENT)
    recent = np.zeros((len(forms), width, MEMORY), np.uint8)
    state = stepper.blank(len(forms) * width)
    for step in range(1, lengths[0]):
        count = np.count_nonzero(lengths > step)
        live, wanted, place = np.arange(count), clamped[:count, step], places[:count, step]
        state = state[..., : count * width]
        gains = stepper.step(chosen[step - 1, :count].ravel(), state).reshape(count, width, -1)
        for index in np.flatnonzero(wanted >= OPEN).tolist():
            if forms[index].noise:
                gains[index] += forms[index].noise * rngs[index].gumbel(size=len(_TOKENS))
        fresh = may_strike[live, place] & ((wanted == OPEN) | (wanted == STRIKE))[:, None]
        held = tie_after(previous[live, :, place])[:, :, None] == _TOKENS
        held &= ((wanted == OPEN) | (wanted == HOLD))[:, None, None]
        allowed = held | (fresh | (wanted[:, None] == _TOKENS))[:, None]
        totals = np.where(allowed, scores[:count, :, None] + gains, -np.inf).reshape(count, -1)
        best = np.argpartition(-totals, range(width), axis=1)[:, :width]
        parent, tokens = np.divmod(best, len(_TOKENS))
        chosen[step, :count], parents[step, :count] = tokens, parent

        previous, recent = previous[live[:, None], parent], recent[live[:, None], parent]
        voiced = wanted >= SILENT
        previous[live[voiced], :, place[voiced]] = tokens[voiced]
        recent[:, :, step % MEMORY] = tokens
        scores = np.where(_repeats(recent), -np.inf, totals[live[:, None], best])
        if width > 1:
            state = state.take((parent + width * live[:, None]).ravel(), axis=-1)

    for number, row in enumerate(templates):
        hypothesis = 0
        for step in range(len(row) - 1, 0, -1):
            row[step], hypothesis = (
                chosen[step, number, hypothesis],
                parents[step, number, hypothesis],
            )
    return [from_tokens(row, stepper.order) for row in templates]


def fill(stepper: Stepper, forms: Sequence[Form], width: int = 1) -> list[Frames]:
    """The likeliest filling of each form that a beam of `width` finds."""
    ranked = sorted(range(len(forms)), key=lambda i: -len(to_tokens(forms[i].frames)))
    size = max(1, ROWS // width)
    filled: dict[int, Frames] = {}
    for start in range(0, len(ranked), size):
        batch = ranked[start : start + size]
        filled.update(zip(batch, _search(stepper, [forms[i] for i in batch], width), strict=True))
    return [filled[index] for index in range(len(forms))]
