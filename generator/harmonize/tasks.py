"""From a user's file and wishes to what a composer is asked."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise

from generator.errors import UserError
from generator.harmonize.chords import printed_labels, with_chords
from generator.harmonize.compass import OFF_THE_KEYBOARD, within_range
from generator.harmonize.options import HarmonizeOptions
from generator.harmonize.places import parse_passages
from generator.harmonize.spans import around_notes, joined, reopened, under_tune
from generator.harmonize.summary import summarize
from generator.music.chords import requested_chords, transposed_labels
from generator.music.key import Key
from generator.music.piece import (
    BASS,
    CHOIRS,
    TENOR,
    VOICES,
    ChordLabel,
    Credit,
    Note,
    PhraseEnd,
    Piece,
    Span,
)
from generator.music.syllables import has_words
from generator.music.task import VOICE_LETTERS, Task
from generator.readers.finishing import PIANO, Overrides
from generator.readers.melody import Reading, read_choir, read_melody
from generator.readers.source import File, Source
from generator.wording import counted

LONG_REST = 4  # bars
OUR_CREDIT = Credit("arranger", "Fermata")


@dataclass(frozen=True)
class PreparedTask:
    """A task, and the lines that say what was understood and changed on the way to it.

    `labels` are the chord labels to print, and `original` is the setting that is being redone.
    """

    task: Task
    summary: list[str]
    labels: tuple[ChordLabel, ...] = ()
    original: Piece | None = None

    @property
    def made(self) -> str:
        """The initials of the voices in which the composer writes."""
        pairs = zip(VOICE_LETTERS, self.task.open, strict=True)
        return "".join(letter for letter, spans in pairs if spans)


def _semitones(piece: Piece, transpose: int | Key) -> int:
    """Count the semitones to a key by the shorter way. The tune keeps its own mode."""
    if isinstance(transpose, int):
        return transpose
    return (transpose.pitch_class - piece.key.pitch_class + 6) % 12 - 6


def _remarked(reading: Reading, piece: Piece, *remarks: str) -> Reading:
    return replace(reading, piece=piece, remarks=(*reading.remarks, *remarks))


def _transposed(reading: Reading, transpose: int | Key) -> Reading:
    semitones = _semitones(reading.piece, transpose)
    if not semitones:
        return reading
    way = f"{'up' if semitones > 0 else 'down'} {counted(abs(semitones), 'semitone')}"
    remark = f"transposed {way} from {reading.piece.key}"
    tonic = transpose.tonic if isinstance(transpose, Key) else None
    moved = reading.piece.transposed(semitones, tonic)
    if len(moved.voices) > 1 and any(n.pitch not in PIANO for voice in moved.voices for n in voice):
        raise UserError(OFF_THE_KEYBOARD)
    labels = transposed_labels(reading.piece, moved.key.tonic - reading.piece.key.tonic)
    return _remarked(reading, replace(moved, chord_labels=labels), remark)


def _has_figures(piece: Piece) -> bool:
    return any(label.kind == "figures" for label in piece.chord_labels)


def _prepared(
    reading: Reading,
    given: Piece,
    spans: Sequence[tuple[Span, ...]],
    options: HarmonizeOptions,
    original: Piece | None = None,
) -> PreparedTask:
    """`given` has the asked chords; `reading.piece` has only the file's own."""
    sung = tuple(some if voice in CHOIRS[given.choir] else () for voice, some in enumerate(spans))
    task = Task(given, sung, options.style == "plain", for_choir=True)
    remarks = [*reading.remarks, *requested_chords(given)[1]]
    labels = printed_labels(given, reading.piece.chord_labels)
    return PreparedTask(task, summarize(given, reading.part, remarks), labels, original)


def for_tune(reading: Reading, options: HarmonizeOptions) -> PreparedTask:
    """Ask for the other voices round a one-voice piece."""
    is_figured = _has_figures(reading.piece)
    voice = options.tune_voice(BASS if is_figured else 0)
    moved = _semitones(reading.piece, options.transpose)
    reading = _transposed(reading, options.transpose)
    tune, remarks = within_range(
        replace(reading.piece, choir=options.choir or "satb"), voice, moved
    )
    if is_figured and voice != BASS:
        remarks.append("left out the figures, which belong to a bass; --voice bass realizes them")
        labels = tuple(label for label in tune.chord_labels if label.kind != "figures")
        tune = replace(tune, chord_labels=labels)
    if any(credit.role == "arranger" for credit in tune.credits):
        remarks.append("left out the arranger's name, since the harmony is new; --keep keeps both")
    credits = (*(credit for credit in tune.credits if credit.role != "arranger"), OUR_CREDIT)
    tune = replace(tune, credits=credits)
    voices = tuple(tune.voices[0] if v == voice else () for v in range(4))
    given = with_chords(replace(tune, voices=voices), options.chords)
    sung = under_tune(given, syllabic=options.style == "plain" or has_words(given))
    remarks += [
        f"all rest with the tune from bar {given.place(a.end)[0]} to {given.place(b.start)[0]}"
        for a, b in pairwise(sung)
        if given.bar_index(b.start) - given.bar_index(a.end) >= LONG_REST
    ][:3]
    part = f"{reading.part}, sung by the {given.voice_names[voice]}"
    reading = replace(_remarked(reading, tune, *remarks), part=part)
    return _prepared(reading, given, [() if v == voice else sung for v in range(4)], options)


