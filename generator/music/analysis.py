"""What the rules and the figures read in a four-part piece, worked out once for all of them."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

from generator.music.dissonance import Embellishment, embellishments
from generator.music.harmony import Cadence, Chord, cadences, chords
from generator.music.piece import Piece
from generator.music.rules import Fault, find_faults


class Analysis(NamedTuple):
    harmony: tuple[Chord, ...]
    cadences: tuple[Cadence, ...]
    faults: tuple[Fault, ...]
    embellishments: tuple[Embellishment, ...]


# The figures go over a whole set again and again, so an entry lasts as long as its piece does.
_known: WeakKeyDictionary[Piece, Analysis] = WeakKeyDictionary()


def analyse(piece: Piece) -> Analysis:
    if (analysis := _known.get(piece)) is None:
        analysis = _known[piece] = Analysis(
            chords(piece),
            tuple(cadences(piece)),
            tuple(find_faults(piece)),
            tuple(embellishments(piece)),
        )
    return analysis
