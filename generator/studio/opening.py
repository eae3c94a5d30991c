"""Opening a file, and following the visitor's corrections and choices."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from generator.errors import UserError
from generator.harmonize.compass import OFF_THE_KEYBOARD
from generator.music.chords import transposed_labels
from generator.music.codec import piece_to_json
from generator.music.piece import VOICES, ChordLabel, Piece
from generator.readers.finishing import PIANO
from generator.readers.melody import read_choir
from generator.readers.text import decode_text
from generator.studio.sources import Origin, entered_piece
from generator.studio.work import Setting, Work

LARGEST_EDITED = 30_000  # bytes of ABC that open in the editor and travel in a link
READING_CHOICES = {"part", "tune", "key", "metre", "fermatas"}


def _transposed(piece: Piece, semitones: int) -> Piece:
    moved = piece.transposed(semitones)
    if any(note.pitch not in PIANO for voice in moved.voices for note in voice):
        raise UserError(OFF_THE_KEYBOARD)
    return replace(moved, chord_labels=transposed_labels(piece, moved.key.tonic - piece.key.tonic))


def as_written(work: Work) -> Work:
    """Show all the voices of the file, as `check` reads them."""
    reading = read_choir(work.source, work.choices.options.tune, work.choices.overrides)
    if sum(map(bool, reading.piece.voices)) < 2:
        raise UserError(f"{work.source.name}: it has one voice only; Harmonize writes the others")
    piece = _transposed(reading.piece, work.choices.transpose)
    tune = work.choices.options.tune_voice(0)
    return replace(work, setting=Setting(piece, tune, remarks=reading.remarks))


def tune_alone(work: Work) -> Work:
    return replace(work, setting=None)


def _is_for_choir(setting: Setting) -> bool:
    """Tell three or four real voices from a tune with an accompaniment, or with a few chords."""
    sung = [sum(note.duration for note in voice) for voice in setting.piece.voices]
    is_whole = not any("beyond four voices" in remark for remark in setting.remarks)
    return is_whole and sum(2 * ticks > max(sung) for ticks in sung) > 2


def read_afresh(work: Work) -> Work:
    """Show a choir's score as it is written, and of anything else the tune."""
    with suppress(UserError):
        written = as_written(work)
        if written.setting and _is_for_choir(written.setting):
            return written
    return tune_alone(work)


def opened(work: Work) -> Work:
    """Take a new file, or raise the command's own complaint. Short ABC becomes editable text."""
    data, name = work.source.data, work.origin.name
    _ = work.reading
    if name.lower().endswith(".abc") and len(data) <= LARGEST_EDITED:
        text = decode_text(data)
        work = replace(work, origin=Origin("abc", name, re.sub(r"\r+\n?", "\n", text)))
    return read_afresh(work)


def _moved_chords(chords: str, fifths: int) -> str:
    def moved(found: re.Match[str]) -> str:
        return ChordLabel(0, found[0]).transposed(fifths).text

    return re.sub(r"(?<==)[A-G][^\s,;]*", moved, re.sub(r"\s*=\s*", "=", chords))


def _in_new_key(work: Work, earlier: int) -> Work:
    """Move what has been made and asked from the transposition `earlier` to the chosen one."""
    choices, setting = work.choices, work.setting
    before = setting.piece if setting else work.reading.piece.transposed(earlier)
    after = _transposed(before, choices.transpose - earlier)
    fifths = after.key.tonic - before.key.tonic
    if setting:
        setting = replace(setting, piece=after, chords=_moved_chords(setting.chords, fifths))
    choices = replace(choices, chords=_moved_chords(choices.chords, fifths))
    return replace(work, choices=choices, setting=setting)


def choose(work: Work, changes: dict[str, Any]) -> Work:
    """Change some choices. A new key moves the setting, and a corrected reading sets it aside."""
    before = work
    if "tune" in changes:
        changes = dict.fromkeys([*READING_CHOICES, "chords"], "") | changes
    work = replace(work, choices=replace(work.choices, **changes))
    if work.file is None:
        return work
    if "transpose" in changes:
        work = _in_new_key(work, before.choices.transpose)
    if "tune" in changes:
        work = read_afresh(work)
    elif changes.keys() & READING_CHOICES:
        is_checked = work.setting and not work.setting.made and "part" not in changes
        work = as_written(work) if is_checked else tune_alone(work)
    if changes.keys() - {"strict", "seed"}:
        _ = work.prepared  # so that a choice which cannot be met is refused at once
    if work.setting and not work.setting.made:
        tune = work.choices.options.tune_voice(0)
        work = replace(work, setting=replace(work.setting, tune=tune))
    return work


def shown_piece(work: Work) -> Piece | None:
    """Give the setting, or else the notes that one would be made round."""
    if work.setting:
        return work.setting.printed
    if work.origin.kind == "notes":  # as entered, without the reader's trimming
        piece = entered_piece(work.origin.content)
        return piece and piece.transposed(work.choices.transpose)
    given = replace(work.prepared.task.given, chord_labels=work.prepared.labels)
    sung = tuple(filter(None, given.voices))
    return replace(given, voices=sung, choir="satb") if len(sung) == 1 else given


def for_link(work: Work) -> Work:
    """Replace a file, which may be large and say more than was meant, by its notes."""
    origin, setting, choices = work.origin, work.setting, work.choices
    if origin.kind in ("notes", "piece") or (
        origin.kind == "abc" and origin.content.count("X:") <= 1 and not setting
    ):
        return work
    piece = (
        setting.piece
        if setting
        else shown_piece(replace(work, choices=replace(choices, chords="")))
    )
    assert piece
    if setting and setting.made and not choices.keep and piece.voices[setting.tune]:
        credits = tuple(credit for credit in piece.credits if credit.role != "arranger")
        piece = replace(piece, voices=(piece.voices[setting.tune],), credits=credits, choir="satb")
        choices = replace(choices, voice=VOICES[setting.tune])
    choices = replace(
        choices, part="", tune="", key=str(piece.key), metre="", fermatas="", transpose=0
    )
    return Work(Origin("piece", "the link", piece_to_json(piece)), choices, setting)
