"""The one vocabulary of chords, for the readers, the sampler, the analysis and the rules."""

from generator.music.chords.figured_bass import parse_figures
from generator.music.chords.numerals import parse_numeral
from generator.music.chords.qualities import QUALITIES, SEVENTHS, TRIADS, ChordTones, members
from generator.music.chords.requested import (
    RequestedChord,
    label_kind,
    requested_chords,
    transposed_labels,
)
from generator.music.chords.symbols import ChordSymbol, Degree, parse_symbol, symbol_text

__all__ = [
    "QUALITIES",
    "SEVENTHS",
    "TRIADS",
    "ChordSymbol",
    "ChordTones",
    "Degree",
    "RequestedChord",
    "label_kind",
    "members",
    "parse_figures",
    "parse_numeral",
    "parse_symbol",
    "requested_chords",
    "symbol_text",
    "transposed_labels",
]
