"""The likeliest notes, by an ensemble vote at each frame: for error rates, not for singing."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from generator.compose.backend import Backend
from generator.compose.cantor.conditioning import into_range
from generator.compose.cantor.encoding import EncodedTask, encode_task, realize
from generator.compose.cantor.likelihood import negative_log_likelihood, summarized
from generator.compose.cantor.network import Cantor
from generator.compose.cantor.proposal import Harmonizer
from generator.compose.sampling.smc import Particles, SamplerConfig
from generator.music.grid import REST
from generator.music.piece import Piece
from generator.music.task import Task

# Samples in several keys, and with dropout on, err in different ways, which a vote cancels.
SHIFTS = (-2, -1, 0, 1, 2)
VOTERS = SamplerConfig(particles=12, temperature=0.7, guidance_weight=0, rules=False)
NEARBY = 6  # frames: the deviation of the window in which a sample is judged
STRICTNESS = 3.0  # the fall in a sample's log weight for each further nat a frame there


def _samples(network: Cantor, tasks: Sequence[Task], shift: int) -> list[Particles]:
    encoded_tasks = [
        encode_task(replace(task, given=task.given.transposed(shift))) for task in tasks
    ]
    randoms = [np.random.default_rng(SHIFTS.index(shift)) for _ in encoded_tasks]
    return [
        particles._replace(
            pitches=np.where(particles.pitches == REST, REST, particles.pitches - shift)
        )
        for particles in Harmonizer(network).sample(encoded_tasks, randoms, VOTERS)
    ]


def _weights(
    network: Cantor, encoded: EncodedTask, pitches: np.ndarray, struck: np.ndarray
) -> np.ndarray:
    """Weigh each sample, (samples, frames), by the likelihood of all four voices nearby.

    Sampling asks only what fits the given notes. This also asks whether they follow from it.
    """
    conditionings = [
        encoded.conditioning._replace(pitches=into_range(notes), struck=strikes)
        for notes, strikes in zip(pitches, struck, strict=True)
    ]
    whole = [example.with_open() for example in summarized(conditionings)]
    parts = [
        whole[first : first + VOTERS.particles] for first in range(0, len(whole), VOTERS.particles)
    ]
    nats = np.concatenate(
        [negative_log_likelihood(network, part, restrikes=False).nats for part in parts]
    )
    nearby = gaussian_filter1d(nats, NEARBY, axis=1)
    return np.exp(STRICTNESS * (nearby.min(0) - nearby))


def vote(network: Cantor, tasks: Sequence[Task]) -> list[Piece]:
    """Give each open voice, at each frame, the pitch that has the most weight of samples."""
    with_dropout = Cantor(network.config, network.parameters, Backend(np.random.default_rng(0)))
    ballots = [_samples(with_dropout, tasks, shift) for shift in SHIFTS]
    results = []
    for task, *found in zip(tasks, *ballots, strict=True):
        pitches, struck, *_ = map(np.concatenate, zip(*found, strict=True))
        encoded = encode_task(task)
        weights = _weights(network, encoded, pitches, struck)[..., None]
        support = np.stack([(weights * (pitches == sample)).sum(0) for sample in pitches])
        winners = np.take_along_axis(pitches, support.argmax(0)[None], 0)[0]
        agreeing = weights * (pitches == winners)
        results.append(realize(encoded, winners, 2 * (struck * agreeing).sum(0) > agreeing.sum(0)))
    return results
