"""The `crbm` composer: one-voice dances for the cello."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from generator.compose.crbm import roles
from generator.compose.crbm.dances import Dance
from generator.compose.crbm.model import ROLES, Model, Settings
from generator.compose.crbm.plan import Plan, make_plan
from generator.compose.crbm.sampler import KEPT, TRIED, sample, sample_as_in_the_paper
from generator.compose.training_options import overridden
from generator.compose.weights import load_weights
from generator.errors import UserError
from generator.music.piece import Piece
from generator.music.spelling import spell
from generator.music.task import Request, Task


@dataclass
class MelodyComposer:
    model: Model
    dances: Sequence[Dance]
    weights: str = ""
    name: str = "crbm"

    @classmethod
    def load(cls, folder: Path) -> "MelodyComposer":
        weights = load_weights(folder, "crbm", encoding=roles.VERSION)
        model = weights.load_into(Model(overridden(Settings(), weights.config)))
        dances = [Dance.from_json(row) for row in weights.card["vocabulary"]["dances"]]
        return cls(model, dances, weights.fingerprint)

    def __post_init__(self) -> None:
        self.selection = (
            "The rhythm, chords and cadences were planned by rule, and the machine chose the "
            f"pitches, held to the key and the cello's range. Of {TRIED} tries at each bar, the "
            f"{KEPT} that best kept the rules of melody and echoed the theme went on."
            if self.model.settings.encoding == ROLES
            else "One plain sample of pitches, laid on a planned rhythm and closed on the tonic."
        )

    def compose(
        self, requests: Sequence[Request], raw: bool = False, primer: Piece | None = None
    ) -> list[Piece]:
        """A melody for each request, opening with the first voice of `primer` if there is one.

        A `raw` melody still has its plan, but no guards and no selection.
        """
        plans = [make_plan(request, self.dances, primer) for request in requests]
        return [
            _written(plan, self.pitches(plan, request.seed % 2**63, raw))
            for request, plan in zip(requests, plans, strict=True)
        ]

    def pitches(self, plan: Plan, seed: int, raw: bool = False) -> np.ndarray:
        if self.model.settings.encoding != ROLES:
            return sample_as_in_the_paper(self.model, plan, seed)
        return sample(self.model, plan, seed, 1 if raw else TRIED, guarded=not raw)[0]

    def complete(
        self, tasks: Sequence[Task], seeds: Sequence[int], raw: bool = False
    ) -> list[Piece]:
        raise UserError("crbm writes single melodies and cannot harmonize; use cantor or bachbot")


def _written(plan: Plan, pitches: np.ndarray) -> Piece:
    """The plan with its pitches, each spelled in the key of its passage."""
    home, notes = plan.piece.key, list(plan.piece.voices[0])
    keys = [harmony.key_near(home) for harmony in plan.harmonies]
    spellings = {key: spell(pitches, key) for key in set(keys)}
    for at in range(plan.given, len(notes)):
        spelling = int(spellings[keys[at]][at])
        notes[at] = replace(notes[at], pitch=int(pitches[at]), spelling=spelling)
    return replace(plan.piece, voices=(tuple(notes),))
