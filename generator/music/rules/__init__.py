"""The one set of rules: for `check`, the marks on a page, the figures and what may be published.

`motion.py` and `progression.py` define the rules on bare pitches. The modules here apply them to
a piece, with its phrases, repeats and analysis, and put each finding into words.
"""

from collections.abc import Iterable

from generator.music.faults import CLASHES, KINDS, PARALLELS, Fault
from generator.music.piece import SOPRANO, VOICES, Piece
from generator.music.rules import dissonances, functions, part_writing, tendency_tones, unisons
from generator.music.rules.marker import Marker

__all__ = [
    "CLASHES",
    "KINDS",
    "PARALLELS",
    "Fault",
    "find_clashes",
    "find_faults",
    "find_parallels",
]


def _in_order(faults: Iterable[Fault]) -> list[Fault]:
    return sorted(faults, key=lambda fault: (fault.tick, fault.voices, fault.kind, fault.start))


def find_parallels(piece: Piece) -> list[Fault]:
    """Find the parallel fifths and octaves alone, in unison passages too. This is much quicker."""
    return _in_order(part_writing.parallels(Marker(piece)))


def find_clashes(piece: Piece) -> list[Fault]:
    """Find only the notes outside the chord that nothing explains, in a piece for a choir."""
    found = dissonances.clashes(Marker(piece))
    return _in_order(fault for fault in found if fault.kind in CLASHES)


def find_faults(piece: Piece, strict: bool = False, tune: int = SOPRANO) -> list[Fault]:
    """Find every fault in order of time, each once however often it is repeated.

    The standard is Bach's practice or, if `strict`, a classroom's. `tune` is the voice that was
    given, whose range is no error. After a phrase end the voices start afresh, and only
    parallels count. A lone melody is judged on its intervals.
    """
    marker = Marker(piece, strict, tune)
    faults = [*part_writing.leaps(marker)]
    if len(piece.voices) == len(VOICES) and len(marker.voices) > 1:
        for rules in (part_writing, dissonances, tendency_tones, functions):
            faults += rules.faults(marker)
        faults = unisons.summarized(marker, faults)
    return _in_order(faults)
