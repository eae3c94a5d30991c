"""The soprano as a whole tune: its form, its repetitions and its contour."""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import combinations, groupby

import numpy as np

from generator.evaluation.detectors.rates import Features
from generator.evaluation.detectors.reduction import (
    FRAMES_A_BEAT,
    OFF_EIGHTH,
    WEAK_BEAT,
    ReducedVoice,
    Reduction,
)
from generator.music.piece import SOPRANO

CONTOUR_POINTS = 5


def phrases(line: ReducedVoice) -> list[ReducedVoice]:
    cuts = np.flatnonzero(line.closes[:-1]) + 1
    return [
        ReducedVoice(*parts)
        for parts in zip(*(np.split(array, cuts) for array in line), strict=True)
    ]


def recurring_share(symbols: Sequence[Hashable], size: int) -> float:
    """Find the share of the runs of `size` symbols that occur more than once."""
    runs = Counter(tuple(symbols[i : i + size]) for i in range(len(symbols) - size + 1))
    return sum(count for count in runs.values() if count > 1) / max(runs.total(), 1)


def equal_pairs(things: Sequence[Hashable]) -> float:
    """Find the share of all pairs of the things that are equal."""
    return _mean([a == b for a, b in combinations(things, 2)])


def longest_run(things: Sequence[Hashable]) -> int:
    return max((len(list(run)) for _, run in groupby(things)), default=0)


def rhythm(phrase: ReducedVoice) -> tuple[int, ...]:
    return tuple(phrase.lengths.tolist())


def steps_up_and_back(line: ReducedVoice) -> int:
    """Count the eighths off the beat that are a step above equal notes on the beats around them."""
    rise, then = np.diff(line.pitches)[:-1], np.diff(line.pitches)[1:]
    on_beat = line.places <= WEAK_BEAT
    between = (line.places[1:-1] == OFF_EIGHTH) & on_beat[:-2] & on_beat[2:]
    return int((between & np.isin(rise, (1, 2)) & (then == -rise)).sum())


def _mean(values: Sequence[float] | np.ndarray) -> float:
    return float(np.mean(values)) if len(values) else 0.0


def _on_beats(line: ReducedVoice) -> list[int]:
    return line.pitches[line.places <= WEAK_BEAT].tolist()


def _likeness(a: Sequence[int], b: Sequence[int]) -> float:
    """Find the share of equal notes, with the phrases aligned at their starts or at their ends."""
    matches = (sum(x == y for x, y in zip(a[::s], b[::s], strict=False)) for s in (1, -1))
    return max(matches) / max(len(a), len(b), 1)


def _form(lines: Sequence[ReducedVoice]) -> Features:
    beats = np.array([phrase.lengths.sum() for phrase in lines]).clip(max=96) / FRAMES_A_BEAT
    tunes = list(map(_on_beats, lines))
    syllables = list(map(len, tunes))
    finals = [int(phrase.pitches[-1]) for phrase in lines]
    likeness = [_likeness(a, b) for a, b in combinations(tunes, 2)] or [0.0]
    return {
        "phrase length": beats.mean(),
        "spread of phrase lengths": beats.std() / beats.mean(),
        "longest phrase": beats.max(),
        "shortest phrase": beats.min(),
        "last phrase against the mean": beats[-1] / beats.mean(),
        "even number of phrases": len(lines) % 2 == 0,
        "equal lengths": equal_pairs(beats.tolist()),
        "equal syllables": equal_pairs(syllables),
        "equal syllables, next": _mean(np.diff(syllables) == 0),
        "equal syllables, next but one": _mean(np.equal(syllables[2:], syllables[:-2])),
        "equal rhythms": equal_pairs(list(map(rhythm, lines))),
        "equal rhythms on the beats": equal_pairs(
            [tuple(np.diff(p.starts[p.places <= WEAK_BEAT]).tolist()) for p in lines]
        ),
        "equal first places": equal_pairs([phrase.places[0] for phrase in lines]),
        "equal last lengths": equal_pairs([phrase.lengths[-1] for phrase in lines]),
        "equal finals": equal_pairs(finals),
        "equal finals, next": _mean(np.diff(finals) == 0),
        "finals on the last note": _mean(np.equal(finals[:-1], finals[-1])),
        "equal endings": equal_pairs([tuple(tune[-3:]) for tune in tunes]),
        "equal openings": equal_pairs([tuple(tune[:3]) for tune in tunes]),
        "likest phrases": max(likeness),
        "likeness of phrases": _mean(likeness),
        "last phrase recalls": max((_likeness(t, tunes[-1]) for t in tunes[:-1]), default=0),
    }


