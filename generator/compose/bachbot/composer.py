"""What BachBot can be asked: new chorales by sampling, and harmonizations by search."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from generator.compose.bachbot.beam_search import ROWS, fill
from generator.compose.bachbot.encoding import VOCABULARY, encode
from generator.compose.bachbot.network import BachBotNetwork
from generator.compose.bachbot.notation import BEAT, METRES, Transcription, transcribe
from generator.compose.bachbot.sampling import LONGEST, sample
from generator.compose.bachbot.templates import Template, blanks, filled_piece, singable_ranges
from generator.compose.weights import load_weights
from generator.errors import UserError
from generator.music.piece import Piece
from generator.music.task import Request, Task

BEAM = 8
NOISE = 0.2  # Gumbel noise, which gives each seed a harmonization of its own
DRAWS = 3  # samples from which a published piece is chosen
MOST_ATTEMPTS = 256
FEWEST_ROWS = 8  # a smaller batch takes nearly as long
USUAL_BARS = range(8, 33)
BAR = 4 * BEAT
LONGEST_PHRASE = 6 * BAR


def _fits_request(candidate: Transcription, request: Request) -> bool:
    minor = request.key.is_minor if request.key else request.mode and request.mode == "minor"
    return (
        minor in (None, candidate.key.is_minor)
        and request.metre in (None, candidate.timing.metre)
        and request.bars in (None, candidate.bars)
    )


def _oddness(candidate: Transcription) -> float:
    """Measure how far length and phrases are from a chorale's. The harmony is not judged."""
    phrases = np.diff([0, *(end for _, end in candidate.closes)])
    misplaced = candidate.timing.misplaced / len(phrases)
    return (candidate.bars not in USUAL_BARS) + misplaced + (phrases > LONGEST_PHRASE).mean()


class BachBotComposer:
    name = "bachbot"
    selection = (
        f"A new chorale is the one of {DRAWS} plain samples whose length and phrases are most "
        f"usual; a harmonization is the likeliest that a beam of {BEAM} finds, with a little "
        "noise. No rule of harmony takes part."
    )

    def __init__(self, folder: Path) -> None:
        stored = load_weights(folder, self.name, vocabulary=VOCABULARY)
        self.network = BachBotNetwork.from_weights(stored)
        self.weights = stored.fingerprint

    def compose(self, requests: Sequence[Request], raw: bool = False) -> list[Piece]:
        """Sample until each request is met: the network cannot be told a mode, metre or length."""
        for request in requests:
            if request.metre not in (None, *METRES):
                raise UserError(f"bachbot cannot write in {request.metre}; ask for 4/4 or 3/4")
            mode = request.key.mode if request.key else request.mode
            if mode not in (None, "major", "minor"):
                raise UserError(f"bachbot cannot write in {mode}; ask for major or minor")
        pieces: list[Piece] = []
        for start in range(0, len(requests), ROWS // DRAWS):
            pieces += self._compose_batch(requests[start : start + ROWS // DRAWS], raw)
        return pieces

    def _compose_batch(self, requests: Sequence[Request], raw: bool) -> list[Piece]:
        longest = BAR * max(USUAL_BARS[-1], *(request.bars or 0 for request in requests))
        candidates: list[list[Transcription]] = [[] for _ in requests]
        tried, each = 0, 1 if raw else DRAWS
        while waiting := [index for index, found in enumerate(candidates) if not found]:
            if tried >= MOST_ATTEMPTS:
                raise UserError(
                    f"none of {tried} samples of bachbot was a chorale of the mode, metre and "
                    "length asked for; ask for less, or leave out --model"
                )
            attempts = [(index, tried + more) for index in waiting for more in range(each)]
            rngs = [np.random.default_rng([requests[i].seed, attempt]) for i, attempt in attempts]
            samples = sample(self.network, rngs, min(longest, LONGEST))
            for (index, _), frames in zip(attempts, samples, strict=True):
                if (candidate := transcribe(frames)) and _fits_request(candidate, requests[index]):
                    candidates[index].append(candidate)
            tried += each
            each = min(max(tried, FEWEST_ROWS // len(waiting)), ROWS // len(waiting))
        chosen = (found[0] if raw else min(found, key=_oddness) for found in candidates)
        return [
            candidate.written_in(
                request.key or candidate.singable_key(np.random.default_rng(request.seed))
            )
            for candidate, request in zip(chosen, requests, strict=True)
        ]

    def complete(
        self, tasks: Sequence[Task], seeds: Sequence[int], raw: bool = False
    ) -> list[Piece]:
        templates = [
            Template(blanks(task), seed=seed, noise=1)
            if raw
            else Template(blanks(task), singable_ranges(task), seed, NOISE)
            for task, seed in zip(tasks, seeds, strict=True)
        ]
        return list(map(filled_piece, tasks, fill(self.network, templates, 1 if raw else BEAM)))

    def likeliest(self, tasks: Sequence[Task], beam: int = BEAM) -> list[Piece]:
        """Search without noise. A `beam` of 1 gives the paper's greedy harmonization."""
        templates = [Template(blanks(task)) for task in tasks]
        return list(map(filled_piece, tasks, fill(self.network, templates, beam)))

    def loss(self, pieces: Sequence[Piece]) -> float:
        """Measure the negative log-likelihood in nats a token."""
        sequences = [encode(piece, self.network.config.order) for piece in pieces]
        return self.network.total_loss(sequences) / sum(len(tokens) - 1 for tokens in sequences)
