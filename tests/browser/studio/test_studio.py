"""The studio's flows. Starting Python takes seconds, so they share one page, and one file."""

import base64
import gzip
import json
import re
import threading
import wave
import zlib
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from generator import api
from generator.readers.source import LARGEST_FILE
from tests.browser.conftest import DESKTOP, PHONE, SUB_PATH
from tests.integration.connection import Connection
from tests.site.sample import AWKWARD_TITLE
from tests.studio.site import write_studio_site
from tests.studio.tunes import EXERCISE, TUNE, notes_of

PATIENCE = 120_000  # milliseconds, on a machine that is busy with the other tests
EVENING = (Path(__file__).parents[3] / "examples/evening.abc").read_bytes()


class Visitor:
    def __init__(self, page, address, files):
        self.page, self.address, self.files = page, address, files

    def settle(self):
        self.page.wait_for_selector("#studio[aria-busy=false]")

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()
        self.settle()

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.settle()

    def open(self, data, name="tune.abc"):
        (self.files / name).write_bytes(data.encode() if isinstance(data, str) else data)
        self.page.set_input_files("#file", self.files / name)
        self.settle()

    def begin(self):
        if self.page.is_visible("#new-tune"):
            self.press("Open another")

    def follow(self, link):
        with self.page.expect_event("framenavigated"):
            self.page.evaluate("link => { location.href = link; }", link)
        self.page.wait_for_timeout(100)
        self.settle()

    def download(self, format):
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=format).click()
        return download.value

    def notes(self, start=0, end=10**9):
        data = self.download("MusicXML").path().read_bytes()
        is_tune = self.page.get_attribute("#studio", "data-stage") == "tune"
        return notes_of((api.read_melody if is_tune else api.check)(data).piece, start, end)

    def tap(self, voice, tick):
        head = self.page.locator(f"#n{voice}-{tick} .notehead")
        head.evaluate("head => head.scrollIntoView({ block: 'center', behavior: 'instant' })")
        head.click(force=True)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_studio_site(tmp_path_factory.mktemp("studio"), tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="module")
def connection(serve, folder):
    """A relay that can be cut, which a service worker cannot get round."""
    with Connection(("127.0.0.1", urlsplit(serve(folder)).port)) as relay:
        threading.Thread(target=relay.serve_forever, args=(0.05,), daemon=True).start()
        yield relay
        relay.cut()
        relay.shutdown()


@pytest.fixture(scope="module")
def shared_page(browser, connection, tmp_path_factory):
    site, faults = f"http://127.0.0.1:{connection.server_address[1]}{SUB_PATH}", []
    context = browser.new_context(reduced_motion="reduce", permissions=["clipboard-write"])
    context.set_default_timeout(PATIENCE)
    context.on("weberror", lambda error: faults.append(str(error.error)))
    inside = (site, "blob:", "data:")
    context.on("request", lambda asked: asked.url.startswith(inside) or faults.append(asked.url))
    page = context.new_page()
    page.goto(f"{site}studio/index.html")
    yield Visitor(page, site, tmp_path_factory.mktemp("files")), faults
    context.close()


@pytest.fixture
def visitor(shared_page):
    visitor, faults = shared_page
    visitor.page.set_viewport_size({"width": DESKTOP, "height": 900})
    yield visitor
    seen, faults[:] = [*faults], []
    assert seen == []


def test_the_runtime_is_at_most_25_megabytes(folder):
    files = list((folder / "studio/runtime").iterdir())
    assert sum(path.stat().st_size for path in files) < 25e6
    assert all(gzip.decompress(path.read_bytes()) for path in files)
    licences = (folder / "studio/licences.txt").read_text("utf-8")
    assert "NumPy Developers" in licences and "LESSER GENERAL PUBLIC LICENSE" in licences


def test_an_example_is_set_in_one_tap_and_plays(visitor, audit):
    page = visitor.page
    audit(page)
    page.get_by_role("button", name="Old Hundredth").click()
    page.wait_for_selector("[data-stage=made][aria-busy=false]")
    expect(page.locator("#facts")).to_contain_text("G major · 4/4")
    expect(page.locator(".lane.numerals").first).to_contain_text("G:")
    page.click("[data-play]")
    expect(page.locator(".note.bass.sounding")).not_to_have_count(0)
    page.click("[data-play]")
    page.click("#practise")
    page.locator("[name=solo]").nth(1).check()
    expect(page.locator("#score")).to_have_attribute("data-silent", "0 2 3")
    page.locator("[name=solo]").nth(1).uncheck()
    page.click("#practise")
    audit(page)


