from itertools import pairwise

import numpy as np
import pytest
import torch

from generator.compose.backend import NUMPY
from generator.compose.cantor.network import NetworkConfig
from generator.compose.cantor.planning import CONGREGATION, MODES
from generator.compose.cantor.train.layers import CantorLayers
from generator.compose.cantor.train.tunes import SyllableData, fitted_scores
from generator.compose.cantor.tune_discriminator import ROWS, SIZES, TABLE, line_features
from generator.compose.cantor.tune_network import TuneEncoder, TuneInputs, TuneNetwork
from generator.compose.cantor.tunes import TuneWriter
from generator.compose.torch_backend import TorchBackend, parameters_of
from generator.compose.weights import load_weights
from generator.music.key import Key, pitch_class
from generator.music.stanza import sung_syllables
from generator.music.task import Request
from generator.paths import MODELS


@pytest.fixture(scope="module")
def writer(cantor, models):
    return TuneWriter(cantor.network.parameters, models)


@pytest.fixture(scope="module")
def tunes(writer, planner):
    random = np.random.default_rng(0)
    plans = [planner.plan(Request(0, mode=mode), random) for mode in MODES * 5]
    drawn = [(plan, writer.sample(plan, 1, random)) for plan in plans]
    sound = [(plan, tunes.pitches[0]) for plan, tunes in drawn if not tunes.flaws[0]]
    assert {plan.key.mode for plan, _ in sound} == set(MODES)
    return [(plan, writer.notated(plan, tune, random)) for plan, tune in sound]


def test_a_tune_fits_its_stanza_and_recalls_its_lines(tunes):
    for plan, piece in tunes:
        lines = sung_syllables(piece)
        assert list(map(len, lines)) == [len(line.lengths) for line in plan.stanza.lines]
        pitches = np.array([notes[0].pitch for line in lines for notes in line])
        assert (pitches[plan.sources] == pitches).all()
    assert any(note.slurred for _, piece in tunes for note in piece.voices[0])


def test_a_tune_can_be_sung_and_steps_home(tunes):
    for plan, piece in tunes:
        pitches = [note.pitch for note in piece.voices[0]]
        assert set(pitches) <= set(CONGREGATION)
        assert max(pitches) == plan.final + plan.compass.high
        assert pitches[-1] == plan.final
        assert abs(pitches[-2] - plan.final) <= 2
        assert all(abs(after - before) not in (6, 10, 11) for before, after in pairwise(pitches))
        assert all(pitch_class(note.spelling) == note.pitch % 12 for note in piece.voices[0])


def test_a_modal_tune_has_the_note_that_marks_its_mode_and_not_its_rival(tunes):
    marks = {"dorian": (9, 8), "mixolydian": (10, 11), "phrygian": (1, 2)}
    for plan, piece in tunes:
        if plan.key.mode in marks:
            degrees = {(note.pitch - plan.final) % 12 for note in piece.voices[0]}
            assert degrees & set(marks[plan.key.mode]) == {marks[plan.key.mode][0]}


def test_the_network_reads_no_note_that_is_yet_to_be_chosen(models):
    plan = next(model for model in models if len(set(model.sources)) < len(model.sources))
    encoder, tune = TuneEncoder(plan), plan.stanza.pitches
    for step in encoder.steps:
        context, relations = encoder.inputs(step, np.stack([tune, np.where(step.known, tune, 3)]))
        assert (context[0] == context[1]).all()
        assert (relations[0] == relations[1]).all()


def test_the_shipped_network_reaches_its_stated_loss_on_both_backends(corpus):
    weights, data = load_weights(MODELS / "cantor", "cantor"), SyllableData(corpus.held_out)
    layers = CantorLayers(NetworkConfig(**weights.config))
    layers.add_later_stages()
    network = TuneNetwork(parameters_of(weights.load_into(layers)), TorchBackend(layers))
    inputs = TuneInputs(data.context[:50], data.relations[:50])
    with torch.no_grad():
        stated = weights.card["figures"]["held_out_tune_loss"]
        assert float(data.loss(network)) == pytest.approx(stated, abs=0.03)
        expected = network.logits(inputs).numpy()
    assert TuneNetwork(weights.arrays, NUMPY).logits(inputs) == pytest.approx(expected, abs=0.01)


def test_each_feature_of_a_line_has_a_row_of_its_own(models):
    bounds = np.cumsum([1, *SIZES.values()])
    for plan in models[::10]:
        encoder, last = TuneEncoder(plan), len(plan.stanza.lines) - 1
        rows = line_features(encoder, last, plan.stanza.pitches[None])[0]
        kinds = np.searchsorted(bounds, rows, side="right")
        assert rows.max() < ROWS
        assert np.bincount(kinds)[-3:].tolist() == [1, 1, 1]


def test_the_discriminator_learns_a_habit_and_steers_the_sampler(cantor, models, planner, writer):
    random = np.random.default_rng(0)
    plan = planner.plan(Request(0, Key.parse("F major")), random)

    def draw(writer):
        tunes = np.concatenate([writer.sample(plan, 20, random).pitches for _ in range(5)])
        return tunes, (np.diff(tunes) == 0).sum(1)

    tunes, repeats = draw(writer)
    encoder, numbers = TuneEncoder(plan), range(len(plan.stanza.lines))
    rows = np.concatenate([line_features(encoder, line, tunes) for line in numbers], 1)
    many = repeats > np.median(repeats)
    scores = writer.scores + 20 * fitted_scores(rows[many], rows[~many])
    steered = TuneWriter({**cantor.network.parameters, TABLE: scores}, models)
    assert draw(steered)[1].mean() > repeats.mean() + 1
