"""A performance as sound: the sum of its notes from a bank, at an even loudness, as MP3."""

from dataclasses import replace

import lameenc
import numpy as np

from generator.music.piece import Piece
from generator.render.bank import RATE, Bank
from generator.render.performance import DEFAULT_TEMPO, Performance, perform

KILOBITS = 96
LOUDNESS, CEILING = -20.0, -1.5  # decibels below full scale: RMS, and the highest peak
# What LAME and a decoder together put before the first sample, with no header to declare it.
ENCODER_DELAY = 1105
_BACKGROUND = 0.25
_BLOCK = RATE // 10


def mix(performance: Performance, bank: Bank) -> np.ndarray:
    """Stereo samples at the bank's own level."""
    sound = np.zeros((round(performance.seconds * RATE), 2), np.float32)
    for played in performance.notes:
        start, held = round(played.start * RATE), round((played.end - played.start) * RATE)
        note = bank.note(played.pitch, held + len(bank.release)) * np.float32(played.gain)
        note[held:] *= bank.release[: max(0, len(note) - held)]
        sound[start : start + len(note)] += note
    return sound


def levelled(sound: np.ndarray) -> np.ndarray:
    """16-bit samples at `LOUDNESS`, or as near as the highest peak allows. Changes `sound`."""
    blocks = sound[: len(sound) // _BLOCK * _BLOCK].reshape(-1, 2 * _BLOCK)
    power = np.einsum("ij,ij->i", blocks, blocks) / (2 * _BLOCK)
    if power.any():
        # Rests do not count, or a piece with many would be played louder.
        level = np.sqrt(power[power > power.mean() / 10].mean())
        peak = max(sound.max(), -sound.min())
        sound *= 32767 * min(10 ** (LOUDNESS / 20) / level, 10 ** (CEILING / 20) / peak)
    return sound.astype(np.int16)


def encode(samples: np.ndarray) -> bytes:
    """Constant-bitrate MP3 with no tag. It starts a little way in, so that no note comes late."""
    encoder = lameenc.Encoder()
    encoder.set_in_sample_rate(RATE)
    encoder.set_out_sample_rate(RATE)
    encoder.set_channels(2)
    encoder.set_bit_rate(KILOBITS)
    encoder.set_quality(7)
    encoder.silence()
    return bytes(encoder.encode(samples[ENCODER_DELAY:].tobytes()) + encoder.flush())


def to_mp3(
    piece: Piece, bank: Bank, tempo: float = DEFAULT_TEMPO, forward: int | None = None
) -> bytes:
    """With a voice `forward`, the others are 12 dB softer, for rehearsal."""
    performance = perform(piece, tempo)
    if forward is not None:
        notes = (
            n._replace(gain=1 if n.voice == forward else _BACKGROUND) for n in performance.notes
        )
        performance = replace(performance, notes=tuple(notes))
    return encode(levelled(mix(performance, bank)))
