"""Finding an experiment by name, running it whole or in shards, and storing its result.

`<paper>/<module>.py` is the experiment "<paper>-<module>". It has either `run(context)`, or,
to be resumable and shardable, `jobs(context)`, `run_job(job, context)` and
`merge(results, context)`. Jobs and results are JSON values.
"""

import json
import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from generator.compose.training_options import Settings, choose_device, overridden
from generator.compose.weights import CARD_FILE
from generator.errors import UserError
from generator.files import write_atomically
from generator.jobs.fingerprints import code_digest, digest, files_digest
from generator.jobs.shards import Shard
from generator.paths import EXPERIMENTS, MODELS, current_cache

FORMAT = 1
DIGITS = 5

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ExperimentContext:
    models: Path = MODELS
    cache: Path = field(default_factory=current_cache)
    overrides: Mapping[str, Any] = field(default_factory=dict)
    wanted_device: str | None = None

    @property
    def device(self) -> str:
        return choose_device(self.wanted_device)

    def applied_to(self, settings: Settings) -> Settings:
        """Apply the user's changes to an experiment's default settings."""
        return overridden(settings, self.overrides)


def experiment_files() -> dict[str, Path]:
    """Find each experiment's source by name. Nothing is imported."""
    sources = sorted(Path(__file__).parent.glob("*/[!_]*.py"))
    return {f"{path.parent.name}-{path.stem}".replace("_", "-"): path for path in sources}


def _module(name: str) -> ModuleType:
    known = experiment_files()
    if name not in known:
        raise UserError(f"there is no experiment {name!r}; choose from {', '.join(known)}")
    return import_module(f"{__package__}.{known[name].parent.name}.{known[name].stem}")


def _part_path(name: str, job: Any, context: ExperimentContext, parts: Path) -> Path:
    """Name a part by its job, settings, code and weights, so that no stale one is merged."""
    facts = json.dumps([FORMAT, job, context.overrides], sort_keys=True)
    weights = files_digest(sorted(context.models.glob(f"*/{CARD_FILE}")))
    whole = digest(facts, code_digest(_module(name).__name__), weights)
    return parts / f"{name}-{whole[:16]}.json"


def _jobs(name: str, context: ExperimentContext) -> list[Any]:
    module = _module(name)
    if not hasattr(module, "jobs"):
        raise UserError(f"{name} is one job; run it without --shard or --merge")
    return module.jobs(context)


def run_shard(name: str, context: ExperimentContext, parts: Path, shard: Shard) -> None:
    """Run those of the shard's jobs whose results are not yet in `parts`."""
    jobs = shard.take(_jobs(name, context))
    for number, job in enumerate(jobs, 1):
        path = _part_path(name, job, context, parts)
        state = "done before" if path.exists() else "running"
        logger.info("%s: job %d of %d, %s", name, number, len(jobs), state)
        if not path.exists():
            result = _module(name).run_job(job, context)
            write_atomically(path, json.dumps(result).encode(), durable=True)


def merge_parts(name: str, context: ExperimentContext, parts: Path) -> dict[str, Any]:
    paths = [_part_path(name, job, context, parts) for job in _jobs(name, context)]
    if missing := sum(not path.exists() for path in paths):
        raise UserError(
            f"{parts} lacks {missing} of the {len(paths)} parts of {name}; "
            "run the other shards with the same settings, or run it without --merge"
        )
    results = []
    for path in paths:
        try:
            results.append(json.loads(path.read_bytes()))
        except ValueError:
            raise UserError(f"{path} is damaged; delete it and run its shard again") from None
    return _module(name).merge(results, context)


def run_whole(name: str, context: ExperimentContext, parts: Path) -> dict[str, Any]:
    if hasattr(_module(name), "run"):
        return _module(name).run(context)
    run_shard(name, context, parts, Shard())
    return merge_parts(name, context, parts)


def discard_parts(name: str, context: ExperimentContext, parts: Path) -> None:
    """Delete the parts, which do not record the data behind them and so must not be reused."""
    if hasattr(_module(name), "jobs"):
        for job in _jobs(name, context):
            _part_path(name, job, context, parts).unlink(missing_ok=True)


def write_result(name: str, result: Mapping[str, Any], folder: Path, command: str) -> Path:
    """Write one entry a line, with floats to `DIGITS` digits: small, and easy to compare."""
    whole = {"format": FORMAT, "experiment": name, "command": command, **result}
    rounded = json.loads(json.dumps(whole), parse_float=lambda x: float(f"{float(x):.{DIGITS}g}"))
    lines = (
        f"{json.dumps(key)}:{json.dumps(value, separators=(',', ':'), ensure_ascii=False)}"
        for key, value in rounded.items()
    )
    path = folder / f"{name}.json"
    data = ("{\n" + ",\n".join(lines) + "\n}\n").encode()
    # The articles' own folder is under version control; elsewhere, this may be the only copy.
    if folder.resolve() != EXPERIMENTS and path.is_file() and (old := path.read_bytes()) != data:
        kept = folder / "replaced" / f"{name}-{digest(old)[:12]}.json"
        write_atomically(kept, old, durable=True)
        logger.info("the result that was there is kept as %s", kept)
    write_atomically(path, data)
    return path
