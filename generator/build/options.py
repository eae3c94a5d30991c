"""What one build is asked to do."""

from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from generator.config import Config
from generator.paths import MODELS, current_cache


def today() -> str:
    return date.today().isoformat()


@dataclass(frozen=True)
class BuildOptions:
    """`count` new pieces under `seed`. With `parts`, they come from the shards that wrote there."""

    count: int
    seed: str = field(default_factory=today)
    out: Path = Path("output")
    archive: Path = Path("archive")
    cache: Path = field(default_factory=current_cache)
    models: Path = MODELS
    config: Config = field(default_factory=Config)
    jobs: int | None = None
    parts: Path | None = None

    @property
    def night(self) -> str:
        """Today, unless the seed is an earlier date: so a missed night can be made up."""
        try:
            named = date.fromisoformat(self.seed).isoformat()
        except ValueError:
            return today()
        return min(named, today()) if named == self.seed else today()
