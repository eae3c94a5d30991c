"""Firefox through Marionette and WebKit through Selenium, behind the few calls that tests make."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from marionette_driver.marionette import Marionette
from selenium import webdriver

# A slow machine may take this long. A passing test does not wait it out.
PATIENCE = 60
ENTER, LEFT, RIGHT = "\ue007", "\ue012", "\ue014"
WINDOW = {"width": 900, "height": 700}
_NOTE_ERRORS = """
window.errors = [];
addEventListener("error", ({ message }) => window.errors.push(message));
addEventListener("unhandledrejection", ({ reason }) => window.errors.push(String(reason)));
"""


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    assert found, f"{names[0]} is missing; `make integration` installs it"
    return found


def eventually(look, what):
    """Call `look` until it gives something true, and return that."""
    deadline = time.monotonic() + PATIENCE
    while not (seen := look()):
        assert time.monotonic() < deadline, f"it never came about that {what}"
        time.sleep(0.1)
    return seen


@contextmanager
def running(*command, **options):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, **quiet | options) as process:
        try:
            yield process
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(10)
            process.kill()


class Browser:
    def __init__(self, driver, go, run):
        self.driver, self._go, self.run = driver, go, run

    def open(self, url):
        self._go(url)
        self.run(_NOTE_ERRORS)

    def value(self, expression):
        return self.run(f"const $ = (css) => document.querySelector(css); return {expression};")

    def until(self, expression):
        return eventually(lambda: self.value(expression), expression)

    def sees(self, text, css="body"):
        self.until(f"$({css!r})?.innerText.includes({text!r})")

    def _centred(self, css):
        self.until(f"$({css!r})?.getClientRects().length && !$({css!r}).disabled")
        self.value(f"$({css!r}).scrollIntoView({{ block: 'center', behavior: 'instant' }})")
        return self.driver.find_element("css selector", css)

    def click(self, css):
        self._centred(css).click()

    def type(self, css, keys):
        self._centred(css).send_keys(keys)

    def press(self, keys):
        """Send keys to whatever has the focus."""
        self.value("document.activeElement").send_keys(keys)

    def set(self, css, value):
        """Set a slider or a menu, whose own workings differ from one system to the next."""
        self.value(f"""($({css!r}).value = {value!r}, ["input", "change"].forEach((type) =>
            $({css!r}).dispatchEvent(new Event(type, {{ bubbles: true }}))))""")

    def download(self, css):
        """Click, and return the text of the file that the page then offers. Nothing is saved."""
        self.run("""window.saved = null; HTMLAnchorElement.prototype.click = function () {
            fetch(this.href).then(async (file) => (window.saved = await file.text())); };""")
        self.click(css)
        return self.until("window.saved")


@contextmanager
def firefox(folder: Path, environment):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (folder / "user.js").write_text(f'user_pref("marionette.port", {port});\n')
    command = [program("firefox-esr", "firefox"), "--marionette", "--headless", "--no-remote"]
    with running(*command, "--profile", folder, env=os.environ | environment):
        driver = Marionette(port=port, startup_timeout=PATIENCE, socket_timeout=PATIENCE)
        driver.start_session(timeout=PATIENCE)
        driver.set_window_rect(**WINDOW)
        yield Browser(driver, driver.navigate, lambda js: driver.execute_script(js, sandbox=None))
        driver.client.close()


@contextmanager
def webkit(folder: Path, environment):
    screen = [program("Xvfb"), "-displayfd", "1", "-screen", "0", "1024x768x24", "-nolisten", "tcp"]
    with running(*screen, stdout=subprocess.PIPE, text=True) as xvfb:
        environment = os.environ | environment | {"DISPLAY": f":{xvfb.stdout.readline().strip()}"}
        # There is no graphics card, and drawing as if there were takes most of a core.
        environment |= {"WEBKIT_DISABLE_COMPOSITING_MODE": "1", "NO_AT_BRIDGE": "1"}
        environment |= {"XDG_CACHE_HOME": str(folder), "XDG_DATA_HOME": str(folder)}
        service = webdriver.WebKitGTKService(program("WebKitWebDriver"), env=environment)
        with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service) as driver:
            yield Browser(driver, driver.get, driver.execute_script)
