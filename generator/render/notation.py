"""A piece as it is drawn: printed bars, and in each the heads and rests of every voice."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from generator.music.key import alteration
from generator.music.metre import QUARTER, Bar
from generator.music.piece import CHOIRS, VOICES, Note, Piece, Voice, remembered
from generator.render.rhythm import WrittenValue, write_rhythm

# Verovio ends a line only at a bar line, and a phone's line holds about this much.
_LONGEST_UNBROKEN = 8 * QUARTER


@dataclass(frozen=True, slots=True)
class Head:
    """A drawn note, or with no `note` a rest. A tied note is drawn as several."""

    voice: int
    start: int
    end: int
    written: WrittenValue
    note: Note | None

    @property
    def id(self) -> str:
        return f"n{self.voice}-{self.start}"

    @property
    def tied_back(self) -> bool:
        return self.note is not None and self.note.start < self.start

    @property
    def tied_on(self) -> bool:
        return self.note is not None and self.end < self.note.end


@dataclass(frozen=True, slots=True)
class PrintedBar:
    """A bar on the page. One that `runs_on` is a part of a bar, and ends in no visible line."""

    bar: Bar
    number: int
    voices: tuple[tuple[Head, ...], ...]
    runs_on: bool = False


def parts(piece: Piece) -> dict[int, str]:
    """Return the name of each voice that is sung or played, by its index."""
    if len(piece.voices) != len(VOICES):
        return {0: "melody"}
    return {voice: piece.voice_names[voice] for voice in CHOIRS[piece.choir]}


def _whole_bars(piece: Piece) -> list[tuple[Bar, int]]:
    """List the bars and their numbers, joined where a source split one only to end a line."""
    signs = {tick for repeat in piece.repeats for tick in repeat} | {*piece.double_bars}
    bars: list[tuple[Bar, int]] = []
    for bar, number in zip(piece.bars, piece.bar_numbers, strict=True):
        last = bars[-1][0] if bars else None
        if (
            last
            and bar.start not in signs
            and (last.metre, last.signature) == (bar.metre, bar.signature)
            and last.offset + last.length == bar.offset
        ):
            bars[-1] = replace(last, length=last.length + bar.length), number
        else:
            bars.append((bar, number))
    return bars


def _sounding(voice: Voice, bar: Bar) -> Voice:
    first = bisect_right(voice, bar.start, key=lambda note: note.end)
    return voice[first : bisect_left(voice, bar.end, key=lambda note: note.start)]


def _heads(piece: Piece, voice: int, bar: Bar) -> tuple[Head, ...]:
    edges, events = [bar.start], list[Note | None]()
    for note in _sounding(piece.voices[voice], bar):
        if note.start > edges[-1]:
            edges.append(note.start)
            events.append(None)
        # A further syllable on a tied note needs a head of its own.
        syllables = {note.start + lyric.offset for lyric in note.lyrics if lyric.offset}
        end = min(note.end, bar.end)
        for edge in (*sorted(tick for tick in syllables if edges[-1] < tick < end), end):
            edges.append(edge)
            events.append(note)
    if edges[-1] < bar.end:
        edges.append(bar.end)
        events.append(None)
    downbeat = bar.start - bar.offset
    places = tuple(edge - downbeat for edge in edges)
    values = write_rhythm(places, tuple(event is None for event in events), bar.metre)
    return tuple(
        Head(voice, downbeat + v.start, downbeat + v.end, v, events[v.event]) for v in values
    )


@remembered
def printed_bars(piece: Piece) -> tuple[PrintedBar, ...]:
    return tuple(
        PrintedBar(
            bar, number, tuple(_heads(piece, voice, bar) for voice in range(len(piece.voices)))
        )
        for bar, number in _whole_bars(piece)
    )


def _cut_points(printed: PrintedBar) -> set[int]:
    """Find the ticks at which a line could start: no head, beam or tuplet runs across them."""

    def is_free(written: WrittenValue) -> bool:
        inside_tuplet = written.tuplet is not None and written.tuplet.start < written.start
        return not inside_tuplet and written.beams[:1] in ((), ("begin",))

    sounding = [heads for heads in printed.voices if any(head.note for head in heads)]
    free = [{h.start for h in heads if is_free(h.written)} for heads in sounding or printed.voices]
    return set.intersection(*free)


def split_bar(piece: Piece, printed: PrintedBar, wanted: Collection[int]) -> Iterator[PrintedBar]:
    """Split a bar so that a line may end inside it.

    It is cut at those `wanted` ticks that allow it, and about every four quarters if it is
    unmetred or overlong.
    """
    bar = printed.bar
    is_long = bar.length > max(_LONGEST_UNBROKEN, bar.metre.length if bar.metre else 0)
    if not is_long and not any(head.start in wanted for heads in printed.voices for head in heads):
        yield printed
        return
    cuts, last_even = [bar.start], bar.start
    for tick in sorted(_cut_points(printed) - {bar.start}):
        if is_long and tick - last_even >= _LONGEST_UNBROKEN // 2:
            last_even = tick
        if tick in wanted or tick == last_even:
            cuts.append(tick)
    for start, end in pairwise([*cuts, bar.end]):
        part = Bar(start, end - start, bar.metre, bar.signature, bar.offset + start - bar.start)
        voices = tuple(
            heads[_index(heads, start) : _index(heads, end)]
            if any(head.note for head in heads)
            else _heads(piece, voice, part)
            for voice, heads in enumerate(printed.voices)
        )
        yield PrintedBar(part, printed.number, voices, runs_on=end < bar.end)


def closed_score_bars(piece: Piece, cuts: Collection[int] = ()) -> tuple[PrintedBar, ...]:
    return tuple(part for whole in printed_bars(piece) for part in split_bar(piece, whole, cuts))


def _index(heads: Sequence[Head], tick: int) -> int:
    return bisect_left(heads, tick, key=lambda head: head.start)


def accidentals(printed: Sequence[PrintedBar], staff: Sequence[int]) -> set[tuple[int, Note]]:
    """Find the (voice, note) pairs of one staff that need a sign, reminders included.

    A sign holds to the bar line on its own line or space. A singer who reads one voice of two
    must not need the other's signs, and a note is reminded of the key after the same letter
    was altered in this bar, or on the same line in the last.
    """
    signed: set[tuple[int, Note]] = set()
    last_bar: dict[tuple[str, int], int] = {}
    for measure in printed:
        lowest = measure.bar.signature - 1
        on_line: dict[tuple[str, int], int] = {}
        on_letter: dict[str, int] = {}
        in_voice: dict[tuple[int, str, int], int] = {}
        heads = sorted((h for v in staff for h in measure.voices[v]), key=lambda head: head.start)
        for head in heads:
            if head.note is None:
                continue
            if head.tied_back:
                last_bar[head.note.step, head.note.octave] = head.note.alter
                continue
            for note in (*head.note.graces, head.note):
                step, alter, octave = note.step, note.alter, note.octave
                line, own = (step, octave), (head.voice, step, octave)
                in_key = alteration(lowest + (note.spelling - lowest) % 7)
                expected = {
                    in_voice.get(own, in_key),
                    on_line.get(line, last_bar.get(line, in_key)),
                    on_letter.get(step, alter),
                }
                if expected != {alter}:
                    signed.add((head.voice, note))
                on_line[line] = on_letter[step] = in_voice[own] = alter
        last_bar = on_line
    return signed
