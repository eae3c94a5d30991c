"""The harmony that a piece's chord labels ask for, as notes over stretches of time."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Literal, NamedTuple

from generator.music.chords.figured_bass import parse_figures, transposed_figures
from generator.music.chords.numerals import parse_numeral
from generator.music.chords.qualities import ChordTones
from generator.music.chords.symbols import parse_symbol
from generator.music.key import Key, pitch_class, printable, spelling_name
from generator.music.piece import BASS, ChordLabel, Note, Piece

# Where labels of several kinds share a tick, the last of these counts.
_PRECEDENCE = ("figures", "symbol", "numeral")


class RequestedChord(NamedTuple):
    """A chord that is asked for from the tick `start` up to `end`.

    `spellings` and `pitch_classes` are its notes, in the same order. The rest are pitch classes:
    `essential` must sound, the most needed first, and `bass` is None where any inversion will do.
    Figures and augmented sixths name no `root`.
    """

    start: int
    end: int
    label: ChordLabel
    spellings: tuple[int, ...]
    pitch_classes: tuple[int, ...]
    bass: int | None
    essential: tuple[int, ...]
    root: int | None = None


def label_kind(text: str) -> Literal["symbol", "numeral"]:
    """Tell a Roman numeral from a chord symbol. Raise ValueError if the text is neither."""
    with suppress(ValueError):
        parse_numeral(text, Key(0))
        return "numeral"
    with suppress(ValueError):
        parse_symbol(text)
        return "symbol"
    raise ValueError(
        f"{text!r} is not a chord; write a symbol like 'Em7' or 'D/F#', "
        "or a Roman numeral like 'IV' or 'V65/V'"
    )


def transposed_labels(piece: Piece, fifths: int) -> tuple[ChordLabel, ...]:
    """Return the labels that `piece` has when it moves by `fifths`: symbols, figures and keys."""

    def moved(label: ChordLabel) -> ChordLabel:
        prefix, colon, numeral = label.text.rpartition(":")
        with suppress(ValueError):  # what is not understood stays, to be named by its bar
            if label.kind == "numeral" and colon:
                key = Key.parse(prefix)
                mode = "" if key.mode == "major" else "m" if key.mode == "minor" else f" {key.mode}"
                tonic = key.tonic + printable(key.signature + fifths) - key.signature
                return label._replace(text=f"{spelling_name(tonic)}{mode}:{numeral}")
            if label.kind == "figures" and (bass := _bass_at(piece, label.tick)):
                signature = piece.bars[piece.bar_index(label.tick)].signature
                text = transposed_figures(label.text, bass.spelling, signature, fifths)
                return label._replace(text=text)
        return label.transposed(fifths)

    return tuple(map(moved, piece.chord_labels)) if fifths else piece.chord_labels


def _bass_at(piece: Piece, tick: int) -> Note | None:
    return piece.note_at(len(piece.voices) - 1, tick)


def _unfigured(piece: Piece) -> Iterable[ChordLabel]:
    """Give 5/3 to the bass notes on beats. A quick note between beats passes, and gets nothing."""
    for note in piece.voices[BASS]:
        beat = piece.bars[piece.bar_index(note.start)].beat
        if piece.place(note.start)[1] % 1 == 0 or note.duration >= beat:
            yield ChordLabel(note.start, "5/3", "figures")


def _labels(piece: Piece) -> list[ChordLabel]:
    """List the one label that counts at each tick, in order."""
    labels = sorted(piece.chord_labels, key=lambda label: _PRECEDENCE.index(label.kind))
    if labels and labels[0].kind == "figures" and len(piece.voices) > BASS:
        labels = [*_unfigured(piece), *labels]
    return sorted({label.tick: label for label in labels if label.tick < piece.length}.values())


def _request(label: ChordLabel, end: int, tones: ChordTones) -> RequestedChord:
    root, bass = (None if note is None else pitch_class(note) for note in (tones.root, tones.bass))
    classes, essential = (tuple(map(pitch_class, n)) for n in (tones.spellings, tones.essential))
    return RequestedChord(label.tick, end, label, tones.spellings, classes, bass, essential, root)


def requested_chords(piece: Piece) -> tuple[list[RequestedChord], list[str]]:
    """Read `piece.chord_labels`. Return the chords in order, and a sentence for each problem.

    A chord lasts until the next label, but a numeral no longer than its bar, and figures no
    longer than their bass note. "N.C.", an empty label and a figured bass's dash only end the
    chord before. A numeral's key prefix holds for the numerals that follow.
    """
    labels, key = _labels(piece), piece.key
    chords, problems = [], []
    for label, following in zip(labels, [*labels[1:], None], strict=False):
        end = following.tick if following else piece.length
        bar, tones = piece.bars[piece.bar_index(label.tick)], None
        if not label.text.strip(" -_\N{EN DASH}\N{EM DASH}"):
            continue
        try:
            if label.kind == "symbol":
                tones = parse_symbol(label.text).tones
            elif label.kind == "numeral":
                tones, key = parse_numeral(label.text, key)
                end = min(end, bar.end)
            elif bass := _bass_at(piece, label.tick):
                tones = parse_figures(label.text, bass.spelling, bar.signature)
                end = min(end, bass.end)
            else:
                raise ValueError(f"the figures {label.text!r} have no bass note")
        except ValueError as error:
            problems.append(f"In bar {piece.place(label.tick)[0]}, {error}.")
        if tones:
            chords.append(_request(label, end, tones))
    return chords, problems
