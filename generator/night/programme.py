"""What a seed and a count ask for, as batches that any process may compose."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, cycle, islice

from generator.compose.models import DEFAULT_MODEL
from generator.config import Counts
from generator.errors import UserError
from generator.music.entry import Kind
from generator.music.piece import Piece
from generator.music.task import VOICE_LETTERS, Request, Task
from generator.readers.corpus import Corpus
from generator.site.quiz.matching import is_usable
from generator.work.fingerprints import digest

MELODY_MODEL = "crbm"
# Shown as its paper made it, and never published: hardly a piece of its would pass the rules.
BASELINE_MODEL = "bachbot"
BATCH_SIZE = 32
_ANYTHING = Request(seed=0)
# Two new chorales and three harmonizations make one run of the quiz, so they come first.
_OPENING: tuple[Kind, ...] = ("chorale", "harmonization") * 2 + ("harmonization",)
# The voices that successive harmonizations write; "1" is each single voice in turn.
_TURNS = ("ATB", "AT", "1", "ATB", "ATB", "1", "AT", "1", "ATB", "AT", "1", "ATB", "ATB", "ATB")


@dataclass(frozen=True)
class Slot:
    """One piece to be made: its place in the build, and the voices to write.

    A harmonization has either Bach's `sources`, to be tried in turn, or a user's `task`.
    """

    number: int
    made: str = VOICE_LETTERS
    sources: tuple[str, ...] = ()
    task: Task | None = None


@dataclass(frozen=True)
class Batch:
    """Slots that one call of a composer fills. The same batch gives the same pieces.

    `request` holds what is asked of every new piece. `take` rises when a slot is composed again
    because its piece was in the archive already.
    """

    kind: Kind
    model: str
    seed: str
    slots: tuple[Slot, ...] = ()
    request: Request = _ANYTHING
    primer: Piece | None = None
    raw: bool = False
    take: int = 0

    def seed_for(self, slot: Slot, attempt: int) -> int:
        return int(digest(self.seed, self.kind, slot.number, self.take, attempt)[:12], 16)


def divide(total: int, counts: Counts) -> dict[Kind, int]:
    """Share `total` among the kinds in the proportions of `counts`, by Sainte-Laguë's method."""
    weights: dict[Kind, int] = {
        "chorale": counts.chorales,
        "harmonization": counts.harmonizations,
        "melody": counts.melodies,
    }
    if total and not counts.total:
        raise UserError("the configuration's counts are all 0; raise one, or leave out --count")
    shares = dict.fromkeys(weights, 0)
    for kind in _OPENING:
        if shares[kind] < weights[kind] and sum(shares.values()) < total:
            shares[kind] += 1
    wanted = [kind for kind in weights if weights[kind]]
    for _ in range(total - sum(shares.values())):
        shares[min(wanted, key=lambda kind: (shares[kind] + 0.5) / weights[kind])] += 1
    return shares


def in_batches(pattern: Batch, slots: Sequence[Slot]) -> list[Batch]:
    """Copies of a batch that share the slots evenly, whatever the number of processes."""
    parts = -(-len(slots) // BATCH_SIZE)
    shares = (slots[i * len(slots) // parts : (i + 1) * len(slots) // parts] for i in range(parts))
    return [replace(pattern, slots=tuple(share)) for share in shares]


def _harmonization_slots(seed: str, numbers: Iterator[int], corpus: Corpus) -> Iterator[Slot]:
    """Each held-out tune that suits the quiz has a turn before any has two."""
    chance = random.Random(digest(seed))
    settings = defaultdict(list)
    for chorale in corpus.held_out:
        if is_usable(chorale.piece):
            settings[chorale.tune].append(chorale.name)
    tunes = chance.sample(sorted(settings), len(settings))
    singles = cycle(chance.sample(VOICE_LETTERS, 4))
    for place, turn in enumerate(cycle(_TURNS)):
        # Some tasks leave no way round a fault, so a slot has other tunes to fall back on.
        choices = (settings[tunes[(place - step) % len(tunes)]] for step in range(4))
        sources = tuple(map(chance.choice, choices))
        yield Slot(next(numbers), next(singles) if turn == "1" else turn, sources)


def new_pieces(pattern: Batch, total: int, first: int = 1) -> list[Batch]:
    made = "" if pattern.kind == "melody" else VOICE_LETTERS
    return in_batches(pattern, [Slot(number, made) for number in range(first, first + total)])


def plan_night(seed: str, total: int, counts: Counts, corpus: Corpus) -> list[Batch]:
    chorales, harmonizations, melodies = divide(total, counts).values()
    settings = islice(_harmonization_slots(seed, count(chorales + 1), corpus), harmonizations)
    # The quickest batches are first, so that there is something to render while the rest go on.
    return [
        *new_pieces(Batch("melody", MELODY_MODEL, seed), melodies, total - melodies + 1),
        *in_batches(Batch("harmonization", DEFAULT_MODEL, seed), list(settings)),
        *new_pieces(Batch("chorale", DEFAULT_MODEL, seed), chorales),
    ]
