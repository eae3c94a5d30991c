import pytest

from generator.jobs.executor import open_executor
from generator.site.quiz.page import quiz_files
from generator.site.settings import SiteSettings
from generator.site.writer import asset_files
from tests.browser.quiz.listener import Listener
from tests.folders import written
from tests.site.quiz.doubles import two_pools


@pytest.fixture(scope="session")
def nights(corpus):
    return two_pools(corpus)


@pytest.fixture(scope="session")
def publish(tmp_path_factory):
    """Writes a pool's quiz into a folder, a new one unless one is given."""
    cache = tmp_path_factory.mktemp("cache")

    def write(pool, folder=None):
        folder = folder or written(tmp_path_factory.mktemp("site"), asset_files())
        for track in folder.glob("quiz/tracks/*"):
            track.unlink()
        with open_executor(cache, jobs=1) as executor:
            return written(folder, quiz_files(pool, SiteSettings(), executor))

    return write


@pytest.fixture(scope="session")
def quiz_folder(publish, nights):
    return publish(nights[0])


@pytest.fixture(scope="session")
def quiz_url(serve, quiz_folder):
    return f"{serve(quiz_folder)}quiz/index.html"


@pytest.fixture
def visitor(open_page, quiz_url):
    return Listener(open_page(quiz_url))
