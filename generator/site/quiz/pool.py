"""Choosing the quiz's pairs from the archive and from Bach."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from random import Random

from generator.jobs.fingerprints import digest
from generator.music.entry import Entry
from generator.music.piece import Piece
from generator.readers.corpus import Chorale, Corpus
from generator.render.performance import perform
from generator.site.quiz.matching import (
    LENGTH_RATIO,
    are_comparable,
    ending_gap,
    has_silences,
    is_usable,
    normalized,
    performed_alike,
    same_compass,
)
from generator.site.quiz.protocol import RUN

# Three rounds of five. Each pair costs a build two MP3s, and there are few held-out tunes.
# The scarcest come first, so that a free composition never takes a tune that they need.
QUOTAS = {"ATB": 3, "AT": 3, "S": 1, "A": 1, "T": 1, "B": 1, "SATB": 5}
# A night renews only one round's worth, so that most tracks are those of the night before.
ONE_ROUND = {made: sum(made in place for place in RUN) for made in QUOTAS}
# Entries tried for each place, so that drawing takes no longer in a large archive.
TRIES = 40


@dataclass(frozen=True)
class Pair:
    """One question: `machine` and `bach` are `entry` and `chorale` as the quiz plays them."""

    entry: Entry
    chorale: Chorale
    machine: Piece
    bach: Piece

    @property
    def id(self) -> str:
        return f"q-{digest('question', self.entry.id, self.chorale.name)[:16]}"

    def track_name(self, piece: Piece) -> str:
        """Name one side so that nothing links it to the gallery or to another pair."""
        return digest("track", self.id, piece.id, piece.tempo)[:16]

    @property
    def tracks(self) -> list[Piece]:
        return sorted((self.machine, self.bach), key=self.track_name)


def _source(piece: Piece, name: str, chorales: Iterable[Chorale]) -> Chorale | None:
    """Find Bach's own setting, unless it is taken or the model has written it again."""
    for chorale in chorales:
        if chorale.name == name:
            fair = is_usable(chorale.piece) and are_comparable(piece, chorale.piece)
            return chorale if fair and piece.id != normalized(chorale.piece).id else None
    return None


def _matching_chorale(
    piece: Piece, chorales: Iterable[Chorale], tempo: float, chance: Random
) -> Chorale | None:
    """Draw a chorale like `piece`, as likely to be a little longer as a little shorter.

    Taking the nearest would not do: were the machine's pieces long for Bach, the nearest
    would mostly be shorter. So a piece with no match on one side is not asked about.
    """
    longer = chance.random() < 0.5
    alike = [chorale for chorale in chorales if are_comparable(piece, chorale.piece)]
    alike.sort(key=lambda c: (ending_gap(piece, c.piece), digest(piece.id, c.name)))
    seconds, silences = perform(piece, tempo).seconds, has_silences(piece)
    found: dict[bool, Chorale] = {}
    for chorale in alike:
        other = chorale.piece
        if same_compass(piece, other) and has_silences(other) == silences and is_usable(other):
            ratio = perform(other, tempo).seconds / seconds
            if ratio != 1 and 1 / LENGTH_RATIO <= ratio <= LENGTH_RATIO:
                found.setdefault(ratio > 1, chorale)
            if len(found) == 2:
                return found[longer]
    return None


def _pair(entry: Entry, chorales: Iterable[Chorale], tempo: float) -> Pair | None:
    if not is_usable(entry.piece):
        return None
    # A question keeps its cached tracks from night to night, and Bach's setting of a tune has one
    # track against all its harmonizations.
    chance = Random(entry.source or entry.id)
    piece = normalized(entry.piece)
    if entry.kind == "chorale":
        chorale = _matching_chorale(piece, chorales, tempo, chance)
    else:
        chorale = _source(piece, entry.source, chorales)
    if chorale is None:
        return None
    tracks = performed_alike(piece, normalized(chorale.piece), tempo, chance)
    return Pair(entry, chorale, *tracks)


def draw_pool(
    entries: Iterable[Entry], corpus: Corpus, tempo: float, quotas: Mapping[str, int] = QUOTAS
) -> list[Pair]:
    """Draw fair pairs from the newest nights, in no telling order.

    A tune is used once, since a piece heard in two pairs could only be Bach's. A harmonization
    counts only if its tune was held out from training.
    """
    held_out = {chorale.name for chorale in corpus.held_out}
    fair = (entry for entry in entries if entry.kind == "chorale" or entry.source in held_out)
    # Within a night the order is arbitrary, so that the quiz does not get the pick of it.
    newest = sorted(fair, key=lambda entry: (entry.night, entry.id), reverse=True)
    unused = list(corpus.chorales)
    pool: list[Pair] = []
    for made, quota in quotas.items():
        waiting = [entry for entry in newest if entry.made == made][: TRIES * quota]
        taken: Counter[str] = Counter()  # by night
        # The second pass fills the places for which there are not yet enough nights.
        for nightly in ONE_ROUND[made], quota:
            tried, waiting = waiting, []
            for entry in tried:
                if taken.total() == quota or taken[entry.night] >= nightly:
                    waiting.append(entry)
                elif pair := _pair(entry, unused, tempo):
                    pool.append(pair)
                    taken[entry.night] += 1
                    unused = [chorale for chorale in unused if chorale.tune != pair.chorale.tune]
    return sorted(pool, key=lambda pair: pair.id)
