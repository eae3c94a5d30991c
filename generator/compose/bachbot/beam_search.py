"""Beam search for the open tokens of a piece whose other tokens are clamped.

With a beam of one this is the paper's greedy harmonization. A wider beam also counts how likely
the given tokens are after each choice, which is the only way that this network can look ahead.
"""

from collections.abc import Sequence

import numpy as np

from generator.compose.bachbot.encoding import (
    SILENT,
    VOCABULARY,
    TokenFrames,
    from_tokens,
    is_struck,
    pitches_of,
    tie_after,
    to_tokens,
    voice_order,
)
from generator.compose.bachbot.network import BachBotNetwork, select_rows
from generator.compose.bachbot.templates import HOLD, OPEN, STRIKE, Template

MEMORY = 40  # tokens: of two hypotheses that agree for this long, only the likelier goes on
ROWS = 256  # hypotheses read at once

_TOKENS = np.arange(len(VOCABULARY))


def _may_strike(template: Template, order: str) -> np.ndarray:
    """Mark the tokens that begin a note in each voice's range: (4, vocabulary), in frame order."""
    low, high = np.array(template.ranges)[voice_order(order)].T[:, :, None]
    return is_struck(_TOKENS) & (low <= pitches_of(_TOKENS)) & (pitches_of(_TOKENS) <= high)


def _duplicates(recent: np.ndarray) -> np.ndarray:
    """Mark the hypotheses whose recent tokens (templates, beam, MEMORY) a likelier one has too."""
    words = recent.view(f"V{MEMORY}")  # compared whole, which is far quicker than token by token
    same = words == words.swapaxes(1, 2)
    return np.tril(same, -1).any(-1)


def _search(
    network: BachBotNetwork, templates: Sequence[Template], width: int
) -> list[TokenFrames]:
    """Search a batch that comes longest first, so that those still being read are the first few."""
    sequences = [to_tokens(template.frames, network.config.order) for template in templates]
    lengths = np.array(list(map(len, sequences)))
    clamped = np.array([np.pad(row, (0, lengths[0] - len(row))) for row in sequences])
    places = ((clamped >= SILENT).cumsum(1) - 1) % 4
    may_strike = np.array([_may_strike(template, network.config.order) for template in templates])
    rngs = [np.random.default_rng(template.seed) for template in templates]

    # `chosen` and `parents` are (steps, templates, beam), and `scores` (templates, beam).
    chosen = np.repeat(clamped.T[:, :, None], width, 2)
    parents = np.zeros(chosen.shape, int)
    scores = np.tile(np.where(np.arange(width), -np.inf, 0), (len(templates), 1))
    previous = np.full((len(templates), width, 4), SILENT)
    recent = np.zeros((len(templates), width, MEMORY), np.uint8)
    state = network.initial_state(len(templates) * width)
    for step in range(1, lengths[0]):
        count = np.count_nonzero(lengths > step)
        live, wanted, place = np.arange(count), clamped[:count, step], places[:count, step]
        gains, state = network.step(chosen[step - 1, :count].ravel(), state)
        gains = gains.reshape(count, width, -1)
        for index in np.flatnonzero(wanted >= OPEN).tolist():
            if templates[index].noise:
                gains[index] += templates[index].noise * rngs[index].gumbel(size=len(_TOKENS))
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
        scores = np.where(_duplicates(recent), -np.inf, totals[live[:, None], best])
        survivors = (parent + width * live[:, None])[lengths[:count] > step + 1]
        state = select_rows(state, survivors.ravel())

    for number, row in enumerate(sequences):
        hypothesis = 0
        for step in range(len(row) - 1, 0, -1):
            row[step], hypothesis = (
                chosen[step, number, hypothesis],
                parents[step, number, hypothesis],
            )
    return [from_tokens(row, network.config.order) for row in sequences]


def fill(
    network: BachBotNetwork, templates: Sequence[Template], width: int = 1
) -> list[TokenFrames]:
    """Find the likeliest filling of each template with a beam of `width`."""
    ranked = sorted(range(len(templates)), key=lambda i: -len(to_tokens(templates[i].frames)))
    size = max(1, ROWS // width)
    filled: dict[int, TokenFrames] = {}
    for start in range(0, len(ranked), size):
        batch = ranked[start : start + size]
        filled.update(
            zip(batch, _search(network, [templates[i] for i in batch], width), strict=True)
        )
    return [filled[index] for index in range(len(templates))]
