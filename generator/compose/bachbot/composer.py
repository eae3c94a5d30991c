"""What BachBot can be asked: new chorales by sampling, and harmonizations by search."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from generator.compose.bachbot.encoding import VOCABULARY, encode
from generator.compose.bachbot.forms import blanks, filled_piece, singable_ranges
from generator.compose.bachbot.metre_estimation import BEAT, METRES
from generator.compose.bachbot.notation import Draft, draft_of
from generator.compose.bachbot.sampling import LONGEST, sample
from generator.compose.bachbot.search import ROWS, Form, fill
from generator.compose.bachbot.stepper import Stepper
from generator.compose.weights import load_weights
from generator.errors import UserError
from generator.music.piece import Piece
from generator.music.task import Request, Task

BEAM = 8
VARIETY = 0.2  # the noise that gives each seed a harmonization of its own
DRAWS = 3  # samples from which a published piece is chosen
MOST_ATTEMPTS = 256
FEWEST_ROWS = 8  # a smaller batch takes nearly as long
USUAL_BARS = range(8, 33)
BAR = 4 * BEAT
LONGEST_PHRASE = 6 * BAR


def _answers(draft: Draft, request: Request) -> bool:
    minor = request.key.is_minor if request.key else request.mode and request.mode == "minor"
    return (
        minor in (None, draft.key.is_minor)
        and request.metre in (None, draft.barring.metre)
        and request.bars in (None, draft.bars)
    )


def _flaws(draft: Draft) -> float:
    """How far length and phrases are from a chorale's. The harmony is not judged."""
    phrases = np.diff([0, *(end for _, end in draft.closes)])
    misplaced = draft.barring.misplaced / len(phrases)
    return (draft.bars not in USUAL_BARS) + misplaced + (phrases > LONGEST_PHRASE).mean()


class BachBot:
    name = "bachbot"
    selection = (
        f"A new chorale is the one of {DRAWS} plain samples whose length and phrases are most "
        f"usual; a harmonization is the likeliest that a beam of {BEAM} finds, with a little "
        "noise. No rule of harmony takes part."
    )

    def __init__(self, folder: Path) -> None:
        self._stored = load_weights(folder, self.name, vocabulary=VOCABULARY)
        self._stepper = Stepper(self._stored)
        self.weights = self._stored.fingerprint

    def compose(self, requests: Sequence[Request], raw: bool = False) -> list[Piece]:
        """The network cannot be told a mode, metre or length, so it samples until one fits."""
        for request in requests:
            if request.metre not in (None, *METRES):
                raise UserError(f"bachbot cannot write in {request.metre}; ask for 4/4 or 3/4")
        pieces: list[Piece] = []
        for start in range(0, len(requests), ROWS // DRAWS):
            pieces += self._compose_batch(requests[start : start + ROWS // DRAWS], raw)
        return pieces

    def _compose_batch(self, requests: Sequence[Request], raw: bool) -> list[Piece]:
        longest = BAR * max(USUAL_BARS[-1], *(request.bars or 0 for request in requests))
        drafts: list[list[Draft]] = [[] for _ in requests]
        tried, each = 0, 1 if raw else DRAWS
        while waiting := [index for index, found in enumerate(drafts) if not found]:
            if tried >= MOST_ATTEMPTS:
                raise UserError(
                    f"none of {tried} samples of bachbot was a chorale of the mode, metre and "
                    "length asked for; ask for less, or use the model cantor"
                )
            attempts = [(index, tried + more) for index in waiting for more in range(each)]
            rngs = [np.random.default_rng([requests[i].seed, attempt]) for i, attempt in attempts]
            samples = sample(self._stepper, rngs, min(longest, LONGEST))
            for (index, _), frames in zip(attempts, samples, strict=True):
                if (draft := draft_of(frames)) and _answers(draft, requests[index]):
                    drafts[index].append(draft)
            tried += each
            each = min(max(tried, FEWEST_ROWS // len(waiting)), ROWS // len(waiting))
        chosen = (found[0] if raw else min(found, key=_flaws) for found in drafts)
        return [
            draft.written_in(request.key or draft.singable_key(np.random.default_rng(request.seed)))
            for draft, request in zip(chosen, requests, strict=True)
        ]

    def complete(
        self, tasks: Sequence[Task], seeds: Sequence[int], raw: bool = False
    ) -> list[Piece]:
        forms = [
            Form(blanks(task), seed=seed, noise=1)
            if raw
            else Form(blanks(task), singable_ranges(task), seed, VARIETY)
            for task, seed in zip(tasks, seeds, strict=True)
        ]
        return list(map(filled_piece, tasks, fill(self._stepper, forms, 1 if raw else BEAM)))

    def likeliest(self, tasks: Sequence[Task], beam: int = BEAM) -> list[Piece]:
        """With a `beam` of 1, the paper's greedy harmonization."""
        forms = [Form(blanks(task)) for task in tasks]
        return list(map(filled_piece, tasks, fill(self._stepper, forms, beam)))

    def loss(self, pieces: Sequence[Piece]) -> float:
        """Mean nats per token."""
        from generator.compose.bachbot.network import restore, total_loss

        sequences = [encode(piece, self._stepper.order) for piece in pieces]
        return total_loss(restore(self._stored), sequences) / sum(len(s) - 1 for s in sequences)
