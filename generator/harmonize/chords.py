"""The chords that a user asks for: reading `--chords`, and naming those that were not met."""

import re
from collections.abc import Iterator
from dataclasses import replace

from generator.errors import UserError
from generator.harmonize.places import PLACE, span_of
from generator.music.chords import label_kind, requested_chords
from generator.music.piece import BASS, ChordLabel, Piece
from generator.music.task import Task

IGNORE = "ignore"
MOST_NAMED = 12


def _parse(piece: Piece, entry: str) -> ChordLabel:
    found = re.fullmatch(rf"({PLACE})=(.+)", entry)
    if not found:
        raise UserError(
            f'--chords {entry!r} is not a place and a chord; write "4=D 7:3=V7", or {IGNORE}'
        )
    try:
        kind = label_kind(found[2])
    except ValueError as error:
        raise UserError(f"--chords {found[1]}: {error}") from None
    return ChordLabel(span_of(piece, found[1], "--chords").start, found[2], kind)


def _end(piece: Piece, label: ChordLabel) -> int:
    """Let a chord last, within its bar, until a beat on which a given note is foreign to it."""
    bar = piece.bars[piece.bar_index(label.tick)]
    chords, _ = requested_chords(replace(piece, chord_labels=(label,)))
    for beat in range(bar.start - bar.offset, bar.end, bar.beat):
        notes = filter(None, (piece.note_at(voice, beat) for voice in range(len(piece.voices))))
        fits = all(note.pitch % 12 in chord.pitch_classes for note in notes for chord in chords)
        if beat > label.tick and not fits:
            return beat
    return bar.end


def chord_entries(text: str) -> list[str]:
    """Split `--chords` into its entries, such as "7:3=V7"."""
    return list(filter(None, re.split(r"[\s;]+|,(?=\s|\d+[:=]|$)", re.sub(r"\s*=\s*", "=", text))))


def with_chords(piece: Piece, text: str | None) -> Piece:
    """Lay the chords of `--chords` over the file's own, which go on where one of them ends."""
    entries = chord_entries(text or "")
    own = () if IGNORE in map(str.lower, entries) else piece.chord_labels
    asked = [_parse(piece, entry) for entry in entries if entry.lower() != IGNORE]
    labels = list(own)
    for label in sorted(asked, key=lambda label: label.tick):
        end = _end(piece, label)
        end = min([end, *(other.tick for other in own if other.tick > label.tick)])
        labels = [other for other in labels if other.tick < label.tick]
        labels += [other for other in own if other.tick >= end]
        labels.append(label)
        if end < piece.length and not any(other.tick == end for other in own):
            symbols = [other for other in own if other.tick < end and other.kind == "symbol"]
            labels.append(ChordLabel(end, symbols[-1].text if symbols else ""))
    return replace(piece, chord_labels=tuple(sorted(labels)))


def printed_labels(piece: Piece, own: tuple[ChordLabel, ...]) -> tuple[ChordLabel, ...]:
    """Choose the labels to print. A few stray ones would read as lasting until the next."""
    labels = tuple(label for label in piece.chord_labels if label.text)
    bars = {piece.place(label.tick)[0] for label in labels}
    in_every_bar = bars >= set(piece.bar_numbers) - {0}  # the pickup needs none
    kinds = {label.kind for label in own}
    return (
        labels
        if in_every_bar or "symbol" in kinds
        else tuple(label for label in labels if label.kind in kinds)
    )


def _unmet(task: Task, piece: Piece) -> Iterator[str]:
    for chord in requested_chords(task.given)[0]:
        made = {
            voice: note.pitch % 12
            for voice, spans in enumerate(task.open)
            if any(start <= chord.start < end for start, end in spans)
            and (note := piece.note_at(voice, chord.start))
        }
        bass = piece.note_at(BASS, chord.start)
        wrong_bass = bass and chord.bass not in (None, bass.pitch % 12)
        if made and (wrong_bass or not {*made.values()} <= {*chord.pitch_classes}):
            bar, beat = piece.place(chord.start)
            yield f"{chord.label.text} in bar {bar}" + (f", beat {beat:.3g}" if beat != 1 else "")


def unmet_chords(task: Task, piece: Piece) -> list[str]:
    """Say which asked chords the made voices do not sing where those chords begin."""
    unmet = list(_unmet(task, piece))
    more = f" and {len(unmet) - MOST_NAMED} more" if len(unmet) > MOST_NAMED else ""
    listed = "; ".join(unmet[:MOST_NAMED]) + more
    return [f"no faultless way was found to sing {listed}"] if unmet else []
