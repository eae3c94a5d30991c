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
    TokenFrames,
    from_tokens,
    is_struck,
    tie_after,
)
from generator.compose.bachbot.network import BachBotNetwork, select_rows
from generator.music.piece import VOICES

SHORTEST, LONGEST = 16, 1100  # frames; the longest chorale has 1,092
_ALWAYS_A_VOICE = is_struck(np.arange(len(VOCABULARY))) | (np.arange(len(VOCABULARY)) == SILENT)


def sample(
    network: BachBotNetwork, rngs: Sequence[np.random.Generator], longest: int = LONGEST
) -> list[TokenFrames]:
    """Sample one piece for each generator, cut off at `longest` frames.

    Only what cannot be decoded is ruled out: a frame without four voices, or a tie from
    another pitch.
    """
    count, width = len(rngs), len(VOICES)
    steps = longest * (width + 2) + 1
    uniform = np.array([rng.random(steps) for rng in rngs]).reshape(count, steps)
    written = np.full((count, steps + 1), START)
    slots, frames = np.zeros(count, int), np.zeros(count, int)
    previous = np.full((count, width + 1), SILENT)
    live, state = np.arange(count), network.initial_state(count)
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
        predicted, state = network.step(last, state)
        cumulative = (np.exp(predicted, dtype=float) * allowed).cumsum(1)
        tokens = (cumulative <= uniform[live, step, None] * cumulative[:, -1:]).sum(1)
        written[live, step + 1] = tokens
        previous[live, slot] = np.where(tokens >= SILENT, tokens, previous[live, slot])
        slots[live] = (slot + (tokens != FERMATA)) % (width + 1)
        frames[live] += tokens == DELIMITER
        if END in tokens:
            live, state = live[tokens != END], select_rows(state, tokens != END)
    return [from_tokens(row, network.config.order) for row in written]