@pytest.mark.parametrize(
    ("name", "choices"),
    [
        ("evening.abc", {}),
        ("tune.mid", {"style": "plain", "choir": "sab", "transpose": "-2"}),
        ("tune.musicxml", {"voice": "tenor", "seed": "7"}),
    ],
)
def test_the_notes_are_those_of_the_command(visitor, name, choices):
    page, format = visitor.page, name.partition(".")[2]
    tune = api.Harmonization("", (api.read_melody(TUNE.encode()).piece,), ())
    data = EVENING if format == "abc" else tune.to_bytes(format)
    visitor.open(data, name)
    page.evaluate("document.querySelector('#reading').open = true")
    for choice, value in choices.items():
        if choice in ("style", "choir"):
            page.check(f"[name={choice}][value={value}]")
        elif choice == "seed":
            page.fill("[name=seed]", value)
        else:
            page.select_option(f"[name={choice}]", value)
    visitor.press("Harmonize")
    command = api.harmonize(data, name=name, **choices)
    assert visitor.download("MusicXML").path().read_bytes() == command.to_bytes("musicxml")
    assert visitor.download("MIDI").path().read_bytes() == command.to_bytes("mid")


def test_a_setting_is_edited_and_all_of_it_undone(visitor, audit):
    page = visitor.page
    page.set_viewport_size({"width": PHONE, "height": 740})
    visitor.open(TUNE)
    visitor.press("Harmonize")
    first = visitor.notes()
    visitor.tap(3, 192)
    visitor.press("Move the note down")
    moved = visitor.notes(192, 193)[3]
    assert moved not in ([], [note for note in first[3] if note[0] == 192])
    expect(page.locator("#n3-192")).to_have_class(re.compile("kept"))
    audit(page)

    visitor.press("Phrase")
    visitor.press("Other versions")
    versions = []
    for name in "ABC":
        visitor.press(f"Version {name}")
        versions.append(visitor.notes())
    expect(page.locator("[data-play]")).to_have_class(re.compile("playing"))
    page.click("[data-play]")
    audit(page)
    visitor.press("Use this one")
    assert len({repr(notes) for notes in (first, *versions)}) == 4
    assert visitor.notes() == versions[2] and visitor.notes(192, 193)[3] == moved
    assert visitor.notes(0, 192) == [[note for note in notes if note[0] < 192] for notes in first]

    visitor.tap(0, 96)
    visitor.press("Chord")
    visitor.press("ii")
    last = visitor.notes()
    assert {voice[0][2][0] for voice in visitor.notes(96, 97)} <= set("ACE")
    for _ in range(3):
        visitor.press("Undo")
    assert visitor.notes() == first
    visitor.keys(*["Control+Shift+Z"] * 3)
    assert visitor.notes() == last


def test_an_exercise_is_checked_as_it_is_mended_by_keyboard(visitor):
    page = visitor.page
    transfer = page.evaluate_handle(
        """text => { const transfer = new DataTransfer();
        transfer.items.add(new File([text], "exercise.abc")); return transfer; }""",
        EXERCISE,
    )
    page.dispatch_event("body", "drop", {"dataTransfer": transfer})
    visitor.settle()
    expect(page.locator("#faults")).to_contain_text("parallel octaves in alto and bass")
    expect(page.locator("#score .ring")).not_to_have_count(0)
    page.focus("#score")
    visitor.keys("ArrowRight", "ArrowRight", "Alt+ArrowDown")
    expect(page.locator("#selected")).to_have_text("Alto F4, bar 1, beat 2")
    visitor.keys("ArrowUp", "ArrowUp")
    expect(page.locator("#selected")).to_contain_text("Alto A4")
    expect(page.locator("#faults")).not_to_contain_text("parallel octaves in alto and bass")


