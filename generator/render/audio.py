"""A performance as sound: the sum of its notes from a bank, at an even loudness, as MP3."""

import struct
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

import lameenc
import numpy as np

from generator.music.piece import Piece
from generator.render.bank import RATE, Bank
from generator.render.performance import DEFAULT_TEMPO, Performance, perform

KILOBITS = 96
LOUDNESS, CEILING = -20.0, -1.5  # decibels below full scale: RMS, and the highest peak
# What LAME puts before the first sample. The Info frame has a decoder drop its own delay.
ENCODER_DELAY = 576
_BACKGROUND = 0.25
_BLOCK = RATE // 10
_STRETCH = 120 * RATE  # frames mixed at a time, so that length costs no memory


def mix(
    performance: Performance, bank: Bank, first: int = 0, last: int | None = None
) -> np.ndarray:
    """Sum the notes at the bank's own level, from frame `first` to `last`: (frames, 2) float32."""
    length = round(performance.seconds * RATE)
    last = min(last or length, length)
    sound = np.zeros((last - first, 2), np.float32)
    # Longest first, so that the bank decodes each pitch once.
    for played in sorted(performance.notes, key=lambda note: note.start - note.end):
        start, held = round(played.start * RATE), round((played.end - played.start) * RATE)
        if start >= last or start + held + len(bank.release) <= first:
            continue
        frames = min(held + len(bank.release), last - start)
        note = bank.note(played.pitch, frames, played.gain)
        note[held:] *= bank.release[: max(0, len(note) - held)]
        note, at = note[max(0, first - start) :], max(0, start - first)
        sound[at : at + len(note)] += note
    return sound


def _normalizing_gain(stretches: Iterable[np.ndarray]) -> float:
    """Find the factor that brings a sound to `LOUDNESS`, or as near as its peak allows."""
    powers, peak = [], 0.0
    for sound in stretches:
        blocks = sound[: len(sound) // _BLOCK * _BLOCK].reshape(-1, 2 * _BLOCK)
        powers.append(np.einsum("ij,ij->i", blocks, blocks) / (2 * _BLOCK))
        peak = max(peak, sound.max(), -sound.min())
    power = np.concatenate(powers)
    if not power.any():
        return 1.0
    # Rests do not count, or a piece with many would be played louder.
    level = np.sqrt(power[power > power.mean() / 10].mean())
    return float(min(10 ** (LOUDNESS / 20) / level, 10 ** (CEILING / 20) / peak))


def _with_length(frames: bytes) -> bytes:
    """Put an Info frame (Xing's header) first. Without one, WebKit may find no duration to seek in.

    After an MPEG-1 stereo header and empty side information come two flags, the counts of frames
    and bytes, and an empty LAME extension, with which decoders agree on where the sound starts.
    """
    size = 144_000 * KILOBITS // RATE  # bytes; at this rate no frame is padded
    counts = struct.pack(">III", 0b11, len(frames) // size, len(frames) + size)
    return (frames[:4] + bytes(32) + b"Info" + counts + b"LAME").ljust(size, b"\0") + frames


def _encode(stretches: Iterable[np.ndarray], gain: float) -> bytes:
    encoder = lameenc.Encoder()
    encoder.set_in_sample_rate(RATE)
    encoder.set_out_sample_rate(RATE)
    encoder.set_channels(2)
    encoder.set_bit_rate(KILOBITS)
    encoder.set_quality(7)  # the quickest: 8 and 9 give the same file
    encoder.silence()
    # A second at a time stays in the processor's cache.
    seconds = (sound[at : at + RATE] for sound in stretches for at in range(0, len(sound), RATE))
    samples = ((sound * (32767 * gain)).astype(np.int16) for sound in seconds)
    frames = [*(encoder.encode(part.tobytes()) for part in samples), encoder.flush()]
    return _with_length(b"".join(frames))


def to_mp3(
    piece: Piece, bank: Bank, tempo: float = DEFAULT_TEMPO, forward: int | None = None
) -> bytes:
    """Encode a performance as MP3 with no tag. With a voice `forward`, others are 12 dB softer."""
    performance = perform(piece, tempo)
    if forward is not None:
        notes = (
            n._replace(gain=1 if n.voice == forward else _BACKGROUND) for n in performance.notes
        )
        performance = replace(performance, notes=tuple(notes))

    @lru_cache(maxsize=2)
    def stretch(first: int) -> np.ndarray:
        return mix(performance, bank, first, first + _STRETCH)

    # Skipping that much of the opening silence puts each note where the performance says.
    firsts = range(ENCODER_DELAY, round(performance.seconds * RATE), _STRETCH)
    return _encode(map(stretch, firsts), _normalizing_gain(map(stretch, firsts)))
