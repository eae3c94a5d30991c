"""The first view of each kind of page, in Chromium with an empty cache, at a phone's width."""

import json
import shutil
import threading
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import Browser, Request, sync_playwright

from generator.build.serving import make_server

_IDLE_MILLISECONDS, _MOST_WAITS = 500, 40
_RECEIVED = "performance.getEntries().reduce((sum, e) => sum + (e.encodedBodySize ?? 0), 0)"
_LOADED = "performance.getEntriesByType('navigation')[0].loadEventEnd"


class View(NamedTuple):
    """`kilobytes` is all that came before the network fell idle, with no compression on the way."""

    kilobytes: float
    milliseconds: float
    heap_mb: float

    def __str__(self) -> str:
        return f"{self.kilobytes:.0f} KB, {self.milliseconds:.0f} ms, {self.heap_mb:.1f} MB"


def _pages(site: Path) -> dict[str, str]:
    pages = {"home": "index.html", "gallery, page 2": "gallery-2.html"}
    for piece in json.loads((site / "pieces.json").read_bytes()):
        pages.setdefault(f"a {piece['kind']}", piece["page"])
    pages |= {"quiz": "quiz/index.html", "about": "about.html", "credits": "credits.html"}
    pages |= {
        f"articles/{p.stem}": f"articles/{p.name}" for p in sorted(site.glob("articles/*.html"))
    }
    return {name: path for name, path in pages.items() if (site / path).is_file()}


def _view(browser: Browser, url: str) -> View:
    with browser.new_context(viewport={"width": 375, "height": 800}) as context:
        page = context.new_page()
        pending: set[Request] = set()
        page.on("request", lambda request: pending.add(request))
        page.on("requestfinished", lambda request: pending.discard(request))
        page.on("requestfailed", lambda request: pending.discard(request))
        page.goto(url)
        # Playwright's "networkidle" can come before a page's scripts have asked for anything.
        received = 0
        for _ in range(_MOST_WAITS):
            page.wait_for_timeout(_IDLE_MILLISECONDS)
            before, received = received, page.evaluate(_RECEIVED)
            if received == before and not pending:
                break
        heap = context.new_cdp_session(page).send("Runtime.getHeapUsage")["usedSize"]
        return View(received / 1e3, page.evaluate(_LOADED), heap / 1e6)


def first_views(site: Path) -> dict[str, View]:
    with make_server(site, port=0) as server, sync_playwright() as playwright:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_address[1]}/"
        try:
            with playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser:
                _view(browser, address)  # the browser's own start is not the page's
                return {name: _view(browser, address + path) for name, path in _pages(site).items()}
        finally:
            server.shutdown()
