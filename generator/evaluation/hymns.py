"""How near a composer's plain settings come to a hymnal's, and whether a choir can sing them.

Each hymn's tune is set afresh, in the hymn's own key and phrases, and both settings are read at
every note of the tune.
"""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from generator.compose.hymnal.corpus import collection_of, read_hymns
from generator.compose.models import Composer
from generator.errors import UserError
from generator.music import motion, progression
from generator.music.grid import REST, sample_at
from generator.music.harmony import chords
from generator.music.piece import ALTO, BASS, SOPRANO, TENOR, Piece, Span
from generator.music.rules import find_parallels
from generator.music.syllables import syllable_starts
from generator.music.task import Task

LABELS = {
    "hymns": "Tunes set",
    "same_chord": "Share of the time on the hymnal's chord",
    "same_bass": "Share of the time on the hymnal's bass note",
    "same_cadence": "Share of phrases that end on the hymnal's chord",
    "unsung": "Share of syllables for which a lower voice has no note",
    "clashes": "Syllables on no chord, in 100",
    "chromatic": "Lower notes in neither the key nor the tune, in 100",
    "strained": "Lower notes outside a comfortable range, in 100",
    "crossed": "Notes of the tune with a voice above them, in 100",
    "parallels": "Parallel fifths and octaves, in 100 notes of the tune",
    "kept": "Share of repeated lines that keep their bass",
    "detected": "Told from a hymnal's (area under the ROC curve)",
    "copied": "Largest share of a training hymn's four-part chords that comes back",
}
# What weights must reach to be promoted.
AT_LEAST = {"same_chord": 0.68, "same_bass": 0.6, "same_cadence": 0.75, "kept": 0.9}
AT_MOST = {
    "unsung": 0.025, "clashes": 5.6, "chromatic": 2.5, "strained": 0.3, "crossed": 0.1,
    "parallels": 0.0, "detected": 0.75, "copied": 0.9,
}  # fmt: skip
AGREEMENTS = {"same_chord", "same_bass", "same_cadence"}
AGREEMENT_NOISE = 0.03  # chosen: how far a candidate may fall below the current weights
MOST_HYMNS, MOST_TRAINING_HYMNS = 200, 60  # that are set; a larger folder is sampled evenly
FEWEST_FOR_DETECTION, FOLDS = 40, 5
REPEATED_LINE = 8  # notes
_LOWER_VOICES = (ALTO, TENOR, BASS)

log = logging.getLogger(__name__)

Counts = dict[str, tuple[float, float]]  # for each figure, a count and what it is out of


def _under_tune(piece: Piece) -> np.ndarray:
    """Give the four pitches at each note of the tune: (notes, voices)."""
    return sample_at(piece, [note.start for note in piece.voices[SOPRANO]]).pitches


def _triads_at(piece: Piece, ticks: Sequence[int]) -> np.ndarray:
    """Give the root and third of the analysed chord at each tick: (ticks, 2) pitch classes."""
    harmony = chords(piece)
    rows = np.searchsorted([chord.start for chord in harmony], ticks, side="right") - 1
    return np.array([chord.pitch_classes[:2] for chord in harmony])[rows.clip(0)]


def _agreement(made: Piece, hymn: Piece) -> Counts:
    tune = hymn.voices[SOPRANO]
    lengths = np.array([note.duration for note in tune]) / sum(note.duration for note in tune)

    def same_chord(ticks: list[int]) -> np.ndarray:
        return (_triads_at(made, ticks) == _triads_at(hymn, ticks)).all(1)

    ours, theirs = _under_tune(made)[:, BASS], _under_tune(hymn)[:, BASS]
    return {
        "same_chord": (lengths @ same_chord([note.start for note in tune]), 1),
        "same_bass": (lengths @ (((ours - theirs) % 12 == 0) & (theirs != REST)), 1),
        "same_cadence": (same_chord([close.end - 1 for close in hymn.phrase_ends]).mean(), 1),
    }


