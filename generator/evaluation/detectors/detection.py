"""Cross-validating the detectors, and the area under the ROC curve that each of them reaches.

The area is how often a detector, shown one piece of the set and one of Bach's, picks Bach's. At 0.5
it guesses. All settings of one tune stay in one fold, so that no detector can recognize a tune,
and pieces are paired by their number of phrases, so that none can go by length.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler
from sklearn.svm import SVC

from generator.evaluation.detectors.neural import ConvolutionalClassifier, note_windows
from generator.evaluation.detectors.ngrams import (
    NgramClassifier,
    chord_ngrams,
    logistic_regression,
    voice_ngrams,
)
from generator.evaluation.detectors.rates import Features, rates
from generator.evaluation.detectors.reduction import Reduction, reduce_piece
from generator.evaluation.detectors.tune import tune_features
from generator.music.piece import Piece
from generator.readers.tunes import group_by_tune

FOLDS = 5
FEWEST_TUNES = 20  # on each side; with fewer, an area is mostly noise
CONTROL_SPLITS = 3
UNEQUAL_PAIR_WEIGHT = 0.01  # for each phrase by which two pieces differ

Folds = Sequence[tuple[np.ndarray, np.ndarray]]  # the pieces to learn from, and those to score
RAREST = 3  # a feature that fewer pieces have is dropped


def _table(rows: Sequence[Features]) -> np.ndarray:
    """Lay the features out in an array of shape (pieces, features)."""
    table = DictVectorizer(sparse=False).fit_transform(rows)
    return table[:, np.count_nonzero(table, axis=0) >= RAREST]


def _presence(bags: Sequence[np.ndarray]) -> sparse.csr_array:
    """Mark the n-grams that each piece has, in a sparse array of shape (pieces, n-grams)."""
    columns = np.unique(np.concatenate(bags), return_inverse=True)[1].astype(np.int32)
    rows = np.arange(len(bags), dtype=np.int32).repeat(list(map(len, bags)))
    present = sparse.csr_array((np.ones(len(rows), bool), (rows, columns)))
    return present[:, present.sum(axis=0) >= RAREST]


def _windows(chorales: Sequence[Reduction]) -> np.ndarray:
    return np.fromiter(map(note_windows, chorales), object)


def _for_tables() -> list[Any]:
    trees = ExtraTreesClassifier(100, min_samples_leaf=2, random_state=0)
    return [make_pipeline(StandardScaler(), SVC(class_weight="balanced")), trees]


@dataclass(frozen=True)
class Detector:
    """`features` gives a row for each chorale. The scores of the `classifiers` are averaged."""

    description: str
    features: Callable[[Sequence[Reduction]], Any]
    classifiers: Callable[[], list[Any]]


DETECTORS = {
    "rates": Detector(
        "rates of chords, intervals and rhythms",
        lambda chorales: _table(list(map(rates, chorales))),
        _for_tables,
    ),
    "ngrams": Detector(
        "n-grams of each voice's moves and of chords",
        lambda chorales: _presence([np.r_[voice_ngrams(c), chord_ngrams(c)] for c in chorales]),
        lambda: [NgramClassifier()],
    ),
    "chords": Detector(
        "chord progressions",
        lambda chorales: _presence(list(map(chord_ngrams, chorales))),
        lambda: [make_pipeline(Normalizer(), logistic_regression())],
    ),
    "tune": Detector(
        "the tune's form, repetition and contour",
        lambda chorales: _table(list(map(tune_features, chorales))),
        _for_tables,
    ),
    "neural": Detector(
        "a convolutional network on raw notes", _windows, lambda: [ConvolutionalClassifier()]
    ),
}
COMBINED = "combined"
DESCRIPTIONS = {name: detector.description for name, detector in DETECTORS.items()} | {
    COMBINED: "the five detectors' scores together"
}


def _standardized(scores: np.ndarray) -> np.ndarray:
    return (scores - scores.mean()) / (scores.std() or 1)


def _without_length(scores: np.ndarray, labels: np.ndarray, beats: np.ndarray) -> np.ndarray:
    """Remove what length explains within each side, as an analysis of covariance does."""
    design = np.c_[np.log(beats), labels, ~labels]
    return scores - np.linalg.lstsq(design, scores)[0][0] * np.log(beats)


def matched_area(scores: np.ndarray, labels: np.ndarray, phrases: np.ndarray) -> float:
    """Compute the area under the ROC curve, as the Mann-Whitney share of pairs in the right order.

    Pairs of pieces with unequal numbers of phrases hardly count.
    """
    right = (1 + np.sign(scores[labels, None] - scores[~labels])) / 2
    gaps = abs(phrases[labels, None] - phrases[~labels])
    return float(np.average(right, weights=UNEQUAL_PAIR_WEIGHT ** (gaps - gaps.min())))


def _score(classifier: Any, rows: Any) -> np.ndarray:
    if hasattr(classifier, "decision_function"):
        return classifier.decision_function(rows)
    return classifier.predict_proba(rows)[:, 1]


class _FeatureSet:
    """Pieces with their features, which serve any labelling of them."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self.chorales = list(map(reduce_piece, pieces))
        self.tunes = np.array(group_by_tune(pieces))
        self.beats = np.array([chorale.beats for chorale in self.chorales])
        self.phrases = np.array([chorale.closes.sum() for chorale in self.chorales])

    @cached_property
    def features(self) -> dict[str, Any]:
        return {name: detector.features(self.chorales) for name, detector in DETECTORS.items()}

    def _combined(self, scores: np.ndarray, labels: np.ndarray, folds: Folds) -> np.ndarray:
        """Average scores (detectors, pieces), each weighted by its skill on the other folds."""
        combined = np.zeros(len(labels))
        for seen, unseen in folds:
            areas = [matched_area(row[seen], labels[seen], self.phrases[seen]) for row in scores]
            weights = (np.array(areas) - 0.5).clip(min=0.01) ** 3
            combined[unseen] = np.average(scores[:, unseen], axis=0, weights=weights)
        return combined

    def areas(self, labels: np.ndarray) -> dict[str, float]:
        """Score each piece by classifiers that never saw its tune, and find each area."""
        if min(len(set(self.tunes[side])) for side in (labels, ~labels)) < FEWEST_TUNES:
            return {}
        splitter = StratifiedGroupKFold(FOLDS, shuffle=True, random_state=0)
        folds = list(splitter.split(labels, labels, self.tunes))
        scores = {}
        for name, detector in DETECTORS.items():
            rows, total = self.features[name], np.zeros(len(labels))
            for classifier in detector.classifiers():
                found = np.zeros(len(labels))
                for seen, unseen in folds:
                    found[unseen] = _score(classifier.fit(rows[seen], labels[seen]), rows[unseen])
                total += _standardized(found)
            scores[name] = _standardized(_without_length(total, labels, self.beats))
        scores[COMBINED] = self._combined(np.array(list(scores.values())), labels, folds)
        return {name: matched_area(found, labels, self.phrases) for name, found in scores.items()}


