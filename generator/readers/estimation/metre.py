"""Bar lines for a tune that has none, or none to be trusted: its metre and its pickup."""

from bisect import bisect_right
from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np

from generator.music.metre import QUARTER, SIXTEENTH, Bar, Metre
from generator.music.piece import Note
from generator.music.viterbi import cheapest_path

COMMON = Metre(4, 4)
CANDIDATES = tuple(map(Metre.parse, ("4/4", "2/4", "3/4", "6/8", "9/8", "3/2", "4/2")))
LEVELS = 7  # bar line, half bar, beat, last beat, division of a beat, last division, anything finer
# Log odds, fitted to folk songs, dances and chorales by `benchmarks/melodies.py --fit`.
# ACCENTS has a row for each of `note_traits` and a column for each level.
ACCENTS = np.array([
    [ 1.98,  0.01, -1.95,  0.09, -0.20,  0.23, -0.16],  # shorter than the usual note
    [ 1.73,  0.88, -1.14, -0.27, -0.52,  0.20, -0.87],  # of the usual length
    [ 2.63,  1.25, -0.25,  0.62, -2.71, -0.95, -0.58],  # up to twice as long
    [ 2.56, -0.48, -0.09, -0.80, -0.17, -0.75, -0.26],  # longer still
    [ 1.99,  1.82,  0.58,  1.18, -1.94, -2.98, -0.66],  # longer than the note before
    [ 1.81, -0.57, -1.27, -0.18,  0.28,  0.05, -0.11],  # first after a rest
    [ 2.56, -0.35, -1.35,  0.78, -1.50,  0.32, -0.45],  # second after a rest
    [ 0.73, -0.18,  0.98,  0.46, -0.68, -0.81, -0.51],  # repeats a pitch
    [ 0.58, -0.10, -0.17,  0.18,  0.64, -0.14, -0.99],  # is repeated
    [-0.33, -0.99,  0.35,  0.12,  0.43,  0.53, -0.10],  # reached by a leap
    [ 1.53,  0.51, -0.96,  0.65, -0.68, -0.95, -0.11],  # reached by a rising fourth
    [ 2.55,  0.66,  0.10,  0.16, -1.11, -1.03, -1.32],  # brings new pitches
    [ 1.60, -1.47, -1.65,  0.52, -0.36,  1.72, -0.35],  # the first note
    [ 0.68,  0.76, -0.79,  0.47, -0.25, -0.13, -0.73],  # the second
    [ 0.47,  0.40, -0.32, -0.47,  0.10, -0.17, -0.01],  # the second, by a rising leap
    [ 0.26,  1.02, -0.58,  0.29, -0.76,  0.12, -0.35],  # the last
])  # fmt: skip
SHAPES = np.array([
    0.34, 0.64, 0.83, 0.67, 0.58, 0.71, -0.4, 0.78,  # rhythm, then tune, 1, 2, 4 and 8 bars on
    -4.59, 0.1, -0.19, -1.93,  # bars, beats, and how crowded a bar is
    -0.83, -0.67, 0.09, 0.97, 1.01, 0.06, -0.62,  # each of the candidates
])  # fmt: skip
SLIP_COST = 7.0  # of moving the bar lines after a long note, as between a hymn's verses
OWN_LINES, OWN_METRE, ACCOMPANIMENT, LONG_UPBEAT = 2.5, 3.0, 6.0, 1.5


