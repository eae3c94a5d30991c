"""From a user's file to what a composer is asked."""

from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from generator.errors import UserError
from generator.harmonize.compass import within_range
from generator.harmonize.options import HarmonizeOptions
from generator.harmonize.spans import around_notes, under_tune
from generator.harmonize.summary import summarize
from generator.music.key import Key
from generator.music.piece import VOICES, PhraseEnd, Piece, Span
from generator.music.task import VOICE_LETTERS, Task
from generator.readers.finishing import Overrides
from generator.readers.melody import Reading, read_choir, read_melody
from generator.wording import counted

LONG_REST = 4  # bars


@dataclass(frozen=True)
class PreparedTask:
    """A task, and the lines that say what was understood and changed on the way to it."""

    task: Task
    summary: list[str]

    @property
    def made(self) -> str:
        """The initials of the voices in which the composer writes."""
        pairs = zip(VOICE_LETTERS, self.task.open, strict=True)
        return "".join(letter for letter, spans in pairs if spans)


def _semitones(piece: Piece, transpose: int | Key) -> int:
    """A key is reached by the shorter way. Only its tonic counts: the tune keeps its mode."""
    if isinstance(transpose, int):
        return transpose
    return (transpose.pitch_class - piece.key.pitch_class + 6) % 12 - 6


def _transposed(reading: Reading, transpose: int | Key) -> Reading:
    semitones = _semitones(reading.piece, transpose)
    if not semitones:
        return reading
    piece = reading.piece.transposed(semitones)
    way = f"{'up' if semitones > 0 else 'down'} {counted(abs(semitones), 'semitone')}"
    remarks = (*reading.remarks, f"transposed {way} from {reading.piece.key}")
    return Reading(piece, reading.part, remarks)


def _for_tune(reading: Reading, options: HarmonizeOptions) -> PreparedTask:
    voice = VOICES.index(options.voice)
    moved = _semitones(reading.piece, options.transpose)
    reading = _transposed(reading, options.transpose)
    tune, remarks = within_range(reading.piece, voice, moved)
    given = replace(tune, voices=tuple(tune.voices[0] if v == voice else () for v in range(4)))
    sung = under_tune(given)
    task = Task(
        given, tuple(() if v == voice else sung for v in range(4)), options.style == "plain"
    )
    remarks += [
        f"all rest with the tune from bar {given.place(a.end)[0]} to {given.place(b.start)[0]}"
        for a, b in pairwise(sung)
        if given.bar_index(b.start) - given.bar_index(a.end) >= LONG_REST
    ][:3]
    part = f"{reading.part}, sung by the {options.voice}"
    return PreparedTask(task, summarize(given, part, [*reading.remarks, *remarks]))


def _closed(piece: Piece, spans: tuple[tuple[Span, ...], ...]) -> Piece:
    """A sketch that ends in empty bars has its last cadence there, not on its last note."""
    end = max(voice[-1].end for voice in spans if voice)
    start = piece.bars[piece.bar_index(end - 1)].start
    if start < piece.phrase_ends[-1].end:
        return piece
    earlier = (*piece.phrase_ends[:-1], *(c for c in piece.phrase_ends[-1:] if c.fermata))
    return replace(piece, phrase_ends=(*earlier, PhraseEnd(start, end, fermata=False)))


def _for_sketch(path: Path, reading: Reading, options: HarmonizeOptions) -> PreparedTask:
    spans = around_notes(reading.piece)
    if not any(spans):
        raise UserError(
            f"{path}: all four voices are complete, so --keep has nothing to fill; "
            "leave it out for a new setting of the tune, or use `check`"
        )
    given = _closed(reading.piece, spans)
    kept = [
        f"{len(notes)} {name}" for name, notes in zip(VOICES, given.voices, strict=True) if notes
    ]
    remarks = [*reading.remarks, f"kept every note: {', '.join(kept)}"]
    return PreparedTask(
        Task(given, spans, options.style == "plain"), summarize(given, reading.part, remarks)
    )


def prepare(path: Path, options: HarmonizeOptions) -> PreparedTask:
    """Read a file and settle everything but the new notes. It needs neither model nor corpus."""
    overrides = Overrides(options.key, options.metre, options.fermatas)
    if options.keep:
        sketch = read_choir(path, options.tune, overrides, to_complete=True)
        return _for_sketch(path, _transposed(sketch, options.transpose), options)
    return _for_tune(read_melody(path, options.part, options.tune, overrides), options)
