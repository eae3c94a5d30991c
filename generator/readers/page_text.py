"""The text around the music: its title, its credits and the verses that are printed below it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from generator.errors import UserError
from generator.music.piece import Credit, Verse
from generator.readers.text import LONGEST_PARAGRAPH, plain_text, quoted

MOST_CREDITS = 50
MOST_LINES = 2000  # of verses as text

# What notation programs write where nobody typed anything.
_PLACEHOLDER = re.compile(
    r"\W*(untitled|unnamed|unknown|no title|new score|(sub)?title|music21( fragment)?|score"
    r"|composer( ?/ ?arranger)?|lyricist|arranger|copyright|untitled (score|project)"
    r"|(unter)?titel|unbenannte partitur|unbenannt|ohne titel|komponist( ?/ ?arrangeur)?"
    r"|(sous-)?titre|(partition )?sans titre|compositeur( ?/ ?arrangeur)?"
    r"|(sub)?título|(partitura )?(sin|sem) título|compositor( ?/ ?ar\w+)?"
    r"|(sotto)?titolo|((partitura|spartito) )?senza titolo|naamloze partitur|naamloze partituur"
    r"|без названия|партитура без названия|無題のスコア|未命名乐谱)[\W\d]*"
    r"|.*\.(mxl|xml|musicxml|mscz|mid|sib|musx?)|(/|[a-z]:\\).*\.\w{2,4}",  # or a file's path
    re.IGNORECASE,
)
_ROLES = {
    "lyricist": r"words|text|lyrics|lyricist|author|poet|paroles|worte|letra",
    "composer": r"music|tune|melody|composer|composed|musik|melodie|musique|música",
    "translator": r"tr|trans|translat(?:ion|ed|or)",
    "arranger": r"arr|arrang(?:e?ment|ed|er)|setting|harm|harmony|harmoni[sz](?:ed|ation)|satz",
    "rights": r"(?:abc-)?copyright|terms|licen[cs]e|rights",
    "source": r"(?:music |words |text )?sources?",
}
_ROLE = "|".join(_ROLES.values())
# "Words:" or "Words and Music:" anywhere; "Words by" and "arr." only where a line begins.
_LABEL = re.compile(
    rf"(?:\b(?P<roles>(?:{_ROLE})(?:(?: and | & | und |, ?| ?/ ?)(?:{_ROLE})){{0,3}})\.? ?:"
    rf"|^(?P<opening>(?:{_ROLE})(?:(?: and | & )(?:{_ROLE}))?(?=\.? by\b)|arr|harm|tr|trans)"
    r"(?:\.? by\b|\.))\s*",
    re.IGNORECASE,
)
_RIGHTS = re.compile(r"©|\(c\) ?\d|\bcopyright\b|^public domain|rights reserved", re.IGNORECASE)
_VERSE_LABEL = re.compile(
    r"(?:(?:verse|v\.?) ?)?(?P<number>\d{1,3})(?:[.):]\s*|\s+|$)"
    r"|[(\[]?(?P<name>refrain|chorus|bridge|coda|antiphon|doxology)(?:[)\]]?[:.]\s*|[)\]]?$)",
    re.IGNORECASE,
)


def real_text(text: str | None) -> str:
    """Return a title or name as plain text, or nothing if it is a program's placeholder."""
    plain = plain_text(text)
    return "" if _PLACEHOLDER.fullmatch(plain) else plain


def _roles(label: str) -> list[str]:
    words = re.split(r"(?i) and | und |[&,/]", label)
    named = [
        role
        for role, pattern in _ROLES.items()
        if any(re.fullmatch(pattern, word.strip(), re.IGNORECASE) for word in words)
    ]
    return ["source"] if "source" in named else named


