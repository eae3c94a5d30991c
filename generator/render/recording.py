"""Record a note bank: every pitch of one program of a SoundFont, played by FluidSynth."""

import json
from collections.abc import Mapping, Sequence
from io import BytesIO
from itertools import groupby
from pathlib import Path

import numpy as np
import soundfile
from mido import Message, MidiFile, MidiTrack

from generator.errors import UserError
from generator.files import write_atomically
from generator.render.bank import BANK_VERSION, INDEX, RATE, RELEASE_SECONDS, note_digest
from generator.render.fluidsynth import synthesize
from generator.render.midi import VELOCITY

PITCHES = range(21, 109)
_HELD, _SLOT, _PROBE = 6, 8, 1  # seconds: a note, a note and its silence, a short note
_LOOP, _CROSSFADE, _FADE = (1.5, 3.25), 0.6, 1.5
_ROOM = 72  # the reverb send, of 127
_RELEASE_STEP = RATE // 50
_PEAK, _SILENCE = 0.8, 1e-4
_NOTE_LEVEL = 0.048  # the RMS of one note at which four are as loud as an MP3
_MIDI_TICKS_A_SECOND = 960
_WHEEL_STEPS_A_CENT = 8192 / 200


def _record(
    notes: Sequence[tuple[int, int]], program: int, soundfont: Path, bends: Mapping[int, float]
) -> np.ndarray:
    """Play each (pitch, seconds held), bent by so many cents; return (notes, samples, 2)."""
    track = MidiTrack([Message("program_change", program=program)])
    track.append(Message("control_change", control=91, value=_ROOM))
    for pitch, held in notes:
        rest = (_SLOT - held) * _MIDI_TICKS_A_SECOND
        track.append(Message("pitchwheel", pitch=round(bends.get(pitch, 0) * _WHEEL_STEPS_A_CENT)))
        track.append(Message("note_on", note=pitch, velocity=VELOCITY))
        track.append(Message("note_off", note=pitch, time=held * _MIDI_TICKS_A_SECOND))
        track.append(Message("control_change", control=120, time=rest))  # all sound off
    sound = synthesize(MidiFile(ticks_per_beat=480, tracks=[track]), soundfont, RATE)
    return sound[: len(notes) * _SLOT * RATE].reshape(len(notes), _SLOT * RATE, 2)


def cents_off(note: np.ndarray, pitch: int) -> float:
    """Measure how sharp a note (samples, 2) is: the centroid of its first six harmonics."""
    power = np.square(np.abs(np.fft.rfft(note, axis=0))).sum(axis=1)[1:]
    hertz = np.fft.rfftfreq(len(note), 1 / RATE)[1:]
    harmonics = 440 * 2 ** ((pitch - 69) / 12) * np.arange(1, 7)[:, None]
    cents = 1200 * np.log2(hertz / harmonics)
    weights = power * (np.abs(cents) < 120)
    return float((weights * cents).sum() / (weights.sum() + 1e-12))


def _level(sound: np.ndarray) -> float:
    """Return the root mean square, which is never quite 0."""
    return float(np.sqrt(np.mean(np.square(sound)))) + 1e-12


def _release(held: np.ndarray, let_go: np.ndarray) -> list[float]:
    """Measure the gain of notes that are let go, against the same notes held, every 20 ms."""
    steps = range(_PROBE * RATE, int((_PROBE + RELEASE_SECONDS) * RATE), _RELEASE_STEP)
    windows = [slice(at, at + _RELEASE_STEP) for at in steps]
    gains = [_level(let_go[:, window]) / _level(held[:, window]) for window in windows]
    fade = np.minimum(1, np.linspace(3, 0, len(gains)))
    return [round(gain, 4) for gain in np.minimum.accumulate([1, *gains * fade]).tolist()]


def _looped(note: np.ndarray) -> np.ndarray:
    """Crossfade the loop's end into what precedes its start, so that the join is smooth."""
    start, end, length = (int(seconds * RATE) for seconds in (*_LOOP, _CROSSFADE))
    leaving, coming = note[end - length : end], note[start - length : start]
    alike = max(-0.5, float(np.mean(leaving * coming)) / (_level(leaving) * _level(coming)))
    rise = np.linspace(0, 1, length)[:, None]
    power = (1 - rise) ** 2 + rise**2 + 2 * alike * rise * (1 - rise)
    blend = (leaving * (1 - rise) + coming * rise) / np.sqrt(power)
    # A decoder that starts late must still find the right sound at the loop's end.
    return np.concatenate([note[: end - length], blend, note[start : start + RATE // 10]])


def _faded(note: np.ndarray) -> np.ndarray:
    fade = np.minimum(1, np.linspace(_HELD / _FADE, 0, _HELD * RATE))
    return note[: _HELD * RATE] * fade[:, None]


def _encoded(note: np.ndarray) -> bytes:
    # libsndfile writes the header by which decoders drop the encoder's delay.
    data = BytesIO()
    soundfile.write(data, note, RATE, format="MP3", bitrate_mode="VARIABLE", compression_level=0.4)
    return data.getvalue()


def make_bank(
    folder: Path, soundfont: Path, program: int, pitches: range = PITCHES, retune: bool = False
) -> None:
    """Write a bank of those `pitches` at which the program sounds. Its index comes last.

    With `retune`, each note is measured and recorded again in equal temperament.
    """
    probes = pitches[len(pitches) // 4 : len(pitches) * 3 // 4 + 1 : max(1, len(pitches) // 16)]
    asked = [(pitch, _HELD) for pitch in pitches] + [(pitch, _PROBE) for pitch in probes]
    rows = _record(asked, program, soundfont, {})
    if retune:
        bends = {p: -cents_off(row[: 3 * RATE], p) for p, row in zip(pitches, rows, strict=False)}
        rows = _record(asked, program, soundfont, bends)
    notes = dict(zip(pitches, rows, strict=False))
    peaks = {pitch: float(np.abs(note).max()) for pitch, note in notes.items()}
    runs = [list(run) for heard, run in groupby(pitches, lambda p: peaks[p] > _SILENCE) if heard]
    compass = max(runs, key=len, default=[])
    if len(compass) < 12:
        raise UserError(
            f"program {program} of {soundfont} sounds at fewer than 12 pitches in a row; "
            "choose another program or SoundFont"
        )
    held = np.stack([notes[pitch] for pitch in probes])
    sustains = _level(held[:, 5 * RATE : 6 * RATE]) > 0.5 * _level(held[:, RATE : 2 * RATE])
    scale = _PEAK / max(peaks.values())
    shaped = _looped if sustains else _faded
    files = {pitch: _encoded(shaped(notes[pitch] * scale)) for pitch in compass}
    index = {
        "version": BANK_VERSION,
        "soundfont": soundfont.name,
        "program": program,
        "rate": RATE,
        "lowest": compass[0],
        "highest": compass[-1],
        "gain": round(_NOTE_LEVEL / (scale * _level(held[:, :RATE])), 4),
        "loop": _LOOP if sustains else None,
        "release": _release(held, rows[len(pitches) :]),
        "release_seconds": RELEASE_SECONDS,
        "digests": {pitch: note_digest(data) for pitch, data in files.items()},
    }
    for pitch, data in files.items():
        write_atomically(folder / f"{pitch}.mp3", data)
    write_atomically(folder / INDEX, json.dumps(index).encode() + b"\n")