def test_notes_are_entered_on_both_keyboards(visitor, audit):
    page = visitor.page
    visitor.begin()
    page.click("#enter-notes")
    page.select_option("#entry-key", "D major")
    visitor.press("D4")
    visitor.keys("f", "2", "a", "h", "b", "Backspace", "3", ".", "g", "ArrowUp", "c", "Control+z")
    expected = [(0, 24, "D4"), (24, 24, "F♯4"), (48, 48, "A4"), (96, 36, "G♯4")]
    assert visitor.notes() == [expected]
    page.set_viewport_size({"width": 320, "height": 640})
    audit(page)


def test_typed_abc_is_shown_and_its_error_marked_in_place(visitor, audit):
    page = visitor.page
    visitor.begin()
    page.click("#type-abc")
    page.fill("#abc", TUNE.replace("K:G", "K:Q"))
    visitor.settle()
    expect(page.locator("#abc-lines .faulty")).to_have_text("K:Q")
    expect(page.locator("#abc-problem")).to_contain_text("line 5 is not ABC")
    audit(page)
    page.fill("#abc", TUNE)
    visitor.settle()
    expect(page.locator("#score")).to_contain_text("lamps")
    expect(page.locator("#abc-problem")).to_be_hidden()
    page.evaluate("document.querySelector('#reading').open = true")
    page.select_option("#metre", "2/4")
    visitor.settle()
    expect(page.locator("#facts")).to_contain_text("2/4, 8 bars")
    page.fill("#abc", EXERCISE)
    visitor.settle()
    expect(page.locator("#faults")).to_contain_text("parallel")


@pytest.mark.parametrize("data", [b"%PDF-1.4", bytes(LARGEST_FILE + 9)], ids=["wrong", "large"])
def test_a_bad_file_gets_the_message_of_the_command_and_costs_nothing(visitor, data):
    visitor.open(TUNE)
    visitor.open(data, "<b>bad.xml")
    with pytest.raises(api.UserError) as refusal:
        api.harmonize(data, name="<b>bad.xml")
    expect(visitor.page.get_by_role("alert")).to_have_text(str(refusal.value))
    expect(visitor.page.locator("#title")).to_have_text("Lamplight")


def test_harmonizing_shows_progress_and_can_be_cancelled(visitor):
    page = visitor.page
    visitor.open("X:1\nT:Long\nM:4/4\nL:1/4\nK:G\n" + "G A B c | d c B A | B G A F | HG4 |\n" * 12)
    page.click("#harmonize")
    page.wait_for_function("document.querySelector('#progress').value > 0")
    visitor.press("Cancel")
    expect(page.locator("#studio")).to_have_attribute("data-stage", "tune")
    expect(page.locator("#undo")).to_be_disabled()
    assert len(visitor.notes()[0]) == 12 * 13


def test_audio_and_the_handout(visitor, tmp_path):
    page = visitor.page
    visitor.open(EXERCISE)
    audio = visitor.download("WAV")
    assert audio.suggested_filename == "An Exercise to Check.wav"
    with wave.open(str(audio.path())) as sound:
        assert sound.getnframes() > 10 * sound.getframerate()
        assert len(set(sound.readframes(sound.getframerate()))) > 100
    page.evaluate("window.print = () => (window.printed = true)")
    page.evaluate("window.printed = false")
    page.select_option("#paper", "a4")
    page.click("#print")
    page.wait_for_function("window.printed")
    page.pdf(path=tmp_path / "handout.pdf", prefer_css_page_size=True)
    (sheet,) = PdfReader(tmp_path / "handout.pdf").pages
    assert round(sheet.mediabox.width) in (595, 596) and "Exercise" in sheet.extract_text()


def test_a_gallery_piece_opens_from_its_link(visitor, folder, samples):
    entry = samples["repeated"]
    page = (folder / f"pieces/{entry.id}/index.html").read_text("utf-8")
    (link,) = re.findall(r'href="../../([^"]*)"><span[^>]*></span>Open in the studio', page)
    visitor.follow(visitor.address + link)
    assert visitor.notes() == notes_of(entry.piece)


def test_a_damaged_link_is_refused(visitor):
    work = base64.urlsafe_b64encode(zlib.compress(json.dumps({"version": 1}).encode())).decode()
    for notes in (work, work[:12]):
        visitor.follow(f"#notes={notes}")
        expect(visitor.page.get_by_role("alert")).to_contain_text("damaged or cut short")


