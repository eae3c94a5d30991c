from dataclasses import replace

import numpy as np
import pytest
import torch

from generator.compose.cantor.encoding import encode_task
from generator.compose.cantor.network import NetworkConfig
from generator.compose.cantor.proposal import CantorProposal
from generator.compose.cantor.train import discriminator as training
from generator.compose.cantor.train.layers import CantorLayers
from generator.compose.sampling.frames import LOWEST, ORDER
from generator.music.grid import sample_at
from generator.music.piece import BASS
from generator.music.task import Task


def with_low_bass(piece):
    bass = tuple(note.transposed(-12 * (note.pitch > 50), 0) for note in piece.voices[BASS])
    return replace(piece, voices=(*piece.voices[:BASS], bass))


@pytest.fixture(scope="module")
def layers(corpus):
    """A discriminator that has learned to dislike a low bass."""
    torch.manual_seed(0)
    layers, bach = (
        CantorLayers(NetworkConfig(8, 1, 8, 8, 4)),
        [c.piece for c in corpus.training[10:22]],
    )
    layers.add_later_stages()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(training, "STEPS", 20)
        training.train_round(
            layers, bach, [*map(with_low_bass, bach)], 0.01, np.random.default_rng(0)
        )
    return layers.eval()


def scores_of(piece, layers):
    return training.FrameData([piece], layers.torch_discriminator()).first_scores.numpy()


def test_it_learns_a_habit_and_finds_it_in_other_pieces(layers, short):
    for piece in short:
        assert scores_of(piece, layers).sum() > scores_of(with_low_bass(piece), layers).sum()


def test_the_sampler_is_offered_the_scores_that_were_trained(layers, short):
    """The cost of a pitch and the change in its restrike must together give the note's score."""
    piece = short[0]
    encoded = encode_task(Task.rewriting(piece, "ATB"))
    pitches, struck, _ = sample_at(piece, encoded.time.ticks)
    network, discriminator = layers.harmonizer()
    guided, plain = (
        CantorProposal(network, d, [encoded.conditioning], 1) for d in (discriminator, None)
    )
    found, row = [], np.zeros(1, int)
    for frame in range(48):
        now = pitches[frame, None], struck[frame, None]
        score = guided.begin(frame).guidance[0]
        plain.begin(frame)
        for voice in ORDER[1:]:
            logits, before = (p.logits(frame, voice, row, *now) for p in (guided, plain))
            score -= logits.costs[0, pitches[frame, voice] - LOWEST[voice]]
            if frame and pitches[frame, voice] == pitches[frame - 1, voice]:
                sign = -1 if struck[frame, voice] else 1
                score += np.logaddexp(0, sign * before.restrike[0])
                score -= np.logaddexp(0, sign * logits.restrike[0])
        found.append(score)
        for proposal in (guided, plain):
            proposal.advance(frame, *now)
    np.testing.assert_allclose(found, scores_of(piece, layers)[:48], atol=2e-3)


def test_the_composer_follows_its_discriminator(cantor, layers, short, monkeypatch):
    tasks = [Task.rewriting(piece, "ATB") for piece in short[:2]]

    def mean_bass():
        pieces = cantor.complete(tasks, [0, 1])
        return np.mean([note.pitch for piece in pieces for note in piece.voices[BASS]])

    assert all(
        np.any(cantor.network.parameters[name]) for name in ("critic.verdict", "note_scores.output")
    )
    usual = mean_bass()
    steered = cantor.harmonizer._replace(discriminator=layers.harmonizer().discriminator)
    monkeypatch.setattr(cantor, "harmonizer", steered)
    assert mean_bass() > usual + 0.5