def parse_credits(text: str, role: str | None) -> list[Credit]:
    """Divide a line such as "Words: A. Music: B" by its labels. What has none takes `role`."""
    line = plain_text(text, LONGEST_PARAGRAPH)
    labels = list(_LABEL.finditer(line))
    ends = [*(label.start() for label in labels), len(line)]
    opening = line[: ends[0]]
    unlabelled = "rights" if _RIGHTS.search(opening) else role
    pieces = [([unlabelled] if unlabelled else [], opening)]
    for label, end in zip(labels, ends[1:], strict=True):
        pieces.append((_roles(label["roles"] or label["opening"]), line[label.end() : end]))
    return [
        Credit(role, words.strip(" ,;"))
        for roles, words in pieces
        for role in roles
        if real_text(words.strip(" ,;"))
    ]


def _letters(text: str) -> str:
    return re.sub(r"\W+", "", text).casefold()


@dataclass
class PageText:
    """Gathers a file's text. `omitted` names what a piece has no place for."""

    title: str = ""
    credits: list[Credit] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    omitted: dict[str, None] = field(default_factory=dict)

    def omit(self, what: str) -> None:
        self.omitted[what] = None

    def add_title(self, text: str | None) -> None:
        """Take the first real title, and name any other as left out."""
        title = real_text(text)
        self.title = self.title or title
        if _letters(title) not in _letters(self.title):
            self.omit(f"the subtitle {quoted(title)}")

    def add_credits(self, text: str | None, role: str | None) -> bool:
        """Take a credit's lines, and say if any held one. Of two alike, the fuller stays."""
        found: list[Credit] = []
        for line in (text or "").splitlines()[:MOST_CREDITS]:
            found += parse_credits(line, found[-1].role if found else role)
        for new in found:
            same = [old for old in self.credits if old.role == new.role]
            if any(_letters(new.text) in _letters(old.text) for old in same):
                continue
            shorter = [old for old in same if _letters(old.text) in _letters(new.text)]
            self.credits = [old for old in self.credits if old not in shorter]
            if len(self.credits) < MOST_CREDITS:
                self.credits.append(new)
            else:
                self.omit(f"credits after the first {MOST_CREDITS}")
        return bool(found)

    def add_verse_lines(self, lines: Iterable[str]) -> None:
        """Take lines of verse. An empty one ends a verse."""
        self.lines += [plain_text(line, LONGEST_PARAGRAPH) for line in lines]
        if len(self.lines) > MOST_LINES:
            raise UserError(f"it has over {MOST_LINES:,} lines of verses; save fewer of them")

    def add_printed(self, text: str, alignment: str = "") -> None:
        """Take text that stands on the page, by its look and place, where nothing says its kind.

        By custom the composer is named at the right and the author at the left.
        """
        lines = text.strip().splitlines()
        wording = _letters(text).strip("0123456789")
        if not re.search(r"[^\W\d]{2}", real_text(text)) or wording in _letters(self.title):
            return
        label = _VERSE_LABEL.match(lines[0].strip())
        numbered = (
            label and len(text.split()) > 4 and (len(lines) > 2 or not label[0].strip().isdecimal())
        )
        if numbered or (len(lines) > 3 and not _LABEL.search(text) and not _RIGHTS.search(text)):
            self.add_verse_lines([*lines, ""])
        elif not any(_letters(text) in _letters(credit.text) for credit in self.credits):
            role = {"right": "composer", "left": "lyricist"}.get(alignment)
            if not self.add_credits(text, role):
                self.omit(f"the text {quoted(text)}")

    @property
    def verses(self) -> tuple[Verse, ...]:
        """The lines as verses, each of which begins at a label or after an empty line."""
        verses: list[tuple[str, list[str]]] = []
        after_gap = True
        for line in self.lines:
            if label := _VERSE_LABEL.match(line):
                verses.append((label["number"] or label["name"].capitalize(), []))
                line = line[label.end() :]
            elif line and after_gap and (not verses or verses[-1][1]):
                verses.append(("", []))
            if line:
                verses[-1][1].append(line)
            after_gap = not line
        # A bare "Refrain" between verses is a cue to sing it again, and is kept as a line.
        return tuple(
            Verse(label, tuple(lines)) if lines else Verse("", (label,)) for label, lines in verses
        )
