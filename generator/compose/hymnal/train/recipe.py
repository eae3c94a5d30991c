"""Training the taggers and the voicer side by side, by maximum likelihood with AdamW."""

import hashlib
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as fn

from generator.compose.backend import NUMPY
from generator.compose.hymnal import NAME, features, harmonies
from generator.compose.hymnal.corpus import HymnCorpus, collection_of, read_hymns
from generator.compose.hymnal.network import HymnalConfig, Networks, Tagger
from generator.compose.hymnal.planning import Calibration, PlanConfig
from generator.compose.hymnal.train import data
from generator.compose.hymnal.train.calibration import calibrate
from generator.compose.hymnal.train.data import TaggerBatch, VoiceBatch
from generator.compose.torch_backend import TorchBackend
from generator.compose.training import History, Recipe
from generator.compose.training_options import TrainingOptions, require_positive
from generator.compose.weights import Card
from generator.errors import UserError

WARM_UP_EPOCHS = 1.0


@dataclass(frozen=True)
class HymnalSettings(HymnalConfig):
    """What `--set` can change.

    Hymns in the subfolders named by `other_styles` teach harmony, but their manner is not
    imitated. `files_of` is the path of a card: only the files that it lists are then read.
    """

    epochs: int = 24
    rate: float = 6e-3
    decay: float = 0.1
    batch: int = 12  # hymns for each tagger
    voicer_batch: int = 512  # notes
    other_styles: tuple[str, ...] = ("thueringer",)
    files_of: str = ""

    @property
    def network(self) -> HymnalConfig:
        return HymnalConfig(**{f.name: getattr(self, f.name) for f in fields(HymnalConfig)})


def _initial_weight(name: str, shape: tuple[int, ...]) -> nn.Parameter:
    if name.endswith("embedding"):
        return nn.Parameter(0.1 * torch.randn(shape))
    bound = 0.0 if len(shape) == 1 else shape[1] ** -0.5
    return nn.Parameter(torch.empty(shape).uniform_(-bound, bound))


