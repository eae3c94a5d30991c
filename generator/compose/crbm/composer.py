"""The `crbm` composer: one-voice dances for the cello."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from generator.compose.crbm import roles
from generator.compose.crbm.model import ROLES, Crbm, CrbmSettings
from generator.compose.crbm.plan import MelodyPlan, make_plan
from generator.compose.crbm.rhythm import RhythmTemplate
from generator.compose.crbm.sampler import KEPT, TRIED, sample, sample_as_in_the_paper
from generator.compose.training_options import overridden
from generator.compose.weights import load_weights
from generator.errors import UserError
from generator.music.piece import Piece
from generator.music.spelling import spell
from generator.music.task import Request, Task


@dataclass
class MelodyComposer:
    model: Crbm
    templates: Sequence[RhythmTemplate]
    weights: str = ""
    name: str = "crbm"

    @classmethod
    def load(cls, folder: Path) -> "MelodyComposer":
        weights = load_weights(folder, "crbm", encoding=roles.VERSION)
        settings = overridden(CrbmSettings(), weights.config)
        model = Crbm(settings, weights.checked(settings.shapes))
        templates = [RhythmTemplate.from_json(row) for row in weights.card["vocabulary"]["dances"]]
        return cls(model, templates, weights.fingerprint)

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
        """Write a melody for each request, opening with the top voice of any `primer`.

        A `raw` melody still has its plan, but no penalties and no selection.
        """
        plans = [make_plan(request, self.templates, primer) for request in requests]
        return [
            _written(plan, self.pitches(plan, request.seed % 2**63, raw))
            for request, plan in zip(requests, plans, strict=True)
        ]

    def pitches(self, plan: MelodyPlan, seed: int, raw: bool = False) -> np.ndarray:
        if self.model.settings.encoding != ROLES:
            return sample_as_in_the_paper(self.model, plan, seed)
        return sample(self.model, plan, seed, 1 if raw else TRIED, penalized=not raw)[0]

    def complete(
        self, tasks: Sequence[Task], seeds: Sequence[int], raw: bool = False
    ) -> list[Piece]:
        raise UserError("crbm writes single melodies and cannot harmonize; leave out --model")


def _written(plan: MelodyPlan, pitches: np.ndarray) -> Piece:
    """Give the plan its pitches, each spelled in the key of its passage."""
    home, notes = plan.piece.key, list(plan.piece.voices[0])
    keys = [harmony.key_near(home) for harmony in plan.harmonies]
    spellings = {key: spell(pitches, key) for key in set(keys)}
    for at in range(plan.given, len(notes)):
        spelling = int(spellings[keys[at]][at])
        notes[at] = replace(notes[at], pitch=int(pitches[at]), spelling=spelling)
    return replace(plan.piece, voices=(tuple(notes),))
