"""What may be written on a score beside the music."""

from typing import NamedTuple


class Mark(NamedTuple):
    """The notes that sound at some (voice, tick) places, with a short text above the last."""

    notes: tuple[tuple[int, int], ...]
    text: str = ""
