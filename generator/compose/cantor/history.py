"""A fixed-size summary of the notes so far, updated frame by frame."""

import numpy as np

from generator.music.grid import REST

# Rows of a summary, each with a column for every voice. The first six hold pitches.
LAST, EARLIER, EARLIEST, HIGHEST, LOWEST, ECHO, HELD, SPAN, ECHO_LENGTH, ECHO_STRUCK = range(10)
PITCH_ROWS = slice(0, 6)
AGES = slice(10, 13)  # twelve numbers: frames since each degree last sounded in any voice
MOVES = slice(13, 16)  # semitones into the last three notes that were struck, the latest first
LENGTHS = slice(16, 18)  # frames of the two notes before the last
CHORDS = slice(18, 20)  # degrees, or REST, an eighth and a beat before the last frame
ROWS = 20

MEMORY = 320  # frames
_LAGS = np.arange(12, MEMORY, 4)
_NEAREST_FIRST = np.arange(len(_LAGS), dtype=np.int16)[::-1, None, None]
_CAP = 100


class History:
    """One row for each piece in progress.

    LAST is the previous frame's pitch and EARLIER the different one before it; HELD counts the
    frames since LAST was struck and SPAN since it was reached. ECHO is how the voice went on the
    last time that it sang a figure like its last ECHO_LENGTH notes, which lets a tune quote itself.
    """

    def __init__(self, tonics: np.ndarray) -> None:
        self.tonics = tonics
        self.summary = np.zeros((len(tonics), ROWS, 4), np.int8)
        self.summary[:, PITCH_ROWS] = REST
        self.summary[:, AGES] = _CAP
        self.summary[:, CHORDS] = REST
        self._pitches = np.full((MEMORY, len(tonics), 4), REST, np.int8)
        # An interval is doubled, and its last bit says whether a note was struck.
        self._moves = np.full((MEMORY, len(tonics), 4), 999, np.int16)
        self._matches = np.zeros((len(_LAGS), len(tonics), 4), np.int16)
        self._frame = 0

    def keep(self, rows: np.ndarray) -> None:
        """Go on with these rows, which may repeat."""
        self.tonics, self.summary = self.tonics[rows], self.summary[rows]
        self._pitches, self._moves = self._pitches[:, rows], self._moves[:, rows]
        self._matches = self._matches[:, rows]

    def advance(self, pitches: np.ndarray, struck: np.ndarray) -> None:
        """Take in one frame, whose arrays are shaped (rows, voices)."""
        now = self.summary
        self._shift_notes(pitches, struck)
        sounding, moved = pitches != REST, pitches != now[:, LAST]
        passed = moved & (now[:, LAST] != REST)
        now[:, EARLIEST] = np.where(passed, now[:, EARLIER], now[:, EARLIEST])
        now[:, EARLIER] = np.where(passed, now[:, LAST], now[:, EARLIER])
        now[:, LAST] = pitches
        now[:, HIGHEST] = np.maximum(now[:, HIGHEST], pitches)
        lower = sounding & ((now[:, LOWEST] == REST) | (pitches < now[:, LOWEST]))
        now[:, LOWEST] = np.where(lower, pitches, now[:, LOWEST])
        now[:, HELD] = np.where(moved | struck, 1, np.minimum(now[:, HELD] + 1, _CAP))
        now[:, SPAN] = np.where(moved, 1, np.minimum(now[:, SPAN] + 1, _CAP))
        ages = np.minimum(now[:, AGES] + 1, _CAP).reshape(len(now), 12)
        rows, voices = np.nonzero(sounding)
        ages[rows, (pitches[rows, voices] - self.tonics[rows]) % 12] = 0
        now[:, AGES] = ages.reshape(-1, 3, 4)
        self._follow_echoes(pitches, struck)

    def _shift_notes(self, pitches: np.ndarray, struck: np.ndarray) -> None:
        now = self.summary
        rows, voices = np.nonzero(struck)
        last = now[rows, LAST, voices]
        move = (pitches[rows, voices] - last) * (last != REST)
        for kept, latest in ((MOVES, move), (LENGTHS, now[rows, HELD, voices])):
            now[rows, kept, voices] = np.column_stack([latest, now[rows, kept, voices][:, :-1]])
        earlier = self._pitches[[(self._frame - 2) % MEMORY, (self._frame - 4) % MEMORY]]
        degrees = np.where(earlier == REST, REST, (earlier - self.tonics[:, None]) % 12)
        now[:, CHORDS] = degrees.swapaxes(0, 1)

    def _follow_echoes(self, pitches: np.ndarray, struck: np.ndarray) -> None:
        """Match the latest notes against each earlier place, a whole number of beats back."""
        now, then = self._frame % MEMORY, (self._frame - _LAGS) % MEMORY
        self._moves[now] = 2 * (pitches - self._pitches[now - 1]) + struck
        self._pitches[now] = pitches
        self._frame += 1
        alike = self._moves[then] == self._moves[now]
        literal = self._pitches[then] == self._pitches[now]
        # A note at the same pitch counts twice as much as one in a sequence. A slip halves the
        # match rather than ending it, so that an ornament does not lose the place.
        gains = (alike & struck).view(np.int8) + (literal & struck)
        self._matches = np.minimum((self._matches + gains) >> ~(alike | literal), 40)
        ranked = (self._matches << 7 | _NEAREST_FIRST).max(0)
        lengths, lags = ranked >> 7, _LAGS[-1 - (ranked & 127)]
        move = np.take_along_axis(self._moves, ((self._frame - lags) % MEMORY)[None], 0)[0]
        echo = pitches + (move >> 1)
        found = (lengths >= 4) & (pitches != REST) & (abs(move >> 1) <= 12) & (abs(echo - 60) < 30)
        self.summary[:, ECHO] = np.where(found, echo, REST)
        self.summary[:, ECHO_STRUCK] = found & move
        self.summary[:, ECHO_LENGTH] = lengths // 2


def summaries(pitches: np.ndarray, struck: np.ndarray, tonics: np.ndarray) -> np.ndarray:
    """Map finished pieces, (batch, frames, voices), to the summary before each frame."""
    history = History(tonics)
    found = np.empty((*pitches.shape[:2], ROWS, 4), np.int8)
    for frame in range(pitches.shape[1]):
        found[:, frame] = history.summary
        history.advance(pitches[:, frame], struck[:, frame])
    return found
