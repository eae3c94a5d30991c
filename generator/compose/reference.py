"""A set of pieces that others are compared with, such as Bach's chorales, and its indexes."""

from collections.abc import Mapping
from functools import cached_property, lru_cache
from pathlib import Path

from generator.music.copying import CopyIndex
from generator.music.grid import REST, to_grid
from generator.music.melody_statistics import RunIndex
from generator.music.metre import QUARTER
from generator.music.piece import SOPRANO, Piece
from generator.music.style import Profile, profile
from generator.readers.corpus import load_corpus


def tune(piece: Piece) -> list[int]:
    """List a melody's pitches, or a soprano's on the beats, where ornament makes no difference."""
    if len(piece.voices) == 1:
        return [note.pitch for note in piece.voices[0]]
    line = to_grid(piece, QUARTER).pitches[:, SOPRANO]
    return line[line != REST].tolist()


class Reference:
    """Pieces by name. Each index is built when it is first asked for."""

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


@lru_cache
def bach(cache: Path | None = None) -> Reference:
    """Index all of Bach's chorales, once a process. `cache` keeps the parsed corpus."""
    return Reference({chorale.name: chorale.piece for chorale in load_corpus(cache).chorales})
