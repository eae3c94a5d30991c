"""What may be written on a score beside the music."""

from typing import NamedTuple


class Label(NamedTuple):
    """A text under the score. Its `kind` is "chord" or "cadence", and each kind has a row."""

    tick: int
    text: str
    kind: str = "chord"


class Mark(NamedTuple):
    """The notes that sound at some (voice, tick) places, with a short text above the last."""

    notes: tuple[tuple[int, int], ...]
    text: str = ""
