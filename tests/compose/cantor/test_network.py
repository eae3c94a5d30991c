import numpy as np
import pytest
import torch

from generator.compose.cantor import examples, history
from generator.compose.cantor.likelihood import mean_negative_log_likelihood
from generator.compose.cantor.network import NetworkConfig
from generator.compose.cantor.timeline import timeline
from generator.compose.cantor.train.layers import CantorLayers
from generator.music.key import Key
from generator.music.metre import Metre, regular_bars
from generator.music.piece import Note, Piece

TINY = NetworkConfig(width=16, foresight=8, head=16, relation=4)


@pytest.fixture(scope="module")
def chorales(corpus):
    return examples.summarized(examples.conditionings_of([c.piece for c in corpus.training[:6]]))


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
        made = examples.summarized(
            [conditioning._replace(pitches=pitches, struck=struck, open=open_)]
        )
        total += np.exp(-mean_negative_log_likelihood(network, made, restrikes=False))
    assert total == pytest.approx(1, abs=1e-4)


def test_a_piece_costs_the_same_in_any_batch(chorales):
    network = CantorLayers(TINY).on_numpy()
    lessons = [examples.opened(chorale, np.arange(4) > 0) for chorale in chorales]
    alone = [mean_negative_log_likelihood(network, [one]) for one in lessons]
    sizes = [len(one.summaries) for one in lessons]
    assert mean_negative_log_likelihood(network, lessons) == pytest.approx(
        np.average(alone, weights=sizes), 1e-4
    )


def test_transposing_an_example_is_summarizing_the_transposed_piece(chorales):
    random = np.random.default_rng(1)
    moved = [examples.transposed(chorale, 3, random) for chorale in chorales]
    assert any(
        a.conditioning.setting[0] != b.conditioning.setting[0]
        for a, b in zip(moved, chorales, strict=True)
    )
    for one, again in zip(moved, examples.summarized([m.conditioning for m in moved]), strict=True):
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