def _repetition(line: ReducedVoice) -> Features:
    pitches, skeleton = line.pitches.tolist(), _on_beats(line)
    found = {
        "longest monotone": min(longest_run(skeleton), 8),
        "commonest pitch": max(Counter(pitches).values()) / len(pitches),
        "to and fro": _mean((line.pitches[2:] == line.pitches[:-2]) & (np.diff(pitches)[1:] != 0)),
        "up and back": (steps_up_and_back(line) / len(pitches)) ** 0.5,
        "off the beat": _mean(line.places >= OFF_EIGHTH),
    }
    for size in (3, 4, 6, 8):
        found[f"{size} notes recur"] = recurring_share(pitches, size)
        found[f"{size} beats recur"] = recurring_share(skeleton, size)
        found[f"{size} moves recur"] = recurring_share(np.diff(skeleton).tolist(), size)
    return found


def _contour(line: ReducedVoice, lines: Sequence[ReducedVoice]) -> Features:
    pitches, moves = line.pitches, np.concatenate([np.diff(phrase.pitches) for phrase in lines])
    centred, directions = pitches - pitches.mean(), np.sign(moves[moves != 0])
    spans = np.array([np.ptp(phrase.pitches) for phrase in lines])
    tops = np.array([phrase.pitches.max() for phrase in lines])
    after_leap = moves[1:][abs(moves[:-1]) > 4] * moves[:-1][abs(moves[:-1]) > 4]
    last_moves = np.array([np.diff(p.pitches)[-1] for p in lines if len(p.pitches) > 1] or [0])
    found = {
        "range": np.ptp(pitches),
        "spread": pitches.std(),
        "pitch classes": len(set(pitches % 12)),
        "highest note's share": _mean(pitches == pitches.max()),
        "phrases with the highest note": _mean(tops == tops.max()),
        "place of the highest note": pitches.argmax() / len(pitches),
        "place of the lowest note": pitches.argmin() / len(pitches),
        "last note above the lowest": pitches[-1] - pitches.min(),
        "last note above the mean": centred[-1],
        "first note above the last": abs(pitches[0] - pitches[-1]),
        "ends on the tonic": pitches[-1] % 12 == 0,
        "leaps to the last note": abs(last_moves[-1]) > 2,
        "phrases that end by leap": _mean(abs(last_moves) > 2),
        "phrases that end by falling": _mean(last_moves < 0),
        "phrases that end on a repeated note": _mean(last_moves == 0),
        "range of a phrase": spans.mean(),
        "narrowest phrase": spans.min(),
        "range of the last phrase": spans[-1],
        "fall of the last phrase": lines[-1].pitches.max() - pitches[-1],
        "spread of the phrases' heights": np.std([phrase.pitches.mean() for phrase in lines]),
        "gap between phrases": _mean(abs(np.diff(pitches))[line.closes[:-1]]),
        "repeated notes": _mean(moves == 0),
        "thirds": _mean(np.isin(abs(moves), (3, 4))),
        "larger leaps": _mean(abs(moves) > 4),
        "leaps that turn back": _mean(after_leap < 0),
        "turns": _mean(np.diff(directions) != 0),
        "turns on the beats": _mean(np.diff(np.sign(np.diff(_on_beats(line)))) != 0),
    }
    for lag in (1, 2, 4, 8, 16):
        found[f"autocorrelation {lag}"] = centred[lag:] @ centred[:-lag] / (centred @ centred + 1)
    for index, part in enumerate(np.array_split(centred, CONTOUR_POINTS)):
        found[f"height {index}"] = _mean(part)
    return found


def tune_features(chorale: Reduction) -> Features:
    line = chorale.lines[SOPRANO]
    lines = phrases(line)
    found = _form(lines) | _repetition(line) | _contour(line, lines)
    found["repeats its opening"] = chorale.repeats_opening
    return {name: float(value) for name, value in found.items()}
