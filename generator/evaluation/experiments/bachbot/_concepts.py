"""The musical facts that a unit might track, as a yes or no for each frame."""

from collections.abc import Iterable

import numpy as np

from generator.compose.bachbot.encoding import shift_to_home
from generator.music.harmony import cadences, chords
from generator.music.metre import QUARTER, SIXTEENTH
from generator.music.piece import Piece

# The network hears every piece in C major or A minor, and the names are in those terms.
CONCEPTS = {
    "seventh": "Any dominant seventh",
    "seventh_of_major": "Dominant seventh of C major",
    "seventh_of_minor": "Dominant seventh of A minor",
    "cadence": "Two beats before a cadence",
    "fermata": "Under a fermata",
    "minor": "In a minor key",
    "dominant_key": "In G major",
    "downbeat": "First beat of the bar",
    "beat": "Start of a beat",
}
E, G = 4, 7


def labels(piece: Piece) -> dict[str, np.ndarray]:
    """Chords, keys and cadences are those that `music.harmony` finds."""
    ticks = np.arange(0, piece.length, SIXTEENTH)
    harmony, shift = chords(piece), shift_to_home(piece.key)

    def during(spans: Iterable[tuple[int, int]]) -> np.ndarray:
        inside = np.zeros(len(ticks), bool)
        for start, end in spans:
            inside |= (ticks >= start) & (ticks < end)
        return inside

    def sevenths(roots: Iterable[int]) -> np.ndarray:
        found = [chord for chord in harmony if chord.quality == "dominant seventh"]
        return during((c.start, c.end) for c in found if (c.root + shift) % 12 in roots)

    closes = [close.start for close in cadences(piece) if close.kind != "other"]
    major = [chord for chord in harmony if not chord.key.is_minor]
    beats = np.array([piece.place(tick)[1] for tick in ticks.tolist()])
    return {
        "seventh": sevenths(range(12)),
        "seventh_of_major": sevenths([G]),
        "seventh_of_minor": sevenths([E]),
        "cadence": during((start - 2 * QUARTER, start) for start in closes),
        "fermata": during((close.start, close.end) for close in piece.fermatas),
        "minor": during((c.start, c.end) for c in harmony if c.key.is_minor),
        "dominant_key": during(
            (c.start, c.end) for c in major if (c.key.pitch_class + shift) % 12 == G
        ),
        "downbeat": beats < 2,
        "beat": beats % 1 == 0,
    }
