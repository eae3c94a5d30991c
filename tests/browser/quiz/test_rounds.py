from collections import Counter

import pytest
from playwright.sync_api import expect

from generator.cli.main import main
from generator.site.quiz.protocol import PAPER_RATES, fills_a_run
from tests.browser.quiz.listener import Listener


def test_the_papers_run_from_survey_to_results(open_page, quiz_url, width, audit, capsys):
    page = open_page(quiz_url, width, color_scheme="dark" if width < 600 else "light")
    visitor = Listener(page)
    page.get_by_role("button", name="Begin").click()
    visitor.sees("Before you listen")
    audit(page)
    visitor.begin()
    page.get_by_role("button", name="Play A").click()
    visitor.hears("A")
    audit(page)
    visitor.answer(play="B")
    assert page.locator("#quiz img, #verdicts *").count() == 0
    visitor.answer(4, side="B", play="AB")

    page.reload()
    answers = visitor.answers()
    right = sum(answer["answer"] == answer["bach_side"] for answer in answers)
    assert fills_a_run(answer["type"] for answer in answers)
    assert [(a["position"], a["answer"]) for a in answers] == list(enumerate("ABBBB", 1))
    assert all(a["plays_a"] == a["plays_b"] == 1 and a["seconds"] > 0 for a in answers)
    visitor.sees(f"You found Bach in {right} of 5")
    visitor.sees("Guessing would score 2.5 on average")
    visitor.sees(["", "97%", "81%", "50%", "19%", "3%"][right], "#guessing")
    paper = page.locator("#comparison td:last-child").all_inner_texts()
    assert paper == [f"{rate:.0%}" for rate in PAPER_RATES.values()]
    assert page.locator(".verdict .right").count() == right
    for score in page.locator(".verdict[open] img").all():
        score.scroll_into_view_if_needed()
        expect(score).to_have_js_property("complete", True)
        assert score.evaluate("image => image.naturalWidth") > 0
    assert page.locator(".verdict img").count() == 10
    page.wait_for_function("document.querySelector('.verdict[open] audio').duration > 1")
    audit(page)

    assert main(["results", str(visitor.export()), str(visitor.export("CSV"))]) == 0
    printed = capsys.readouterr().out
    assert "Counted 5 answers in 1 run" in printed and "5 answers handed in again" in printed
    assert f" {right} of 5 " in printed and "advanced" in printed and "26 to 45" in printed


def test_what_is_played_as_a_is_what_is_logged_and_revealed_as_a(visitor, nights, quiz_folder):
    page = visitor.page
    visitor.begin()
    heard = []
    for _ in range(5):
        visitor.press("Play A")
        visitor.hears("A")
        heard.append(page.evaluate(SOUNDING))
        visitor.answer()
    pairs = {pair.id: pair for pair in nights[0]}
    revealed = page.locator(".verdict figure:first-child")
    for index, answer in enumerate(visitor.answers()):
        pair, is_bach = pairs[answer["question"]], answer["bach_side"] == "A"
        name = pair.track_name(pair.bach if is_bach else pair.machine)
        assert heard[index] == sum((quiz_folder / f"quiz/tracks/{name}.mp3").read_bytes())
        assert name in revealed.nth(index).locator("img").get_attribute("src")
        assert revealed.nth(index).text_content().startswith("A: Bach" if is_bach else "A: Machine")


# The sum of the bytes that the page's one audio element is playing.
SOUNDING = """async () => {
    const sound = await fetch(document.getElementById("sound").src);
    return new Uint8Array(await sound.arrayBuffer()).reduce((sum, byte) => sum + byte, 0);
}"""


def test_sides_and_order_are_drawn_at_random(visitor):
    visitor.begin()
    plans = visitor.page.evaluate("""async () => {
        const rounds = await import("../assets/quiz/rounds.js");
        const { questions } = await (await fetch("questions.json")).json();
        return Array.from({ length: 400 }, () => {
            rounds.changeListener();
            rounds.introduce("over 60", "expert");
            rounds.startRound(questions);
            return rounds.openRun().plan;
        });
    }""")
    assert all(fills_a_run(step["type"] for step in plan) for plan in plans)
    # Each bound is over five standard deviations from what is expected.
    assert 880 < sum(step["swapped"] for plan in plans for step in plan) < 1120
    places = Counter([step["type"] for step in plan].index("ATB") for plan in plans)
    assert len(places) == 5 and max(places.values()) < 125


def test_further_rounds_repeat_nothing_until_the_pool_is_spent(visitor):
    visitor.begin()
    visitor.answer(5)
    visitor.sees("a study would not count this run")
    visitor.press("Another round (2 pairs left)")
    visitor.sees("Round 2, pair 1 of 2")
    visitor.answer(2)
    visitor.sees("You have heard every pair here")
    visitor.sees("Over 2 rounds")
    expect(visitor.page.locator("#again")).to_be_hidden()
    answers = visitor.answers()
    assert len({answer["question"] for answer in answers}) == 7
    assert [answer["round"] for answer in answers] == [1] * 5 + [2] * 2

    visitor.press("New listener")
    visitor.begin("Under 18", "Novice")
    visitor.answer()
    newest = visitor.answers()[-1]
    assert (newest["round"], newest["age"]) == (1, "under 18")
    assert newest["person"] != answers[0]["person"]


