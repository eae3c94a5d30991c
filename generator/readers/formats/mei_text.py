"""MEI's title, credits and verses as text."""

import re
from xml.etree.ElementTree import Element

from generator.readers.formats.mei_controls import text_of
from generator.readers.page_text import PageText, real_text
from generator.readers.text import plain_text

_CREDIT_ROLES = {
    "harmoni|arrang": "arranger", "compos": "composer", "lyric|author|poet|librett": "lyricist",
    "translat": "translator", "encod|edit": "source",
}  # fmt: skip


def read_page_text(root: Element, movement: Element, is_only: bool) -> PageText:
    """Gather the header's title and credits, the page's text, and any verses set as a poem."""
    text = PageText(real_text(None if is_only else movement.get("label")))
    for statement in root.findall(".//fileDesc/titleStmt")[:1]:
        for title in statement.findall("title"):
            main = title.findtext("titlePart[@type='main']") or (title.text or "").strip()
            text.add_title((main or text_of(title)).strip('"'))
        for name in statement.iter():
            said = name.get("role", "") if name.tag.endswith("Name") else name.tag
            roles = [role for words, role in _CREDIT_ROLES.items() if re.search(words, said)]
            if roles and (person := plain_text(text_of(name))):
                made = "Encoded by " if "encod" in said else "Edited by " * (roles[0] == "source")
                text.add_credits(made + person, roles[0])
    for terms in root.findall(".//fileDesc/pubStmt/availability"):
        text.add_credits(text_of(terms), "rights")
    for block in (*movement.findall(".//pgHead/rend"), *movement.findall(".//pgFoot/rend")):
        if not text.title and block.get("halign", "center") == "center":
            text.add_title(text_of(block))
        text.add_printed(text_of(block), block.get("halign", ""))
    poems = root.findall(".//music") if is_only else [movement]
    for stanza in (stanza for poem in poems for stanza in poem.iter("lg")):
        if lines := [text_of(line) for line in stanza.findall("l")]:
            number = stanza.get("n", "")
            text.add_verse_lines([*[number] * number.isdecimal(), *lines, ""])
    return text
