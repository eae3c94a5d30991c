"""Rhythm and tempo. The machine writes only pitches, so a melody borrows a corpus piece's bars."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, cycle, pairwise, takewhile
from math import log
from random import Random
from typing import Any

from generator.compose.crbm.harmony import dance_beat
from generator.music.metre import EIGHTH, QUARTER, SIXTEENTH, Metre
from generator.music.piece import Piece

MOST_RHYTHMS, MOST_TEMPLATES = 5, 200
BROADENING_SHARE, ONE_NOTE_SHARE = 0.4, 0.12  # of the sections' endings

Rhythm = tuple[int, ...]  # the durations that fill one bar


@dataclass(frozen=True)
class RhythmTemplate:
    """A melody's metre, its upbeat, and its commonest bars with how often each occurs."""

    metre: Metre
    pickup: int
    rhythms: tuple[Rhythm, ...]
    counts: tuple[int, ...]

    def to_json(self) -> list[Any]:
        rhythms = [" ".join(map(str, rhythm)) for rhythm in self.rhythms]
        return [str(self.metre), self.pickup, dict(zip(rhythms, self.counts, strict=True))]

    @classmethod
    def from_json(cls, row: list[Any]) -> "RhythmTemplate":
        metre, pickup, counts = row
        ranked = Counter(counts).most_common()
        rhythms = tuple(tuple(map(int, rhythm.split())) for rhythm, _ in ranked)
        return cls(Metre.parse(metre), pickup, rhythms, tuple(count for _, count in ranked))


def _template(piece: Piece) -> RhythmTemplate | None:
    """Count the whole bars in the opening metre that begin with a note and keep to sixteenths."""
    metre, onsets = piece.metre, defaultdict(list)
    if metre is None:
        return None
    for note in piece.voices[0]:
        onsets[piece.bars[piece.bar_index(note.start)]].append(note.start)
    counts = Counter(
        tuple(b - a for a, b in pairwise([*starts, bar.end]))
        for bar, starts in onsets.items()
        if (bar.metre, bar.length, bar.start) == (metre, metre.length, starts[0])
        and len(starts) > 1
        and all((start - bar.start) % SIXTEENTH == 0 for start in starts)
    )
    if counts.total() * 2 < len(onsets):
        return None  # what is left would not be typical of this melody
    rhythms, numbers = zip(*counts.most_common(MOST_RHYTHMS), strict=True)
    upbeat = piece.pickup <= dance_beat(metre) and piece.pickup % SIXTEENTH == 0
    return RhythmTemplate(metre, piece.pickup * upbeat, rhythms, numbers)


def learn_templates(pieces: Iterable[Piece]) -> list[RhythmTemplate]:
    templates = [template for template in map(_template, pieces) if template]
    return templates[:: len(templates) // MOST_TEMPLATES + 1]


def onsets(rhythm: Rhythm) -> list[int]:
    return [0, *accumulate(rhythm[:-1])]


def _refitted(template: RhythmTemplate, metre: Metre) -> RhythmTemplate:
    """Cut the rhythms short, or run them on, to fill a bar of another metre."""

    def refit(rhythm: Rhythm) -> Rhythm:
        starts = takewhile(lambda tick: tick < metre.length, accumulate(cycle(rhythm), initial=0))
        return tuple(b - a for a, b in pairwise([*starts, metre.length]))

    return replace(template, metre=metre, rhythms=tuple(map(refit, template.rhythms)))


def choose_template(
    templates: Sequence[RhythmTemplate], metre: Metre | None, primer: Piece | None, random: Random
) -> RhythmTemplate:
    """Choose one in the metre, or else with its beat; for a primer, the nearest to its pace."""
    fitting = list(templates)
    if metre:
        alike = (_refitted(d, metre) for d in templates if dance_beat(d.metre) == dance_beat(metre))
        fitting = [template for template in templates if template.metre == metre] or list(alike)
    if not fitting:
        metre = metre or Metre(4, 4)
        fitting = [_refitted(RhythmTemplate(metre, 0, ((EIGHTH,),), (1,)), metre)]
    if primer:
        notes = primer.voices[0]
        pace = sum(note.duration for note in notes) / len(notes)
        random.shuffle(fitting)
        return min(fitting, key=lambda d: abs(log(d.metre.length / len(d.rhythms[0]) / pace)))
    template = random.choice(fitting)
    return replace(
        template, pickup=template.pickup if 2 * template.pickup < template.metre.length else 0
    )


def cadence_onsets(running: list[int], dominant_at: int, random: Random) -> list[int]:
    """Choose the bar before a section's last: it runs on, or slows to eighths on the dominant."""
    if random.random() < BROADENING_SHARE:
        return [tick for tick in running if tick <= dominant_at or tick % EIGHTH == 0]
    return running


def closing_onsets(metre: Metre, room: int, running: list[int], random: Random) -> list[int]:
    """Choose a section's last bar, of `room` ticks: a long note, perhaps after a broken chord.

    The broken chord ends on a beat. It is one note, or goes in beats, in eighths, in a dotted
    figure or in the melody's running notes.
    """
    beat = dance_beat(metre)
    ends = [end for end in range(beat, metre.length * 2 // 3 + 1, beat) if room - end >= QUARTER]
    if not ends or random.random() < ONE_NOTE_SHARE:
        return [0]
    end = random.choice(ends)
    figures = ([0], range(0, end, beat), range(0, end, EIGHTH), [0, end - EIGHTH], running)
    return [*(tick for tick in random.choice(figures) if tick < end), end]


def tempo_for(durations: Sequence[int], metre: Metre) -> float:
    """Choose the quarters a minute, such that the running notes go at a cellist's pace."""
    counts = Counter(durations)
    common = [length for length, count in counts.items() if count * 6 >= len(durations)]
    running = min(common or counts)
    if running < EIGHTH:
        return 72.0
    if running < QUARTER:
        return 132.0 if dance_beat(metre) > QUARTER else 116.0
    return 96.0
