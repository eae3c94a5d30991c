"""Lay out a folder of four-part hymns, and count how well they sit on the page.

Usage: python -m benchmarks.handout FOLDER [a4|letter]
"""

import re
import sys
import time
from collections import Counter
from html import unescape
from pathlib import Path
from statistics import median

from generator import api
from generator.render.engraving import STAFF_HEIGHT
from generator.render.handout import PAPER_SIZES, to_pages
from generator.render.line_breaking import natural_breaks
from generator.render.pdf import to_pdf
from generator.render.typography import text_width
from generator.render.underlay import closed_score_underlay

_WORD = re.compile(r'font-size="(\d+)" textLength="(\d+)"[^>]*>([^<]*)')
_FIRST_NOTES = re.compile(r'class="system".*?id="n\d-(\d+)"')


def main(folder: Path, paper: str) -> None:
    counts, staves, seconds = Counter[str](), [], []
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        try:
            piece = api.check(path).piece
            start = time.process_time()
            pages = to_pages(piece, paper=paper)
            to_pdf(pages, piece.title)
        except api.UserError as error:
            print(f"{path.name}: {error}")
            continue
        seconds.append(time.process_time() - start)
        units = float(re.findall(r'viewBox="0 0 (\S+)', pages[0])[0])
        staves.append(STAFF_HEIGHT * PAPER_SIZES[paper][0] / units)
        if len(pages) > 1:
            print(f"{path.name}: {len(pages)} pages")
        counts["one page"] += len(pages) == 1
        # A line may open with a rest, so it is known by its first note.
        breaks = natural_breaks(piece, closed_score_underlay(piece))
        onsets = [note.start for note in piece.voices[0]]
        natural = {*breaks, *(next((t for t in onsets if t >= tick), 0) for tick in breaks)}
        for tick in _FIRST_NOTES.findall("".join(pages))[1:]:
            counts["breaks"] += 1
            counts["natural"] += int(tick) in natural
        for size, length, text in _WORD.findall("".join(pages)):
            counts["words"] += 1
            counts["narrowed"] += int(length) < 0.9 * text_width(unescape(text)) * int(size)
    print(f"On one page: {counts['one page']} of {len(staves)}")
    print(f"Staff: median {median(staves):.1f} mm, least {min(staves):.1f} mm")
    print(f"Breaks between phrases or lines of the poem: {counts['natural']} of {counts['breaks']}")
    print(f"Words narrowed by over a tenth: {counts['narrowed']} of {counts['words']}")
    print(f"CPU seconds a PDF: median {median(seconds):.2f}, most {max(seconds):.2f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2] if len(sys.argv) > 2 else "a4")
