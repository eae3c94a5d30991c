import re
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from generator.music.harmony import cadences, chords
from generator.music.rules import find_faults
from generator.render.performance import perform
from tests.site.looks import GAPS_BETWEEN_WORDS
from tests.site.sample import AWKWARD_TITLE, bach, name_of

# Records when each note of the bank is to start, and puts a meter in front of the loudspeaker.
LISTEN = """
window.starts = [];
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (when, ...rest) {
  starts.push(when);
  start.call(this, when, ...rest);
};
const connect = AudioNode.prototype.connect;
AudioNode.prototype.connect = function (target) {
  if (target === this.context.destination) {
    connect.call(this, window.meter ??= new AnalyserNode(this.context));
  }
  return connect.call(this, target);
};
window.loudness = () => {
  const samples = new Float32Array(2048);
  window.meter?.getFloatTimeDomainData(samples);
  return Math.max(...samples);
};
"""
OPACITY = """(node) => {
  let opacity = 1;
  for (; node; node = node.parentElement) opacity *= getComputedStyle(node).opacity;
  return opacity;
}"""
SEEK_AND_LOOK = """(times) => times.map((time) => {
  const slider = document.querySelector("[data-seek]");
  slider.value = time;
  slider.dispatchEvent(new Event("input"));
  return [...document.querySelectorAll(".sounding")].map(({ id }) => id);
})"""


@pytest.fixture
def open_piece(open_page, sample_site, samples):
    def open_(name, *arguments, **options):
        page = open_page(
            f"{sample_site}pieces/{samples[name].id}/index.html", *arguments, **options
        )
        if options.get("java_script_enabled", True):
            expect(page.locator("#tempo")).to_contain_text("=")
        return page

    return open_


def click_note(page, tick):
    head = page.locator(f"#n0-{tick} .notehead")
    head.evaluate("head => head.scrollIntoView({ block: 'center' })")
    head.click(force=True)


def position(page):
    return float(page.locator("[data-seek]").input_value())


def wait_until(page, comparison):
    page.wait_for_function(f"document.querySelector('[data-seek]').valueAsNumber {comparison}")


def test_it_plays_and_a_click_on_a_note_seeks(open_piece, samples, width):
    page, piece = open_piece("repeated", width), samples["repeated"].piece
    page.get_by_role("button", name=re.compile("^Play")).click()
    expect(page.locator(".sounding")).to_have_count(4)
    page.get_by_role("button", name=re.compile("^Pause")).click()
    note = piece.voices[0][-6]
    click_note(page, note.start)
    due = perform(piece).times(note.start)[0]
    expect(page.locator(f"#n0-{note.start}")).to_contain_class("sounding")
    page.get_by_role("button", name=re.compile("^Play")).click()
    page.wait_for_function(f"document.querySelector('audio').currentTime > {due + 0.1}")
    assert page.evaluate("document.querySelector('audio').played.length") == 2


def test_each_note_is_lit_from_its_onset_through_fermatas_and_repeats(open_piece, samples):
    page, piece = open_piece("repeated"), samples["repeated"].piece
    tune = [note for note in perform(piece).notes if note.voice == 0]
    assert len(tune) > len(piece.voices[0])
    before = page.evaluate(SEEK_AND_LOOK, [note.start - 0.01 for note in tune])
    after = page.evaluate(SEEK_AND_LOOK, [note.start + 0.01 for note in tune])
    for note, dark, lit in zip(tune, before, after, strict=True):
        assert f"n0-{note.tick}" in lit and f"n0-{note.tick}" not in dark


def test_a_click_during_a_repeat_stays_in_the_repeat(open_piece, samples):
    page, piece = open_piece("repeated"), samples["repeated"].piece
    tick = piece.voices[0][2].start
    _, again = perform(piece).times(tick)
    page.evaluate(SEEK_AND_LOOK, [again + 3])
    click_note(page, tick)
    assert position(page) == pytest.approx(again, abs=0.01)


def test_practice_mutes_solos_and_changes_tempo(open_piece, samples, width):
    page = open_piece("repeated", width)
    page.evaluate(f"() => {{ {LISTEN} }}")
    page.get_by_role("button", name="Practise").click()
    page.get_by_label("Tempo").fill("50")
    page.locator("[data-play]").click()
    page.wait_for_function("new Set(starts).size > 1 && loudness() > 0.01")
    first, second = page.evaluate("[...new Set(starts)].slice(0, 2)")
    onsets = sorted({note.start for note in perform(samples["repeated"].piece).notes})
    assert second - first == pytest.approx(2 * (onsets[1] - onsets[0]), abs=0.005)
    for mute in page.get_by_label("Mute").all():
        mute.check()
    page.wait_for_function("loudness() < 0.0001")
    page.get_by_role("group", name="tenor").get_by_label("Solo").check()
    page.wait_for_function("loudness() > 0.005")
    for voice, is_faded in ("tenor", False), ("alto", True):
        for drawn in f".note.{voice}", f".beam:has(.{voice}) > polygon":
            assert (page.locator(drawn).first.evaluate(OPACITY) < 0.5) == is_faded


