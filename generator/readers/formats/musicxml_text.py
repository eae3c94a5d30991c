"""MusicXML's title, credits and other text on the page."""

import re
from xml.etree.ElementTree import Element

from generator.readers.page_text import PageText

_CREDIT_ROLES = {
    "composer": "composer", "lyricist": "lyricist", "poet": "lyricist", "author": "lyricist",
    "translator": "translator", "arranger": "arranger", "rights": "rights",
}  # fmt: skip


def _font_size(credit: Element) -> int:
    sizes = (re.match(r"\d{1,3}", words.get("font-size", "")) for words in credit)
    return max((int(size[0]) for size in sizes if size), default=0)


def read_page_text(root: Element) -> PageText:
    """Gather the header's title and credits, and then what else is printed on the pages."""
    text = PageText()
    printed = [
        (credit, credit.findtext("credit-type", "").strip(), "".join(w.text or "" for w in runs))
        for credit in root.findall("credit")
        if (runs := credit.findall("credit-words"))
    ]
    text.add_title(root.findtext("work/work-title"))
    text.add_title(root.findtext("movement-title"))
    for _, kind, words in printed:
        if kind == "title":
            text.add_title(words)
    for _, kind, words in sorted(printed, key=lambda row: -_font_size(row[0])):
        if not kind and not text.title:
            text.add_title(words.strip().partition("\n")[0])
    for creator in root.findall("identification/creator"):
        role = _CREDIT_ROLES.get(creator.get("type", "composer").lower(), "source")
        text.add_credits(creator.text, role)
    for rights in root.findall("identification/rights"):
        text.add_credits(rights.text, "rights")
    text.add_credits(root.findtext("identification/source"), "source")
    for credit, kind, words in printed:
        if kind in _CREDIT_ROLES:
            text.add_credits(words, _CREDIT_ROLES[kind])
        elif kind not in ("title", "page number", "part name"):
            place = credit.findall("credit-words")[0].attrib
            at_top = credit.get("page", "1") == "1" and kind != "subtitle"
            text.add_printed(words, place.get("justify", place.get("halign", "")) * at_top)
    return text
