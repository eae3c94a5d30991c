"""`cantor` behind the interface that all composers share."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from generator.compose.backend import NUMPY
from generator.compose.cantor.discriminator import Discriminator, with_neutral_scores
from generator.compose.cantor.encoding import encode_task
from generator.compose.cantor.generation import GUIDED, NEW_CHORALES, RAW, ChoraleWriter
from generator.compose.cantor.likelihood import examples_of, held_out_loss
from generator.compose.cantor.network import ENCODING, Cantor, NetworkConfig
from generator.compose.cantor.proposal import Harmonizer
from generator.compose.sampling.selection import best_settings, least_faulted
from generator.compose.weights import load_weights
from generator.music.piece import Piece
from generator.music.task import Request, Task


class CantorComposer:
    name = "cantor"
    selection = (
        "A new chorale's tune was drawn at random among those that kept the rules of melody. "
        f"Then {GUIDED.particles} settings of the tune grew side by side, and those that broke "
        "the rules of part-writing, sounded less like Bach to the model or (in a new chorale) "
        "quoted him gave way to the others. The first finished setting to pass the checks was "
        "taken. No person listened or chose."
    )

    def __init__(self, folder: Path, cache: Path) -> None:
        weights = load_weights(folder, self.name, vocabulary=ENCODING)
        self.weights, self.cache = weights.fingerprint, cache
        arrays = with_neutral_scores(weights.arrays)
        self.network = Cantor(NetworkConfig(**weights.config), arrays, NUMPY)
        self.harmonizer = Harmonizer(self.network, Discriminator(arrays, NUMPY))

    @cached_property
    def _writer(self) -> ChoraleWriter:
        from generator.readers.corpus import load_corpus  # harmonizing needs no corpus

        bach = [chorale.piece for chorale in load_corpus(self.cache).chorales]
        return ChoraleWriter(self.harmonizer, self.network.parameters, bach)

    def compose(self, requests: Sequence[Request], raw: bool = False) -> list[Piece]:
        found = self._writer.write(requests, RAW if raw else NEW_CHORALES)
        return [next(settings) if raw else least_faulted(settings)[1] for settings in found]

    def complete(
        self, tasks: Sequence[Task], seeds: Sequence[int], raw: bool = False
    ) -> list[Piece]:
        encoded = list(map(encode_task, tasks))
        randoms = [np.random.default_rng(seed) for seed in seeds]

        def draw(numbers: list[int]) -> list[Iterator[Piece]]:
            some, their_randoms = [encoded[i] for i in numbers], [randoms[i] for i in numbers]
            return self.harmonizer.settings(some, their_randoms, RAW if raw else GUIDED)

        return list(map(next, draw([*range(len(tasks))]))) if raw else best_settings(tasks, draw)

    def likeliest(self, tasks: Sequence[Task]) -> list[Piece]:
        from generator.compose.cantor.ensemble import vote  # which loads scipy

        return vote(self.network, tasks)

    def loss(self, pieces: Sequence[Piece]) -> float:
        """Measure nats per voice and sixteenth, with the key and the phrases given."""
        return held_out_loss(self.network, examples_of(pieces))
