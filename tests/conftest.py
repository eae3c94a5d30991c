from pathlib import Path

import pytest
from hypothesis import settings

from generator.cli.main import main
from generator.compose.models import MODEL_NAMES
from generator.paths import CACHE_VARIABLE
from generator.readers.corpus import load_corpus
from tests.doubles import LittleComposer

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpus():
    return load_corpus()


@pytest.fixture(scope="session")
def shared():
    """Outside data that the repository may not hold, in a folder beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the outside data is absent")
    return folder


@pytest.fixture
def composers(monkeypatch):
    """Doubles by name, in the models' place in a build with one job. Any piece of theirs passes."""
    doubles = {name: LittleComposer(name) for name in MODEL_NAMES}
    monkeypatch.setattr("generator.compose.batches._composer", lambda name, _: doubles[name])
    monkeypatch.setattr("generator.compose.batches.failed_checks", lambda *_: [])
    return doubles


@pytest.fixture(scope="session")
def product_cache(tmp_path_factory, corpus):
    """One cache for the builds of a test run, so that the articles' scores are engraved once."""
    folder = tmp_path_factory.mktemp("cache")
    load_corpus(folder)
    return folder


@pytest.fixture
def fermata(tmp_path, monkeypatch, capsys, product_cache):
    """Runs a command in this process and in an empty folder; returns its status and messages."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(CACHE_VARIABLE, str(product_cache))

    def run(*words):
        try:
            status = main([str(word) for word in words])
        except SystemExit as refusal:
            status = refusal.code
        return status, "".join(capsys.readouterr())

    return run
