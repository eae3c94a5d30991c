"""A piece as the site presents it: named, numbered, described and with an address."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from generator.jobs.cache import Stored
from generator.music.entry import Entry
from generator.music.key import spelling_name
from generator.music.piece import Piece
from generator.readers.corpus import Chorale, Corpus
from generator.site.names import catalogue_number, name_of, voices_of


@dataclass(frozen=True)
class Publication:
    """Any piece with a page, whether a model's or Bach's.

    `products` are from `jobs_for`. `chorale` is Bach's setting of the tune, if it is one of his.
    """

    folder: str
    name: str
    piece: Piece
    products: Sequence[Stored]
    chorale: Chorale | None

    @property
    def facts(self) -> dict[str, Any]:
        return self.products[0].facts

    @property
    def full(self) -> bool:
        return len(self.products) > 1

    @property
    def page(self) -> str:
        return f"{self.folder}/index.html"

    @property
    def metre(self) -> str:
        return str(self.piece.metre or "unmetred")

    @property
    def is_melody(self) -> bool:
        return len(self.piece.voices) == 1

    @cached_property
    def files(self) -> dict[str, str | None]:
        """The site-relative paths of the downloads."""
        return {
            "svg": f"{self.folder}/{'score.svg' if self.full else 'score.svg.gz'}",
            "midi": f"{self.folder}/piece.mid",
            "musicxml": f"{self.folder}/{'piece.musicxml' if self.full else 'piece.mxl'}",
            "audio": f"{self.folder}/piece.mp3" if self.full else None,
        }


@dataclass(frozen=True)
class Listing(Publication):
    """A piece of the gallery. `tune_names` are the hymns to which Bach set the same tune."""

    entry: Entry
    tune_names: tuple[str, ...] = ()

    @property
    def number(self) -> int:
        return self.entry.gallery_number

    @cached_property
    def given(self) -> list[str]:
        return voices_of(self.entry, made=False)

    @cached_property
    def made(self) -> list[str]:
        return voices_of(self.entry, made=True)

    @property
    def genre(self) -> str:
        if self.entry.source:
            return f"Harmonization of {catalogue_number(self.entry.source)}"
        return "Melody for cello" if self.is_melody else self.entry.kind.capitalize()

    @property
    def stanza(self) -> str:
        """The syllables in each line of a new chorale, such as "8.7.8.7"."""
        return self.facts["stanza"] if self.entry.kind == "chorale" else ""

    @property
    def description(self) -> str:
        return f"{self.genre} in {self.piece.key}"

    @cached_property
    def card(self) -> dict[str, Any]:
        """What the gallery shows, filters, searches and sorts by."""
        keywords = [name for name in self.tune_names if name != self.name]
        keywords += [credit.text for credit in self.piece.credits]
        key = self.piece.key
        third = "minor" if key.is_minor else "major"
        optional = {
            "tune": self.chorale and self.chorale.tune,
            "keywords": "; ".join(filter(None, [*keywords, self.stanza])),
            # A church mode is also found under the one of these two whose third it has.
            "third": key.mode != third and third,
        }
        return {
            "id": self.entry.id,
            "number": self.number,
            "name": self.name,
            "genre": self.genre,
            "kind": self.entry.kind,
            "model": self.entry.model,
            "key": spelling_name(key.tonic),
            "mode": key.mode,
            "metre": self.metre,
            "night": self.entry.night,
            "seconds": round(self.facts["seconds"], 2),
            "recorded": self.full,
        } | {name: value for name, value in optional.items() if value}


def list_entries(
    entries: Sequence[Entry], products: Sequence[Sequence[Stored]], corpus: Corpus
) -> list[Listing]:
    """List the first entries, as many as have products."""
    hymns: dict[str, dict[str, None]] = defaultdict(dict)
    for titled in corpus.chorales:
        if titled.title:
            hymns[titled.tune][titled.title] = None
    listings = []
    for entry, stored in zip(entries, products, strict=False):
        chorale = corpus.named(entry.source) if entry.source else None
        folder, name = f"pieces/{entry.id}", name_of(entry, corpus)
        tune_names = tuple(hymns[chorale.tune]) if chorale else ()
        listings.append(Listing(folder, name, entry.piece, stored, chorale, entry, tune_names))
    return listings


def _rank(listing: Listing) -> tuple[Any, ...]:
    faults, copied = listing.facts["faults"], listing.facts["copied"]
    return (
        ("chorale", "harmonization", "melody").index(listing.entry.kind),
        not listing.full,
        sum(is_error for _, is_error in faults),
        len(faults) / listing.piece.length,
        copied["beats"] if copied else 0,
    )


def best_of_the_night(listings: Sequence[Listing]) -> Listing | None:
    """Pick the newest night's chorale with the fewest errors, then cautions for its length."""
    tonight = (item for item in listings if item.entry.night == listings[0].entry.night)
    return min(tonight, key=_rank, default=None)
