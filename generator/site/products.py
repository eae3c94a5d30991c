"""The costly files of one piece, as pure functions that a executor runs and caches."""

import gzip
import json
import zipfile
from collections.abc import Sequence
from io import BytesIO
from typing import Any

from generator.compose.reference import bach
from generator.jobs.cache import Product
from generator.music.faults import Fault
from generator.music.piece import Piece
from generator.music.rules import find_faults
from generator.readers.corpus import load_corpus
from generator.render.engraving import incipit, to_svgs
from generator.render.formats import Sound, render
from generator.site.timeline import timeline

_MXL_CONTAINER = (
    '<?xml version="1.0" encoding="UTF-8"?><container><rootfiles>'
    '<rootfile full-path="score.musicxml" media-type="application/vnd.recordare.musicxml+xml"/>'
    "</rootfiles></container>"
)


def _packed(text: str) -> bytes:
    return gzip.compress(text.encode(), compresslevel=6, mtime=0)


def _mxl(musicxml: bytes) -> bytes:
    """Compressed MusicXML: the media type, uncompressed, then a container naming the score."""
    file = BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo("mimetype"), "application/vnd.recordare.musicxml")
        archive.writestr(zipfile.ZipInfo("META-INF/container.xml"), _MXL_CONTAINER)
        archive.writestr(zipfile.ZipInfo("score.musicxml"), musicxml, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def _shared_passage(piece: Piece) -> dict[str, Any] | None:
    passage = bach().index.longest(piece) if len(piece.voices) > 1 else None
    if passage is None:
        return None
    return {
        "beats": passage.beats,
        "start": passage.start,
        "end": passage.end,
        "source": passage.source,
        "source_bar": load_corpus().named(passage.source).piece.place(passage.source_start)[0],
    }


def score(piece: Piece, sound: Sound, faults: Sequence[Fault] = ()) -> Product:
    """What the browser unpacks to show a piece and play it from the note bank."""
    wide, narrow = to_svgs(piece, ("wide", "narrow"))
    times = timeline(piece, sound.tempo, faults)
    files = {
        "score.svg.gz": _packed(wide),
        "score-narrow.svg.gz": _packed(narrow),
        "timeline.json.gz": _packed(json.dumps(times, separators=(",", ":"))),
    }
    facts = {
        "seconds": times["seconds"],
        "phrases": len(times["phrases"]),
        "unpacked_bytes": len(wide.encode()) + len(narrow.encode()),
    }
    return Product(files, facts)


def edition(piece: Piece, sound: Sound) -> Product:
    """Every file that a piece keeps however old it is, and the facts for its page."""
    faults = find_faults(piece)
    files, facts = score(piece, sound, faults)
    written = render(piece, ("mid", "musicxml"), sound)
    files["piece.mid"] = written["mid"]
    files["piece.mxl"] = _mxl(written["musicxml"])
    files["opening.svg"] = incipit(piece).encode()
    facts["faults"] = [[str(fault), fault.is_error] for fault in faults]
    facts["copied"] = _shared_passage(piece)
    return Product(files, facts)


def recording(piece: Piece, sound: Sound) -> Product:
    """The further files of a recent piece."""
    written = render(piece, ("mp3", "musicxml"), sound)
    return Product({f"piece.{suffix}": data for suffix, data in written.items()})
