"""Someone taking the quiz, with nothing but what the page shows."""

import json
from pathlib import Path

from playwright.sync_api import expect


class Listener:
    def __init__(self, page):
        self.page = page
        page.on("dialog", lambda dialog: dialog.accept())
        page.locator("#log").wait_for()

    def in_another_tab(self):
        page = self.page.context.new_page()
        page.goto(self.page.url)
        return Listener(page)

    def sees(self, text, where="#quiz"):
        expect(self.page.locator(where)).to_contain_text(text, use_inner_text=True)

    def press(self, name):
        self.page.get_by_role("button", name=name).dispatch_event("click")

    def begin(self, age="26 to 45", experience="Advanced"):
        self.page.get_by_label(age).dispatch_event("click")
        self.page.get_by_role("radio", name=experience).dispatch_event("click")
        self.press("Begin")
        self.sees("Pair 1 of")

    def hears(self, side):
        """Waits until the side is sounding."""
        expect(self.page.get_by_role("button", name=f"Pause {side}")).to_be_visible()
        self.page.wait_for_function(
            f"""() => Object.entries(localStorage).some(([key, text]) =>
                key.endsWith(":tally") && JSON.parse(text).plays_{side.lower()} &&
                JSON.parse(text).turn.split(":")[1] === document.querySelector(
                    "#question-heading").textContent.match(/(\\d+) of/)[1])"""
        )

    def answer(self, times=1, side="A", play=""):
        heading = self.page.locator("#question-heading:visible")
        for _ in range(times):
            asked = heading.inner_text()
            for played in play:
                self.press(f"Play {played}")
                self.hears(played)
            self.page.get_by_label(f"{side} is Bach").dispatch_event("click")
            self.press("Confirm")
            expect(heading.filter(has_text=asked)).to_have_count(0)

    def export(self, form="JSON"):
        with self.page.expect_download() as download:
            self.press(f"Export {form}")
        return Path(download.value.path())

    def answers(self):
        return json.loads(self.export().read_text("utf-8"))["answers"]

    def hand_in(self, content, name="log.json"):
        data = content if isinstance(content, bytes) else content.encode()
        file = {"name": name, "mimeType": "text/plain", "buffer": data}
        self.page.locator("#import-file").set_input_files(file)