def test_the_whole_quiz_by_keyboard(visitor):
    page, keys = visitor.page, visitor.page.keyboard
    page.get_by_label("Under 18").focus()
    for key in "Space", "ArrowDown", "Tab", "Space", "Enter":
        keys.press(key)
    for position in range(1, 6):
        expect(page.locator(":focus")).to_have_text(f"Pair {position} of 5")
        keys.press("Enter")  # Nothing is chosen yet, so nothing is answered.
        page.locator("#question-heading").focus()
        keys.press("a")
        visitor.hears("A")
        keys.press("ArrowRight")
        keys.press("s")
        visitor.hears("B")
        same_tune = "same chorale" in page.locator("#question-hint").inner_text()
        assert (page.evaluate("document.getElementById('sound').currentTime") >= 5) == same_tune
        keys.press("b")
        expect(page.get_by_role("button", name="Play B")).to_be_visible()
        keys.press("2")
        keys.press("Enter")
    expect(page.locator(":focus")).to_contain_text("You found Bach in")
    assert {(a["answer"], a["age"]) for a in visitor.answers()} == {("B", "18 to 25")}


def test_a_reload_keeps_the_pair_its_sides_and_its_plays(visitor):
    page = visitor.page
    visitor.begin()
    visitor.answer()
    visitor.press("Play A")
    visitor.hears("A")
    before = page.evaluate(SOUNDING)
    page.reload()
    visitor.sees("Pair 2 of 5")
    page.get_by_label("B is Bach").check()
    visitor.sees("You have not played B.")
    visitor.press("Play A")
    expect(page.locator("#side-A .seek")).to_be_enabled()
    assert page.evaluate(SOUNDING) == before


def test_a_later_night_keeps_the_log_and_mends_the_round(open_page, serve, publish, nights):
    folder = publish(nights[0])
    visitor = Listener(open_page(f"{serve(folder)}quiz/"))
    visitor.begin()
    visitor.answer(2)
    publish(nights[1], folder)
    visitor.page.reload()
    visitor.answer(3, play="A")
    answers = visitor.answers()
    assert fills_a_run(answer["type"] for answer in answers)
    assert [a["question"] in {p.id for p in nights[1]} for a in answers] == [0, 0, 1, 1, 1]
    visitor.sees("A later night has replaced this pair")
    visitor.sees(answers[0]["chorale"])

    # This time the page is left open while the questions go, and nothing takes their place.
    visitor.press("Another round")
    visitor.sees("Round 2, pair 1 of 2")
    publish([], folder)
    visitor.answer()
    visitor.sees("New music has replaced the rest of your round")
    assert len(visitor.answers()) == 6


def test_a_track_that_cannot_be_loaded_is_said_so_and_not_counted(visitor):
    visitor.page.route("**/*.mp3", lambda route: route.abort())
    visitor.begin()
    visitor.press("Play A")
    visitor.sees("A piece could not be loaded")
    visitor.page.unroute("**/*.mp3")
    visitor.answer(play="A")
    assert visitor.answers()[0]["plays_a"] == 1


def test_small_and_empty_sites(open_page, serve, publish, nights):
    visitor = Listener(open_page(f"{serve(publish(nights[0][:1]))}quiz/"))
    visitor.sees("there is only one pair here")
    visitor.begin()
    visitor.answer()
    visitor.sees("Guessing would score 0.5")

    visitor = Listener(open_page(f"{serve(publish([]))}quiz/"))
    visitor.sees("There are no pairs to hear yet")
    visitor.sees("This browser holds no answers")
    expect(visitor.page.locator("#survey")).to_be_hidden()


def test_from_disk_or_without_scripts_the_page_says_what_to_do(open_page, quiz_folder, quiz_url):
    from_disk = open_page((quiz_folder / "quiz/index.html").as_uri())
    assert "python -m generator serve" in from_disk.inner_text("#quiz")
    without_scripts = open_page(quiz_url, java_script_enabled=False)
    assert "The quiz needs JavaScript" in without_scripts.inner_text("#quiz")


def test_the_keys_mean_the_same_after_a_choice_and_after_a_click(visitor):
    page, keys = visitor.page, visitor.page.keyboard
    place = "document.getElementById('sound').currentTime"
    visitor.begin()
    page.get_by_role("button", name="Play A").click()
    visitor.hears("A")
    for key in "a", "ArrowRight", "ArrowRight", "1":
        keys.press(key)
    before = page.evaluate(place)
    keys.press("ArrowLeft")
    assert page.evaluate(place) == pytest.approx(before - 5, abs=0.3)
    page.get_by_role("button", name="Play B").click()
    keys.press("Enter")
    visitor.sees("Pair 2 of 5")
    # A button that the keyboard has reached is still worked by Enter.
    keys.press("2")
    page.get_by_role("button", name="Play A").press("Enter")
    visitor.hears("A")
    assert [answer["answer"] for answer in visitor.answers()] == ["A"]


def test_the_reveal_begins_with_the_handover_and_outlives_its_night(
    open_page, serve, publish, nights
):
    folder = publish(nights[0])
    page = open_page(f"{serve(folder)}quiz/", 320)
    page.set_viewport_size({"width": 320, "height": 568})
    visitor, missing = Listener(page), []
    visitor.begin()
    visitor.answer(5)
    for name in "New listener", "Export JSON", "Export CSV":
        expect(page.get_by_role("button", name=name)).to_be_in_viewport(ratio=1)
    page.wait_for_function("[...document.images].every(({ naturalWidth }) => naturalWidth)")
    expect(page.locator(".verdict audio[src]")).to_have_count(10)
    page.on("response", lambda response: response.ok or missing.append(response.url))
    publish(nights[1], folder)
    page.locator(".verdict summary").last.click()
    page.locator(".verdict audio").last.evaluate(
        "(audio) => { audio.currentTime = 8; audio.play() }"
    )
    page.wait_for_function(
        "[...document.querySelectorAll('.verdict audio')].at(-1).currentTime > 8"
    )
    assert missing == []