def levels(metre: Metre) -> np.ndarray:
    """Give the metric level of each tick of a bar. An upbeat has levels of its own."""
    level = np.full(metre.length, LEVELS - 1)
    division = max(metre.beat // (3 if metre.is_compound else 2), 1)
    level[::division], level[-division] = 4, 5
    level[:: metre.beat], level[-metre.beat] = 2, 3
    if metre.length // metre.beat % 4 == 0:
        level[:: metre.length // 2] = 1
    level[0] = 0
    return level


def phases(metre: Metre) -> np.ndarray:
    """List the ticks at which the first bar line may fall."""
    return np.arange(0, metre.length, SIXTEENTH if metre.length % SIXTEENTH == 0 else 3)


def _gaps(notes: Sequence[Note]) -> np.ndarray:
    return np.diff([note.start for note in notes], append=notes[-1].end)


def _weight(notes: Sequence[Note]) -> float:
    """Weigh one note's evidence. Notes are not independent, so each of many counts for less."""
    return min(len(notes), 100) ** -0.5


def _novelty(notes: Sequence[Note], gaps: np.ndarray, reach: float) -> np.ndarray:
    """Measure how little the pitches just after each onset share with those just before it."""
    edges = np.r_[[note.start for note in notes], notes[-1].end]
    heard = np.eye(12)[[note.pitch % 12 for note in notes]] * gaps[:, None]
    totals = np.r_[np.zeros((1, 12)), heard.cumsum(0)].T
    before, now, after = (
        np.array([np.interp(edges[:-1] + shift, edges, total) for total in totals])
        for shift in (-reach, 0, reach)
    )
    return 1 - np.minimum(now - before, after - now).sum(0) / reach


def note_traits(notes: Sequence[Note]) -> np.ndarray:
    """Describe each note by what makes a place in the bar likely: (notes, traits)."""
    gaps, steps = _gaps(notes), np.diff([note.pitch for note in notes], prepend=notes[0].pitch)
    ratio, place = gaps / np.median(gaps), np.arange(len(notes))
    lengths = [ratio < 1, ratio == 1, (ratio > 1) & (ratio <= 2), ratio > 2]
    rests = gaps > [note.duration for note in notes]
    contour = [
        gaps > np.roll(gaps, 1),
        np.roll(rests, 1),
        np.roll(rests, 2),
        steps == 0,
        np.roll(steps, -1) == 0,
        abs(steps) > 2,
        steps == 5,
        _novelty(notes, gaps, 3 * float(np.median(gaps))),
    ]
    ends = [place == 0, place == 1, (place == 1) & (steps > 4), place == place[-1]]
    return np.array([*(np.array(lengths + contour) * _weight(notes)), *ends]).T


def shape_traits(notes: Sequence[Note], metre: Metre) -> np.ndarray:
    """Describe how a tune suits a metre wherever its bar lines fall: (traits,)."""
    gaps = _gaps(notes).tolist()
    struck = {note.start: (gap, note.pitch) for note, gap in zip(notes, gaps, strict=True)}
    echoes = []
    for lag in (1, 2, 4, 8):
        pairs = [(struck[at], struck.get(at - lag * metre.length, (0, 0))) for at in struck]
        echoes += [sum(a[0] == b[0] for a, b in pairs), sum(a == b for a, b in pairs)]
    bars = (notes[-1].end - notes[0].start) / metre.length
    amounts = np.array([*echoes, bars, bars * metre.length / metre.beat]) * _weight(notes)
    crowding = np.log2(len(notes) / bars / 4)
    return np.array([*amounts, crowding, crowding**2, *(metre == known for known in CANDIDATES)])


def note_levels(starts: np.ndarray, metre: Metre) -> np.ndarray:
    """Give each note's metric level under each phase of the bar lines: (phases, notes)."""
    return levels(metre)[(starts - phases(metre)[:, None]) % metre.length]


def _best_phases(fits: np.ndarray, costs: dict[int, float]) -> tuple[float, dict[int, int]]:
    """Find the best total of `fits` (phases, notes), and the phase from each note on.

    The phase may change only at the notes that `costs` names.
    """
    firsts = [0, *sorted(costs)]
    stretches = np.add.reduceat(fits, firsts, axis=1).T
    changes = np.array([costs.get(first, 0) for first in firsts])
    chosen = cheapest_path(-stretches, changes)
    total = stretches[range(len(firsts)), chosen].sum() - changes[1:] @ (np.diff(chosen) != 0)
    return float(total), dict(zip(firsts, chosen, strict=True))


def _fit(
    notes: Sequence[Note],
    metre: Metre,
    declared: bool,
    cuts: Collection[int],
    backing: Sequence[tuple[int, int]],
) -> tuple[float, dict[int, int]]:
    """Score a metre, and find from which ticks on its bar lines have which phase."""
    starts = np.array([note.start for note in notes])
    odds = note_traits(notes) @ ACCENTS
    fits = odds[np.arange(len(notes)), note_levels(starts, metre)]
    if backing:  # long notes in the other parts fall on bar lines
        onsets, lengths = np.array(backing).T
        shares = lengths.clip(max=4 * QUARTER) / lengths.clip(max=4 * QUARTER).sum()
        strong = (note_levels(onsets, metre) == 0) - QUARTER / metre.length
        under = (np.searchsorted(starts, onsets, side="right") - 1).clip(min=0)
        np.add.at(fits.T, under, (ACCOMPANIMENT * shares * strong).T)
    upbeats = (phases(metre) - starts[0]) % metre.length
    doubts = LONG_UPBEAT * (upbeats > metre.beat)
    if declared:
        # Whoever left a rest before the tune was counting the file's bars. Programs that leave
        # none lose the upbeat, which shows best where it is less than a beat.
        doubts[1:] += OWN_LINES * (3 if starts[0] else np.where(upbeats[1:] < metre.beat, 0.4, 1))
    fits -= doubts[:, None] / min(len(notes), 100)
    gaps = _gaps(notes)
    pauses = np.flatnonzero(gaps[:-1] >= max(metre.length, 3 * np.median(gaps))) + 1
    costs = dict.fromkeys(pauses.tolist(), SLIP_COST)
    costs |= dict.fromkeys(np.searchsorted(starts, list(cuts)).tolist(), 1.0)
    total, chosen = _best_phases(fits, {i: c for i, c in costs.items() if 0 < i < len(notes)})
    since = {notes[i - 1].end if i else 0: int(phases(metre)[p]) for i, p in chosen.items()}
    return total + float(shape_traits(notes, metre) @ SHAPES), since


def find_metre(
    notes: Sequence[Note], declared: Metre | None, backing: Sequence[tuple[int, int]] = ()
) -> Metre:
    """Estimate the metre by a log-linear model. `backing` is other parts' onsets and lengths.

    A declared metre stands unless it is 4/4, which sequencers declare unasked.
    """
    if len(notes) < 8 or declared not in (None, COMMON):
        return declared or COMMON
    rivals = [m for m in CANDIDATES if not declared or m == COMMON or m.count % 3 == 0]
    trust = OWN_METRE * max(1, len(notes) / 100)
    return max(
        rivals, key=lambda m: _fit(notes, m, False, (), backing)[0] + trust * (m == declared)
    )


def draw_bars(
    notes: Sequence[Note],
    metre: Metre,
    old: Sequence[Bar],
    cuts: Collection[int] = (),
    backing: Sequence[tuple[int, int]] = (),
) -> tuple[Bar, ...]:
    """Draw bars in `metre` in place of the `old` ones, with a line at each of the `cuts` too."""
    since = _fit(notes, metre, old[0].metre == metre, cuts, backing)[1]
    end = old[-1].end
    lines = {0, end, *cuts, *(b.start for a, b in pairwise(old) if a.signature != b.signature)}
    changes = list(since)
    for (start, phase), stop in zip(since.items(), [*changes[1:], end], strict=True):
        lines.update(range(start + (phase - start) % metre.length, stop + 1, metre.length))
    bars = []
    for start, stop in pairwise(sorted(lines)):
        phase = since[changes[bisect_right(changes, start) - 1]]
        signature = old[bisect_right(old, start, key=lambda bar: bar.start) - 1].signature
        offset = (start - phase) % metre.length
        fits = offset + stop - start <= metre.length
        bars.append(Bar(start, stop - start, metre, signature, offset if fits else 0))
    return tuple(bars)
