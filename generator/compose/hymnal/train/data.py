"""Hymns as batches for the tagger and the voicer."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from generator.compose.hymnal import features
from generator.compose.hymnal.features import TaggerInput, VoiceContext, VoiceInput
from generator.compose.hymnal.labels import label_harmonies
from generator.compose.hymnal.steps import Steps, steps_of
from generator.music.grid import REST, sample_at
from generator.music.piece import Piece
from generator.music.task import Task

# The voices that are open in training, and how often. Most users bring a tune for the soprano.
TASKS = {"ATB": 0.8, "SAT": 0.07, "SAB": 0.05, "STB": 0.03, "AT": 0.05}
GAP_CHANCE = 0.08  # of hiding all the given notes of a few steps, as in a sketch with empty bars


class HymnExample(NamedTuple):
    """One hymn with some voices open. `pitches` are its own, shaped (steps, voices)."""

    piece: Piece
    steps: Steps
    pitches: np.ndarray
    plan: np.ndarray
    tagger_input: TaggerInput
    other_style: bool


class TaggerBatch(NamedTuple):
    """`rows` is padded to (hymns, steps, features); the rest has a row for each real step."""

    rows: np.ndarray
    lengths: np.ndarray
    anchors: np.ndarray
    previous: np.ndarray
    targets: np.ndarray
    is_complete: np.ndarray  # whether all four voices sound, so that the label can be trusted


class VoiceBatch(NamedTuple):
    choices: VoiceInput
    targets: np.ndarray  # places in features.PITCHES


def make_example(piece: Piece, open_voices: str, other_style: bool = False) -> HymnExample:
    steps = steps_of(Task.rewriting(piece, open_voices))
    pitches = sample_at(piece, steps.ticks).pitches
    sung = (pitches != REST).any(1)
    steps, pitches = steps.selected(sung), pitches[sung]
    described = features.tagger_input(piece, steps, other_style)
    return HymnExample(piece, steps, pitches, label_harmonies(pitches), described, other_style)


def with_gap(example: HymnExample, rng: np.random.Generator) -> HymnExample:
    """Hide the given notes of some steps in a row from the tagger."""
    steps = example.steps
    first = rng.integers(len(steps))
    hidden = np.isin(np.arange(len(steps)), first + np.arange(rng.integers(3, 13)))
    steps = replace(
        steps,
        given=np.where(hidden[:, None], REST, steps.given),
        struck=steps.struck & ~hidden[:, None],
        tune=np.where(hidden, REST, steps.tune),
    )
    described = features.tagger_input(example.piece, steps, example.other_style)
    return example._replace(tagger_input=described)


def tagger_batch(examples: Sequence[HymnExample]) -> TaggerBatch:
    lengths = np.array([len(example.steps) for example in examples])
    rows = np.zeros((len(examples), lengths.max(), examples[0].tagger_input.rows.shape[1]), int)
    for padded, example in zip(rows, examples, strict=True):
        padded[: len(example.steps)] = example.tagger_input.rows
    return TaggerBatch(
        rows,
        lengths,
        np.concatenate([example.tagger_input.anchors for example in examples]),
        np.concatenate([np.r_[-1, example.plan[:-1]] for example in examples]),
        np.concatenate([example.plan for example in examples]),
        np.concatenate([(example.pitches != REST).all(1) for example in examples]),
    )


def voice_choices(example: HymnExample) -> VoiceBatch:
    """List every open note of a hymn, with the notes that the sampler would know by then."""
    kept = example.steps.moving(example.plan)
    steps, pitches = example.steps.selected(kept), example.pitches[kept]
    context = features.voice_context(example.piece.key, steps, example.plan[kept])
    rows, voices = np.nonzero(steps.open & np.isin(pitches, features.PITCHES))
    turn = np.argsort(features.ORDER)
    is_known = ~steps.open[rows] | (turn < turn[voices, None])
    history = np.vstack([np.full((2, 4), REST), pitches])
    choices = features.voice_input(
        VoiceContext(*(array[rows] for array in context)),
        voices,
        np.where(is_known, pitches[rows], REST),
        history[rows + 1],
        history[rows],
    )
    return VoiceBatch(choices, pitches[rows, voices] - features.PITCHES[0])


def joined(batches: Sequence[VoiceBatch]) -> VoiceBatch:
    choices = map(np.concatenate, zip(*(batch.choices for batch in batches), strict=True))
    return VoiceBatch(VoiceInput(*choices), np.concatenate([batch.targets for batch in batches]))


def sampled(batch: VoiceBatch, rows: np.ndarray) -> VoiceBatch:
    return VoiceBatch(VoiceInput(*(array[rows] for array in batch.choices)), batch.targets[rows])
