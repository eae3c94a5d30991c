"""How far a set of pieces lies from Bach's style.

Each piece is counted in several facets, such as its chords or its rhythms. Two pieces differ in a
facet by the Hellinger distance between their counts, and two sets by the energy distance (Székely
and Rizzo) that follows from it. That does not grow as a set shrinks, and it notices a set that
is too uniform as well as one that is off centre.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import pairwise

import numpy as np

from generator.music.analysis import analyse
from generator.music.key import Key
from generator.music.metre import QUARTER
from generator.music.piece import Piece

Profile = dict[str, Counter[Hashable]]


def _lines(piece: Piece) -> Counter[Hashable]:
    """Count each melodic interval, with whether the next goes up, down or nowhere."""
    counts: Counter[Hashable] = Counter()
    for v, voice in enumerate(piece.voices):
        moves = [max(-13, min(13, b.pitch - a.pitch)) for a, b in pairwise(voice)]
        counts.update((v, move, (then > 0) - (then < 0)) for move, then in pairwise(moves))
    return counts


def _rhythm(piece: Piece) -> Counter[Hashable]:
    """Count how many notes each voice strikes in a quarter."""
    strikes = np.zeros((-(-piece.length // QUARTER), len(piece.voices)), int)
    for v, voice in enumerate(piece.voices):
        np.add.at(strikes[:, v], [note.start // QUARTER for note in voice], 1)
    return Counter(map(tuple, strikes.tolist()))


def profile(piece: Piece) -> Profile:
    """Count a piece in each facet. A melody has those that need no harmony or metre."""
    found: Profile = {
        "lines": _lines(piece),
        "register": Counter(
            (v, note.pitch // 2) for v, voice in enumerate(piece.voices) for note in voice
        ),
    }
    if len(piece.voices) == 1:
        return found

    def from_home(key: Key) -> Hashable:
        return piece.key.is_minor, (key.pitch_class - piece.key.pitch_class) % 12, key.mode

    harmony, cadences, _, embellishments = analyse(piece)
    steps = [(a, b) for a, b in pairwise(harmony) if a.root != b.root]
    dissonance: Counter[Hashable] = Counter((e.kind, e.voice) for e in embellishments)
    dissonance["beats"] = piece.length // QUARTER
    form: Counter[Hashable] = Counter((end - start) // QUARTER for start, end in piece.phrases)
    form.update([piece.metre, ("pickup", piece.pickup), ("repeats", len(piece.repeats))])
    return found | {
        "chords": Counter(chord.label for chord in harmony),
        "progressions": Counter((a.numeral, a.target, b.numeral, b.target) for a, b in steps),
        "keys": Counter(from_home(chord.key) for chord in harmony),
        "cadences": Counter((c.kind, from_home(c.key)) for c in cadences),
        "dissonance": dissonance,
        "rhythm": _rhythm(piece),
        "form": form,
    }


def _hellinger(counts: Sequence[Counter[Hashable]]) -> np.ndarray:
    """Compute the Hellinger distance, from 0 to 1, between every two of the counts."""
    columns: dict[Hashable, int] = {}
    places = [[columns.setdefault(thing, len(columns)) for thing in each] for each in counts]
    table = np.zeros((len(counts), len(columns)))
    for row, each, where in zip(table, counts, places, strict=True):
        row[where] = np.sqrt(np.array(list(each.values())) / each.total())
    distances = np.sqrt(np.maximum(1 - table @ table.T, 0))
    np.fill_diagonal(distances, 0)
    return distances


def facet_distances(profiles: Sequence[Profile], reference: Sequence[Profile]) -> dict[str, float]:
    """Find each facet's percentage of the distance between the sets that is not also within them.

    That is 100 (1 - W / B), where B is the mean distance from a piece of one set to one of the
    other, and W is the mean of the two sets' mean distances between their own pieces. Two samples
    of one style give about 0, on either side of it. Each set needs two pieces or more.
    """
    n, m = len(profiles), len(reference)
    found = {}
    for facet in reference[0]:
        table = _hellinger([each[facet] for each in (*profiles, *reference)])
        within = (table[:n, :n].sum() / (n * (n - 1)) + table[n:, n:].sum() / (m * (m - 1))) / 2
        between = table[:n, n:].mean()
        found[facet] = float(100 * (1 - within / between)) if between > 1e-6 else 0.0
    return found
