"""Where the files that ship with Fermata lie, in a checkout and in an installed wheel."""

from pathlib import Path

from platformdirs import user_cache_path

_PACKAGE = Path(__file__).resolve().parent
_ROOT = _PACKAGE if (_PACKAGE / "site_templates").is_dir() else _PACKAGE.parent

MODELS = _ROOT / "models"
TEMPLATES = _ROOT / "site_templates"
EXPERIMENTS = TEMPLATES / "experiments"
DEFAULT_CACHE = user_cache_path("fermata")
