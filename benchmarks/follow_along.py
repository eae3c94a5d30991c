"""How late the notes light up: python -m benchmarks.follow_along output

Plays the site's newest piece in Chromium. A note's lag is the audio element's time when the note
is lit, less the time at which the performance strikes it.
"""

import argparse
import json
import shutil
import statistics
import threading
from pathlib import Path

from playwright.sync_api import sync_playwright

from generator.build.serving import make_server

LISTEN = """async () => {
  const { pieceIn } = await import("../../assets/piece.js");
  const { score, player } = await pieceIn(document.querySelector(".sheet"));
  const audio = document.querySelector("audio"), lags = [];
  new MutationObserver((changes) => {
    const now = audio.currentTime;
    for (const { target } of changes.filter(({ target }) => target.matches(".sounding"))) {
      const cue = player.timeline.cues.findLast(([id, start]) => id === target.id && start <= now);
      lags.push(1000 * (now - cue[1]));
    }
  }).observe(score.container, { subtree: true, attributeFilter: ["class"] });
  await new Promise((resolve) => player.addEventListener("ended", resolve));
  return lags;
}"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path)
    site = parser.parse_args().site
    newest = json.loads((site / "pieces.json").read_bytes())[0]
    server = make_server(site)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(f"http://127.0.0.1:{server.server_address[1]}/{newest['page']}")
        page.wait_for_selector(".line")
        page.click("[data-play]")
        lags = page.evaluate(LISTEN)
    print(
        f"{len(lags)} notes: median lag {statistics.median(lags):.0f} ms, "
        f"95th percentile {statistics.quantiles(lags, n=20)[-1]:.0f} ms, worst {max(lags):.0f} ms"
    )


if __name__ == "__main__":
    main()
