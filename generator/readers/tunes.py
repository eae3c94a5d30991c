"""Which chorales are settings of one hymn tune."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations, groupby, pairwise

from generator.music.grid import REST, to_grid
from generator.music.metre import QUARTER
from generator.music.piece import SOPRANO, Piece

FIGURE = 7  # intervals in a melodic figure: long enough to be more than a scale
SHARED = 0.3  # the share of the shorter tune's figures that two settings of it have in common


def _figures(piece: Piece) -> set[tuple[int, ...]]:
    """Collect the soprano's intervals between beats, which key and ornament do not change."""
    line = to_grid(piece, QUARTER).pitches[:, SOPRANO].tolist()
    notes = [pitch for pitch, _ in groupby(pitch for pitch in line if pitch != REST)]
    steps = [after - before for before, after in pairwise(notes)]
    return {tuple(steps[i : i + FIGURE]) for i in range(len(steps) - FIGURE + 1)}


def group_by_tune(pieces: Sequence[Piece]) -> list[int]:
    """Give for each piece the index of the first that is linked to it by a shared tune."""
    figures = [_figures(piece) for piece in pieces]
    users = defaultdict(list)
    for index, found in enumerate(figures):
        for figure in found:
            users[figure].append(index)
    shared = Counter(pair for indices in users.values() for pair in combinations(indices, 2))
    tunes = list(range(len(pieces)))
    for (a, b), count in shared.items():
        if count >= SHARED * min(len(figures[a]), len(figures[b])):
            keep, drop = sorted((tunes[a], tunes[b]))
            tunes = [keep if tune == drop else tune for tune in tunes]
    return tunes
