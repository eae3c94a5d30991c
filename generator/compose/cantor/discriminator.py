"""The discriminator, whose scores steer the sampler toward what Bach does more often than it.

A score estimates the log of the ratio between his frequency and the sampler's, so that adding it
to the network's logits corrects them, as in a residual energy-based model (Deng et al., 2020).
One part scores each finished frame. The other scores each note that a lower voice could begin,
given that voice's last moves and their rhythm. Untrained, every score is 0.
"""

from typing import NamedTuple

import numpy as np

from generator.compose.backend import Array, Backend, Parameters
from generator.compose.cantor import features
from generator.compose.cantor.conditioning import GOALS, PLAN_SIZES
from generator.compose.cantor.network import column_offsets

FRAME_SIZES = (*features.HISTORY_SIZES, *PLAN_SIZES, *features.PROGRESSION_SIZES)
# Training leaves out the soprano's own line, which is given, and the planned chord, which a
# harmonization lacks.
_GOAL_COLUMNS = len(features.HISTORY_SIZES) + np.arange(len(PLAN_SIZES))[GOALS]
UNUSED_COLUMNS = [*range(0, 36, 4), *_GOAL_COLUMNS]
# The arrays' names in the weight file.
FRAME_TABLE, FRAME_OUTPUT = "critic.hearing.table", "critic.verdict"
NOTE_TABLE, NOTE_OUTPUT = "note_scores.context.table", "note_scores.output"


class Discriminator(NamedTuple):
    parameters: Parameters
    backend: Backend

    def _hidden(self, table: str, sizes: tuple[int, ...], columns: np.ndarray) -> Array:
        """Sum the columns' embeddings. A column of -1 is left out."""
        rows = (columns + column_offsets(sizes)) * (columns >= 0)
        return self.backend.gelu(self.backend.embedding_sum(self.parameters[table], rows))

    def frame_scores(self, columns: np.ndarray) -> Array:
        """Map the columns of history, plan and progression, (..., columns), to scores (...)."""
        return self._hidden(FRAME_TABLE, FRAME_SIZES, columns) @ self.parameters[FRAME_OUTPUT]

    def note_scores(self, columns: np.ndarray) -> Array:
        """Map `features.of_lines` to (..., outcomes), which `features.outcomes` indexes."""
        hidden = self._hidden(NOTE_TABLE, features.LINE_SIZES, columns)
        return self.backend.linear(hidden, self.parameters[NOTE_OUTPUT])


def with_neutral_scores(arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Add zeros for the inputs that the weights of the first release have no embeddings for."""
    missing = 1 + sum(FRAME_SIZES) - len(arrays[FRAME_TABLE])
    neutral = {
        NOTE_TABLE: np.zeros((1 + sum(features.LINE_SIZES), 1), np.float32),
        NOTE_OUTPUT: np.zeros((features.OUTCOMES, 1), np.float32),
    }
    return neutral | arrays | {FRAME_TABLE: np.pad(arrays[FRAME_TABLE], ((0, missing), (0, 0)))}
