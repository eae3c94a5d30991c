"""The rhythm and pace of a new melody, borrowed from one of the dances that the model knows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, cycle, pairwise, takewhile
from math import log
from random import Random

from generator.compose.crbm.dances import Dance, Rhythm
from generator.compose.crbm.implied import pulse
from generator.music.metre import QUARTER, Metre
from generator.music.piece import Piece

EIGHTH = QUARTER // 2


def onsets(rhythm: Rhythm) -> list[int]:
    return [0, *accumulate(rhythm[:-1])]


def _refitted(dance: Dance, metre: Metre) -> Dance:
    """The same rhythms, cut short or run on to fill a bar of another metre."""

    def refit(rhythm: Rhythm) -> Rhythm:
        starts = takewhile(lambda tick: tick < metre.length, accumulate(cycle(rhythm), initial=0))
        return tuple(b - a for a, b in pairwise([*starts, metre.length]))

    return replace(dance, metre=metre, rhythms=tuple(map(refit, dance.rhythms)))


def choose_dance(
    dances: Sequence[Dance], metre: Metre | None, primer: Piece | None, random: Random
) -> Dance:
    """One in the metre, or else with the same beat; for a primer, the nearest to its pace."""
    fitting = list(dances)
    if metre:
        alike = (_refitted(d, metre) for d in dances if pulse(d.metre) == pulse(metre))
        fitting = [dance for dance in dances if dance.metre == metre] or list(alike)
    if not fitting:
        metre = metre or Metre(4, 4)
        fitting = [_refitted(Dance(metre, 0, ((EIGHTH,),), (1,)), metre)]
    if primer:
        notes = primer.voices[0]
        pace = sum(note.duration for note in notes) / len(notes)
        random.shuffle(fitting)
        return min(fitting, key=lambda d: abs(log(d.metre.length / len(d.rhythms[0]) / pace)))
    dance = random.choice(fitting)
    return replace(dance, pickup=dance.pickup if 2 * dance.pickup < dance.metre.length else 0)


def closing_onsets(metre: Metre, room: int, random: Random) -> list[int]:
    """A section's last bar: one long note, or the broken chord that Bach often puts before it."""
    beats = metre.length // pulse(metre)
    flourish = min(beats // 2, 2) * pulse(metre)
    if room - flourish >= QUARTER and (beats > 3 or random.random() < 0.5):
        return list(range(0, flourish + 1, EIGHTH))
    return [0]


def tempo_for(durations: Sequence[int], metre: Metre) -> float:
    """Quarters a minute, such that the running notes go at a cellist's pace."""
    counts = Counter(durations)
    common = [length for length, count in counts.items() if count * 6 >= len(durations)]
    running = min(common or counts)
    if running < EIGHTH:
        return 72.0
    if running < QUARTER:
        return 132.0 if pulse(metre) > QUARTER else 116.0
    return 96.0
