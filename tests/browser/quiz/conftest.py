import pytest

from generator.jobs.executor import open_executor
from generator.site.quiz.page import quiz_files
from generator.site.quiz.pool import draw_pool
from generator.site.settings import SiteSettings
from generator.site.writer import asset_files
from tests.browser.quiz.listener import Listener
from tests.folders import written
from tests.site.quiz.doubles import abridged, night_of


@pytest.fixture(scope="session")
def nights(corpus):
    """Two pools of short pieces with no question in common: of seven pairs, and of five."""
    bach = abridged(corpus, phrases=2)
    first = night_of(bach, ["ATB", "AT", "S", "B"], 20)
    second = night_of(bach, ["ATB", "AT", "T"], 20, "2030-01-02", skip=5)
    quotas = {"ATB": 1, "AT": 1, "S": 1, "T": 1, "B": 1}
    pools = [draw_pool(e, bach, 72, quotas | {"SATB": n}) for e, n in ((first, 3), (second, 2))]
    assert list(map(len, pools)) == [7, 5]
    return pools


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
