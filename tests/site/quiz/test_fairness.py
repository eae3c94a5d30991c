"""A classifier that cannot hear the notes must not find Bach, and must find each planted clue."""

import json
from dataclasses import replace
from random import Random

import numpy as np
import pytest
import soundfile
from scipy.stats import binomtest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from generator.jobs.executor import open_executor
from generator.site.quiz.page import quiz_files
from generator.site.quiz.pool import Pair, draw_pool
from generator.site.settings import SiteSettings
from tests.folders import written
from tests.site.quiz.doubles import abridged, entry, night_of

FEATURES = ("duration", "size", "loudness", "key", "tempo", "position")
FALSE_ALARMS = 0.001  # how often a fair quiz may fail, after a change of corpus or renderer


def publish(pool, folder):
    """Write the quiz, and measure its files: features by pair and track, and Bach's positions."""
    with open_executor(folder / "cache", jobs=1) as executor:
        written(folder, quiz_files(pool, SiteSettings(), executor))
    pieces = {pair.track_name(piece): piece for pair in pool for piece in pair.tracks}

    def measure(name, position):
        path, piece = folder / f"quiz/tracks/{name}.mp3", pieces[name]
        sound, rate = soundfile.read(path, dtype="float32")
        loudness = 10 * np.log10(np.mean(sound**2))
        key = piece.key.pitch_class + 12 * piece.key.is_minor
        return len(sound) / rate, path.stat().st_size, loudness, key, piece.tempo or 72, position

    questions = json.loads((folder / "quiz/questions.json").read_text())["questions"]
    features = [[measure(name, at) for at, name in enumerate(q["tracks"])] for q in questions]
    return np.array(features), np.array([question["bach"] for question in questions])


def detection(features, bach):
    """The better of two classifiers' share of pairs, and the chance that guessing does as well.

    Each pair is judged by classifiers that have learnt from earlier pairs only. With no clue, every
    verdict is then a fresh coin toss and the binomial test is exact, which it is not across folds.
    """
    both = np.concatenate([features, features - features[:, ::-1]], axis=2)
    rows = np.concatenate([both, np.sign(both[..., len(FEATURES) :])], axis=2)
    first = len(bach) // 10 + 1
    classifiers = (
        make_pipeline(StandardScaler(), LogisticRegression()),
        ExtraTreesClassifier(20, min_samples_leaf=3, random_state=0),
    )
    found = [0] * len(classifiers)
    for start in range(first, len(bach), first):
        block = slice(start, start + first)
        for number, classifier in enumerate(classifiers):
            classifier.fit(np.concatenate(rows[:start]), np.eye(2)[bach[:start]].ravel())
            belief = classifier.predict_proba(np.concatenate(rows[block]))[:, 1]
            found[number] += int((belief.reshape(-1, 2).argmax(axis=1) == bach[block]).sum())
    judged = len(bach) - first
    chance = binomtest(max(found), judged, alternative="greater").pvalue
    return max(found) / judged, len(classifiers) * chance


@pytest.fixture(scope="module")
def bach(corpus):
    return abridged(corpus, phrases=2)


@pytest.fixture(scope="module")
def entries(bach):
    """A machine with habits: long for Bach, a tone higher, thinner, and with its own tempo."""
    by_length = sorted(bach.training, key=lambda chorale: chorale.piece.length)
    free = [entry(chorale, "SATB") for chorale in by_length[len(by_length) // 4 :]]
    free = [replace(e, piece=replace(e.piece.transposed(2), tempo=90)) for e in free]
    return free + night_of(bach, ["ATB", "AT"] * 8, 0)


@pytest.fixture(scope="module")
def published(bach, entries, tmp_path_factory):
    folder = tmp_path_factory.mktemp("quiz")
    # Short and fast, since every track is really recorded.
    pool = draw_pool(entries, bach, 200, {"ATB": 8, "AT": 8, "SATB": 44})
    assert len(pool) >= 55
    return folder, pool, *publish(pool, folder)


def test_a_classifier_that_cannot_hear_the_notes_is_at_chance(published):
    *_, features, bach = published
    share, chance = detection(features, bach)
    assert chance > FALSE_ALARMS, f"Bach is found in {share:.0%} of the pairs"


@pytest.mark.parametrize(
    ("feature", "clue"),
    [("duration", 1), ("size", 10_000), ("loudness", 1), ("key", 1), ("tempo", 1), ("position", 2)],
)
def test_the_classifier_finds_a_planted_clue(published, feature, clue):
    *_, features, bach = published
    marked = features.copy()
    pairs = np.flatnonzero(np.arange(len(bach)) % 10)  # one pair in ten stays fair
    marked[pairs, bach[pairs], FEATURES.index(feature)] += clue
    assert detection(marked, bach)[1] < FALSE_ALARMS


def test_the_classifier_finds_the_machine_in_pairs_that_were_not_matched(bach, entries, tmp_path):
    chance = Random(0)
    drawn = zip(chance.sample(entries[:200], 16), chance.sample(bach.training, 16), strict=True)
    pool = [Pair(entry, chorale, entry.piece, chorale.piece) for entry, chorale in drawn]
    assert detection(*publish(pool, tmp_path))[1] < FALSE_ALARMS


def test_both_pieces_of_a_pair_are_equally_loud(published):
    loudness = published[2][..., FEATURES.index("loudness")]
    assert np.abs(np.diff(loudness)).max() < 1.5


def test_no_file_carries_a_tag_or_a_name(published):
    folder, pool, *_ = published
    tracks = sorted((folder / "quiz/tracks").iterdir())
    assert len(tracks) == 4 * len(pool)
    for path in tracks:
        data = path.read_bytes()
        assert (
            b"BWV" not in data[:500] and not data.startswith(b"ID3") and data[-128:-125] != b"TAG"
        )
        assert path.suffix == ".mp3" or b"BWV" not in data
    assert len({path.read_bytes()[:2] for path in tracks if path.suffix == ".mp3"}) == 1
    page = (folder / "quiz/index.html").read_text()
    assert not any(pair.track_name(piece) in page for pair in pool for piece in pair.tracks)


def test_the_files_dates_follow_their_names(published):
    sounds = sorted((published[0] / "quiz/tracks").glob("*.mp3"))
    dates = [path.stat().st_mtime_ns for path in sounds]
    assert dates == sorted(dates)


def test_the_questions_point_at_bach(published):
    folder, pool, *_ = published
    questions = json.loads((folder / "quiz/questions.json").read_text())["questions"]
    assert [q["tracks"][q["bach"]] for q in questions] == [
        pair.track_name(pair.bach) for pair in pool
    ]
