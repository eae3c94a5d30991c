from itertools import product

import numpy as np

from generator.compose.bachbot.encoding import (
    SILENT,
    Frames,
    is_struck,
    note_tokens,
    pitches_of,
    tie_after,
    to_tokens,
)
from generator.compose.bachbot.network import restore, total_loss
from generator.compose.bachbot.sampling import sample
from generator.compose.bachbot.search import OPEN, STRIKE, Form, fill
from generator.compose.bachbot.stepper import Stepper
from generator.compose.weights import load_weights
from generator.paths import MODELS

ALTO_NOTES = (64, 65, 66)


def form(seed, frames=3):
    rng = np.random.default_rng(seed)
    notes = note_tokens(rng.integers(48, 72, (frames, 4)), np.ones((frames, 4), bool))
    notes[:, 1] = [STRIKE] + [OPEN] * (frames - 1)
    return Form(Frames(notes, np.arange(frames) == 1), [(ALTO_NOTES[0], ALTO_NOTES[-1])] * 4)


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
    network, stepper = restore(weights), Stepper(weights)
    forms = [form(seed) for seed in range(4)]
    best = [
        min(every_filling(blank), key=lambda frames: total_loss(network, [to_tokens(frames)]))
        for blank in forms
    ]

    def right(width):
        pairs = zip(fill(stepper, forms, width), best, strict=True)
        return sum((found.notes == wanted.notes).all() for found, wanted in pairs)

    assert right(1) < right(48) == len(forms)


def test_a_form_is_filled_alike_alone_and_among_others(stepper):
    forms = [form(seed, frames) for seed, frames in enumerate((5, 30, 12))]
    for blank, together in zip(forms, fill(stepper, forms, 4), strict=True):
        assert (fill(stepper, [blank], 4)[0].notes == together.notes).all()
        given = blank.frames.notes < OPEN
        assert (together.notes[given] == blank.frames.notes[given]).all()


def test_even_an_untrained_network_samples_whole_frames_and_sound_ties(stepper):
    samples = sample(stepper, [np.random.default_rng(seed) for seed in range(20)], longest=40)
    assert len({len(frames.notes) for frames in samples}) > 1
    for notes, _ in samples:
        tied = ~is_struck(notes) & (notes != SILENT)
        assert 16 <= len(notes) <= 40 and not tied[0].any()
        assert (np.diff(pitches_of(notes), axis=0)[tied[1:]] == 0).all()
