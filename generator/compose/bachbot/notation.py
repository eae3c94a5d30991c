"""A sample written out as a piece. The tokens hold no key, spelling, metre or bar line."""

from dataclasses import dataclass

import numpy as np

from generator.compose.bachbot.encoding import Frames, is_struck, pitches_of
from generator.compose.bachbot.metre_estimation import BEAT, Barring, find_barring
from generator.music.grid import REST, runs
from generator.music.key import Key
from generator.music.metre import SIXTEENTH, regular_bars
from generator.music.motion import out_of_range
from generator.music.piece import SOPRANO, VOICES, Note, PhraseEnd, Piece, Voice
from generator.music.spelling import spell
from generator.music.tonality import find_key

USUAL_SIGNATURES = range(-3, 4)


def _voices(pitches: np.ndarray, struck: np.ndarray, key: Key) -> tuple[Voice, ...]:
    spellings = spell(pitches, key)
    return tuple(
        tuple(
            Note(start * SIXTEENTH, (end - start) * SIXTEENTH, pitch, int(spellings[start, voice]))
            for start, end, pitch in runs(pitches[:, voice], struck[:, voice])
        )
        for voice in range(len(VOICES))
    )


@dataclass(frozen=True)
class Draft:
    """A sample as it sounds, in the network's own key. `closes` are spans of frames."""

    pitches: np.ndarray
    struck: np.ndarray
    closes: list[tuple[int, int]]
    key: Key
    barring: Barring

    @property
    def length(self) -> int:
        """In ticks, with the last chord held for as long as its bar needs."""
        metre, pickup, _ = self.barring
        sounding = len(self.pitches) * SIXTEENTH
        # A last bar either makes up for the pickup or is whole.
        return sounding + min(-sounding % metre.length, (pickup - sounding) % metre.length)

    @property
    def bars(self) -> int:
        """Written bars, without the pickup."""
        return -((self.barring.pickup - self.length) // self.barring.metre.length)

    def _moved(self, semitones: int) -> np.ndarray:
        return np.where(self.pitches == REST, REST, self.pitches + semitones)

    def _fit(self, key: Key) -> tuple[int, int]:
        """The frames out of range in `key`, and the semitones to it, in the better direction."""
        up = (key.pitch_class - self.key.pitch_class) % 12
        return min(
            (sum(out_of_range(v, line).sum() for v, line in enumerate(self._moved(shift).T)), shift)
            for shift in (up, up - 12)
        )

    def singable_key(self, rng: np.random.Generator) -> Key:
        """One of the usual keys in which the voices stay best within their ranges."""
        offset = self.key.tonic - self.key.signature
        keys = [Key(int(s) + offset, self.key.mode) for s in rng.permutation(USUAL_SIGNATURES)]
        return min(keys, key=lambda key: self._fit(key)[0])

    def written_in(self, key: Key) -> Piece:
        extra = ((0, self.length // SIXTEENTH - len(self.pitches)), (0, 0))
        pitches = np.pad(self._moved(self._fit(key)[1]), extra, "edge")
        closes = [PhraseEnd(start * SIXTEENTH, end * SIXTEENTH) for start, end in self.closes]
        closes[-1] = closes[-1]._replace(end=self.length)
        bars = regular_bars(self.barring.metre, self.length, key.signature, self.barring.pickup)
        return Piece(_voices(pitches, np.pad(self.struck, extra), key), key, bars, tuple(closes))


def draft_of(frames: Frames) -> Draft | None:
    """None if the four voices never sound together, which is no chorale at all."""
    pitches = pitches_of(frames.notes)
    full = np.flatnonzero((pitches != REST).all(1))
    if not len(full):
        return None
    kept = slice((pitches != REST).any(1).argmax(), full[-1] + 1)
    pitches, struck, marked = pitches[kept], is_struck(frames.notes)[kept], frames.fermatas[kept]
    lines = [runs(pitches[:, voice], struck[:, voice]) for voice in range(len(VOICES))]
    tune = lines[SOPRANO]
    closes = [(start, end) for start, end, _ in tune if marked[start] or start == tune[-1][0]]
    long_notes = [start for line in lines for start, end, _ in line if end - start >= 2 * BEAT]
    barring = find_barring(np.array(long_notes, int), np.array(closes)[:, 0])
    return Draft(pitches, struck, closes, find_key(_voices(pitches, struck, Key(0))), barring)