def test_a_phrase_loops(open_piece, samples):
    page, piece = open_piece("repeated"), samples["repeated"].piece
    start, end = perform(piece).phrases[1]
    page.get_by_role("button", name="Practise").click()
    expect(page.locator("#loop option")).to_have_count(1 + len(piece.phrases))
    page.get_by_label("Loop").select_option(label="Phrase 2")
    assert position(page) == pytest.approx(start, abs=0.01)
    page.evaluate(f"() => {{ {LISTEN} }}")
    page.evaluate(SEEK_AND_LOOK, [end - 0.2])
    page.locator("[data-play]").click()
    wait_until(page, f"< {end - 1}")
    page.wait_for_function("loudness() > 0.01")
    assert start <= position(page) < end


def test_analysis_is_shown_without_collisions_and_is_accessible(open_piece, samples, width, audit):
    page, piece = open_piece("harmonized", width, color_scheme="dark"), samples["harmonized"].piece
    for view in ("Numerals", "Cadences", "Faults", "Practise"):
        page.get_by_role("button", name=view).click()
    shown = [text.rpartition(":")[2] for text in page.locator(".numerals > *").all_text_contents()]
    assert shown == [chord.label for chord in chords(piece)]
    named = [cadence for cadence in cadences(piece) if cadence.abbreviation]
    expect(page.locator(".cadences > *")).to_have_count(len(named))
    expect(page.locator("#faults li")).to_have_count(len(find_faults(piece)))
    assert page.locator(".faults").get_by_text("parallel octaves").count() > 5
    assert page.locator(".ring").count() > 10
    assert page.evaluate("""() => {
      const boxes = [...document.querySelectorAll(".lane > *")].map((x) => x.getBoundingClientRect());
      const apart = (a, b) => a.right <= b.left || b.right <= a.left || a.bottom <= b.top || b.bottom <= a.top;
      return boxes.every((a, at) => boxes.slice(0, at).every((b) => apart(a, b)));
    }""")  # noqa: E501
    audit(page)
    page.get_by_role("button", name="Faults").click()
    expect(page.locator(".ring, .faults")).to_have_count(0)


def test_a_harmonization_marks_the_tune_and_changes_to_bach_in_place(open_piece, width):
    page, original = open_piece("harmonized", width), bach("bwv256")
    expect(page.locator(".band")).to_have_count(page.locator(".line").count())
    tick = original.voices[0][9].start
    click_note(page, tick)
    page.get_by_role("button", name="Bach", exact=True).click()
    expect(page.locator("#composer")).to_have_text("Johann Sebastian Bach")
    drawn = page.locator(".note.bass").evaluate_all("notes => notes.map(({ id }) => id)")
    assert {f"n3-{note.start}" for note in original.voices[3]} <= set(drawn)
    expect(page.locator(f"#n0-{tick}")).to_contain_class("sounding")
    page.locator("[data-play]").click()
    wait_until(page, f"> {position(page) + 0.1}")
    assert page.evaluate("document.querySelector('audio').currentSrc").endswith("bwv256/piece.mp3")


@pytest.mark.parametrize("name", ["old", "melody"])
def test_an_old_piece_is_unpacked_and_played_from_the_bank(open_piece, name):
    page = open_piece(name)
    expect(page.locator("audio")).to_have_count(0)
    page.evaluate(f"() => {{ {LISTEN} }}")
    page.locator("[data-play]").click()
    page.wait_for_function("loudness() > 0.01 && document.querySelector('.sounding')")
    page.evaluate(SEEK_AND_LOOK, [1000])
    expect(page.get_by_role("button", name=re.compile("^Play"))).to_be_visible()
    assert position(page) == 0


def test_a_missing_sound_is_reported_and_can_be_tried_again(open_piece):
    page = open_piece("old")
    page.route("**/bank.json", lambda route: route.abort())
    page.reload()
    page.locator("[data-play]").click()
    expect(page.get_by_role("status")).to_contain_text("could not be loaded")
    page.unroute("**/bank.json")
    page.locator("[data-play]").click()
    wait_until(page, "> 0.1")
    expect(page.locator(".desk .notice")).to_be_empty()


