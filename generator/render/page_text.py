"""The text around the music on a handout: title, credits, further verses and small print.

Sizes are in the SVG's units, so that they keep their proportion to the staff.
"""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from generator.music.piece import Piece, Verse
from generator.render.typography import plain, text_element, text_width, wrap

VERSE_SIZE = 450
_TITLE_SIZE, _CREDIT_SIZE, _SMALL_SIZE, _LEADING = 820, 350, 300, 1.2
_ROLES = {"lyricist": "Words", "translator": "Translation", "composer": "Music",
          "arranger": "Setting", "source": "Source"}  # fmt: skip
_MOST_COLUMNS, _GUTTER, _NUMBER_INDENT = 3, 2.5, 1.6  # the last two in ems
_MOST_LINES = 16  # that are kept together on a page


class PageBlock(NamedTuple):
    """Markup that stays on one page. The `gap` above it is left out at the top of a page."""

    body: str
    height: float
    gap: float = 0


def stack(
    blocks: Sequence[PageBlock], left: float, top: float, extra: float = 0
) -> tuple[str, float]:
    """Place blocks one below another; return the markup and its lower edge.

    Each gap grows by `extra`, up to three times its size.
    """
    body, y = [], top
    for block in blocks:
        y += block.gap + min(extra, 2 * block.gap)
        place = f'<g transform="translate({left:.0f} {y:.0f})">'
        body.append(f"{place}{block.body}</g>" if left or y else block.body)
        y += block.height
    return "".join(body), y


def _line(
    text: str, x: float, row: int, size: int, name: str, align: float = 0, style: str = ""
) -> str:
    """Draw the line of a `row`. `align` is the share of it that lies left of `x`."""
    width = text_width(text, bold="bold" in style) * size
    baseline = (row * _LEADING + 0.9) * size
    return text_element(text, x - align * width, baseline, size, width, f' class="{name}"{style}')


def _paragraphs(
    columns: Sequence[tuple[list[str], float, float]], size: int, name: str, style: str = ""
) -> Iterator[PageBlock]:
    """Set (lines, x, align) columns side by side, as a block for each row."""
    for row in zip_longest(*(lines for lines, _, _ in columns)):
        placed = zip(row, columns, strict=True)
        body = "".join(_line(t, x, 0, size, name, a, style) for t, (_, x, a) in placed if t)
        yield PageBlock(body, size * _LEADING)


def _after_gap(blocks: Iterator[PageBlock], gap: float) -> list[PageBlock]:
    return [block._replace(gap=0 if index else gap) for index, block in enumerate(blocks)]


def _credits(piece: Piece, *roles: str) -> list[str]:
    """Write a paragraph for each role that has credits, which begins with the role's name."""
    paragraphs = []
    for role in roles:
        texts = [plain(text) for kind, text in piece.credits if kind == role and plain(text)]
        if texts:
            joined = " ".join([*(t if t[-1] in ".,;" else f"{t};" for t in texts[:-1]), texts[-1]])
            named = f"{_ROLES[role]}: {joined}" if role in _ROLES else joined
            paragraphs.append(named[0].upper() + named[1:])
    return paragraphs


def _wrapped(paragraphs: Sequence[str], ems: float) -> list[str]:
    return [line for paragraph in paragraphs for line in wrap(paragraph, ems)]


def heading(piece: Piece, width: float) -> list[PageBlock]:
    """Set the title, and below it who wrote the words on the left and the music on the right."""
    title = wrap(piece.title, 0.9 * width / _TITLE_SIZE)
    words, music = (
        _credits(piece, "lyricist", "translator"),
        _credits(piece, "composer", "arranger"),
    )
    # Each side has half of the width, and whatever the other does not need.
    ems = width / _CREDIT_SIZE - _GUTTER
    left, right = (min(ems / 2, max(map(text_width, side), default=0)) for side in (words, music))
    columns = [(_wrapped(words, ems - right), 0.0, 0.0), (_wrapped(music, ems - left), width, 1.0)]
    bold = ' font-weight="bold"'
    return [
        *_paragraphs([(title, width / 2, 0.5)], _TITLE_SIZE, "title", bold),
        *_after_gap(_paragraphs(columns, _CREDIT_SIZE, "credit"), _CREDIT_SIZE / 2),
    ]


def small_print(piece: Piece, width: float) -> list[PageBlock]:
    lines = _wrapped(_credits(piece, "rights", "source"), width / _SMALL_SIZE)
    return _after_gap(_paragraphs([(lines, 0, 0)], _SMALL_SIZE, "credit"), 2 * _SMALL_SIZE)


def page_number(number: int, count: int, width: float) -> PageBlock:
    return next(
        _paragraphs([([f"{number} / {count}"], width / 2, 0.5)], _CREDIT_SIZE, "page-number")
    )


def _stanzas(verse: Verse, ems: float) -> Iterator[tuple[str, list[str]]]:
    """Wrap a verse as (number, lines). A name such as "Refrain" is a line of its own."""
    label = plain(verse.label).rstrip(".")
    number = f"{label}." if label.isdigit() and len(label) < 3 else ""
    texts = verse.lines if number else (label, *verse.lines)
    lines = _wrapped(texts, ems)
    for first in range(0, len(lines), _MOST_LINES):
        yield "" if first else number, lines[first : first + _MOST_LINES]


def text_verses(verses: Sequence[Verse], width: float) -> Iterator[PageBlock]:
    """Set verses in as many columns as fit, centred, to be read row by row."""
    ems = width / VERSE_SIZE
    stanzas = [stanza for verse in verses for stanza in _stanzas(verse, ems - _NUMBER_INDENT)]
    if not stanzas:
        return
    column = _NUMBER_INDENT + max(text_width(line) for _, lines in stanzas for line in lines)
    fitting = max(1, min(int((ems + _GUTTER) / (column + _GUTTER)), _MOST_COLUMNS))
    rows = -(-len(stanzas) // fitting)
    count = -(-len(stanzas) // rows)
    for first in range(0, len(stanzas), count):
        row, body = stanzas[first : first + count], ""
        left = (ems - len(row) * (column + _GUTTER) + _GUTTER) / 2 + _NUMBER_INDENT
        for place, (number, lines) in enumerate(row):
            x = (left + place * (column + _GUTTER)) * VERSE_SIZE
            if number:
                body += _line(number, x - 0.35 * VERSE_SIZE, 0, VERSE_SIZE, "verse-number", 1)
            body += "".join(_line(t, x, n, VERSE_SIZE, "verse-line") for n, t in enumerate(lines))
        height = max(len(lines) for _, lines in row) * _LEADING * VERSE_SIZE
        yield PageBlock(body, height, VERSE_SIZE * (0.5 if first else 1.4))
