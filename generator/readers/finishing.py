"""What a piece needs and a file may not say: its bars, key, spelling and phrases."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

from generator.errors import UserError
from generator.music.key import Key
from generator.music.metre import QUARTER, Bar, Metre
from generator.music.piece import Note, Piece, Repeat, Voice
from generator.readers.estimation.key import doubted_key, in_played_key, in_written_key, keyed
from generator.readers.estimation.metre import draw_bars, find_metre
from generator.readers.estimation.phrases import PhraseSigns, find_phrase_ends
from generator.readers.harmony_text import HIGHEST_BASS
from generator.readers.layout import Layout, PlacedDirection, lay_out
from generator.readers.lines import lead
from generator.readers.markings import chord_labels, dynamics, staff_texts
from generator.readers.remarks import miscounted_bars, misfitting_words, omissions
from generator.readers.score import Score, Staff
from generator.wording import counted

CREDIBLE_TEMPI = (20, 600)
LONGEST_BAR = 64 * QUARTER
PIANO = range(21, 109)


@dataclass(frozen=True)
class Overrides:
    """What the user knows better than the file."""

    key: Key | None = None
    metre: Metre | None = None
    fermatas: str | None = None


def _backing(score: Score) -> list[tuple[int, int, int]]:
    """Start, length and pitch of every note in the file."""
    staves = [staff for staff in score.staves if staff.notes]
    placed = (p for staff in lay_out(score, staves).staves for p in staff)
    return [(p.start, p.end - p.start, p.pitch) for p in placed if p.pitch >= 0 and p.end > p.start]


def _barred(
    piece: Piece, score: Score, asked: Metre | None, backing: list[tuple[int, int]]
) -> tuple[Piece, list[str]]:
    notes, declared = lead(piece), piece.metre
    unlined = len(piece.bars) == 1 and piece.length > 2 * (declared or Metre(8, 4)).length
    if score.barred and not (unlined and declared) and not asked:
        return piece, []
    lengths = {bar.metre and bar.metre.length for bar in piece.bars}
    if asked and score.barred and lengths == {asked.length}:
        return replace(piece, bars=tuple(replace(bar, metre=asked) for bar in piece.bars)), []
    metre = asked or find_metre(notes, declared, backing)
    cuts = {tick for repeat in piece.repeats for tick in repeat if tick is not None}
    bars = draw_bars(notes, metre, piece.bars, cuts, backing)
    remarks = []
    if not asked and metre != declared:
        said = f"the file declares {declared}" if declared else "there is no time signature"
        remarks.append(f"{said}; the tune moves in {metre} (--metre)")
    return replace(piece, bars=bars), remarks


def _check_notes(piece: Piece) -> None:
    for note in (tone for voice in piece.voices for n in voice for tone in (*n.graces, n)):
        if note.pitch not in PIANO or abs(note.alter) > 2:
            raise UserError(
                f"bar {piece.place(note.start)[0]} has a note that cannot be sung or printed "
                f"(MIDI number {note.pitch}); mend it, or choose another --part"
            )


def _lined_at_phrases(piece: Piece) -> Piece:
    """Draw a bar line after each phrase of music that has none, so that it can be printed."""
    bars: list[Bar] = []
    for bar in piece.bars:
        ends = [end.end for end in piece.phrase_ends if bar.start < end.end < bar.end]
        crowded = bar.length > LONGEST_BAR or (len(piece.bars) == 1 and not bar.metre)
        lines = [bar.start, *(ends if crowded else ()), bar.end]
        bars += [replace(bar, start=start, length=end - start) for start, end in pairwise(lines)]
    return replace(piece, bars=tuple(bars))


def _without_empty_bars(piece: Piece, exact_end: bool) -> tuple[Piece, int]:
    """Drop the bars before the first note and after the last, unless a repeat needs them."""
    first = min([v[0].start for v in piece.voices if v] + [r.start for r in piece.repeats])
    needed = [r.end + (r.first_ending is not None) for r in piece.repeats]
    last = max([v[-1].end for v in piece.voices if v] + needed)
    bars = list(piece.bars[piece.bar_index(first) : piece.bar_index(last - 1) + 1])
    if not exact_end and (metre := bars[0].metre):  # MIDI: open with a pickup, close on a beat
        bar, step = bars[0], min(metre.beat, QUARTER)
        rest = (first - bar.start) // step * step
        bars[0] = Bar(bar.start + rest, bar.length - rest, metre, bar.signature, bar.offset + rest)
        beat = (bars[-1].metre or metre).beat
        reach = -(-(last - bars[-1].start + bars[-1].offset) // beat) * beat - bars[-1].offset
        bars[-1] = replace(bars[-1], length=reach)
    shift = bars[0].start

    def moved(note: Note) -> Note:
        return replace(note, start=note.start - shift, graces=tuple(map(moved, note.graces)))

    trimmed = replace(
        piece,
        voices=tuple(tuple(map(moved, voice)) for voice in piece.voices),
        bars=tuple(replace(bar, start=bar.start - shift) for bar in bars),
        repeats=tuple(Repeat(a - shift, b - shift, c and c - shift) for a, b, c in piece.repeats),
    )
    return trimmed, shift


def _marked(piece: Piece, layout: Layout, shift: int) -> tuple[Piece, list[PlacedDirection]]:
    """Add the labels, signs and texts, `shift` ticks earlier, and return the other directions.

    Figures mean nothing without their bass, so a tune keeps them only if it is that bass.
    """
    own, harmony = (
        [direction._replace(tick=direction.tick - shift) for direction in directions]
        for directions in (layout.directions, layout.harmony)
    )
    figures = [direction for direction in harmony if direction.kind == "figures"]
    if figures and len(piece.voices) == 1:
        is_bass = len(layout.staves) == 1 or median(n.pitch for n in lead(piece)) < HIGHEST_BASS - 8
        if not is_bass or figures[0] not in own:
            own.append(PlacedDirection(figures[0].tick, "omitted", "the figures of the bass"))
            harmony = [direction for direction in harmony if direction.kind != "figures"]
    labels = chord_labels([d for d in harmony if d.tick >= 0], piece.length)
    signs = dynamics([d for d in own if d.tick >= 0], piece.length)
    texts = staff_texts(own, piece.length)
    printed = {text for _, text in texts}
    others = [direction for direction in own if direction.text not in printed]
    return replace(piece, chord_labels=labels, dynamics=signs, staff_texts=texts), others


def _with_double_bars(piece: Piece, closes: Collection[int]) -> Piece:
    repeat_signs = {tick for repeat in piece.repeats for tick in (repeat.start, repeat.end)}
    lines = (bar.start for bar in piece.bars[1:] if bar.start not in repeat_signs)
    return replace(piece, double_bars=tuple(tick for tick in lines if tick in closes))


def finish(
    score: Score,
    staff: Staff,
    layout: Layout,
    voices: tuple[Voice, ...],
    overrides: Overrides,
    trim: bool,
) -> tuple[Piece, list[str]]:
    """Make the voices a whole piece, with remarks on what was inferred, changed or left out."""
    credible = score.tempo and CREDIBLE_TEMPI[0] <= score.tempo <= CREDIBLE_TEMPI[1]
    tempo = score.tempo if credible else None
    text = score.text
    piece = Piece(voices, Key(0), layout.bars, (), layout.repeats, text.title, tempo)
    piece = replace(piece, credits=tuple(text.credits), verses=text.verses)
    _check_notes(piece)
    notes = lead(piece)
    everything = _backing(score)
    accompanied = len(everything) > 1.5 * len(notes)
    backing = [(start, length) for start, length, _ in everything] if accompanied else []
    piece, remarks = _barred(piece, score, overrides.metre, backing)
    closing = notes[-1].end - 1
    under = [pitch for start, length, pitch in everything if start <= closing < start + length]
    bass = min(under) if len(under) > 1 else None
    piece = keyed(piece, score.notated, staff.key, bass, overrides.key)
    remarks += doubted_key(piece, overrides.key) if len(voices) == 1 else []
    shift, bar_count = 0, len(piece.bars)
    if trim or not score.barred:
        piece, shift = _without_empty_bars(piece, exact_end=score.notated)
    if len(piece.bars) < bar_count and score.notated:
        empty = counted(bar_count - len(piece.bars), "empty bar")
        remarks.append(f"left out {empty} at the start or end")
    placed = [p for tones in layout.staves for p in tones]
    signs = PhraseSigns(
        fermatas={p.start - shift for p in placed if p.tone.fermata},
        breaths={p.start - shift for p in layout.staves[0] if p.tone.breath or p.tone.ends_phrase},
        closes={tick - shift for tick in layout.closes},
    )
    if score.notated and not overrides.metre:
        remarks += miscounted_bars(piece, signs.closes)
    tune = replace(piece, voices=(lead(piece),))
    piece = replace(piece, phrase_ends=find_phrase_ends(tune, signs, overrides.fermatas))
    if len(voices) > 1 and not overrides.key:
        piece = (in_written_key if score.notated else in_played_key)(piece, staff.key)
    piece = _with_double_bars(_lined_at_phrases(piece), signs.closes)
    piece, directions = _marked(piece, layout, shift)
    remarks += misfitting_words(piece, layout.misfits, shift)
    remarks += omissions(piece, directions, text.omitted)
    return piece, [*score.remarks, *layout.remarks, *remarks]
