"""What a seed and a count ask for, as batches that any process may compose."""

import random
from collections import defaultdict
from collections.abc import Iterator
from itertools import count, cycle, islice

from generator.compose.batches import Batch, Slot, in_batches, new_pieces
from generator.compose.models import model_for
from generator.config import Counts
from generator.errors import UserError
from generator.jobs.fingerprints import digest
from generator.music.entry import Kind
from generator.music.task import VOICE_LETTERS
from generator.readers.corpus import Corpus
from generator.site.quiz.matching import is_usable

# Two new chorales and three harmonizations make one run of the quiz, so they come first.
_OPENING: tuple[Kind, ...] = ("chorale", "harmonization") * 2 + ("harmonization",)
# The voices that successive harmonizations write; "1" is each single voice in turn.
_TURNS = ("ATB", "AT", "1", "ATB", "ATB", "1", "AT", "1", "ATB", "AT", "1", "ATB", "ATB", "ATB")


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


def plan_night(seed: str, total: int, counts: Counts, corpus: Corpus) -> list[Batch]:
    chorales, harmonizations, melodies = divide(total, counts).values()
    settings = islice(_harmonization_slots(seed, count(chorales + 1), corpus), harmonizations)
    # The quickest batches are first, so that there is something to render while the rest go on.
    return [
        *new_pieces(
            Batch("melody", model_for("melody").name, seed), melodies, total - melodies + 1
        ),
        *in_batches(Batch("harmonization", model_for("harmonization").name, seed), list(settings)),
        *new_pieces(Batch("chorale", model_for("chorale").name, seed), chorales),
    ]