def detect(pieces: Sequence[Piece], bach: Sequence[Piece]) -> dict[str, float]:
    """Find each detector's area on four-part pieces. Too few distinct tunes give no areas."""
    return _FeatureSet([*pieces, *bach]).areas(np.arange(len(pieces) + len(bach)) >= len(pieces))


def controls(bach: Sequence[Piece]) -> dict[str, float]:
    """Find each detector's mean area on random halves of Bach's tunes, which should be 0.5."""
    sample, rng = _FeatureSet(bach), np.random.default_rng(0)
    tunes = np.unique(sample.tunes)
    halves = (rng.permutation(tunes)[::2] for _ in range(CONTROL_SPLITS))
    found = [sample.areas(np.isin(sample.tunes, half)) for half in halves]
    return {name: fmean(areas[name] for areas in found) for name in found[0]}


def standard_error(area: float, pieces: int, bach: int) -> float:
    """Estimate an area's sampling error (Hanley and McNeil, Radiology, 1982)."""
    both_first, both_second = area / (2 - area), 2 * area**2 / (1 + area)
    spread = (bach - 1) * (both_first - area**2) + (pieces - 1) * (both_second - area**2)
    return (max(area * (1 - area) + spread, 0) / (pieces * bach)) ** 0.5


def summary(areas: Mapping[str, float], control: Mapping[str, float]) -> dict[str, Any]:
    """Put the areas beside their controls, and name the strongest, as evaluation.json does."""
    detectors = {
        name: {"description": DESCRIPTIONS[name], "auc": area, "control": control[name]}
        for name, area in areas.items()
    }
    strongest = max(areas, key=areas.__getitem__)
    return {"strongest": {"detector": strongest, **detectors[strongest]}, "detectors": detectors}
