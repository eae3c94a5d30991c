"""The radio, a piece and the quiz in Firefox and WebKit. `make integration` runs these."""

import json

from generator.cli.main import main
from tests.integration.browsers import ENTER, LEFT
from tests.integration.conftest import PIECES
from tests.site.looks import GAPS_BETWEEN_WORDS
from tests.site.sample import ODD_ONE

PLACE = "$('[data-seek]').valueAsNumber"


def plays_on_from(browser, seconds):
    """Wait until the player has gone a little past a place, which it must not have left."""
    before = browser.value(PLACE)
    browser.until(f"$('[data-play].playing:not(.waiting)') && Math.abs({PLACE} - {before}) > 1")
    assert browser.value(PLACE) > seconds


def test_the_radio_runs_on_through_a_search_of_the_whole_catalogue(browser, site, loudspeaker):
    browser.open(f"{site}index.html?page=2")
    browser.sees(f"Tune {PIECES - 12}", ".card")
    browser.click("#play-all")
    browser.sees(f"Tune {PIECES}", ".on-air")
    loudspeaker.sounds()

    # The one match lies in the second shard, and has no MP3.
    browser.type("[name=q]", "bachbot")
    browser.sees("1 piece", "#count")
    browser.set("[data-seek]", browser.value("$('[data-seek]').max - 0.5"))
    browser.sees(f"Tune {ODD_ONE}", ".on-air")
    plays_on_from(browser, 0)
    loudspeaker.sounds()
    browser.click("#radio [data-play]")
    loudspeaker.falls_silent()


def test_a_piece_keeps_its_place_for_bach_and_for_the_organ(browser, site, samples, loudspeaker):
    browser.open(f"{site}pieces/{samples['harmonized'].id}/index.html")
    browser.until("$('#loop')")
    browser.set("[data-seek]", 15)
    browser.click("[data-play]")
    plays_on_from(browser, 15)
    assert browser.until("document.querySelectorAll('.sounding').length === 4")

    browser.click("[data-version]:last-child")
    browser.sees("Johann Sebastian Bach", "#composer")
    plays_on_from(browser, 15)
    assert browser.value("$('audio').currentSrc").endswith("bwv256/piece.mp3")

    # Asking Firefox for its latency freezes it only now and then, so the asking itself is noted.
    browser.run("""Object.defineProperty(AudioContext.prototype, "outputLatency", {
        get() { window.askedForLatency = true; return 0.05; } });""")
    browser.set(".instruments", "organ")
    browser.set("[data-seek]", 5)
    plays_on_from(browser, 5)
    loudspeaker.sounds()
    assert browser.value("performance.getEntries().some(({ name }) => name.includes('/organ/'))")
    assert browser.value("Boolean(window.askedForLatency) !== /Firefox/.test(navigator.userAgent)")


def test_a_piece_goes_on_where_the_connection_was_cut(browser, site, samples, connection):
    connection.starve("piece.mp3", after_bytes=100_000)  # eight seconds of sound
    browser.open(f"{site}pieces/{samples['repeated'].id}/index.html")
    browser.until("$('#loop')")
    browser.click("[data-play]")
    browser.until(f"{PLACE} > 2")
    connection.cut()
    browser.sees("could not be loaded", ".desk .notice")
    reached = browser.value(PLACE)
    assert 2 < reached < 10 and not browser.value("$('.playing')")

    connection.mend()
    browser.click("[data-play]")
    plays_on_from(browser, reached)
    assert browser.value("$('.desk .notice').textContent") == ""


def test_a_round_of_the_quiz_is_played_exported_and_counted(browser, site, tmp_path, capsys):
    sound = "$('#sound')"
    browser.open(f"{site}quiz/index.html")
    for css in "[name=age]", "[name=experience]", "#survey button":
        browser.click(css)
    browser.run("""document.querySelector("#sound").ontimeupdate =
        ({ target }) => window.places?.push(target.currentTime);""")
    for position in range(1, 6):
        browser.sees(f"Pair {position} of 5")
        browser.click("#side-A .play")
        browser.until(f"{sound}.currentTime > 0.2 && !$('#side-A .seek').disabled")
        browser.set("#side-A .seek", 6)
        browser.until(f"{sound}.currentTime >= 6 && !{sound}.seeking")
        browser.run("window.places = []")
        browser.click("#switch")
        browser.until(f"$('#side-B .playing') && {sound}.played.length && !{sound}.seeking")
        if "same chorale" in browser.value("$('#question-hint').innerText"):
            browser.until(f"{sound}.currentTime > 6.5")
            assert not [place for place in browser.value("window.places") if 1.5 < place < 5]
        browser.press("1")
        browser.press(LEFT)
        browser.until("!$('#unheard').innerText")
        browser.press(ENTER)
    browser.sees("You found Bach in")
    browser.until("$('.verdict[open] audio').duration > 1 && $('.verdict img').naturalWidth")

    exported = browser.download("#export-json")
    assert [answer["answer"] for answer in json.loads(exported)["answers"]] == ["A"] * 5
    (tmp_path / "log.json").write_text(exported, "utf-8")
    assert main(["results", str(tmp_path / "log.json")]) == 0
    assert "Counted 5 answers in 1 run" in capsys.readouterr().out


def test_sung_words_keep_apart_and_a_first_letter_stays_with_its_word(browser, site, samples):
    browser.open(f"{site}pieces/{samples['users'].id}/index.html")
    browser.until("$('#loop')")
    gaps = browser.value(GAPS_BETWEEN_WORDS)
    assert len(gaps) > 15 and min(gaps) > 0

    browser.open(f"{site}about.html")
    style = "getComputedStyle($('article p'), '::first-letter')"
    drops = browser.value(f"({style}.initialLetter ?? {style}.webkitInitialLetter ?? 'normal')")
    assert drops != "normal" or browser.value(f"{style}.marginRight") == "0px"
