"""A user's file as a score: its size checked, and its format told by its content."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from generator.errors import UserError
from generator.readers.collection import Tune, choose_tune
from generator.readers.formats.abc import abc_tunes, read_abc
from generator.readers.formats.kern import kern_tunes, read_kern
from generator.readers.formats.mei import mei_tunes, read_mei
from generator.readers.formats.midi import read_midi
from generator.readers.formats.musicxml import read_musicxml
from generator.readers.score import Score
from generator.readers.source import LARGEST_FILE, MEGABYTE
from generator.readers.text import decode_text

SUFFIXES = frozenset(
    (".musicxml", ".xml", ".mxl", ".mid", ".midi", ".kar", ".abc", ".krn", ".kern", ".mei")
)
LARGEST_TEXT = 2 * MEGABYTE
LARGEST_MIDI = MEGABYTE
_EXPORT = "save it as MusicXML, MIDI, ABC, Humdrum kern or MEI"
_NOT_MUSIC = f"it is not music in a format that Fermata reads; {_EXPORT}"
_MISTAKEN = {  # by their first bytes
    (b"{\\rtf",): "it is rich text (RTF); save it as plain text",
    (b"%PDF", b"\x89PNG", b"\xff\xd8\xff"): f"it is a PDF or a picture, not notes; {_EXPORT}",
    (b"ID3", b"OggS", b"fLaC"): f"it is a recording, not notes; {_EXPORT}",
}


def melody_files(folder: Path) -> list[Path]:
    """List the files of a folder that are named as music, without hidden ones."""
    named = (path for path in folder.iterdir() if path.suffix.lower() in SUFFIXES)
    return sorted(path for path in named if path.is_file() and not path.name.startswith("."))


def _within(limit: int, data: bytes, what: str = "it is") -> bytes:
    if len(data) > limit:
        raise UserError(f"{what} over the limit of {limit // MEGABYTE} MB; save a shorter extract")
    return data


def _parse_xml(data: bytes) -> ElementTree.Element:
    # Entities can expand a small file a hundredfold, and no notation program writes them.
    if b"<!ENTITY" in data.replace(b"\0", b""):
        raise UserError("its XML defines entities, which are not read; export it again")
    try:
        root = ElementTree.fromstring(data.lstrip())
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise UserError(f"its XML is damaged or cut short ({error}); export it again") from error
    for element in root.iter() if root.tag.startswith("{") else ():
        element.tag = element.tag.rpartition("}")[2]
    return root


def _indexed(container: bytes) -> list[str]:
    """List the scores that an .mxl's index names. Some programs leave a ' or & in it unescaped."""
    try:
        return [root.get("full-path", "") for root in _parse_xml(container).iter("rootfile")]
    except UserError:
        return []


def _unzipped(data: bytes) -> bytes:
    """Unpack the score of an .mxl. The sizes that a zip file states are not trusted."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as packed:

            def member(name: str) -> bytes:
                with packed.open(name) as file:
                    return _within(LARGEST_FILE, file.read(LARGEST_FILE + 1), "it unzips to")

            # Other methods inflate without a bound, and MusicXML allows none of them.
            if any(entry.compress_type > zipfile.ZIP_DEFLATED for entry in packed.infolist()):
                raise UserError("it is not compressed as an .mxl must be; export it again")
            present = packed.namelist()
            names = [n for n in present if re.fullmatch(r"(?i)[^/]+\.(music)?xml", n)]
            if "META-INF/container.xml" in present:
                names = _indexed(member("META-INF/container.xml")) + names
            names += [
                n for n in present if re.fullmatch(r"(?i)(?!META-INF|__MACOSX).+\.(music)?xml", n)
            ]
            for name in names:
                if name in present:
                    return member(name)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        raise UserError("its zip archive is damaged or cut short; export it again") from error
    raise UserError(f"it is a zip archive with no MusicXML in it; {_EXPORT}")


class _Document(NamedTuple):
    """A file whose format is known: its tunes, and a function that reads one by its index."""

    tunes: Sequence[Tune]
    read: Callable[[int], Score]


_ONE_TUNE = (Tune("1", ""),)


def _open_xml(data: bytes) -> _Document:
    root = _parse_xml(data)
    if root.tag in ("score-partwise", "score-timewise"):
        return _Document(_ONE_TUNE, lambda _: read_musicxml(root))
    if root.tag in ("mei", "meiCorpus", "music"):
        return _Document(mei_tunes(root), partial(read_mei, root))
    raise UserError(f"it is XML, but <{root.tag[:40]}> is neither MusicXML nor MEI; {_EXPORT}")


def _open_text(data: bytes) -> _Document:
    try:
        text = re.sub(r"\r+\n?", "\n", decode_text(data))
    except UserError as error:
        raise UserError(_NOT_MUSIC) from error
    if re.search(r"(?mi)^(\*\*\w+\t+)*\*\*kern\b", text):
        return _Document(kern_tunes(text), partial(read_kern, text))
    if re.search(r"(?mi)^[ \t]*(X:[ \t]*\d|K:)", text):
        return _Document(abc_tunes(text), partial(read_abc, text))
    if re.fullmatch(r"[A-Ga-gz\d\s,'/^_=#:|\[\]-]+", text) and "|" in text:
        raise UserError("it looks like ABC with no header; put lines M:4/4, L:1/4 and K:C above it")
    raise UserError(_NOT_MUSIC)


def _open(data: bytes) -> _Document:
    opening = _within(LARGEST_FILE, data).lstrip(b"\xef\xbb\xbf\xfe\xff\0 \t\r\n")
    if not opening:
        raise UserError("it is empty; save the tune again")
    for openings, complaint in _MISTAKEN.items():
        if data.startswith(openings):
            raise UserError(complaint)
    if data.startswith(b"PK"):
        return _open_xml(_unzipped(data))
    if data.startswith(b"MThd") or data[8:12] == b"RMID":
        midi = _within(LARGEST_MIDI, data[max(data.find(b"MThd"), 0) :])
        return _Document(_ONE_TUNE, lambda _: read_midi(midi))
    if opening.startswith(b"<"):
        return _open_xml(data)
    return _open_text(_within(LARGEST_TEXT, data))


def read_tunes(data: bytes) -> tuple[Tune, ...]:
    """List a file's tunes without reading their notes. The errors do not name the file."""
    return tuple(_open(data).tunes)


def read_score(data: bytes, tune: str | None = None) -> Score:
    """Read everything that a file holds of one tune. The errors do not name the file."""
    document = _open(data)
    return document.read(choose_tune(document.tunes, tune))
