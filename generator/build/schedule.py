"""What a seed and a count ask for, as batches that any process may compose."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle
from random import Random

from generator.build.night_file import Night
from generator.compose.batches import WHOLE_SETTING, Batch, Slot, in_batches, new_pieces
from generator.compose.models import model_for
from generator.config import Counts
from generator.errors import UserError
from generator.jobs.fingerprints import digest
from generator.music.entry import Kind
from generator.readers.corpus import Chorale, Corpus
from generator.site.quiz.matching import is_usable

# Two new chorales and three harmonizations make one run of the quiz, so they come first.
_OPENING: tuple[Kind, ...] = ("chorale", "harmonization") * 2 + ("harmonization",)
# The voices that are written for successive held-out tunes: all that three runs of the quiz need.
_QUIZ_TURNS = ("ATB", "AT", "S", "ATB", "AT", "B", "ATB", "AT", "A", "T")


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


def _next_turn(recent: Iterable[str]) -> str:
    """Choose the first of the quiz's tasks that the recent ones leave out."""
    had = Counter(recent)
    turns = enumerate(_QUIZ_TURNS, 1)
    return next(made for end, made in turns if _QUIZ_TURNS[:end].count(made) > had[made])


def _tunes_in_turn(
    tunes: Iterable[str], corpus: Corpus, earlier: Sequence[Night], chance: Random
) -> tuple[list[str], set[str]]:
    """Order the tunes from the least recently set, and tell which have never been set."""
    tune_of = {chorale.name: chorale.tune for chorale in corpus.chorales}
    last_night = {
        tune_of[piece.source]: age
        for age, night in enumerate(earlier)
        for piece in night.provenance
        if piece.source in tune_of
    }
    shuffled = sorted(tunes)
    chance.shuffle(shuffled)
    unset = set(shuffled) - last_night.keys()
    return sorted(shuffled, key=lambda tune: last_night.get(tune, -1)), unset


def _harmonization_slots(
    seed: str, numbers: range, corpus: Corpus, earlier: Sequence[Night]
) -> Iterator[Slot]:
    """Give every tune of Bach's a turn before any has two.

    The quiz asks only about held-out tunes, so those go first until it has all its questions. They
    get the quiz's tasks in turn; any other tune gets a new alto, tenor and bass.
    """
    chance = Random(digest(seed))
    settings: dict[str, list[Chorale]] = defaultdict(list)
    for chorale in corpus.chorales:
        settings[chorale.tune].append(chorale)
    for_quiz = {c.name: c.tune for c in corpus.held_out if is_usable(c.piece)}
    asked = [p.made for night in earlier for p in night.provenance if p.source in for_quiz]
    recent = deque(asked, maxlen=len(_QUIZ_TURNS) - 1)

    queue, unset = _tunes_in_turn(settings, corpus, earlier, chance)
    fresh = [tune for tune in queue if tune in unset and tune in for_quiz.values()]
    # One place in six stays open, so that even the first nights show other tunes.
    hurried = max(min(len(_QUIZ_TURNS) - len(asked), len(numbers) - len(numbers) // 6), 0)
    queue = list(dict.fromkeys([*fresh[:hurried], *queue]))
    spare = queue[len(numbers) :] or queue
    spare_for_quiz = [tune for tune in spare if tune in fresh]

    def source(tune: str) -> str:
        # A setting that suits the quiz is also short, and has no rests left by an orchestra.
        chorales = chance.sample(settings[tune], len(settings[tune]))
        return next((c for c in chorales if is_usable(c.piece)), chorales[0]).name

    for place, (number, tune) in enumerate(zip(numbers, cycle(queue), strict=False)):
        # Some tasks leave no way round a fault, so a slot has other tunes to fall back on.
        others = [spare[(place + step * len(numbers)) % len(spare)] for step in range(3)]
        made = WHOLE_SETTING
        if tune in for_quiz.values():
            made = _next_turn(recent)
            recent.append(made)
        if place < hurried and spare_for_quiz:
            others[:2] = (spare_for_quiz[(place + k) % len(spare_for_quiz)] for k in (0, hurried))
        yield Slot(number, made, tuple(map(source, [tune, *others])))


def plan_night(
    seed: str, total: int, counts: Counts, corpus: Corpus, earlier: Sequence[Night] = ()
) -> list[Batch]:
    """Plan `total` pieces. `earlier` holds the archive's nights, oldest first."""
    chorales, harmonizations, melodies = divide(total, counts).values()
    numbers = range(chorales + 1, chorales + harmonizations + 1)
    slots = list(_harmonization_slots(seed, numbers, corpus, earlier))

    def pattern(kind: Kind) -> Batch:
        return Batch(kind, model_for(kind).name, seed)

    # The quickest batches are first, so that there is something to render while the rest go on.
    return [
        *new_pieces(pattern("melody"), melodies, first=numbers.stop, among=total),
        *in_batches(pattern("harmonization"), slots, among=total),
        *new_pieces(pattern("chorale"), chorales, among=total),
    ]
