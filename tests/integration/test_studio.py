"""The studio in Firefox and WebKit, from a file to a download and a reload."""

import pytest

from generator import api
from tests.studio.site import write_studio_site
from tests.studio.tunes import TUNE


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return write_studio_site(tmp_path_factory.mktemp("studio"), tmp_path_factory.mktemp("cache"))


def settle(browser, stage):
    browser.until(f"$('#studio[aria-busy=false][data-stage={stage}]') || !$('#problem').hidden")
    assert browser.value("$('#problem-text').textContent") == ""


def test_a_file_is_set_heard_edited_and_kept(browser, site, loudspeaker, connection, tmp_path):
    (tune := tmp_path / "tune.abc").write_text(TUNE)
    browser.open(f"{site}studio/index.html")
    browser.until("$('#busy').hidden")
    browser.type("#file", str(tune))
    settle(browser, "tune")
    browser.click("#harmonize")
    settle(browser, "made")
    made = browser.download("#download-musicxml")
    assert made == api.harmonize(tune).to_bytes("musicxml").decode()
    browser.click("[data-play]")
    loudspeaker.sounds()
    browser.click("[data-play]")

    # Neither driver clicks on a group in an SVG.
    browser.run("""const head = document.querySelector("#n3-96 .notehead");
        const { x, y, width, height } = head.getBoundingClientRect();
        const place = { clientX: x + width / 2, clientY: y + height / 2 };
        head.dispatchEvent(new MouseEvent("click", { bubbles: true, ...place }));""")
    browser.sees("Bass", "#selected")
    browser.sees("bar 2, beat 1", "#selected")
    browser.click("#note-down")
    browser.sees("1 note kept", "#kept")
    browser.click("#other-versions")
    browser.click("#use-version")
    browser.until("$('#studio[aria-busy=false]:not(.auditioning)')")
    edited = browser.download("#download-musicxml")
    assert edited != made
    browser.click("#copy-link")
    link = browser.until("$('#link').value")

    browser.until("!$('#offline').hidden")
    connection.cut()
    browser.open(f"{site}studio/")
    settle(browser, "made")
    assert browser.download("#download-musicxml") == edited
    browser.click("#new-tune")
    browser.until("$('#bench').hidden")
    browser.value(f"location.hash = {link.partition('#')[2]!r}")
    browser.sees("Lamplight", "#title")
    assert browser.download("#download-musicxml") == edited
