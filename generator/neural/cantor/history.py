"""What a musician keeps in mind of the notes so far, brought up to date frame by frame."""

import numpy as np

from generator.music.grid import REST

# Rows of a summary, each with a column for every voice. The first six hold pitches.
LAST, EARLIER, EARLIEST, HIGHEST, LOWEST, ECHO, HELD, SPAN, ECHO_LENGTH, ECHO_STRUCK = range(10)
PITCH_ROWS = slice(0, 6)
AGES = slice(10, 13)  # twelve numbers: frames since each degree last sounded in any voice
ROWS = 13

MEMORY = 320  # frames
_LAGS = np.arange(12, MEMORY, 4)
_CAP = 100


class History:
    """One row for each piece in progress.

    LAST is the previous frame's pitch and EARLIER the different one before it; HELD counts the
    frames since LAST was struck and SPAN since it was reached. ECHO is how the voice went on the
    last time that it sang the same ECHO_LENGTH notes, which lets a tune return to a phrase.
    """

    def __init__(self, tonics: np.ndarray) -> None:
        self.tonics = tonics
        self.summary = np.zeros((len(tonics), ROWS, 4), np.int8)
        self.summary[:, PITCH_ROWS] = REST
        self.summary[:, AGES] = _CAP
        # A pitch is doubled and its last bit says whether it was struck.
        self._ring = np.full((MEMORY, len(tonics), 4), 2 * REST, np.int16)
        self._matches = np.zeros((len(_LAGS), len(tonics), 4), np.int16)
        self._frame = 0

    def keep(self, rows: np.ndarray) -> None:
        """Go on with these rows, which may repeat."""
        self.tonics, self.summary = self.tonics[rows], self.summary[rows]
        self._ring, self._matches = self._ring[:, rows], self._matches[:, rows]

    def advance(self, pitches: np.ndarray, struck: np.ndarray) -> None:
        now = self.summary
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
        self._follow_echoes((2 * pitches + struck).astype(np.int16), struck)

    def _follow_echoes(self, tokens: np.ndarray, struck: np.ndarray) -> None:
        same = self._ring[(self._frame - _LAGS) % MEMORY] == tokens
        # A slip halves the match rather than ending it, so that an ornament does not lose the place.
        self._matches = np.minimum((self._matches + (same & struck)) >> ~same, 31)
        self._ring[self._frame % MEMORY] = tokens
        self._frame += 1
        ranked = (self._matches << 7 | np.arange(len(_LAGS), dtype=np.int16)[::-1, None, None]).max(
            0
        )
        lags = _LAGS[len(_LAGS) - 1 - (ranked & 127)]
        echo = np.take_along_axis(self._ring, ((self._frame - lags) % MEMORY)[None], 0)[0]
        lengths = ranked >> 7
        self.summary[:, ECHO] = np.where(lengths >= 3, echo >> 1, REST)
        self.summary[:, ECHO_STRUCK] = (lengths >= 3) & echo
        self.summary[:, ECHO_LENGTH] = lengths


def summaries(pitches: np.ndarray, struck: np.ndarray, tonics: np.ndarray) -> np.ndarray:
    """For a batch of finished pieces, the summary as it stood before each frame."""
    history = History(tonics)
    found = np.empty((*pitches.shape[:2], ROWS, 4), np.int8)
    for frame in range(pitches.shape[1]):
        found[:, frame] = history.summary
        history.advance(pitches[:, frame], struck[:, frame])
    return found