def test_the_keyboard_plays_and_moves_by_phrases(open_piece, samples):
    page = open_piece("repeated")
    for key in ("ArrowRight", "ArrowRight"):
        page.keyboard.press(key)
    second = perform(samples["repeated"].piece).phrases[1][0]
    assert position(page) == pytest.approx(second, abs=0.01)
    page.locator("[data-seek]").press("ArrowRight")
    assert position(page) == pytest.approx(second + 5, abs=0.01)
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    wait_until(page, f"> {second + 5.1}")


def test_the_score_is_legible_on_a_phone_and_printed_wide(open_piece):
    page = open_piece("repeated", 375)
    assert page.locator(".notehead").first.bounding_box()["height"] > 5.5
    narrow = page.locator(".line").count()
    page.evaluate("""() => addEventListener("beforeprint", () => {
      window.printed = document.querySelectorAll(".line").length;
    })""")
    page.pdf()
    assert page.evaluate("printed") < narrow
    expect(page.locator(".line")).to_have_count(narrow)


def test_the_passage_shared_with_bach_is_named_and_shown(open_piece):
    page = open_piece("old")
    expect(page.locator(".apparatus")).to_contain_text("as in BWV 255")
    page.get_by_role("button", name="Show the passage").click()
    expect(page.locator(".passage")).to_have_count(page.locator(".line").count())


def test_a_users_title_stays_text(open_piece):
    expect(open_piece("users").locator("h1")).to_have_text(AWKWARD_TITLE)


def test_words_keep_apart_in_a_font_far_wider_than_times(open_piece, width):
    page = open_piece("users", width)
    page.add_style_tag(content=".score text { font-family: monospace; font-weight: bold; }")
    gaps = page.evaluate(GAPS_BETWEEN_WORDS)
    assert len(gaps) > 15 and min(gaps) > 0


@pytest.mark.parametrize("served", [True, False], ids=["no JavaScript", "file"])
def test_score_and_sound_need_no_script(
    browser, sample_site, sample_folder, samples, served, width
):
    base = sample_site if served else f"{sample_folder.as_uri()}/"
    with browser.new_context(
        java_script_enabled=not served, viewport={"width": width, "height": 800}
    ) as context:
        page = context.new_page()
        page.goto(f"{base}pieces/{samples['repeated'].id}/index.html")
        expect(page.locator("img.engraving")).not_to_have_js_property("naturalWidth", 0)
        source = page.locator("img.engraving").evaluate("image => image.currentSrc")
        assert source.endswith("score-narrow.svg" if width < 600 else "score.svg")
        expect(page.locator(".desk")).to_be_hidden()
        page.locator("audio").press("Space")
        expect(page.locator("audio")).not_to_have_js_property("currentTime", 0)


def test_nothing_of_the_machines_stays_when_bach_is_shown(open_piece, samples):
    page = open_piece("harmonized")
    said = "[document.title, document.querySelector('.heading').innerText, ...[...document.querySelectorAll('.rubrics, .apparatus')].map((part) => part.textContent)]"  # noqa: E501
    own = page.evaluate(said)
    page.route("**/bach/**", lambda route: route.abort())
    page.get_by_role("button", name="Bach", exact=True).click()
    expect(page.get_by_role("status")).to_contain_text("could not be loaded")
    page.unroute("**/bach/**")
    page.get_by_role("button", name="Bach", exact=True).click()
    expect(page.locator(".heading")).to_contain_text("Bach’s own setting")
    expect(page.locator(".desk .notice")).to_be_empty()
    assert "BWV 256" in page.title() and not set(own) & set(page.evaluate(said))
    expect(page.locator(".band, .key-to-voices, [data-favourite]")).to_have_count(0)
    expect(page.locator("#faults li")).to_have_count(len(find_faults(bach("bwv256"))))
    with page.expect_download() as download:
        page.get_by_role("link", name="MusicXML").click()
    score = download.value.path().read_text("utf-8")
    assert "Johann Sebastian Bach" in score and "Greentree" in score and "cantor" not in score
    page.get_by_role("button", name="cantor").click()
    expect(page.locator(".band").first).to_be_attached()
    assert page.evaluate(said) == own


def test_a_chosen_instrument_loads_on_demand_and_is_remembered(open_piece, sample_site):
    page = open_piece("repeated")
    banks = "[...new Set(performance.getEntries().map(({ name }) => name.match(/banks.(\\w+)/)?.[1]))].filter(Boolean)"  # noqa: E501
    page.locator("[data-play]").click()
    wait_until(page, "> 0.5")
    assert page.evaluate(banks) == []
    page.evaluate(f"() => {{ {LISTEN} }}")
    page.get_by_label("Instrument").select_option(label="Church organ")
    page.wait_for_function("loudness() > 0.01")
    assert page.evaluate(banks) == ["organ"] and position(page) > 0.5
    page.goto(sample_site)
    page.get_by_role("button", name="Play all").click()
    expect(page.get_by_label("Instrument")).to_have_value("organ")
    page.wait_for_function(f"{banks}.join() === 'organ'")


