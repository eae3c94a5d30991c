"""A chorale as a bag of n-grams: of each voice's moves with their metric place, and of chords."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from generator.evaluation.detectors.rates import chord_shapes
from generator.evaluation.detectors.reduction import OFF_EIGHTH, WEAK_BEAT, Reduction

_LEAP = 3  # semitones
SMOOTHING = 2  # pieces added to each n-gram's count on either side


def _ngrams(kind: int, symbols: np.ndarray, sizes: Iterable[int]) -> Iterator[np.ndarray]:
    """Give each run of symbols a number, by a polynomial hash that starts from `kind`."""
    codes = np.full(len(symbols), kind, np.int64)
    for size in range(1, max(sizes) + 1):
        codes = codes[: len(symbols[size - 1 :])] * 1_000_003 + symbols[size - 1 :]
        if size in sizes:
            yield codes * 31 + size


def _bag(streams: Sequence[tuple[np.ndarray, Sequence[int]]], first_kind: int) -> np.ndarray:
    found = (_ngrams(kind, *stream) for kind, stream in enumerate(streams, first_kind))
    return np.concatenate([codes for stream in found for codes in stream])


def voice_ngrams(chorale: Reduction) -> np.ndarray:
    """List the n-grams of each voice's moves: exact, as contour, and as degrees of the scale."""
    streams: list[tuple[np.ndarray, Sequence[int]]] = []
    for line in chorale.lines:
        moves = np.diff(line.pitches).clip(-13, 13)
        contour = np.sign(moves) * (1 + (abs(moves) >= _LEAP))
        in_beat = line.places.clip(min=WEAK_BEAT)
        in_bar = line.places + 5 * line.closes
        streams += [
            (moves * 10 + in_beat[1:], (1, 2, 3)),
            (contour * 10 + in_beat[1:], (2, 3, 4)),
            (contour * 10 + in_bar[1:], (1, 2, 3)),
            (moves, (2, 3, 4)),
            ((line.pitches % 12 * 2 + chorale.is_minor) * 10 + in_beat, (2, 3)),
            (line.lengths * 10 + in_bar, (1, 2, 3)),
        ]
    return _bag(streams, first_kind=100)


def chord_ngrams(chorale: Reduction) -> np.ndarray:
    """List the progressions, by beats and by eighths: in the key, and as moves of the bass."""
    shapes, bass = chord_shapes(chorale.pitches), chorale.pitches[:, -1]
    in_key = (shapes * 12 + bass % 12) * 2 + chorale.is_minor
    beats, eighths = (chorale.places <= place for place in (WEAK_BEAT, OFF_EIGHTH))
    streams: list[tuple[np.ndarray, Sequence[int]]] = []
    for chosen in (beats, eighths):
        places, bass_moves = chorale.places[chosen], np.diff(bass[chosen], prepend=0) % 12
        streams += [
            (in_key[chosen], (1, 2, 3)),
            (shapes[chosen] * 12 + bass_moves, (1, 2, 3)),
            (shapes[chosen] * 5 + places, (1, 2)),
        ]
    streams.append((in_key[chorale.closes], (1, 2, 3)))  # the order of the cadences
    return _bag(streams, first_kind=200)


def logistic_regression() -> LogisticRegression:
    """Make a regression for rows of unit length with far more features than pieces."""
    return LogisticRegression(
        C=10, solver="liblinear", dual=True, class_weight="balanced", random_state=0
    )


class NgramClassifier:
    """Logistic regression on n-grams scaled by their naive Bayes log-count ratios.

    This is the NBSVM of Wang and Manning (ACL 2012). `present` marks each piece's n-grams.
    """

    def _scaled(self, present: sparse.csr_array) -> sparse.csr_array:
        return normalize(present @ sparse.diags_array(self.ratios))

    def fit(self, present: sparse.csr_array, labels: np.ndarray) -> "NgramClassifier":
        one, other = ((present[s].sum(axis=0) + SMOOTHING) / s.sum() for s in (labels, ~labels))
        self.ratios = abs(np.log(one / other))
        self.regression = logistic_regression().fit(self._scaled(present), labels)
        return self

    def decision_function(self, present: sparse.csr_array) -> np.ndarray:
        return self.regression.decision_function(self._scaled(present))
