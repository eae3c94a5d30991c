"""A piece as the site presents it: named, numbered, described and with an address."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any

from generator.jobs.cache import Stored
from generator.music.entry import Entry
from generator.music.key import spelling_name
from generator.music.piece import VOICES, Piece
from generator.music.task import VOICE_LETTERS
from generator.site.names import catalogue_number, name_of


@dataclass(frozen=True)
class Sheet:
    """Any piece with a page, whether a model's or Bach's. `products` are from `jobs_for`."""

    folder: str
    name: str
    piece: Piece
    products: Sequence[Stored]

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
    def voices(self) -> tuple[str, ...]:
        return VOICES if len(self.piece.voices) > 1 else ()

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
class Listing(Sheet):
    """A piece of the gallery. Like a hymn, it has a `number`; the oldest is 1."""

    entry: Entry
    number: int

    @cached_property
    def given(self) -> list[str]:
        """The voices that the model did not write."""
        voices = zip(self.voices, VOICE_LETTERS, strict=False)
        return [voice for voice, initial in voices if initial not in self.entry.made]

    @property
    def made(self) -> list[str]:
        return [voice for voice in self.voices if voice not in self.given]

    @property
    def genre(self) -> str:
        if self.entry.source:
            return f"Harmonization of {catalogue_number(self.entry.source)}"
        return self.entry.kind.capitalize()

    @property
    def description(self) -> str:
        return f"{self.genre} in {self.piece.key}"

    @cached_property
    def card(self) -> dict[str, Any]:
        """What the gallery shows, filters and sorts by."""
        return {
            "id": self.entry.id,
            "number": self.number,
            "name": self.name,
            "genre": self.genre,
            "kind": self.entry.kind,
            "model": self.entry.model,
            "key": spelling_name(self.piece.key.tonic),
            "mode": self.piece.key.mode,
            "metre": self.metre,
            "night": self.entry.night,
            "seconds": round(self.facts["seconds"], 2),
            "recorded": self.full,
        }


def list_entries(entries: Sequence[Entry], products: Sequence[Sequence[Stored]]) -> list[Listing]:
    """The first entries, which have these products. The rest count, so that no number changes."""
    return [
        Listing(f"pieces/{entry.id}", name_of(entry), entry.piece, stored, entry, number)
        for entry, stored, number in zip(entries, products, count(len(entries), -1), strict=False)
    ]


def _demerits(listing: Listing) -> tuple[Any, ...]:
    faults, copied = listing.facts["faults"], listing.facts["copied"]
    return (
        ("chorale", "harmonization", "melody").index(listing.entry.kind),
        not listing.full,
        sum(is_error for _, is_error in faults),
        len(faults) / listing.piece.length,
        copied["beats"] if copied else 0,
    )


def best_of_the_night(listings: Sequence[Listing]) -> Listing | None:
    """Of the newest night's chorales, that with the fewest errors, then cautions for its length."""
    tonight = (item for item in listings if item.entry.night == listings[0].entry.night)
    return min(tonight, key=_demerits, default=None)
