"""Train a model and write its weights. A run that was stopped goes on where it left off."""

import argparse
import shlex
import sys
import tempfile
from pathlib import Path

from generator.cli.options import use_cache
from generator.compose.models import MODEL_NAMES, model_named
from generator.errors import UserError
from generator.jobs.memory import keep_few_kernels
from generator.paths import MODELS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", choices=MODEL_NAMES)
    add("--out", type=Path, metavar="DIR", help="default: the model's own folder in models/")
    add("--epochs", type=int, metavar="N", help="default: as many as the model's recipe says")
    add("--seed", type=int, default=0, metavar="N", help="default: 0")
    add("--corpus", type=Path, metavar="DIR", help="a folder to learn from, in place of Bach")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="change a setting")
    add("--minutes", type=float, metavar="M", help="stop before the epoch that would pass this")
    add("--device", choices=("cpu", "cuda"), help="default: the GPU if there is one")
    add("--cache", type=Path, metavar="DIR", help="holds checkpoints; default: your user cache")
    add("--restart", action="store_true", help="drop this run's checkpoint first")


def _check(arguments: argparse.Namespace, out: Path) -> None:
    """Refuse now what would otherwise fail after hours of training."""
    from generator.compose.training_options import require_positive
    from generator.compose.weights import CARD_FILE, WEIGHTS_FILE, owner_of

    require_positive(arguments, "epochs", "minutes")
    if not 0 <= arguments.seed < 2**63:
        raise UserError(f"--seed cannot be {arguments.seed}; give a number from 0 to 2**63 - 1")
    taken = (out / CARD_FILE).exists() or (out / WEIGHTS_FILE).exists()
    if arguments.out and taken and owner_of(out) != arguments.model:
        raise UserError(f"{out} holds weights that are not {arguments.model}'s; name another --out")
    for folder in (out, arguments.cache):
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            raise UserError(f"cannot write in {folder}: {error.strerror}; name another") from None


def _command(arguments: argparse.Namespace) -> str:
    """Write the command for the card: what decides the result, and no path of this machine."""
    words = ["python", "-m", "generator", "train", arguments.model, "--seed", str(arguments.seed)]
    if arguments.epochs:
        words += ["--epochs", str(arguments.epochs)]
    if arguments.corpus:
        words += ["--corpus", arguments.corpus.resolve().name]
    return shlex.join(words + [word for setting in arguments.set for word in ("--set", setting)])


def run(arguments: argparse.Namespace) -> None:
    from generator.compose.training_options import TrainingOptions, choose_device, parse_overrides

    model, out = arguments.model, arguments.out or MODELS / arguments.model
    overrides = parse_overrides(arguments.set)
    arguments.cache = use_cache(arguments.cache)
    keep_few_kernels()

    import torch

    from generator.compose.training import checkpoint_path, save_run, train
    from generator.compose.weights import set_aside

    _check(arguments, out)
    device = choose_device(arguments.device)
    options = TrainingOptions(
        arguments.seed, arguments.epochs, arguments.corpus, device, overrides, arguments.cache
    )
    torch.manual_seed(options.seed)
    recipe = model_named(model).make_recipe(options)
    if options.corpus and not recipe.takes_corpus:
        raise UserError(f"{model} learns from Bach's chorales only; leave out --corpus")
    checkpoints = arguments.cache / "checkpoints"
    if arguments.restart:
        checkpoint_path(recipe, options, checkpoints).unlink(missing_ok=True)
    parameters = list(recipe.network.parameters())
    size = sum(parameter.numel() for parameter in parameters)
    print(f"training {model}, {size:,} parameters, on {parameters[0].device}", file=sys.stderr)
    result = train(recipe, options, checkpoints, arguments.minutes and arguments.minutes * 60)
    if not result.finished:
        done = f"{len(result.history)} of {recipe.epochs}"
        print(f"out of time after epoch {done}; the same command goes on", file=sys.stderr)
        if not arguments.out:
            return  # a half-trained model never takes the place of the one in use
    recipe.finish(len(result.history), options.seed)
    set_aside(out, model)
    fingerprint = save_run(recipe, options, result, out, _command(arguments))
    print(f"wrote {model} weights {fingerprint} to {out}")