def _in_choir(piece: Piece, choir: str | None) -> Piece:
    if choir == "sab" and piece.voices[TENOR]:
        raise UserError(
            "it has a tenor part, which --choir sab would lose; "
            "leave out --keep and --redo for a new three-part setting of its tune"
        )
    return replace(piece, choir=choir or piece.choir)


def _closed(piece: Piece, spans: tuple[tuple[Span, ...], ...]) -> Piece:
    """Move the last cadence of a sketch that ends in empty bars to the last of them."""
    end = max(voice[-1].end for voice in spans if voice)
    start = piece.bars[piece.bar_index(end - 1)].start
    if start < piece.phrase_ends[-1].end:
        return piece
    earlier = (*piece.phrase_ends[:-1], *(c for c in piece.phrase_ends[-1:] if c.fermata))
    return replace(piece, phrase_ends=(*earlier, PhraseEnd(start, end, fermata=False)))


def for_sketch(reading: Reading, options: HarmonizeOptions) -> PreparedTask:
    """Ask for all that a partly written score leaves empty."""
    reading = _transposed(reading, options.transpose)
    sketch = _in_choir(reading.piece, options.choir)
    spans = around_notes(sketch)
    if not any(spans):
        given = with_chords(sketch, options.chords)
        if any(label not in sketch.chord_labels for label in given.chord_labels):
            raise UserError("all its voices are complete, so --chords needs --redo, or no --keep")
        remark = "all its voices are complete, so it comes back as it is; --redo changes bars"
        return _prepared(_remarked(reading, sketch, remark), given, spans, options)
    given = with_chords(_closed(sketch, spans), options.chords)
    named = zip(given.voice_names, given.voices, strict=True)
    kept = ", ".join(f"{len(notes)} {name}" for name, notes in named if notes)
    return _prepared(_remarked(reading, sketch, f"kept every note: {kept}"), given, spans, options)


def for_redoing(
    reading: Reading, options: HarmonizeOptions, locked: Collection[tuple[int, int]] = ()
) -> PreparedTask:
    """Ask for the passages of `options.redo` anew, but for the tune and the `locked` notes.

    A locked note is named by its voice and its start. A note that is tied into or out of a
    passage is kept whole.
    """
    reading = _transposed(reading, options.transpose)
    original, tune = _in_choir(reading.piece, options.choir), options.tune_voice(0)
    passages = joined(parse_passages(original, options.redo or "", "--redo"))
    if absent := [VOICES[v] for v in CHOIRS[original.choir] if not original.voices[v]]:
        remedy = "give --choir sab" if absent == ["tenor"] else "leave out --redo, or use --keep"
        raise UserError(f"--redo needs a whole setting, and it has no {absent[0]}; {remedy}")

    def is_redone(voice: int, note: Note) -> bool:
        is_inside = any(start <= note.start and note.end <= end for start, end in passages)
        return is_inside and voice != tune and (voice, note.start) not in locked

    kept, spans = reopened(original, is_redone)
    if not any(spans):
        raise UserError(f"--redo {options.redo}: no whole note of the other voices lies there")
    given = with_chords(kept, options.chords)
    remark = f"wrote {options.redo} anew under the {VOICES[tune]}, and kept every other note"
    return _prepared(_remarked(reading, original, remark), given, spans, options, original)


def _tune_over_figures(source: Source, tune: str | None, overrides: Overrides) -> Reading | None:
    """Read a tune over a figured bass, which lacks only its inner voices; else give None."""
    with suppress(UserError):
        reading = read_choir(source, tune, overrides, to_complete=True)
        if _has_figures(reading.piece) and not all(reading.piece.voices):
            return reading
    return None


def prepare(file: File, options: HarmonizeOptions) -> PreparedTask:
    """Read a file and settle everything but the new notes. It needs neither model nor corpus."""
    source, overrides = Source.of(file), Overrides(options.key, options.metre, options.fermatas)
    if options.keep or options.redo:
        reading = read_choir(source, options.tune, overrides, to_complete=options.keep)
        with source.naming_errors():
            return (for_redoing if options.redo else for_sketch)(reading, options)
    reading = read_melody(source, options.part, options.tune, overrides)
    sketch = None
    if len(reading.parts) == 2 and not (options.part or options.voice):
        sketch = _tune_over_figures(source, options.tune, overrides)
    with source.naming_errors():
        return for_sketch(sketch, options) if sketch else for_tune(reading, options)
