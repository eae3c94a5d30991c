"""A server under a sub-path, Chromium, and pages that fail on any error or outside request."""

import shutil
import threading
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from generator.build.serving import make_server
from generator.jobs.executor import open_executor
from tests.folders import written
from tests.site.sample import sample_entries, sample_files

SUB_PATH = "/some/repository/"
PHONE, DESKTOP = 375, 1100
# A busy machine is slow to decode sound; a passing test does not wait this out.
expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def serve():
    """Serves a folder on loopback and returns its address."""
    servers = []

    def start(folder):
        server = make_server(folder, port=0, prefix=SUB_PATH)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        servers.append(server)
        return f"http://127.0.0.1:{server.server_address[1]}{SUB_PATH}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture(scope="session")
def samples():
    return sample_entries()


@pytest.fixture(scope="session")
def sample_folder(samples, tmp_path_factory):
    with open_executor(tmp_path_factory.mktemp("cache"), jobs=1) as executor:
        return written(tmp_path_factory.mktemp("site"), sample_files(samples, executor))


@pytest.fixture(scope="session")
def sample_site(sample_folder, serve):
    """The address of a whole site made from tests/site/sample.py."""
    return serve(sample_folder)


@pytest.fixture(scope="session")
def browser():
    """The system's Chromium or Chrome, or else the one that Playwright installed."""
    found = map(shutil.which, ("chromium", "google-chrome", "chromium-browser"))
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=next(filter(None, found), None))
        yield chromium
        chromium.close()


@pytest.fixture(params=[PHONE, DESKTOP], ids=["phone", "desktop"])
def width(request):
    return request.param


@pytest.fixture
def open_page(browser):
    """Opens an address in a fresh profile; further options go to Playwright's `new_context`."""
    contexts, faults = [], []

    def open_(url, width=DESKTOP, **options):
        site = urlsplit(url)

        def watch(request):
            asked = urlsplit(request.url)
            inside = asked.netloc == site.netloc and asked.path.startswith(SUB_PATH)
            if asked.scheme in ("http", "https") and not inside:
                faults.append(f"a request left the site: {request.url}")

        context = browser.new_context(viewport={"width": width, "height": 800}, **options)
        contexts.append(context)
        context.on("request", watch)
        context.on("weberror", lambda error: faults.append(str(error.error)))
        page = context.new_page()
        page.goto(url)
        return page

    yield open_
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="session")
def audit():
    """Asserts that axe-core finds nothing serious and that the page does not scroll sideways."""
    axe = Axe()

    def check(page):
        # Notes are many and carry no semantics; their container is still checked.
        outside_scores = {"exclude": [[".score svg *"]]}
        violations = axe.run(page, context=outside_scores).response["violations"]
        assert [
            (violation["id"], [node["html"][:120] for node in violation["nodes"]])
            for violation in violations
            if violation["impact"] in ("serious", "critical")
        ] == []
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    return check
