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
    """`count` new pieces under `seed`. With `parts`, they come from the shards that wrote there.

    `live` is the address of the published site that this build will replace, and `summary` the
    file that will get its report.
    """

    count: int
    seed: str = field(default_factory=today)
    out: Path = Path("output")
    archive: Path = Path("archive")
    cache: Path = field(default_factory=current_cache)
    models: Path = MODELS
    config: Config = field(default_factory=Config)
    jobs: int | None = None
    parts: Path | None = None
    live: str = ""
    summary: Path | None = None

    @property
    def night(self) -> str:
        """The night's date: today, or a seed that is an earlier date, to make up a missed night."""
        try:
            named = date.fromisoformat(self.seed).isoformat()
        except ValueError:
            return today()
        return min(named, today()) if named == self.seed else today()