def test_a_compact_piece_starts_on_its_first_notes_and_waits_visibly_for_a_late_one(
    open_piece, samples
):
    notes = perform(samples["old"].piece).notes
    opening = {note.pitch for note in notes if note.start < 2}
    late = next(note for note in notes if note.pitch not in opening)
    page, held = open_piece("old"), []
    page.route(f"**/chorale/{late.pitch}.mp3", lambda route: held.append(route))
    page.locator("[data-play]").click()
    wait_until(page, "> 1")
    expect(page.locator("[data-time]")).to_have_text("Loading…")
    wait_until(page, f"> {late.start - 0.01}")
    expect(page.locator("[data-play]")).to_contain_class("waiting")
    assert position(page) == pytest.approx(late.start, abs=0.01)
    held[0].continue_()
    wait_until(page, f"> {late.start + 0.3}")
    expect(page.locator("[data-play]")).not_to_contain_class("waiting")


def test_a_piece_whose_mp3_has_gone_plays_from_the_bank(open_piece):
    page = open_piece("repeated")
    page.route("**/piece.mp3", lambda route: route.fulfill(status=404))
    page.locator("[data-play]").click()
    wait_until(page, "> 0.3")


def test_a_compact_pieces_score_downloads_unpacked_with_its_title(open_piece, samples):
    page, name = open_piece("old"), name_of(samples["old"])
    with page.expect_download() as download:
        page.get_by_role("link", name="SVG").click()
    assert download.value.suggested_filename == f"{name}.svg"
    assert name in ElementTree.parse(download.value.path()).getroot().itertext()


def test_on_a_small_phone_a_loop_or_a_seek_shows_its_numbered_phrase(open_piece, samples):
    page, phrases = open_piece("repeated", 320), samples["repeated"].piece.phrases
    numbers = page.locator(".phrases > *")
    expect(numbers).to_have_text([str(number + 1) for number in range(len(phrases))])
    page.get_by_role("button", name="Practise").click()
    assert page.locator(".desk").evaluate("""(desk) => [...desk.querySelectorAll("*")].every(
      (part) => part.getBoundingClientRect().right <= innerWidth &&
        (!part.matches(".chip") || part.scrollWidth <= part.clientWidth))""")

    def is_shown(number):
        line = page.locator(".line.current")
        expect(line.locator(".phrases")).to_contain_text(str(number))
        box = line.bounding_box()
        return (
            box["y"] >= 0 and box["y"] + box["height"] <= page.locator(".desk").bounding_box()["y"]
        )

    page.get_by_label("Loop").select_option(label=f"Phrase {len(phrases)}")
    assert is_shown(len(phrases))
    page.get_by_label("Loop").select_option(label="Off")
    page.evaluate(SEEK_AND_LOOK, [0.3])
    assert is_shown(1)


def test_frames_drawn_before_the_printing_keep_the_wide_engraving(open_piece):
    page = open_piece("repeated", 375)
    layout = page.evaluate("""async () => {
      dispatchEvent(new Event("beforeprint"));
      for (let frame = 0; frame < 4; frame++) await new Promise(requestAnimationFrame);
      return document.querySelector(".score").dataset.layout;
    }""")
    assert layout == "wide"


def test_a_piece_in_memory_is_played_and_exchanged(open_piece, samples):
    page = open_piece("repeated")
    voices = page.evaluate(
        """async (folder) => {
          const { fetchPiece, pieceIn } = await import("../../assets/piece.js");
          const { Timeline } = await import("../../assets/timeline.js");
          const { show, player } = await pieceIn(document.querySelector(".sheet"));
          const [engravings, data] = await fetchPiece(folder);
          player.seek(1000);
          show(engravings, new Timeline({ ...data, voices: ["soprano", "alto", "", "baritone"] }));
          player.seek(0);
          return [...document.querySelectorAll(".mixer > :not([hidden]) legend")].map((x) => x.textContent);
        }""",  # noqa: E501
        f"../{samples['old'].id}/",
    )
    assert voices == ["soprano", "alto", "baritone"]
    expect(page.locator("#loop option")).to_have_count(1 + len(samples["old"].piece.phrases))
    page.evaluate(f"() => {{ {LISTEN} }}")
    page.locator("[data-play]").click()
    page.wait_for_function("loudness() > 0.01")
