"""The moments at which a model chooses notes, and the chosen notes as a piece again."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from generator.music.chords import requested_chords
from generator.music.grid import REST, runs, sample_at
from generator.music.piece import CHOIRS, Note, Piece
from generator.music.spelling import spell
from generator.music.task import Task

UNKNOWN = -2  # in place of a pitch that is not chosen yet
ORDER = (0, 3, 1, 2)  # in which a frame's voices are chosen: soprano, bass, alto, tenor
LOWEST = np.array([54, 48, 43, 35])  # each voice's lowest candidate, as a MIDI number
CANDIDATES = 32
# (voices, choices): each voice's candidates in rising order, then a rest.
CHOICES = np.c_[LOWEST[:, None] + np.arange(CANDIDATES), np.full(4, REST)]


class Frames(NamedTuple):
    """Arrays shaped (frames,). A frame lasts from its tick to the next frame's."""

    ticks: np.ndarray
    on_beat: np.ndarray
    movable: np.ndarray  # whether an open voice may begin a note


def open_frames(task: Task, ticks: np.ndarray) -> np.ndarray:
    """Find where each voice is to be written, shaped (frames, voices).

    A voice that the choir lacks is sampled too, since the models know four. No rule hears it.
    """
    is_open = np.zeros((len(ticks), 4), bool)
    for voice, spans in enumerate(task.open):
        for first, after in np.searchsorted(ticks, np.reshape(spans, (-1, 2))):
            is_open[first:after, voice] = True
    sung = sung_voices(task.given)
    sounding = (is_open | (sample_at(task.given, ticks).pitches != REST)).any(1)
    is_open[:, ~sung] = sounding[:, None]
    return is_open


def sung_voices(piece: Piece) -> np.ndarray:
    return np.isin(np.arange(4), CHOIRS[piece.choir])


def frames_of(ticks: np.ndarray, start: int, end: int) -> slice:
    """Find the frames that sound from `start` until `end`, with the one that holds `start`."""
    first = max(int(np.searchsorted(ticks, start, side="right")) - 1, 0)
    return slice(first, max(int(np.searchsorted(ticks, end)), first + 1))


def closing_frames(piece: Piece, ticks: np.ndarray) -> np.ndarray:
    """Find each phrase's last note: its first frame and the one after its last, (phrases, 2)."""
    spans = [close[:2] for close in piece.phrase_ends] or [(ticks[-2:][0], piece.length)]
    return np.searchsorted(ticks, spans)


def realize(task: Task, ticks: np.ndarray, pitches: np.ndarray, struck: np.ndarray) -> Piece:
    """Write sampled (frames, voices) into the task's open spans. Given notes stay as they were."""
    piece, written = task.given, sample_at(task.given, ticks)
    is_open = open_frames(task, ticks) & sung_voices(piece)
    bounds = [*ticks.tolist(), piece.length]
    spellings = spell(np.where(is_open, pitches, written.pitches), piece.key)
    for chord in requested_chords(piece)[0]:
        span = frames_of(ticks, chord.start, chord.end)
        for pitch_class, spelling in zip(chord.pitch_classes, chord.spellings, strict=True):
            spellings[span][pitches[span] % 12 == pitch_class] = spelling
    # A made note that doubles a given one is spelled like it.
    for voice in reversed(range(4)):
        given = written.pitches[:, voice, None]
        doubles = (given != REST) & ((pitches - given) % 12 == 0)
        spellings = np.where(doubles, written.spellings[:, voice, None], spellings)
    voices = []
    for voice, spans in enumerate(task.open):
        notes = list(piece.voices[voice])
        ends = sorted(span.end for span in spans)
        made = np.where(is_open[:, voice], pitches[:, voice], REST)
        for first, after, pitch in runs(made, struck[:, voice]):
            start = bounds[first]
            end = min(bounds[after], ends[np.searchsorted(ends, bounds[after - 1], side="right")])
            if end > start:
                notes.append(Note(start, end - start, pitch, int(spellings[first, voice])))
        voices.append(tuple(sorted(notes, key=lambda note: note.start)))
    return replace(piece, voices=tuple(voices))


def pad(arrays: list[np.ndarray]) -> np.ndarray:
    """Stack arrays over frames into one batch, the shorter ones followed by zeros."""
    batch = np.zeros((len(arrays), max(map(len, arrays)), *arrays[0].shape[1:]), arrays[0].dtype)
    for row, array in zip(batch, arrays, strict=True):
        row[: len(array)] = array
    return batch
