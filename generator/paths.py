"""Where the files that ship with Fermata lie, in a checkout and in an installed wheel."""

import os
from pathlib import Path

from platformdirs import user_cache_path

PACKAGE = Path(__file__).resolve().parent
_ROOT = PACKAGE if (PACKAGE / "site_templates").is_dir() else PACKAGE.parent

MODELS = _ROOT / "models"
TEMPLATES = _ROOT / "site_templates"
EXPERIMENTS = TEMPLATES / "experiments"
CACHE_VARIABLE = "FERMATA_CACHE"


def current_cache() -> Path:
    """Return the cache folder that is used when no other is named."""
    return Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("fermata"))
