"""From the shipped weights to a finished quiz, with nothing replaced."""

import json
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.quiz.listener import Listener

CHECKOUT = Path(__file__).parents[2]
AUDIO = "document.querySelector('audio')"


def test_a_built_site_plays_seeks_and_keeps_the_quizs_answers(
    tmp_path, product_cache, serve, open_page
):
    site = tmp_path / "site"
    places = ["--out", site, "--archive", tmp_path / "archive", "--cache", product_cache]
    command = [sys.executable, "-m", "generator", "build", "--count", "8", "--seed", "road"]
    subprocess.run([*command, *places], cwd=CHECKOUT, check=True)
    pieces = json.loads((site / "pieces.json").read_bytes())
    assert len(pieces) == 8
    assert {piece["model"] for piece in pieces} == {"cantor", "crbm"}

    address = serve(site)
    page = open_page(address)
    chorale = next(piece for piece in pieces if piece["kind"] == "chorale")
    page.locator(f"a[href='{chorale['page']}']").first.click()
    last = page.locator(".score .note.soprano").last
    last.wait_for()
    page.locator("[data-play]").click()
    page.wait_for_function(f"{AUDIO}.currentTime > 0.5")
    page.locator("[data-play]").click()
    # At the foot of the window the player would cover the note.
    last.evaluate("note => note.scrollIntoView({ block: 'center', behavior: 'instant' })")
    last.locator(".notehead").click(force=True)
    expect(last).to_contain_class("sounding")
    page.locator("[data-play]").click()
    page.wait_for_function(f"{AUDIO}.played.length === 2")
    assert page.evaluate(f"{AUDIO}.played.start(1)") > chorale["seconds"] / 2

    page.get_by_role("link", name="Quiz").first.click()
    listener = Listener(page)
    listener.begin()
    listener.sees("Pair 1 of 5")
    listener.answer(times=5, side="B", play="AB")
    answers = listener.answers()
    assert len(answers) == 5
    page.reload()
    assert Listener(page).answers() == answers
