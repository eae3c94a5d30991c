"""Train cantor's architecture on the JSB Chorales benchmark and report nats per token.

    python -m benchmarks.likelihood Jsb16thSeparated.json

A token is one voice's pitch in one sixteenth. The network is told each piece's key and length,
so the cost of sending those two, under their frequencies in the training split, is added.
"""

import argparse
import json
import math
from collections import Counter
from pathlib import Path

import numpy as np
import torch

from generator.compose.cantor.conditioning import Conditioning, conditioning_of
from generator.compose.cantor.likelihood import Example, mean_negative_log_likelihood, summarized
from generator.compose.cantor.timeline import Timeline
from generator.compose.cantor.train.recipe import CantorRecipe, Schedule
from generator.compose.training import train
from generator.compose.training_options import TrainingOptions, parse_overrides
from generator.music.grid import runs
from generator.music.key import Key
from generator.music.metre import SIXTEENTH, Metre, regular_bars
from generator.music.piece import Note, Piece
from generator.music.spelling import spell
from generator.music.tonality import find_key

# At a steady rate the averaged weights go on improving; a falling one lets them overfit.
SCHEDULE = Schedule(
    epochs=60, dropout=0.3, blanking=0.45, decay=1.0, annealing=0, averaging=0.997, transposition=4
)
LONGEST = 2048  # frames


class WholePieces(CantorRecipe):
    """Nothing is ever given, and the data do not tell held notes from repeated ones."""

    restrikes = False

    def task(self, chorale: Example, rng: np.random.Generator) -> Example:
        return chorale.with_open()


def conditioning_from(frames: list[list[float]]) -> Conditioning:
    pitches = np.array(frames, int)
    spellings = spell(pitches, Key(0))
    voices = tuple(
        tuple(
            Note(first * SIXTEENTH, (after - first) * SIXTEENTH, pitch, int(spellings[first, v]))
            for first, after, pitch in runs(pitches[:, v], np.zeros(len(pitches), bool))
        )
        for v in range(4)
    )
    piece = Piece(voices, find_key(voices), regular_bars(Metre(4, 4), len(frames) * SIXTEENTH))
    count = np.arange(len(frames) + len(frames) % 2)
    places = (count - len(count)) % 16  # counted from the end, since the data mark no pickups
    conditioning = conditioning_of(piece, Timeline(count * SIXTEENTH, places, count >= 0))
    if not np.array_equal(conditioning.pitches[: len(frames)], pitches):
        raise SystemExit("a note lies outside its voice's candidates, so it has no likelihood")
    return conditioning


def side_information(conditioning: Conditioning, training: list[Conditioning]) -> float:
    """Count the nats that it takes to send a piece's key and length."""
    keys = Counter(tuple(one.setting[:2]) for one in training)
    lengths = Counter(len(one.plan) for one in training)
    key = (keys[tuple(conditioning.setting[:2])] + 1) / (len(training) + 24)
    length = 0.9 * lengths[len(conditioning.plan)] / len(training) + 0.1 / LONGEST
    return -math.log(key * length)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="JSON with train, valid and test lists of pieces")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    arguments = parser.parse_args()
    data = json.loads(arguments.data.read_bytes())
    splits = {name: list(map(conditioning_from, data[name])) for name in ("train", "valid", "test")}
    device = "cuda" if torch.cuda.is_available() else "cpu"
    options = TrainingOptions(seed=0, device=device, overrides=parse_overrides(arguments.set))
    recipe = WholePieces(
        options,
        options.applied_to(SCHEDULE),
        summarized(splits["train"]),
        summarized(splits["valid"]),
    )
    train(recipe, options)
    figures = {}
    for name in ("valid", "test"):
        conditionings = splits[name]
        tokens = 4 * sum(map(len, data[name]))
        wholly_open = [example.with_open() for example in summarized(conditionings)]
        notes = mean_negative_log_likelihood(
            recipe.averaged.on_torch(), wholly_open, restrikes=False
        )
        notes *= sum(conditioning.pitches.size for conditioning in conditionings) / tokens
        told = (
            sum(side_information(conditioning, splits["train"]) for conditioning in conditionings)
            / tokens
        )
        figures[name] = {"notes": notes, "key_and_length": told, "total": notes + told}
    print(json.dumps(figures, indent=1))


if __name__ == "__main__":
    main()
