"""What the page shows of a work, and the files that it hands out."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, Literal

from generator.errors import UserError
from generator.harmonize.summary import summarize
from generator.music.chords.numerals import parse_numeral
from generator.music.faults import Fault
from generator.music.key import pitch_class
from generator.music.piece import Piece
from generator.music.rules import find_faults
from generator.readers.melody import list_tunes
from generator.render.engraving import to_svgs
from generator.render.toolkit import Toolkit
from generator.site.timeline import CHORALE_BANK, timeline
from generator.studio.opening import shown_piece
from generator.studio.work import Work

# The controls that stand for the flags which remarks name.
_CONTROLS = {
    "--choir sab": "SAB", "--chords": "“Chords”", "--fermatas": "“Phrase ends”",
    "--keep": "“Keep the file’s other notes”", "--key": "“Written in”", "--metre": "“Metre”",
    "--part": "“Part”", "--redo": "“Other versions”", "--transpose": "a change of “Key”",
    "--tune": "“Which tune”", "--voice": "“Tune in”",
}  # fmt: skip
_LOWEST_TREBLE = 55  # G3
_USUAL_CHORDS = {
    False: ("I", "ii", "iii", "IV", "V", "V7", "vi", "vii°6", "V/V", "V7/IV", "V/vi"),
    True: ("i", "ii°6", "III", "iv", "V", "V7", "VI", "VII", "vii°6", "I", "IV"),
}


def naming_controls(message: str) -> str:
    """Put the page's controls in the place of the command's flags."""
    message = re.sub(r" \(--\w+\)", "", message)
    return re.sub(r"--choir sab|--\w+", lambda flag: _CONTROLS.get(flag[0], flag[0]), message)


def faults_of(work: Work) -> list[Fault]:
    setting = work.setting
    return find_faults(setting.asked, work.choices.strict, setting.tune) if setting else []


def _rows(summary: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Take the command's summary apart into names and texts."""
    for name, _, text in (line.partition(":") for line in summary):
        yield name, " ".join(text.split())


def _remarks(work: Work) -> Iterator[str]:
    if not work.setting or work.setting.made:
        yield from (text for name, text in _rows(work.prepared.summary) if name == "note")
    if work.setting:
        yield from work.setting.remarks


def _understood(work: Work, piece: Piece) -> dict[str, Any]:
    """Say what was read, and list what else could be chosen."""
    summary, reading = dict(_rows(summarize(piece, "", ()))), work.reading
    is_checked = work.setting and not work.setting.made
    written = piece.transposed(-work.choices.transpose) if is_checked else reading.piece
    return {
        "key": str(piece.key),
        "writtenKey": str(written.key),
        "metre": summary["metre"],
        "phraseEnds": summary["phrase ends"],
        "part": reading.part,
        "parts": reading.parts,
        "hasVoices": len(reading.parts) > 1 or reading.part.endswith("top line"),
        "tunes": list_tunes(work.source),
        "keys": [[by, str(written.transposed(by).key)] for by in range(6, -7, -1)],
        "remarks": [naming_controls(text[:1].upper() + text[1:]) for text in _remarks(work)],
    }


def _usual_chords(piece: Piece) -> Iterator[tuple[str, list[int]]]:
    for numeral in _USUAL_CHORDS[piece.key.is_minor]:
        with suppress(ValueError):
            tones, _ = parse_numeral(numeral, piece.key)
            yield numeral, list(map(pitch_class, tones.spellings))


def view(
    work: Work, layout: Literal["wide", "narrow"], tempo: float, toolkit: Toolkit
) -> dict[str, Any] | None:
    """Describe a work for site_templates/studio/stage.js; give None if it has no notes yet."""
    piece = shown_piece(work)
    if piece is None:
        return None
    faults = faults_of(work)
    is_treble = all(note.pitch >= _LOWEST_TREBLE for note in piece.voices[0])
    return {
        "title": piece.title,
        "understood": _understood(work, piece),
        "score": to_svgs(piece, [layout], toolkit=toolkit, high=is_treble or None)[0],
        "timeline": timeline(piece, tempo, faults) | {"bank": CHORALE_BANK},
        "bars": [[n, b.start, b.end] for n, b in zip(piece.bar_numbers, piece.bars, strict=True)],
        "phrases": piece.phrases,
        "notes": [
            [[note.start, note.end, note.pitch, note.name, *piece.place(note.start)] for note in v]
            for v in piece.voices
        ],
        "chords": list(_usual_chords(piece)),
        "verses": piece.verses,
        "faults": [
            [fault.tick, fault.voices[0], fault.is_error, str(fault), fault.explanation]
            for fault in faults
        ],
    }


def piece_to_hand_out(work: Work) -> Piece:
    if piece := shown_piece(work):
        return piece
    raise UserError("there are no notes yet; play some on the keyboard first")