def test_what_another_tab_has_saved_is_not_overwritten(visitor):
    visitor.open(EXERCISE.replace("An Exercise", "Mine"))
    visitor.page.evaluate("""async () => {
        const { save, savedWorks } = await import("./shelf.js");
        const [latest] = await savedWorks();
        await save({ work: latest.work, title: "The other tab’s" }, latest);
    }""")
    visitor.tap(1, 24)
    visitor.press("Move the note up")
    visitor.begin()
    expect(visitor.page.locator("#saved-works .link").nth(1)).to_have_text("The other tab’s")
    visitor.press("Mine to Check")
    expect(visitor.page.locator("#kept")).to_contain_text("1 note kept")


def test_no_step_loses_a_setting_even_after_a_reload(visitor):
    page, text, settings = visitor.page, TUNE.replace("Lamplight", "Spared"), []

    def correct():
        page.click("#reading summary")
        page.select_option("#metre", "2/4")

    def retype():
        page.click("#abc-editor summary")
        page.locator("#abc").press_sequentially("%%")

    visitor.open(text)
    page.evaluate("document.querySelector('#reading').open = false")
    for step in ("Try another", "Start again from the tune", correct, retype):
        visitor.press("Harmonize")
        visitor.tap(3, 0)
        visitor.press("Move the note down")
        settings.append(visitor.notes())
        visitor.press(step) if isinstance(step, str) else step()
        visitor.settle()
        expect(page.locator("#earlier")).to_contain_text("with its 1 kept note, is saved")
    page.reload()
    expect(page.locator("#title")).to_have_text("Spared", timeout=PATIENCE)
    visitor.begin()
    earlier, found = page.get_by_role("button", name="Spared (earlier setting)", exact=True), []
    expect(earlier).to_have_count(5)  # the second Harmonize replaces one too
    for index in range(5):
        earlier.nth(index).click()
        visitor.settle()
        found.append(visitor.notes())
        visitor.begin()
    assert all(setting in found for setting in settings)


def test_menus_are_readable_and_a_wrong_chord_is_refused_in_place(visitor, audit):
    page = visitor.page
    visitor.open(TUNE)
    visitor.press("Harmonize")
    visitor.press("Copy a link")
    visitor.follow(page.input_value("#link"))
    expect(page.locator("[name=voice] option:checked")).to_have_text("Soprano")
    assert page.locator("#transpose").evaluate("""menu => {
        const whole = menu.parentNode.appendChild(menu.cloneNode(true));
        whole.style = "position: absolute; width: auto";
        const spare = menu.offsetWidth - whole.offsetWidth;
        whole.remove();
        return spare >= 0;
    }""")
    visitor.tap(0, 96)
    if page.is_hidden("#chord"):
        visitor.press("Chord")
    page.fill("#chord", "c major")
    visitor.press("Ask")
    expect(page.locator("#chord-problem")).to_contain_text("“c major” is not a chord name")
    expect(page.locator("#problem")).to_be_hidden()
    audit(page)
    page.fill("#chord", "")
    expect(page.locator("#chord-problem")).to_be_hidden()
    visitor.press("Chord")


def test_work_survives_a_link_and_a_reload_without_a_connection(visitor, connection):
    page = visitor.page
    words = TUNE.replace("Now", "<img/src=x>").replace("Lamplight", AWKWARD_TITLE)
    visitor.open(words)
    visitor.press("Harmonize")
    shared = visitor.notes()
    visitor.press("Copy a link")
    link = page.input_value("#link")
    visitor.open(EXERCISE)
    visitor.tap(1, 24)
    visitor.press("Move the note up")
    own = visitor.notes()

    visitor.follow(link)
    expect(page.locator("#title")).to_have_text(AWKWARD_TITLE)
    expect(page.locator("#score")).to_contain_text("<img/src=x>")
    assert visitor.notes() == shared and not page.locator("#bench :is(img, script)").count()

    page.wait_for_selector("#offline")
    connection.cut()
    page.goto(f"{visitor.address}studio/")
    expect(page.locator("#title")).to_have_text("An Exercise to Check")
    assert visitor.notes() == own
    page.click("[data-play]")
    expect(page.locator(".note.sounding").first).to_be_visible()
    page.wait_for_function("document.querySelector('[data-seek]').value > 0.5")
    visitor.press("Harmonize")
    assert visitor.notes() != own
    connection.mend()
