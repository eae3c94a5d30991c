"""What precedes the parts in a MusicXML file: title, credits, rights and verses of text."""

from collections.abc import Iterator

from generator.music.piece import Piece, Verse
from generator.render.xmlnotes import text

_ENCODING = (
    "<encoding><software>Fermata</software>"
    '<supports element="accidental" type="yes"/><supports element="beam" type="yes"/></encoding>'
)
# A4 with a staff of 7 mm, in tenths of a staff space. The origin is at the lower left.
_DEFAULTS = (
    "<defaults><scaling><millimeters>7</millimeters><tenths>40</tenths></scaling><page-layout>"
    "<page-height>1697</page-height><page-width>1200</page-width></page-layout></defaults>"
)
_PLACES = {
    "title": 'default-x="600" default-y="1610" justify="center" valign="top" font-size="22"',
    "lyricist": 'default-x="85" default-y="1530" justify="left" valign="top"',
    "composer": 'default-x="1115" default-y="1530" justify="right" valign="top"',
    "translator": 'default-x="85" default-y="1500" justify="left" valign="top"',
    "arranger": 'default-x="1115" default-y="1500" justify="right" valign="top"',
    "verse": 'default-x="85" default-y="85" justify="left" valign="bottom"',
}


def _named(piece: Piece, role: str) -> list[str]:
    return [text(credit.text) for credit in piece.credits if credit.role == role]


def _identification(piece: Piece) -> str:
    creators = "".join(
        f'<creator type="{text(role)}">{text(name)}</creator>'
        for role, name in piece.credits
        if role not in ("rights", "source")
    )
    rights = "".join(f"<rights>{line}</rights>" for line in _named(piece, "rights"))
    sources = "\n".join(_named(piece, "source"))
    source = f"<source>{sources}</source>" if sources else ""
    return f"<identification>{creators}{rights}{_ENCODING}{source}</identification>"


def _verse(verse: Verse) -> str:
    label = f"{verse.label}. " if verse.label.isdigit() else f"{text(verse.label)}\n"
    return (label + "\n".join(map(text, verse.lines))).strip()


def _page_text(piece: Piece) -> Iterator[str]:
    """Write the verses, and the heading too: a program that finds any <credit> prints no other."""
    texts = {role: "\n".join(_named(piece, role)) for role in _PLACES}
    texts |= {"title": text(piece.title), "verse": "\n\n".join(map(_verse, piece.verses))}
    yield _DEFAULTS
    for kind, words in texts.items():
        if words:
            yield (
                f'<credit page="1"><credit-type>{kind}</credit-type>'
                f"<credit-words {_PLACES[kind]}>{words}</credit-words></credit>"
            )


def header(piece: Piece) -> Iterator[str]:
    if title := text(piece.title):
        yield f"<work><work-title>{title}</work-title></work>"
    yield _identification(piece)
    if piece.verses:
        yield from _page_text(piece)
