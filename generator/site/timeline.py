"""What a browser needs to play, follow and analyse a piece; read by assets/timeline.js."""

from collections.abc import Sequence
from typing import Any

from generator.music.faults import Fault
from generator.music.harmony import cadences, chords
from generator.music.piece import Piece
from generator.music.romantext import key_letter
from generator.render.follow import cues
from generator.render.performance import perform, quarters_a_minute

VERSION = 1
CHORALE_BANK, MELODY_BANK = "chorale", "melody"


def bank_name(piece: Piece) -> str:
    """Name the folder under banks/ that has the site's own sound for a piece."""
    return MELODY_BANK if len(piece.voices) == 1 else CHORALE_BANK


def _voice_names(piece: Piece) -> list[str]:
    """Name each of four voices, or give "" where the choir lacks it. A melody has none."""
    if len(piece.voices) == 1:
        return []
    return [name * bool(notes) for name, notes in zip(piece.voice_names, piece.voices, strict=True)]


def _numerals(piece: Piece) -> list[list[Any]]:
    """List each chord's tick, the key where it changes, numeral, figures and tonicized degree."""
    rows, key = [], None
    for chord in chords(piece):
        change = key_letter(chord.key) if chord.key != key else ""
        rows.append([chord.start, change, chord.numeral, chord.figure, chord.target])
        key = chord.key
    return rows


def timeline(piece: Piece, tempo: float, faults: Sequence[Fault] = ()) -> dict[str, Any]:
    """Describe a piece as JSON. Times are the MP3's seconds, to the millisecond."""
    played = perform(piece, tempo)
    clock = zip(played.clock.positions, played.clock.times, strict=True)
    return {
        "version": VERSION,
        "bank": bank_name(piece),
        "voices": _voice_names(piece),
        "seconds": round(played.seconds, 3),
        "tempo": quarters_a_minute(piece, tempo),
        "length": piece.length,
        "clock": [[position, round(time, 3)] for position, time in clock],
        "passes": played.passes,
        "phrases": [[round(start, 3), round(end, 3)] for start, end in played.phrases],
        "notes": [
            [note.voice, note.pitch, round(note.start, 3), round(note.end, 3), note.gain]
            for note in played.notes
        ],
        "cues": [[cue.id, round(cue.start, 3), round(cue.end, 3)] for cue in cues(piece, played)],
        "numerals": _numerals(piece),
        "cadences": [
            [cadence.start, cadence.kind, str(cadence.key)]
            for cadence in cadences(piece)
            if cadence.abbreviation
        ],
        "faults": [
            [fault.tick, fault.kind, [[voice, note.start] for voice, note in fault.notes(piece)]]
            for fault in faults
        ],
    }
