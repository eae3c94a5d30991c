"""The pieces that others are compared with."""

from collections.abc import Mapping
from functools import cache, cached_property

from generator.evaluate.copying import CopyIndex
from generator.evaluate.style import Profile, profile
from generator.music.piece import Piece
from generator.readers.corpus import load_corpus


class Reference:
    def __init__(self, pieces: Mapping[str, Piece]) -> None:
        self.pieces = pieces

    @cached_property
    def index(self) -> CopyIndex:
        return CopyIndex(self.pieces)

    @cached_property
    def profiles(self) -> list[Profile]:
        return list(map(profile, self.pieces.values()))


@cache
def bach() -> Reference:
    """All of Bach's chorales, indexed once a process."""
    return Reference({chorale.name: chorale.piece for chorale in load_corpus().chorales})
