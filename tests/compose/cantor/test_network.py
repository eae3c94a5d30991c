import numpy as np
import pytest
import torch

from generator.compose.backend import NUMPY
from generator.compose.cantor import history
from generator.compose.cantor.likelihood import (
    examples_of,
    mean_negative_log_likelihood,
    negative_log_likelihood,
    summarized,
)
from generator.compose.cantor.network import NetworkConfig
from generator.compose.cantor.proposal import CantorProposal
from generator.compose.cantor.timeline import timeline
from generator.compose.cantor.train import data
from generator.compose.cantor.train.layers import CantorLayers
from generator.compose.sampling.frames import LOWEST, ORDER, UNKNOWN
from generator.compose.weights import load_weights
from generator.music.key import Key
from generator.music.metre import Metre, regular_bars
from generator.music.piece import Note, Piece
from generator.paths import MODELS

TINY = NetworkConfig(width=16, foresight=8, head=16, relation=4)


@pytest.fixture(scope="module")
def chorales(corpus):
    return examples_of([chorale.piece for chorale in corpus.training[:6]])


def test_the_probabilities_of_a_voice_add_up_to_one(chorales):
    """They would not if the network could see the note that it is asked for."""
    torch.manual_seed(0)
    network = CantorLayers(TINY).on_numpy()
    conditioning = chorales[0].conditioning
    conditioning = conditioning._replace(
        **{f: getattr(conditioning, f)[:8] for f in conditioning._fields[:4]}
    )
    open_ = np.zeros_like(conditioning.open)
    open_[6, 2] = True
    total = 0.0
    for pitch in [*range(43, 75), -1]:
        pitches, struck = conditioning.pitches.copy(), conditioning.struck.copy()
        pitches[6, 2], struck[6, 2] = pitch, pitch >= 0
        made = summarized([conditioning._replace(pitches=pitches, struck=struck, open=open_)])
        total += np.exp(-mean_negative_log_likelihood(network, made, restrikes=False))
    assert total == pytest.approx(1, abs=1e-4)


def test_a_piece_costs_the_same_in_any_batch(chorales):
    network = CantorLayers(TINY).on_numpy()
    tasks = [chorale.with_open(np.arange(4) > 0) for chorale in chorales]
    alone = [mean_negative_log_likelihood(network, [one]) for one in tasks]
    sizes = [len(one.summaries) for one in tasks]
    assert mean_negative_log_likelihood(network, tasks) == pytest.approx(
        np.average(alone, weights=sizes), 1e-4
    )


def test_numpy_and_torch_agree(chorales):
    torch.manual_seed(0)
    layers, random = CantorLayers(TINY).eval(), np.random.default_rng(0)
    tasks = [data.random_task(chorale, random) for chorale in chorales]
    expected = negative_log_likelihood(layers.on_torch(), tasks).nats.detach().numpy()
    assert negative_log_likelihood(layers.on_numpy(), tasks).nats == pytest.approx(
        expected, abs=1e-3
    )


@pytest.mark.parametrize("is_open", [(1, 1, 1, 1), (0, 1, 1, 1), (1, 0, 1, 0)])
def test_stepping_gives_the_likelihood_that_training_does(cantor, short, is_open):
    """Two particles swap places after each frame, as resampling makes them."""
    is_open = np.array(is_open, bool)
    example, other = (one.with_open(is_open) for one in examples_of(short[:2]))
    proposal = CantorProposal(cantor.network, None, [example.conditioning, other.conditioning], 1)
    found, order = [], np.arange(2)
    for frame in range(64):
        pitches = np.stack([one.conditioning.pitches[frame] for one in (example, other)])[order]
        struck = np.stack([one.conditioning.struck[frame] for one in (example, other)])[order]
        row, last = order[:1], example.summaries[frame, history.LAST]
        gate, nats = proposal.begin(frame).gate, 0.0
        moves = gate is None or (is_open & (struck[row] | (pitches[row] != last))).any()
        if gate is not None:
            nats += NUMPY.softplus(-gate[row] if moves else gate[row])[0]
        known = np.where(is_open, UNKNOWN, pitches[row])
        for voice in (voice for voice in ORDER if is_open[voice] and moves):
            logits = proposal.logits(frame, voice, row, known, struck[row])
            known[0, voice] = pitch = pitches[row[0], voice]
            nats -= NUMPY.log_softmax(logits.notes)[0, pitch - LOWEST[voice]]
            if pitch == last[voice]:
                nats += NUMPY.softplus(logits.restrike * (-1 if struck[row, voice] else 1))[0]
        found.append(nats)
        proposal.advance(frame, pitches, struck)
        proposal.keep(np.array([1, 0]))
        order = order[::-1]
    expected = negative_log_likelihood(cantor.network, [example]).nats[0, :64]
    assert found == pytest.approx(expected, abs=2e-3)


def test_the_shipped_weights_reach_their_stated_loss(cantor, corpus):
    stated = load_weights(MODELS / "cantor", "cantor").card["figures"]["held_out_loss"]
    assert cantor.loss([c.piece for c in corpus.held_out]) == pytest.approx(stated, abs=0.002)


def test_the_history_keeps_the_last_moves_and_their_lengths():
    line = np.repeat([60, 64, 64, 62, 62], [4, 2, 6, 1, 1])[None, :, None].repeat(4, 2)
    struck = np.isin(np.arange(14), (0, 4, 6, 12))[None, :, None].repeat(4, 2)
    found = history.summaries(line, struck, np.zeros(1, int))[0, -1, :, 0]
    assert found[history.MOVES].tolist() == [-2, 0, 4]
    assert found[history.LENGTHS].tolist() == [6, 2]


def test_transposing_an_example_is_summarizing_the_transposed_piece(chorales):
    random = np.random.default_rng(1)
    moved = [data.transposed(chorale, 3, random) for chorale in chorales]
    assert any(
        a.conditioning.setting[0] != b.conditioning.setting[0]
        for a, b in zip(moved, chorales, strict=True)
    )
    for one, again in zip(moved, summarized([m.conditioning for m in moved]), strict=True):
        assert np.array_equal(one.summaries[8:], again.summaries[8:])


def test_the_echo_foretells_a_figure_in_sequence():
    figure = [60, 64, 62, 67, 65, 72, 71, 69]
    line = np.repeat(figure + [pitch + 2 for pitch in figure], 4)
    pitches = np.repeat(line[None, :, None], 4, axis=2)
    found = history.summaries(pitches, np.diff(pitches, axis=1, prepend=0) != 0, np.zeros(1, int))
    assert found[0, -4, history.ECHO, 0] == 71


@pytest.mark.parametrize(
    ("metre", "note", "ticks"),
    [
        ("4/4", 24, [0, 6, 12, 18, 24]),
        ("4/2", 48, [0, 12, 24, 36, 48]),
        ("3/4", 48, [0, 6, 12, 18, 24]),
        ("6/8", 12, [0, 12, 24, 30, 36]),
    ],
)
def test_a_chord_lasts_as_long_as_the_tune_suggests(metre, note, ticks):
    tune = tuple(Note(start, note, 67, 1) for start in range(0, 576, note))
    piece = Piece((tune, (), (), ()), Key(1), regular_bars(Metre.parse(metre), 576))
    assert timeline(piece).ticks[:5].tolist() == ticks
