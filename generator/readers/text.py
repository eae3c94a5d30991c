"""The words in a user's file: their encoding, and titles, names and syllables as plain text."""

import unicodedata
from collections.abc import Sequence

from generator.errors import UserError
from generator.music.piece import Lyric
from generator.wording import CONTROLS

LONGEST_TEXT = 200  # characters in a title, name or syllable
LONGEST_PARAGRAPH = 1000  # characters in a credit, or in one line of a verse
MOST_VERSES = 100
WESTERN = ("utf-8", "utf-8-sig", "utf-16", "cp1252")
# Pasted text brings these along, and chardet would take a short file with one for binary data.
# They become spaces, since in UTF-16 such a byte is half of a character and must keep its place.
_STRAY_CONTROLS = bytes([*range(1, 9), 11, 12, *range(14, 32), 127])
_AS_SPACES = bytes.maketrans(_STRAY_CONTROLS, b" " * len(_STRAY_CONTROLS))


def encoding_of(data: bytes, choices: Sequence[str] = WESTERN, sample: int | None = None) -> str:
    """Name the likeliest encoding of `data`, judging by all of it or its first `sample` bytes."""
    import chardet  # slow to import, and XML declares its own

    text = data.translate(_AS_SPACES).rstrip(b"\0")
    found = chardet.detect(text, include_encodings=choices, max_bytes=sample or len(data) + 1)
    if not found["encoding"]:
        raise UserError("it is not text; save it again as plain text")
    return found["encoding"]


def decode_text(data: bytes) -> str:
    return data.decode(encoding_of(data), "replace")


def plain_text(text: str | None, longest: int = LONGEST_TEXT) -> str:
    """Make one line of a user's text, without the control characters that XML cannot hold."""
    line = CONTROLS.sub("", " ".join((text or "").split())[:longest])
    return unicodedata.normalize("NFC", line).strip()


def quoted(text: str) -> str:
    """Quote the beginning of a user's text, for a remark."""
    line = plain_text(text)
    return f"“{line if len(line) <= 40 else line[:39].rstrip() + '…'}”"


def checked_verse(verse: int) -> int:
    if verse > MOST_VERSES:
        raise UserError(f"it has over {MOST_VERSES} verses under its notes; save fewer of them")
    return verse


def syllable(text: str, verse: int, continues: bool, goes_on: bool) -> Lyric:
    """Make a syllable that perhaps `continues` a word, which perhaps `goes_on` after it."""
    place = (("single", "begin"), ("end", "middle"))[continues][goes_on]
    return Lyric(plain_text(text), checked_verse(verse), place)
