from itertools import product

import numpy as np

from generator.compose.bachbot.beam_search import fill
from generator.compose.bachbot.encoding import (
    SILENT,
    TokenFrames,
    is_struck,
    note_tokens,
    pitches_of,
    tie_after,
    to_tokens,
)
from generator.compose.bachbot.network import BachBotNetwork
from generator.compose.bachbot.sampling import sample
from generator.compose.bachbot.templates import OPEN, STRIKE, Template
from generator.compose.weights import load_weights
from generator.paths import MODELS

ALTO_NOTES = (64, 65, 66)


def template(seed, frames=3):
    rng = np.random.default_rng(seed)
    notes = note_tokens(rng.integers(48, 72, (frames, 4)), np.ones((frames, 4), bool))
    notes[:, 1] = [STRIKE] + [OPEN] * (frames - 1)
    return Template(
        TokenFrames(notes, np.arange(frames) == 1), [(ALTO_NOTES[0], ALTO_NOTES[-1])] * 4
    )


def every_filling(blank):
    for choice in product(note_tokens(np.array(ALTO_NOTES), np.ones(3, bool)), *[range(4)] * 2):
        line = [choice[0]]
        for pick in choice[1:]:
            fresh = note_tokens(np.array(ALTO_NOTES), np.ones(3, bool))
            line.append([*fresh, tie_after(line[-1])][pick])
        notes = blank.frames.notes.copy()
        notes[:, 1] = line
        yield blank.frames._replace(notes=notes)


def test_a_wide_beam_finds_the_likeliest_filling_where_greedy_does_not():
    weights = load_weights(MODELS / "bachbot", "bachbot")
    network = BachBotNetwork.from_weights(weights)
    templates = [template(seed) for seed in range(4)]
    best = [
        min(every_filling(blank), key=lambda frames: network.total_loss([to_tokens(frames)]))
        for blank in templates
    ]

    def right(width):
        pairs = zip(fill(network, templates, width), best, strict=True)
        return sum((found.notes == wanted.notes).all() for found, wanted in pairs)

    assert right(1) < right(48) == len(templates)


def test_a_template_is_filled_alike_alone_and_among_others(network):
    templates = [template(seed, frames) for seed, frames in enumerate((5, 30, 12))]
    for blank, together in zip(templates, fill(network, templates, 4), strict=True):
        assert (fill(network, [blank], 4)[0].notes == together.notes).all()
        given = blank.frames.notes < OPEN
        assert (together.notes[given] == blank.frames.notes[given]).all()


def test_even_an_untrained_network_samples_whole_frames_and_sound_ties(network):
    samples = sample(network, [np.random.default_rng(seed) for seed in range(20)], longest=40)
    assert len({len(frames.notes) for frames in samples}) > 1
    for notes, _ in samples:
        tied = ~is_struck(notes) & (notes != SILENT)
        assert 16 <= len(notes) <= 40 and not tied[0].any()
        assert (np.diff(pitches_of(notes), axis=0)[tied[1:]] == 0).all()
