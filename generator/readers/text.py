"""The words in a user's file: titles, names and syllables."""

import unicodedata

from generator.music.piece import Lyric
from generator.wording import CONTROLS

LONGEST_TEXT = 200
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")


def encoding_of(data: bytes) -> str:
    import chardet  # slow to import, and XML declares its own

    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)
    return found["encoding"] or "cp1252"


def plain_text(text: str | None) -> str:
    """One line of a user's text, without the control characters that XML cannot hold."""
    line = CONTROLS.sub("", " ".join((text or "").split())[:LONGEST_TEXT])
    return unicodedata.normalize("NFC", line).strip()


def syllable(text: str, verse: int, continues: bool, goes_on: bool) -> Lyric:
    """A syllable that perhaps `continues` a word, which perhaps `goes_on` after it."""
    place = (("single", "begin"), ("end", "middle"))[continues][goes_on]
    return Lyric(plain_text(text), verse, place)