class HymnalRecipe(Recipe):
    """It runs on the processor, where steps this small are no slower than on a GPU."""

    name = NAME
    takes_corpus = True
    half = True
    clip_norm = 2.0

    def __init__(self, settings: HymnalSettings, corpus: HymnCorpus) -> None:
        self.config, self.corpus, self.epochs = settings, corpus, settings.epochs
        shapes = settings.shapes()
        self.weights = {name: _initial_weight(name, shape) for name, shape in shapes.items()}
        self.network = nn.ParameterList(self.weights.values())
        self.networks = Networks(TorchBackend(self.network), self.weights, settings)
        self.optimizer = torch.optim.AdamW(
            self.network.parameters(), weight_decay=settings.decay, fused=True
        )
        self.calibration = Calibration.zeros()
        self.held_out = [name for name in corpus.hymns if corpus.is_held_out(name)]
        if len(self.held_out) == len(corpus.hymns):
            self.held_out = []
        self.training = [name for name in corpus.hymns if name not in self.held_out]
        self.examples = {
            voices: [self._example(name, voices) for name in self.training] for voices in data.TASKS
        }
        self.choices = {
            voices: data.joined(list(map(data.voice_choices, examples)))
            for voices, examples in self.examples.items()
        }
        tests = [self._example(name, "ATB") for name in self.held_out or self.training[:20]]
        tests = [example for example in tests if not example.other_style] or tests
        self.test = data.tagger_batch(tests), data.joined(list(map(data.voice_choices, tests)))

    def _example(self, name: str, open_voices: str) -> data.HymnExample:
        other_style = collection_of(name) in self.config.other_styles
        return data.make_example(self.corpus.hymns[name], open_voices, other_style)

    def settings(self) -> Mapping[str, Any]:
        digest = hashlib.sha256()
        for example in self.examples["ATB"]:
            for array in (example.pitches, example.plan, example.tagger_input.rows):
                digest.update(array.tobytes())
        return {**asdict(self.config), "data": digest.hexdigest()}

    def _tagger_batches(self, rng: np.random.Generator) -> list[TaggerBatch]:
        """Draw a task for each hymn, and batch hymns of about one length."""
        tasks = rng.choice(list(data.TASKS), len(self.training), p=list(data.TASKS.values()))
        examples = [self.examples[voices][index] for index, voices in enumerate(tasks)]
        examples = [
            data.with_gap(e, rng) if rng.random() < data.GAP_CHANCE else e for e in examples
        ]
        examples.sort(key=lambda example: len(example.steps) * rng.uniform(0.85, 1.15))
        size = self.config.batch
        firsts = rng.permutation(range(0, len(examples), size))
        return [data.tagger_batch(examples[first : first + size]) for first in firsts]

    def _voice_batch(self, rng: np.random.Generator) -> VoiceBatch:
        parts = []
        for voices, share in data.TASKS.items():
            choices, count = self.choices[voices], math.ceil(share * self.config.voicer_batch)
            parts.append(data.sampled(choices, rng.integers(len(choices.targets), size=count)))
        return data.joined(parts)

    def batches(self, epoch: int, rng: np.random.Generator) -> Sequence[Any]:
        for_taggers = zip(*(self._tagger_batches(rng) for _ in self.networks.taggers), strict=True)
        return [(batches, self._voice_batch(rng)) for batches in for_taggers]

    def learning_rate(self, epochs_done: float) -> float:
        rising = min(1.0, 0.1 + epochs_done / WARM_UP_EPOCHS)
        return self.config.rate * rising * (1 - epochs_done / self.epochs)

    def _tagged(self, tagger: Tagger, batch: TaggerBatch) -> Tensor:
        """Give both heads' log-probabilities at the complete steps: (2, steps, harmonies)."""
        encoded = tagger.encode(batch.rows, batch.lengths)
        marginals = tagger.marginals(encoded, batch.anchors)
        transitions = tagger.transitions(encoded, batch.anchors, batch.previous)
        return torch.stack([marginals, transitions])[:, batch.is_complete]

    def _voicer_loss(self, batch: VoiceBatch) -> Tensor:
        logits = self.networks.voicer.logits(batch.choices)
        return fn.cross_entropy(logits, torch.from_numpy(batch.targets))

    def loss(self, batch: tuple[Sequence[TaggerBatch], VoiceBatch]) -> Tensor:
        loss = self._voicer_loss(batch[1])
        for tagger, hymns in zip(self.networks.taggers, batch[0], strict=True):
            targets = torch.from_numpy(hymns.targets[hymns.is_complete])
            loss = loss + sum(fn.nll_loss(head, targets) for head in self._tagged(tagger, hymns))
        return loss

    def validate(self) -> dict[str, float]:
        hymns, voices = self.test
        each = torch.stack([self._tagged(tagger, hymns) for tagger in self.networks.taggers])
        marginals, transitions = each.mean(0).log_softmax(-1)
        targets = torch.from_numpy(hymns.targets[hymns.is_complete])
        return {
            "harmony_accuracy": float((marginals.argmax(1) == targets).float().mean()),
            "nats_per_harmony": float(fn.nll_loss(transitions, targets)),
            "nats_per_note": float(self._voicer_loss(voices)),
        }

    def finish(self, epochs: int, seed: int) -> None:
        arrays = {name: weight.detach().numpy() for name, weight in self.weights.items()}
        examples = [example for example in self.examples["ATB"] if not example.other_style]
        taggers = Networks(NUMPY, arrays, self.config).taggers
        self.calibration = calibrate(taggers, examples, PlanConfig(), seed)

    def final_weights(self) -> Mapping[str, Tensor]:
        tables = self.calibration.named().items()
        return self.weights | {name: torch.from_numpy(table) for name, table in tables}

    def card(self, history: History) -> Card:
        last = {k: v for k, v in history[-1].items() if k not in ("epoch", "seconds", "loss")}
        return {
            "config": asdict(self.config.network),
            "encoding": features.VERSION,
            "vocabulary": harmonies.SHAPES,
            "other_styles": self.config.other_styles,
            "split": {"training": self.training, "held_out": self.held_out},
            "left_out": self.corpus.left_out,
            "figures": {"steps": sum(len(e.steps) for e in self.examples["ATB"]), **last},
        }


def _listed_files(card_path: str) -> list[str]:
    try:
        card = json.loads(Path(card_path).read_bytes())
        return [*card["split"]["training"], *card["split"]["held_out"], *card["left_out"]]
    except (OSError, ValueError, KeyError, TypeError):
        raise UserError(f"files_of cannot be {card_path!r}; give a card.json of {NAME}") from None


def make_recipe(options: TrainingOptions) -> Recipe:
    settings = options.applied_to(HymnalSettings())
    sizes = ("taggers", "width", "layers", "voicer_width", "batch", "voicer_batch")
    require_positive(settings, "epochs", "rate", *sizes)
    if settings.dropout >= 1 or settings.dropout < 0:
        raise UserError(f"dropout cannot be {settings.dropout}; give a number from 0 to below 1")
    if not options.corpus:
        raise UserError(f"{NAME} learns from a folder of four-part hymns; name one with --corpus")
    only = _listed_files(settings.files_of) if settings.files_of else None
    return HymnalRecipe(settings, read_hymns(options.corpus, only))
