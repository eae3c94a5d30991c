"""Transcribing a sample as a piece. The tokens hold no key, spelling, metre or bar line."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from generator.compose.bachbot.encoding import TokenFrames, is_struck, pitches_of
from generator.music.grid import REST, runs
from generator.music.key import Key
from generator.music.metre import QUARTER, SIXTEENTH, Metre, regular_bars
from generator.music.motion import out_of_range
from generator.music.piece import SOPRANO, VOICES, Note, PhraseEnd, Piece, Voice
from generator.music.spelling import spell
from generator.music.tonality import find_key

METRES = (Metre(4, 4), Metre(3, 4))
BEAT = QUARTER // SIXTEENTH
# Of the notes of two beats or more, and of the fermatas, the share that begins on each beat
# of the bar in the training chorales. benchmarks/fit_bachbot.py fits these three tables.
LONG_NOTES = {4: (0.583, 0.024, 0.368, 0.025), 3: (0.864, 0.106, 0.03)}
FERMATAS = {4: (0.302, 0.004, 0.661, 0.034), 3: (0.867, 0.031, 0.102)}
PICKUPS = {4: (0.234, 0.003, 0.005, 0.626), 3: (0.074, 0.003, 0.047)}  # by the first note's beat
LONG_NOTE_WEIGHT = 0.3  # voices move together, so their long notes are not separate witnesses
USUAL_SIGNATURES = range(-3, 4)


class MetreEstimate(NamedTuple):
    """`pickup` is in ticks. `misplaced` counts the fermatas that begin off a strong beat."""

    metre: Metre
    pickup: int
    misplaced: int


def estimate_metre(long_notes: np.ndarray, fermatas: np.ndarray) -> MetreEstimate:
    """Choose metre and pickup by naive Bayes, given the frames where these events begin."""

    def likelihood(choice: tuple[Metre, int]) -> float:
        count, first = choice[0].count, choice[1]

        def evidence(frames: np.ndarray, shares: dict[int, tuple[float, ...]]) -> float:
            return np.log(count * np.take(shares[count], (frames // BEAT + first) % count)).sum()

        held = LONG_NOTE_WEIGHT * evidence(long_notes, LONG_NOTES)
        return np.log(PICKUPS[count][first]) + evidence(fermatas, FERMATAS) + held

    metre, first = max(((m, beat) for m in METRES for beat in range(m.count)), key=likelihood)
    places = (fermatas + first * BEAT) % (metre.count * BEAT)
    strong = (0, 2 * BEAT) if metre.count == 4 else (0,)
    return MetreEstimate(
        metre, -first % metre.count * QUARTER, int((~np.isin(places, strong)).sum())
    )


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
class Transcription:
    """A sample as it sounds, in the network's own key.

    `pitches` and `struck` are (frames, 4), and `closes` are the fermatas as spans of frames.
    """

    pitches: np.ndarray
    struck: np.ndarray
    closes: list[tuple[int, int]]
    key: Key
    timing: MetreEstimate

    @property
    def length(self) -> int:
        """In ticks, with the last chord held for as long as its bar needs."""
        metre, pickup, _ = self.timing
        sounding = len(self.pitches) * SIXTEENTH
        # A last bar either makes up for the pickup or is whole.
        return sounding + min(-sounding % metre.length, (pickup - sounding) % metre.length)

    @property
    def bars(self) -> int:
        """Written bars, without the pickup."""
        return -((self.timing.pickup - self.length) // self.timing.metre.length)

    def _moved(self, semitones: int) -> np.ndarray:
        return np.where(self.pitches == REST, REST, self.pitches + semitones)

    def _fit(self, key: Key) -> tuple[int, int]:
        """Count the frames out of range in `key`, and the semitones to it, the better way round."""
        up = (key.pitch_class - self.key.pitch_class) % 12
        return min(
            (sum(out_of_range(v, line).sum() for v, line in enumerate(self._moved(shift).T)), shift)
            for shift in (up, up - 12)
        )

    def singable_key(self, rng: np.random.Generator) -> Key:
        """Choose one of the usual keys in which the voices stay best within their ranges."""
        offset = self.key.tonic - self.key.signature
        keys = [Key(int(s) + offset, self.key.mode) for s in rng.permutation(USUAL_SIGNATURES)]
        return min(keys, key=lambda key: self._fit(key)[0])

    def written_in(self, key: Key) -> Piece:
        extra = ((0, self.length // SIXTEENTH - len(self.pitches)), (0, 0))
        pitches = np.pad(self._moved(self._fit(key)[1]), extra, "edge")
        closes = [PhraseEnd(start * SIXTEENTH, end * SIXTEENTH) for start, end in self.closes]
        closes[-1] = closes[-1]._replace(end=self.length)
        bars = regular_bars(self.timing.metre, self.length, key.signature, self.timing.pickup)
        return Piece(_voices(pitches, np.pad(self.struck, extra), key), key, bars, tuple(closes))


def transcribe(frames: TokenFrames) -> Transcription | None:
    """Find a sample's key, metre and phrases, or None if its voices never all sound together."""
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
    timing = estimate_metre(np.array(long_notes, int), np.array(closes)[:, 0])
    return Transcription(
        pitches, struck, closes, find_key(_voices(pitches, struck, Key(0))), timing
    )