def _kept_bass(piece: Piece) -> tuple[int, int]:
    """Count the repeated lines whose middle has its earlier bass note, and all repeated lines."""
    sounds = np.array([(note.pitch, note.duration) for note in piece.voices[SOPRANO]])
    if len(sounds) < 2 * REPEATED_LINE:
        return 0, 0
    lines = sliding_window_view(sounds, REPEATED_LINE, axis=0).reshape(-1, 2 * REPEATED_LINE)
    _, firsts, kinds = np.unique(lines, axis=0, return_index=True, return_inverse=True)
    source = firsts[kinds.ravel()]
    again = np.flatnonzero(np.arange(len(lines)) - source >= REPEATED_LINE)
    bass = _under_tune(piece)[REPEATED_LINE // 2 :, BASS]
    return int((bass[again] == bass[source[again]]).sum()), len(again)


def singability(piece: Piece) -> Counts:
    """Count what would trouble a choir in a four-part setting of a soprano's tune."""
    tune, key = piece.voices[SOPRANO], piece.key
    syllables = syllable_starts(replace(piece, voices=(tune,)))
    bounds = [*syllables, tune[-1].end]
    lower = [piece.voices[voice] for voice in _LOWER_VOICES]
    begun = [np.histogram([note.start for note in notes], bounds)[0] for notes in lower]
    pitches = [np.array([note.pitch for note in notes], int) for notes in lower]
    raised = {(key.pitch_class + degree) % 12 for degree in (9, 11) if key.is_minor}
    at_home = list(key.scale | raised | {note.pitch % 12 for note in tune})
    strained = sum(map(np.sum, map(motion.uncomfortable, _LOWER_VOICES, pitches)))
    stacks, notes = _under_tune(piece), sum(map(len, lower))
    is_chord = progression.is_chord(sample_at(piece, syllables).pitches)
    return {
        "unsung": (np.sum(np.equal(begun, 0)), np.size(begun)),
        "clashes": (100 * int(np.sum(~is_chord)), len(syllables)),
        "chromatic": (100 * int(np.sum(~np.isin(np.concatenate(pitches) % 12, at_home))), notes),
        "strained": (100 * strained, notes),
        "crossed": (100 * np.sum(stacks.max(1) > stacks[:, SOPRANO]), len(tune)),
        "parallels": (100 * len(find_parallels(piece)), len(tune)),
        "kept": _kept_bass(piece),
    }


def _pooled(rows: Sequence[Counts]) -> dict[str, float]:
    totals = {name: np.sum([row[name] for row in rows], axis=0) for name in rows[0]}
    return {name: float(count / out_of) for name, (count, out_of) in totals.items() if out_of}


def _progressions(piece: Piece) -> Counter[str]:
    """Count sonorities over their bass, the bass's moves, and pairs of each."""
    stacks, tonic = _under_tune(piece), piece.key.pitch_class
    stacks = stacks[(stacks != REST).all(1)]
    notes, basses = progression.masks(stacks, tonic), (stacks[:, BASS] - tonic) % 12
    sonorities = [f"{mask}/{bass}" for mask, bass in zip(notes, basses, strict=True)]
    moves = [f"{move:+}" for move in np.diff(stacks[:, BASS])]
    pairs = [" ".join(pair) for line in (sonorities, moves) for pair in pairwise(line)]
    return Counter([*sonorities, *moves, *pairs])


def _detected(made: Sequence[Piece], hymns: Sequence[Piece]) -> float:
    """Score a logistic regression that is never tested on a tune that it was fitted on."""
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import roc_auc_score
    from sklearn.model_selection import PredefinedSplit, cross_val_predict
    from sklearn.preprocessing import normalize

    counts = DictVectorizer(sparse=False).fit_transform(map(_progressions, [*made, *hymns]))
    is_made, tunes = np.divmod(np.arange(len(counts)), len(hymns))
    scores = cross_val_predict(
        LogisticRegression(C=3.0, max_iter=500),
        normalize(np.sqrt(counts)),
        is_made,
        cv=PredefinedSplit(tunes % FOLDS),
        method="decision_function",
    )
    return float(roc_auc_score(is_made, scores))


def set_afresh(composer: Composer, hymns: Sequence[Piece], seed: int = 0) -> list[Piece]:
    """Set each hymn's tune in the plain style. The lower voices rest where the tune does."""
    tasks = []
    for hymn in hymns:
        sung: list[Span] = []
        for note in hymn.voices[SOPRANO]:
            start = sung.pop().start if sung and sung[-1].end == note.start else note.start
            sung.append(Span(start, note.end))
        task = Task.rewriting(replace(hymn, chord_labels=()), "ATB", plain=True)
        tasks.append(replace(task, open=((), *[tuple(sung)] * 3)))
    return composer.complete(tasks, range(seed, seed + len(tasks)))


def compare(made: Sequence[Piece], hymns: Sequence[Piece]) -> dict[str, float]:
    """Measure settings beside the hymnals' own settings of the same tunes."""
    pairs = zip(made, hymns, strict=True)
    figures = _pooled([_agreement(piece, hymn) | singability(piece) for piece, hymn in pairs])
    if len(hymns) >= FEWEST_FOR_DETECTION:
        figures["detected"] = _detected(made, hymns)
    return {"hymns": len(hymns), **figures}


def copied_share(made: Piece, hymn: Piece) -> float:
    """Find the share of the tune's notes under which all three lower pitches are the hymnal's."""
    return float((_under_tune(made) == _under_tune(hymn)).all(1).mean())


def _evenly(hymns: Sequence[Piece], most: int) -> Sequence[Piece]:
    return hymns[:: (len(hymns) - 1) // most + 1] if hymns else hymns


def hymn_metrics(
    composer: Composer, folder: Path | None, seed: int = 0, cache: Path | None = None
) -> dict[str, float]:
    """Measure a composer on the hymns of a folder that share no tune with those it learned from.

    Without a folder, the tunes of the held-out chorales are set, and nothing is compared.
    """
    if folder is None:
        from generator.readers.corpus import load_corpus

        log.info("to compare the plain style with a hymnal's, name a folder of four-part hymns")
        made = set_afresh(composer, [one.piece for one in load_corpus(cache).held_out], seed)
        return {"hymns": len(made), **_pooled(list(map(singability, made)))}
    corpus, card = read_hymns(folder), getattr(composer, "card", {})
    learned = set(card.get("split", {}).get("training", ())) & set(corpus.hymns)
    known_tunes = {corpus.tunes[name] for name in learned}
    names = [n for n in corpus.hymns if collection_of(n) not in card.get("other_styles", ())]
    unseen = [corpus.hymns[name] for name in names if corpus.tunes[name] not in known_tunes]
    if not unseen:
        raise UserError(f"{composer.name} has learned every tune in {folder}; name other hymns")
    hymns = _evenly(unseen, MOST_HYMNS)
    figures = compare(set_afresh(composer, hymns, seed), hymns)
    if seen := _evenly([corpus.hymns[n] for n in names if n in learned], MOST_TRAINING_HYMNS):
        figures["copied"] = max(map(copied_share, set_afresh(composer, seen, seed), seen))
    return figures


def shortfalls(metrics: Mapping[str, float], current: Mapping[str, float]) -> list[str]:
    """Say which figures are too poor for weights to replace those that measure `current`."""
    at_least, at_most = dict(AT_LEAST), dict(AT_MOST)
    for name in AGREEMENTS & current.keys():
        at_least[name] = max(at_least[name], current[name] - AGREEMENT_NOISE)
    # On few hymns the area is so noisy that the current weights may miss the limit themselves.
    at_most["detected"] = max(at_most["detected"], current.get("detected", 0))
    found = []
    for name, value in metrics.items():
        if value < at_least.get(name, value):
            found.append(f"{LABELS[name]}: {value:.3g}, below {at_least[name]:.3g}")
        if value > at_most.get(name, value):
            found.append(f"{LABELS[name]}: {value:.3g}, above {at_most[name]:.3g}")
    return found
