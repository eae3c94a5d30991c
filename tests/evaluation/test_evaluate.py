"""`evaluate` and `promote`, with a composer whose weights say how it behaves."""

import json
from dataclasses import replace

import numpy as np
import pytest

from generator.cli.main import main
from generator.compose import batches as composing
from generator.compose import reference
from generator.compose.acceptance import failed_checks
from generator.compose.weights import load_weights, save_weights
from generator.evaluation import evaluate, hymns, piece_sets
from generator.evaluation.accuracy import ErrorRates
from generator.evaluation.detectors import detection
from generator.evaluation.report import evaluation_report
from generator.paths import CACHE_VARIABLE, EXPERIMENTS
from generator.readers.corpus import Corpus
from tests.music.written import blocks


class Borrower:
    """Passes off chorales from outside the reference as its own, `shift` semitones too high."""

    name, selection = "cantor", "borrowed"

    def __init__(self, folder, stock, corpus):
        stored = load_weights(folder, folder.name)
        self.weights, self.config = stored.fingerprint, stored.config
        self.stock = [piece.transposed(self.config["shift"]) for piece in stock]
        self.corpus = corpus

    def compose(self, requests, raw=False):
        if raw or self.config["clumsy"]:
            return [blocks(f"E4,C4,G3,C3 F4,F4,A3,D3:{r.seed % 97 + 1}!") for r in requests]
        return [self.stock[request.seed % len(self.stock)] for request in requests]

    def likeliest(self, tasks):
        sources = {chorale.piece.title: chorale.piece for chorale in self.corpus.chorales}
        return [sources[task.given.title] for task in tasks]

    def complete(self, tasks, seeds, raw=False):
        return [replace(piece, phrase_ends=()) for piece in self.likeliest(tasks)]

    def loss(self, pieces):
        return len(pieces) / 10


@pytest.fixture(scope="module")
def small(corpus):
    """A corpus of a few chorales, and others that pass the rules at two pitches."""
    few = Corpus((*corpus.training[:24], *corpus.held_out[:3]), {})
    bach = reference.Reference({chorale.name: chorale.piece for chorale in few.chorales})
    others = (chorale.piece for chorale in corpus.training[100:220] if chorale.piece.length < 1300)
    stock = [p for p in others if not failed_checks(p.transposed(2), bach.index) + failed_checks(p)]
    return few, bach, stock


@pytest.fixture
def run(small, monkeypatch, tmp_path, capsys):
    few, bach, stock = small

    def load(name, models, cache=None):
        return Borrower(models / name, stock, few)

    for module in (evaluate, piece_sets, composing):
        monkeypatch.setattr(module, "load_composer", load)
    monkeypatch.setattr(composing, "_composer", lambda name, where: load(name, *np.ravel(where)))
    for module in (evaluate, piece_sets, composing, reference):
        monkeypatch.setattr(module, "load_corpus", lambda *_: few)
        monkeypatch.setattr(module, "bach", lambda *_: bach, raising=False)

    monkeypatch.setenv(CACHE_VARIABLE, "")  # so that what `--cache` sets is undone

    def command(*words, count=6):
        options = ["--models", tmp_path / "models", "--count", count, "--jobs", 1]
        options += ["--cache", tmp_path / "cache"]
        status = main([str(word) for word in (*words, *options)])
        captured = capsys.readouterr()
        return status, captured.err if status else captured.out

    return command


def weights(folder, shift=0, clumsy=False, version=0, model="cantor"):
    card = {"config": {"shift": shift, "clumsy": clumsy}}
    return save_weights(folder / model, model, {"w": np.array([version])}, card)


def test_evaluate_sets_raw_and_published_beside_bach(run, tmp_path, monkeypatch):
    monkeypatch.setattr(detection, "detect", lambda *_: {"rates": 0.6, "tune": 0.7})
    monkeypatch.setattr(detection, "controls", lambda _: {"rates": 0.51, "tune": 0.49})
    weights(tmp_path / "models")
    status, out = run("evaluate", "--model", "cantor", "--json", "--out", tmp_path)
    result = json.loads(out)
    raw, published = (result["chorales"][f"cantor {stage}"] for stage in ("raw", "published"))
    assert (status, raw["pieces"], published["pieces"]) == (0, 6, 6)
    assert raw["parallels"] > published["parallels"] == 0
    assert raw["style_distance"] > 5 * abs(published["style_distance"])
    strongest = published["detection"]["strongest"]
    assert (strongest["detector"], strongest["auc"], strongest["control"]) == ("tune", 0.7, 0.49)
    assert result["errors"]["cantor"]["ATB"] == {"token": 0, "frame": 0, "pitch": 0}
    assert result["models"]["cantor"]["held_out_loss"] == 0.3
    # Bach's own settings are refused as harmonizations, and the report says so.
    report = evaluation_report(json.loads((tmp_path / "evaluation.json").read_bytes()))
    assert "No harmonizations for cantor published" in report
    assert "cantor raw | cantor published |" in report


