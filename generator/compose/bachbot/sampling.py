"""Ancestral sampling from START to END."""

from collections.abc import Sequence

import numpy as np

from generator.compose.bachbot.encoding import (
    DELIMITER,
    END,
    FERMATA,
    SILENT,
    START,
    VOCABULARY,
    Frames,
    from_tokens,
    is_struck,
    tie_after,
)
from generator.compose.bachbot.stepper import Stepper
from generator.music.piece import VOICES

SHORTEST, LONGEST = 16, 1100  # frames; the longest chorale has 1,092
_ALWAYS_A_VOICE = is_struck(np.arange(len(VOCABULARY))) | (np.arange(len(VOCABULARY)) == SILENT)


def sample(
    stepper: Stepper, rngs: Sequence[np.random.Generator], longest: int = LONGEST
) -> list[Frames]:
    """One piece for each generator, cut off at `longest` frames.

    Only what cannot be decoded is ruled out: a frame without four voices, or a tie from
    another pitch.
    """
    count, width = len(rngs), len(VOICES)
    steps = longest * (width + 2) + 1
    chances = np.array([rng.random(steps) for rng in rngs]).reshape(count, steps)
    written = np.full((count, steps + 1), START)
    slots, frames = np.zeros(count, int), np.zeros(count, int)
    previous = np.full((count, width + 1), SILENT)
    live, state = np.arange(count), stepper.blank(count)
    for step in range(steps):
        if not len(live):
            break
        last, slot, rows = written[live, step], slots[live], np.arange(len(live))
        opening = (slot == 0) & (last != FERMATA)
        singing = (slot < width) & (frames[live] < longest)
        allowed = _ALWAYS_A_VOICE & singing[:, None]
        allowed[rows, tie_after(previous[live, slot])] = singing
        allowed[:, DELIMITER] = slot == width
        allowed[:, FERMATA] = opening & singing
        allowed[:, END] = opening & (frames[live] >= min(SHORTEST, longest))
        odds = (np.exp(stepper.step(last, state), dtype=float) * allowed).cumsum(1)
        tokens = (odds <= chances[live, step, None] * odds[:, -1:]).sum(1)
        written[live, step + 1] = tokens
        previous[live, slot] = np.where(tokens >= SILENT, tokens, previous[live, slot])
        slots[live] = (slot + (tokens != FERMATA)) % (width + 1)
        frames[live] += tokens == DELIMITER
        if END in tokens:
            live, state = live[tokens != END], state.compress(tokens != END, axis=-1)
    return [from_tokens(row, stepper.order) for row in written]
