"""The whole site, step by step."""

import shutil
from pathlib import Path

from generator.paths import TEMPLATES


def write_assets(folder: Path) -> None:
    shutil.copytree(TEMPLATES / "assets", folder / "assets", copy_function=shutil.copyfile)
