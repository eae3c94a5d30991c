"""Which drawn note sounds when, for a score that lights up as it plays."""

from bisect import bisect_left
from typing import NamedTuple

from generator.music.piece import Piece
from generator.render.notation import printed_bars
from generator.render.performance import Performance


class Cue(NamedTuple):
    """`id` is that of a note in the SVG; the times are the MP3's seconds."""

    id: str
    voice: int
    start: float
    end: float


def cues(piece: Piece, performance: Performance) -> list[Cue]:
    """List a cue for each note head and each time that it is played, in order of start."""
    heads = [
        head for bar in printed_bars(piece) for voice in bar.voices for head in voice if head.note
    ]
    heads.sort(key=lambda head: (head.start, head.voice))
    starts, clock = [head.start for head in heads], performance.clock
    return [
        Cue(
            head.id,
            head.voice,
            clock.at(played.position_of(head.start)),
            clock.release_at(played.position_of(head.end)),
        )
        for played in performance.passes
        for head in heads[bisect_left(starts, played.start) : bisect_left(starts, played.end)]
    ]
