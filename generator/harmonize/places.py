"""Places in a score as a musician types them: `7` is a bar, and `7:3` its third beat."""

import re

from generator.errors import UserError
from generator.music.piece import Piece, Span

PLACE = r"\d{1,5}(?::\d{1,2}(?:\.\d{1,4})?)?"


def span_of(piece: Piece, place: str, flag: str) -> Span:
    """Find the ticks of a bar or of one beat. An error names the `flag` that gave the place."""
    number, _, beat = place.partition(":")
    bars = [bar for bar, n in zip(piece.bars, piece.bar_numbers, strict=True) if n == int(number)]
    if not bars:
        first, last = piece.bar_numbers[0], piece.bar_numbers[-1]
        raise UserError(f"{flag} {place}: there is no such bar; they run from {first} to {last}")
    whole, length = Span(bars[0].start, bars[-1].end), bars[0].beat
    if not beat:
        return whole
    tick = whole.start - bars[0].offset + round((float(beat) - 1) * length)
    if not whole.start <= tick < whole.end:
        lowest, highest = (int(piece.place(at)[1]) for at in (whole.start, whole.end - 1))
        raise UserError(
            f"{flag} {place}: there is no such beat; bar {number} has beats {lowest} to {highest}"
        )
    return Span(tick, min(tick + length, whole.end))


def parse_passages(piece: Piece, text: str, flag: str) -> list[Span]:
    """Read a list such as "3, 7-8, 10:3-11:2". A passage includes its last bar or beat."""
    spans = []
    for passage in re.split(r"[,;\s]+", re.sub(r"\s*[-–—]\s*", "-", text).strip(", ")):
        found = re.fullmatch(rf"({PLACE})(?:-({PLACE}))?", passage)
        if not found:
            raise UserError(f"{flag} {passage!r} is not a passage; write bars like 7-8 or 3,7:3-8")
        first, last = (span_of(piece, place, flag) for place in (found[1], found[2] or found[1]))
        if last.end <= first.start:
            raise UserError(f"{flag} {passage} ends before it begins; put the earlier bar first")
        spans.append(Span(first.start, last.end))
    return spans
