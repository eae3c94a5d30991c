"""New chorales up to their drafts: a plan, its cadences, and a search that avoids quoting Bach."""

from collections.abc import Iterator, Sequence

import numpy as np

from generator.compose.cantor.cadence_plan import CadencePlanner
from generator.compose.cantor.encoding import EncodedTask, encode_task, realize
from generator.compose.cantor.network import Cantor
from generator.compose.cantor.novelty import Quotation, looping
from generator.compose.cantor.planning import Planner
from generator.compose.cantor.proposal import sample
from generator.compose.sampling.smc import Particles, SamplerConfig
from generator.music.piece import Piece
from generator.music.task import Request, Task

RAW = SamplerConfig(particles=1, guidance_weight=0, rules=False)
CAREFUL = SamplerConfig(particles=8, min_p=0.01)
TUNE_FINES = {12: 3.0}  # nats, by the beats of soprano that stand in a chorale
SETTING_FINES = {14: 3.0}  # by the eighths of all four voices


def realized(encoded: EncodedTask, particles: Particles) -> Iterator[Piece]:
    """Give the particles as pieces, the heaviest first."""
    for pitches, struck in zip(particles.pitches, particles.struck, strict=True):
        yield realize(encoded, pitches, struck)


class Drafter:
    def __init__(self, network: Cantor, bach: Sequence[Piece]) -> None:
        self.network = network
        self.planner, self.cadence_planner = Planner(bach), CadencePlanner(bach)
        self.quotations = Quotation(bach, 1, 4, TUNE_FINES), Quotation(bach, 4, 2, SETTING_FINES)

    def fine(self, pitches: np.ndarray) -> np.ndarray:
        if pitches.shape[1] % 2 == 0:  # between two eighths
            return np.zeros(len(pitches))
        return np.sum([fine(pitches) for fine in (looping, *self.quotations)], axis=0)

    def drafts(
        self, requests: Sequence[Request], config: SamplerConfig
    ) -> list[tuple[EncodedTask, Particles]]:
        randoms = [np.random.default_rng(request.seed) for request in requests]
        encoded_tasks = []
        for request, random in zip(requests, randoms, strict=True):
            plan = self.planner.plan(request, random)
            encoded_tasks.append(
                encode_task(Task.rewriting(plan, "SATB"), self.cadence_planner.draw(plan, random))
            )
        found = sample(
            self.network, encoded_tasks, randoms, config, self.fine if config.rules else None
        )
        return list(zip(encoded_tasks, found, strict=True))
