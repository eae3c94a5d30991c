"""What BachBot can be asked: new chorales by sampling, and harmonizations by search."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from generator.compose.bachbot.barring import BEAT, METRES
from generator.compose.bachbot.forms import blanks, filled_piece, singable_ranges
from generator.compose.bachbot.notation import Draft, draft_of
from generator.errors import UserError
from generator.music.piece import Piece
from generator.music.task import Request, Task
from generator.neural.bachbot.encoding import VOCABULARY, encode
from generator.neural.bachbot.sampling import LONGEST, sample
from generator.neural.bachbot.search import ROWS, Form, fill
from generator.neural.bachbot.stepper import Stepper
from generator.neural.weights import load_weights

BEAM = 8
VARIETY = 0.2  # the noise that gives each seed a harmonization of its own
MOST_ATTEMPTS = 1024
FEWEST_ROWS = 16  # a smaller batch takes nearly as long
USUAL_BARS = range(8, 33)
LONGEST_PHRASE = 24 * BEAT


def _answers(draft: Draft, request: Request) -> bool:
    minor = request.key.is_minor if request.key else request.mode and request.mode == "minor"
    return (
        minor in (None, draft.key.is_minor)
        and request.metre in (None, draft.barring.metre)
        and request.bars in (None, draft.bars)
    )


def _is_well_formed(draft: Draft, request: Request) -> bool:
    """Of a usual length and in phrases that fit the bars. The harmony is not judged."""
    phrases = np.diff([0, *(end for _, end in draft.closes)])
    return (
        (request.bars is not None or draft.bars in USUAL_BARS)
        and not draft.barring.misplaced
        and phrases.max() <= LONGEST_PHRASE
    )


class BachBot:
    name = "bachbot"
    selection = (
        "A new chorale is the first plain sample that is of a usual length and has its fermatas "
        f"on strong beats; a harmonization is the likeliest that a beam of {BEAM} finds, with a "
        "little noise. No rule of harmony takes part."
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
        for start in range(0, len(requests), ROWS):
            pieces += self._compose_batch(requests[start : start + ROWS], raw)
        return pieces

    def _compose_batch(self, requests: Sequence[Request], raw: bool) -> list[Piece]:
        pieces: dict[int, Piece] = {}
        tried = 0
        while waiting := [index for index in range(len(requests)) if index not in pieces]:
            if tried >= MOST_ATTEMPTS:
                raise UserError(
                    f"none of {tried} samples of bachbot was a chorale of the mode, metre and "
                    "length asked for; ask for less, or use the model cantor"
                )
            each = min(max(FEWEST_ROWS, tried), ROWS) // len(waiting) or 1
            attempts = [(index, tried + more) for index in waiting for more in range(each)]
            rngs = [np.random.default_rng([requests[i].seed, attempt]) for i, attempt in attempts]
            samples = sample(self._stepper, rngs, LONGEST)
            for (index, _), frames, rng in zip(attempts, samples, rngs, strict=True):
                request, draft = requests[index], None if index in pieces else draft_of(frames)
                if draft and _answers(draft, request) and (raw or _is_well_formed(draft, request)):
                    pieces[index] = draft.written_in(request.key or draft.singable_key(rng))
            tried += each
        return [pieces[index] for index in range(len(requests))]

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
        from generator.neural.bachbot.network import restore, total_loss

        sequences = [encode(piece, self._stepper.order) for piece in pieces]
        return total_loss(restore(self._stored), sequences) / sum(len(s) - 1 for s in sequences)
