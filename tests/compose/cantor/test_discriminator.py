from dataclasses import replace

import numpy as np
import torch

from generator.compose.cantor.network import NetworkConfig
from generator.compose.cantor.train import discriminator as schooling
from generator.compose.cantor.train.layers import CantorLayers


def with_low_bass(piece):
    bass = tuple(note.transposed(-12 * (note.pitch > 50), 0) for note in piece.voices[3])
    return replace(piece, voices=(*piece.voices[:3], bass))


def test_the_critic_learns_a_habit_and_hears_it_in_other_pieces(corpus, monkeypatch):
    monkeypatch.setattr(schooling, "STEPS", 20)
    torch.manual_seed(0)
    critic, bach = (
        CantorLayers(NetworkConfig(8, 1, 8, 8, 4)),
        [chorale.piece for chorale in corpus.training[10:22]],
    )
    schooling.lesson(critic, bach, list(map(with_low_bass, bach)), 0.01, np.random.default_rng(0))
    for chorale in corpus.held_out[:3]:
        real, made = (
            schooling.Dataset([piece], critic.on_torch().discriminate).before.sum()
            for piece in (chorale.piece, with_low_bass(chorale.piece))
        )
        assert real > made
