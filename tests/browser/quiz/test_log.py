import json

from playwright.sync_api import expect

from generator.cli.main import main
from generator.site.quiz.protocol import fills_a_run
from generator.site.quiz.results.logs import LARGEST_FILE, read_logs
from tests.site.quiz.results.exports import as_csv, as_json, run

ANSWER_KEYS = "Object.keys(localStorage).filter((key) => key.includes(':answer:')).sort()"
FILL_STORAGE = """() => {
    for (let size = 2 ** 20, n = 0; size >= 1; n += 1) {
        try { localStorage.setItem(`other site ${n}`, "x".repeat(size)); } catch { size /= 2; }
    }
}"""


def test_two_tabs_share_one_round_and_lose_nothing(visitor):
    visitor.begin()
    other = visitor.in_another_tab()
    for position, tab in enumerate([visitor, other, other, visitor, other], 1):
        tab.sees(f"Pair {position} of 5")
        tab.answer(side="A" if tab is visitor else "B")
    visitor.sees("You found Bach in")
    assert visitor.answers() == other.answers()
    assert "".join(answer["answer"] for answer in visitor.answers()) == "ABBAB"


def test_a_tab_that_missed_an_answer_cannot_change_it(visitor):
    visitor.begin()
    visitor.page.context.add_init_script(
        "addEventListener('storage', (event) => event.stopImmediatePropagation())"
    )
    asleep = visitor.in_another_tab()
    asleep.sees("Pair 1 of 5")
    visitor.answer(side="A")
    asleep.page.wait_for_function(f"{ANSWER_KEYS}.length")
    asleep.answer(side="B")
    asleep.sees("the first answer stands")
    assert [answer["answer"] for answer in asleep.answers()] == ["A"]


def test_blocked_storage_is_said_so_and_the_quiz_goes_on(visitor):
    visitor.page.add_init_script("""Object.defineProperty(window, "localStorage", {
        get() { throw new DOMException("denied", "SecurityError"); } })""")
    visitor.page.reload()
    visitor.sees("storage is blocked")
    visitor.begin()
    visitor.answer(5)
    visitor.sees("You found Bach in")
    assert len(visitor.answers()) == 5


def test_full_storage_is_said_so_and_caught_up_with_once_there_is_room(visitor):
    visitor.begin()
    visitor.answer()
    visitor.page.evaluate(FILL_STORAGE)
    visitor.answer(2)
    visitor.sees("storage is full")
    assert len(visitor.answers()) == 3
    visitor.page.evaluate("localStorage.removeItem('other site 0')")
    visitor.answer()
    expect(visitor.page.locator("#warnings")).to_be_empty()
    visitor.page.reload()
    visitor.sees("This browser holds 4 answers")


def test_damaged_and_newer_entries_cost_only_themselves(visitor):
    page = visitor.page
    visitor.begin()
    visitor.answer(4)
    page.evaluate(f"""() => {{
        const keys = {ANSWER_KEYS};
        localStorage[keys[1]] = '{{"version": 2}}';
        localStorage[keys[3]] = '{{"torn';
        localStorage[keys[0].replace(/answer:.*/, "listener")] = "[";
        localStorage[keys[0].replace(/answer:.*/, "tally")] = "7";
    }}""")
    page.reload()
    visitor.sees("1 entry too damaged to read")
    visitor.sees("1 entry from a newer version")
    visitor.sees("Pair 5 of 5")
    visitor.answer()
    exported = json.loads(visitor.export().read_text("utf-8"))
    assert [answer["position"] for answer in exported["answers"]] == [1, 3, 5]
    assert exported["unreadable"] == ['{"torn', '{"version": 2}']


