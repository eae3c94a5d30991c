"""A chorale as BachBot's tokens.

Each sixteenth-note frame is a fermata token if it lies under one, a (pitch, tied) token for each
voice, and a delimiter. The paper sorts a frame's notes by pitch and leaves out silent voices;
here each voice keeps its place and a rest has a token, so that no voice is lost.
"""

from typing import NamedTuple

import numpy as np

from generator.music.grid import REST, to_grid
from generator.music.key import Key
from generator.music.metre import SIXTEENTH
from generator.music.piece import Piece
from generator.music.task import VOICE_LETTERS

LOWEST, HIGHEST = 31, 86  # the compass of the chorales in C major and A minor
START, END, DELIMITER, FERMATA, SILENT, FIRST_NOTE = range(6)
VOCABULARY = (
    *("START", "END", "|", "fermata", "rest"),
    *(f"{pitch}{tie}" for pitch in range(LOWEST, HIGHEST + 1) for tie in ("", "~")),
)


class TokenFrames(NamedTuple):
    """`notes` holds tokens shaped (frames, 4), soprano first; `fermatas` has a flag a frame."""

    notes: np.ndarray
    fermatas: np.ndarray


def shift_to_home(key: Key) -> int:
    """Count the semitones, from -5 to 6, that take a key to C major or A minor."""
    return ((9 if key.is_minor else 0) - key.pitch_class + 5) % 12 - 5


def note_tokens(pitches: np.ndarray, struck: np.ndarray) -> np.ndarray:
    """Encode MIDI pitches. One outside the compass is read as its nearest octave inside it."""
    below, above = (LOWEST - pitches).clip(min=0), (pitches - HIGHEST).clip(min=0)
    inside = pitches + (below + 11) // 12 * 12 - (above + 11) // 12 * 12
    return np.where(pitches == REST, SILENT, FIRST_NOTE + 2 * (inside - LOWEST) + ~struck)


def pitches_of(tokens: np.ndarray) -> np.ndarray:
    return np.where(tokens >= FIRST_NOTE, LOWEST + (tokens - FIRST_NOTE) // 2, REST)


def is_struck(tokens: np.ndarray) -> np.ndarray:
    return (tokens >= FIRST_NOTE) & ((tokens - FIRST_NOTE) % 2 == 0)


def tie_after(tokens: np.ndarray) -> np.ndarray:
    """Give the token that goes on with each note or rest."""
    return tokens + is_struck(tokens)


def frames_of(piece: Piece) -> TokenFrames:
    """Encode the piece as written, moved to C major or A minor."""
    grid = to_grid(piece)
    moved = np.where(grid.pitches == REST, REST, grid.pitches + shift_to_home(piece.key))
    ticks = np.arange(len(moved)) * SIXTEENTH
    fermatas = np.zeros(len(moved), bool)
    for close in piece.fermatas:
        fermatas |= (ticks >= close.start) & (ticks < close.end)
    return TokenFrames(note_tokens(moved, grid.struck), fermatas)


def voice_order(order: str) -> list[int]:
    """List the voices in the order of a frame: "BTAS" is bass first."""
    return [VOICE_LETTERS.index(letter) for letter in order]


def to_tokens(frames: TokenFrames, order: str = VOICE_LETTERS) -> np.ndarray:
    rows = np.pad(frames.notes[:, voice_order(order)], ((0, 0), (1, 1)))
    rows[:, 0], rows[:, -1] = FERMATA, DELIMITER
    present = np.ones(rows.shape, bool)
    present[:, 0] = frames.fermatas
    return np.concatenate([[START], rows[present], [END]])


def from_tokens(tokens: np.ndarray, order: str = VOICE_LETTERS) -> TokenFrames:
    """Invert `to_tokens`."""
    notes = tokens[tokens >= SILENT].reshape(-1, len(order))[:, np.argsort(voice_order(order))]
    fermatas = np.zeros(len(notes), bool)
    fermatas[np.cumsum(tokens == DELIMITER)[tokens == FERMATA]] = True
    return TokenFrames(notes, fermatas)


def encode(piece: Piece, order: str = VOICE_LETTERS) -> np.ndarray:
    return to_tokens(frames_of(piece), order)