def test_error_rates_are_worked_out_again_only_for_other_weights(run, tmp_path, monkeypatch):
    def error(version, seed):
        weights(tmp_path / "models", version=version)
        out = run("evaluate", "--model", "cantor", "--json", "--seed", seed)[1]
        return json.loads(out)["errors"]["cantor"]["S"]["pitch"]

    assert error(version=0, seed=1) == 0
    monkeypatch.setattr(evaluate, "task_error", lambda *_: ErrorRates(1, 1, 1))
    assert error(version=0, seed=2) == 0
    assert error(version=1, seed=2) == 1


def test_evaluate_refuses_missing_weights(run):
    status, message = run("evaluate", "--model", "cantor")
    assert status == 2
    assert "cannot use the cantor weights" in message


@pytest.mark.parametrize(
    ("current", "offered", "said"),
    [
        ({}, {"version": 1}, "cantor: promoted"),
        (None, {}, "cantor: promoted"),
        ({"clumsy": True}, {}, "cantor: promoted"),
        ({}, {"clumsy": True}, "passed the per-piece rules"),
        ({}, {}, "the same as the current"),
    ],
)
def test_weights_change_only_on_promotion(run, tmp_path, current, offered, said):
    before = None if current is None else weights(tmp_path / "models", **current)
    candidate = weights(tmp_path / "new", **offered)
    status, out = run("promote", "cantor", "--candidate", tmp_path / "new", "--seeds", 2)
    assert (status, said in out) == (0, True)
    after = load_weights(tmp_path / "models/cantor", "cantor").fingerprint
    assert after == (candidate if "promoted" in said else before)
    if before not in (None, after):
        kept = tmp_path / "models/cantor/replaced" / before / "cantor"
        assert load_weights(kept, "cantor").fingerprint == before


def test_a_candidate_further_from_bach_is_refused(run, small, tmp_path, monkeypatch):
    before = weights(tmp_path / "models")
    weights(tmp_path / "new", shift=12)
    # An octave too high would break the per-piece rules first, and this is about the style.
    monkeypatch.setattr(composing, "failed_checks", lambda *_: [])
    status, out = run("promote", "cantor", "--candidate", tmp_path / "new", "--json", count=14)
    verdict = json.loads(out)
    assert (status, verdict["promoted"], len(verdict["current"])) == (0, False, 5)
    assert verdict["figures"]["style_distance"] > verdict["bound"] > max(verdict["current"])
    assert load_weights(tmp_path / "models/cantor", "cantor").fingerprint == before


def test_a_damaged_candidate_is_an_error(run, tmp_path):
    weights(tmp_path / "models")
    weights(tmp_path / "new", version=1)
    (tmp_path / "new/cantor/weights.safetensors").write_bytes(b"cut short")
    status, message = run("promote", "cantor", "--candidate", tmp_path / "new")
    assert (status, "damaged" in message) == (2, True)


@pytest.mark.parametrize(("same_chord", "promoted"), [(0.9, True), (0.3, False)])
def test_a_model_that_only_harmonizes_is_measured_on_hymns(
    run, tmp_path, monkeypatch, same_chord, promoted
):
    def hymn_metrics(composer, folder, seed, cache):
        assert folder == tmp_path
        return {"hymns": 50, "same_chord": same_chord}

    monkeypatch.setattr(hymns, "hymn_metrics", hymn_metrics)
    weights(tmp_path / "models", model="hymnal")
    offered = weights(tmp_path / "new", version=1, model="hymnal")
    assert f"{same_chord} |" in run("evaluate", "--model", "hymnal", "--hymns", tmp_path)[1]
    out = run("promote", "hymnal", "--candidate", tmp_path / "new", "--corpus", tmp_path)[1]
    assert ("Refused" not in out) == promoted
    assert (load_weights(tmp_path / "models/hymnal", "hymnal").fingerprint == offered) == promoted


def test_a_candidate_that_the_detectors_catch_is_refused(run, tmp_path, monkeypatch):
    before = weights(tmp_path / "models")
    weights(tmp_path / "new", version=1)
    areas = iter([1.0, 0.2, 0.2])  # the candidate's set comes first
    monkeypatch.setattr(detection, "detect", lambda *_: {"ngrams": next(areas)})
    out = run("promote", "cantor", "--candidate", tmp_path / "new", "--seeds", 2)[1]
    assert "Refused: it is easier to detect by n-grams" in out
    assert load_weights(tmp_path / "models/cantor", "cantor").fingerprint == before


@pytest.mark.parametrize("model", ["crbm", "hymnal"])
def test_other_weights_are_not_promoted_without_a_corpus(run, tmp_path, model):
    status, message = run("promote", model, "--candidate", tmp_path)
    assert (status, "--corpus" in message) == (2, True)


def test_the_manual_quotes_the_stored_result():
    manual = (EXPERIMENTS.parents[1] / "docs/figures.md").read_text(encoding="utf-8")
    assert evaluation_report(json.loads((EXPERIMENTS / "evaluation.json").read_bytes())) in manual