def test_export_clear_and_import(visitor):
    page = visitor.page
    visitor.begin()
    visitor.answer(5)
    answers = visitor.answers()
    page.evaluate("localStorage['fermata:/another/site/quiz/:listener'] = 'theirs'")
    for exported in visitor.export(), visitor.export("CSV"):
        visitor.press("Clear")
        visitor.sees("Before you listen")
        assert page.evaluate("Object.values(localStorage)") == ["theirs"]
        visitor.hand_in(exported.read_bytes())
        visitor.sees("Imported 5 answers.")
        visitor.sees("Another round (2 pairs left)")
        assert visitor.answers() == answers
    visitor.hand_in(as_json([*answers, *run()[:1], {"version": 1}]))
    visitor.sees("Imported 1 answer; 5 already here; 1 damaged and left out.")


def test_import_refuses_what_is_no_log_and_reads_a_spreadsheets_csv(visitor, tmp_path):
    refused = {
        "not a whole log": as_json(run())[:-9],
        "newer version": as_json(run(), version=2),
        "not a whole log exported": "name,mark\nAnna,2\n",
    }
    for number, (cause, content) in enumerate(refused.items()):
        visitor.hand_in(content, f"{number}.txt")
        visitor.sees(f"Nothing was imported from {number}.txt")
        visitor.sees(cause, "#log-message")
    (tmp_path / "huge.json").write_bytes(b" " * (LARGEST_FILE + 1))
    visitor.page.locator("#import-file").set_input_files(tmp_path / "huge.json")
    visitor.sees("larger than 20 MB")
    visitor.hand_in(as_csv(run(seconds="61,5"), delimiter=";").encode("utf-8-sig"))
    visitor.sees("Imported 5 answers.")
    assert visitor.answers() == run()


def test_imported_text_stays_text(visitor):
    model = '=1+1,"<img src=x onerror=alert(1)>'
    visitor.hand_in(as_json(run(model=model, piece="javascript:alert(1)")))
    visitor.sees(model)
    assert visitor.page.locator("#verdicts :is(img, a)").count() == 0
    sheet = visitor.export("CSV")
    assert ",\"'=1+1," in sheet.read_text("utf-8")
    assert {answer.model for answer in read_logs([sheet]).answers} == {model}


def test_the_results_page_stands_alone(open_page, serve, tmp_path, audit):
    (tmp_path / "log.json").write_text(as_json(run() + run("r-2", "p-2", model="m" * 200)))
    assert main(["results", str(tmp_path / "log.json"), "--out", str(tmp_path)]) == 0
    page = open_page(f"{serve(tmp_path)}results.html", 375, color_scheme="dark")
    assert "6 of 10" in page.inner_text(".lede")
    assert page.locator(".plot .interval").count() >= 8
    audit(page)


def test_time_in_which_two_tabs_are_open_counts_once(visitor):
    def at(seconds):
        visitor.page.context.clock.set_fixed_time(2_000_000_000 + seconds)

    at(0)
    visitor.page.reload()
    visitor.begin()
    at(3)
    other = visitor.in_another_tab()
    other.sees("Pair 1 of 5")
    at(13)
    other.page.goto("about:blank")
    at(16)
    visitor.answer()
    assert visitor.answers()[0]["seconds"] == 16


def test_an_unfinished_round_goes_on_after_an_import_that_is_said_so_in_view(visitor):
    visitor.page.set_viewport_size({"width": 375, "height": 600})
    visitor.begin()
    visitor.answer(3)
    exported = visitor.export().read_bytes()
    visitor.press("Clear")
    visitor.page.locator("#import").scroll_into_view_if_needed()
    visitor.hand_in(exported)
    visitor.sees("The unfinished round goes on at pair 4.")
    expect(visitor.page.locator("#log-message")).to_be_in_viewport(ratio=0.9)
    visitor.sees("Pair 4 of 5")
    visitor.answer(2)
    answers = visitor.answers()
    assert len({answer["run"] for answer in answers}) == 1
    assert len({answer["question"] for answer in answers}) == 5
    assert fills_a_run(answer["type"] for answer in answers)

    visitor.hand_in(as_json(run()[:2], unreadable=["{"]))
    visitor.sees("1 damaged and left out. Its last round is unfinished. To go on with it")
