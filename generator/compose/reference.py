"""The pieces that others are compared with."""

from collections.abc import Mapping
from functools import cache, cached_property

from generator.music.copying import CopyIndex
from generator.music.grid import REST, to_grid
from generator.music.melody_statistics import RunIndex
from generator.music.metre import QUARTER
from generator.music.piece import SOPRANO, Piece
from generator.music.style import Profile, profile
from generator.readers.corpus import load_corpus


def tune(piece: Piece) -> list[int]:
    """A melody's pitches, or a soprano's on the beats, where ornament makes no difference."""
    if len(piece.voices) == 1:
        return [note.pitch for note in piece.voices[0]]
    line = to_grid(piece, QUARTER).pitches[:, SOPRANO]
    return line[line != REST].tolist()


class Reference:
    def __init__(self, pieces: Mapping[str, Piece]) -> None:
        self.pieces = pieces

    @cached_property
    def index(self) -> CopyIndex:
        return CopyIndex(self.pieces)

    @cached_property
    def tunes(self) -> RunIndex:
        return RunIndex(map(tune, self.pieces.values()))

    @cached_property
    def profiles(self) -> list[Profile]:
        return list(map(profile, self.pieces.values()))


@cache
def bach() -> Reference:
    """All of Bach's chorales, indexed once a process."""
    return Reference({chorale.name: chorale.piece for chorale in load_corpus().chorales})
