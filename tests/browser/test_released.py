"""What the first release stored in a browser, or exported from it, opens whole."""

import json
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.quiz.listener import Listener

RELEASED = Path(__file__).parents[1] / "released"
STORED = json.loads((RELEASED / "browser-storage.json").read_bytes())
ANSWERS = json.loads((RELEASED / "quiz-export.json").read_bytes())["answers"]


def stored(name):
    return next(json.loads(text) for key, text in STORED.items() if key.endswith(f":{name}"))


def test_favourites_views_and_theme(open_page, sample_site, samples):
    page = open_page(f"{sample_site}about.html")
    text = json.dumps(STORED).replace(stored("favourites")[0], samples["repeated"].id)
    page.evaluate("(keys) => { Object.assign(localStorage, keys); }", json.loads(text))
    page.goto(f"{sample_site}pieces/{samples['repeated'].id}/index.html")
    for name in "Favourite", "Numerals":
        expect(page.get_by_role("button", name=name)).to_have_attribute("aria-pressed", "true")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")


def test_the_log_and_a_round_in_progress(open_page, sample_site):
    page = open_page(f"{sample_site}about.html")
    page.evaluate("(keys) => { Object.assign(localStorage, keys); }", STORED)
    rest = {"tracks": ["a", "b"], "bach": 0, "chorale": "BWV 1", "model": "cantor", "piece": "p"}
    asked = [
        {"id": step["question"], "type": step["type"]} | rest for step in stored("run")["plan"]
    ]
    questions = {"version": 1, "questions": asked}
    page.route("**/questions.json", lambda route: route.fulfill(json=questions))
    page.route("**/tracks/*", lambda route: route.fulfill(body=""))
    page.goto(f"{sample_site}quiz/index.html")
    visitor = Listener(page)
    visitor.sees("Pair 3 of 5")
    visitor.answer()
    *earlier, last = visitor.answers()
    assert earlier == ANSWERS
    assert (last["person"], last["run"]) == (stored("listener")["person"], stored("run")["id"])
    assert last["plays_a"] == last["plays_b"] == 1 and last["seconds"] >= 1.1


def test_both_exports(open_page, sample_site):
    visitor = Listener(open_page(f"{sample_site}quiz/index.html"))
    for name in "quiz-export.json", "quiz-export.csv":
        visitor.hand_in((RELEASED / name).read_bytes(), name)
        visitor.sees("Imported 7 answers.")
        assert visitor.answers() == ANSWERS
        visitor.press("Clear")
        visitor.sees("holds no answers")
