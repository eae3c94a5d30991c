"""Our own encoding, "roles": what a note does in its key, its chord and its figure.

A frame is several groups of units with one unit on in each. The frame of every pitch that could
come next is known, so the visible units choose among real notes and need no decoder. The context
tells the machine the rhythm and the harmony; the pitches are its own.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from generator.compose.crbm.harmony import LocalChord, dance_beat
from generator.music.piece import Piece

VERSION = 1
LOWEST, HIGHEST = 36, 76
PITCHES = np.arange(LOWEST, HIGHEST + 1)
LOOK_BACK = 8
# The units in each group, in the order that `choices` and `conditions` fill them.
GROUPS = {
    "register": 14, "degree": 24, "chord note": 36, "interval": 39, "return": LOOK_BACK + 1,
    "two back": 11, "bar contour": 3, "bar sequence": 10, "beat contour": 3, "beat sequence": 10,
}  # fmt: skip
PLANNED = (14, 12, 4, 4, 6, 6, 3, 4, 2)
HEARD = (24, 36, 12, 12)
WIDTH, CONTEXT = sum(GROUPS.values()), sum(PLANNED + HEARD)
LENGTHS = (4, 7, 13, 25, 37)  # ticks: the bounds between shorter and longer values

_STEPS_IN_OCTAVE = np.array([0, 1, 1, 2, 2, 3, 4, 4, 5, 5, 6, 6])
_SEMITONES = np.r_[0:128, -128:0]
_STEPS = np.sign(_SEMITONES) * (abs(_SEMITONES) // 12 * 7 + _STEPS_IN_OCTAVE[abs(_SEMITONES) % 12])


def scale_steps(semitones: np.ndarray) -> np.ndarray:
    """Measure intervals by their letter names, so that major and minor thirds are both 2."""
    return _STEPS[semitones]


@dataclass(frozen=True)
class NoteConditions:
    """All that is known of each note but its pitch.

    `harmony` (notes, 4) holds the tonic, mode, chord root and chord quality. `echoes` (notes, 2)
    holds the index of the note a bar earlier and of that a beat earlier, or 0 where there is none
    to imitate. `planned` (notes, groups) holds the context units that are on.
    """

    harmony: np.ndarray
    echoes: np.ndarray
    planned: np.ndarray


def _units(values: Sequence[np.ndarray], sizes: Sequence[int]) -> np.ndarray:
    """Give the index of each group's unit, along a new last axis."""
    units = np.empty((*np.broadcast(*values).shape, len(sizes)), int)
    for group, (value, first) in enumerate(zip(values, accumulate(sizes, initial=0), strict=False)):
        units[..., group] = value + first
    return units


def multi_hot(units: np.ndarray, width: int) -> np.ndarray:
    rows = np.zeros((len(units), width), np.float32)
    np.put_along_axis(rows, units, 1, axis=1)
    return rows


def conditions(
    piece: Piece, harmonies: Sequence[LocalChord], chords: bool = True
) -> NoteConditions:
    """Describe the notes by rhythm and harmony alone. Without `chords`, only keys are told."""
    notes = piece.voices[0]
    harmonies = harmonies if chords else [harmony._replace(degree=0) for harmony in harmonies]
    index = {note.start: number for number, note in enumerate(notes)}
    stresses, echoes = [], []
    for note in notes:
        bar = piece.bars[piece.bar_index(note.start)]
        place, beat = note.start - bar.start + bar.offset, dance_beat(bar.metre)
        length = bar.metre.length if bar.metre else bar.length
        stresses.append(0 if place == 0 else 1 if place % beat == 0 else 2 + (place % 12 > 0))
        figure = 2 * beat if note.duration * 2 >= beat and length % (2 * beat) == 0 else beat
        echoes.append([index.get(note.start - earlier, 0) for earlier in (length, figure)])

    harmony = np.array([(h.tonic, h.minor, h.root, h.quality) for h in harmonies])
    numbers = np.arange(len(notes))
    changes = np.flatnonzero(np.diff(harmony[:, 2:], axis=0, prepend=-1).any(1))
    chord = np.searchsorted(changes, numbers, side="right") - 1
    coming = np.append(changes[1:], len(notes))[chord]
    stress = np.array(stresses)
    value = np.digitize([note.duration for note in notes], LENGTHS)
    after = (numbers + 1).clip(max=len(notes) - 1)
    planned = [
        np.array([h.degree + 7 * h.minor for h in harmonies]),
        (harmony[coming.clip(max=len(notes) - 1), 2] - harmony[:, 2]) % 12,
        stress, stress[after], value, value[after],
        (numbers - changes[chord]).clip(max=2),
        (coming - numbers - 1).clip(max=3),
        (harmony[:, :2] != harmony[after, :2]).any(1).astype(int),
    ]  # fmt: skip
    return NoteConditions(harmony, np.array(echoes), _units(planned, PLANNED))


def choices(
    melodies: np.ndarray, plan: NoteConditions, at: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Find the units that each pitch would turn on, and the context, for the notes numbered `at`.

    `melodies` is (melodies, notes), and is read only before each note. The results have a row
    for each melody and note: (rows, pitches, groups) and (rows, CONTEXT).
    """
    recent = melodies[:, (at[:, None] - 1 - np.arange(LOOK_BACK)).clip(min=0)]
    recent[:, at == 0] = PITCHES.mean()  # the first note comes from the middle of the range
    last = recent[..., :1]
    tonic, minor, root, quality = plan.harmony[at].T[..., None]
    steps = scale_steps(PITCHES - last)
    same = PITCHES[:, None] == recent[..., None, :]
    visible = [
        (PITCHES - LOWEST) // 3,
        (PITCHES - tonic) % 12 + 12 * minor,
        (PITCHES - root) % 12 + 12 * quality,
        (PITCHES - last).clip(-19, 19) + 19,
        (same.argmax(-1) + 1) * same.any(-1),
        scale_steps(PITCHES - recent[..., 1:2]).clip(-5, 5) + 5,
    ]
    heard = [(last - tonic) % 12 + 12 * minor, (last - root) % 12 + 12 * quality]
    for echo in plan.echoes[at].T[..., None]:
        model, exists = melodies[:, echo], echo > 0
        its_step = scale_steps(model - melodies[:, echo - 1])
        visible.append(exists * (1 + (steps == its_step)))
        visible.append(exists * (scale_steps(PITCHES - model).clip(-4, 4) + 5))
        heard.append(exists * (its_step.clip(-5, 5) + 6))

    patterns = _units(visible, list(GROUPS.values())).reshape(-1, len(PITCHES), len(GROUPS))
    told = np.tile(plan.planned[at], (len(melodies), 1))
    context = np.hstack([told, sum(PLANNED) + _units(heard, HEARD).reshape(len(told), -1)])
    return patterns, multi_hot(context, CONTEXT)


def folded(pitches: np.ndarray) -> np.ndarray:
    """Move each note that is off the cello onto it by octaves."""
    pitches = np.where(pitches < LOWEST, LOWEST + (pitches - LOWEST) % 12, pitches)
    return np.where(pitches > HIGHEST, HIGHEST - (HIGHEST - pitches) % 12, pitches)


def in_range(pitches: np.ndarray) -> np.ndarray:
    """Move a melody by octaves to the middle of the cello."""
    return folded(pitches - 12 * round((np.median(pitches) - 55) / 12))
