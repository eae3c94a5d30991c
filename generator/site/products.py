"""The costly files of one piece, as pure functions that the executor runs and caches."""

import gzip
import json
import zipfile
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

from generator.compose.reference import bach
from generator.jobs.cache import Product
from generator.music.faults import Fault
from generator.music.piece import Piece
from generator.music.rules import find_faults
from generator.music.stanza import stanza_metre
from generator.readers.corpus import load_corpus
from generator.render.engraving import Layout, incipit, to_svg, to_svgs
from generator.render.formats import Sound, render
from generator.site.timeline import timeline

_MXL_CONTAINER = (
    '<?xml version="1.0" encoding="UTF-8"?><container><rootfiles>'
    '<rootfile full-path="score.musicxml" media-type="application/vnd.recordare.musicxml+xml"/>'
    "</rootfiles></container>"
)


def _packed(text: str) -> bytes:
    return gzip.compress(text.encode(), compresslevel=9, mtime=0)


def _mxl(musicxml: bytes) -> bytes:
    """Pack MusicXML: the media type, uncompressed, then a container that names the score."""
    file = BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo("mimetype"), "application/vnd.recordare.musicxml")
        archive.writestr(zipfile.ZipInfo("META-INF/container.xml"), _MXL_CONTAINER)
        archive.writestr(zipfile.ZipInfo("score.musicxml"), musicxml, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def _shared_passage(piece: Piece, cache: Path | None) -> dict[str, Any] | None:
    """Find the longest passage that also stands in a chorale of Bach's."""
    passage = bach(cache).index.longest(piece) if len(piece.voices) > 1 else None
    if passage is None:
        return None
    source = load_corpus(cache).named(passage.source).piece
    return {
        "beats": passage.beats,
        "start": passage.start,
        "end": passage.end,
        "source": passage.source,
        "source_bar": source.place(passage.source_start)[0],
    }


def playable_score(
    piece: Piece, sound: Sound, faults: Sequence[Fault] = (), layout: Layout = "wide"
) -> Product:
    """Make what the browser unpacks to show a piece and to play it from a note bank."""
    wide, narrow = to_svgs(piece, (layout, "narrow"))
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


def compact_files(piece: Piece, sound: Sound) -> Product:
    """Make every file that a piece keeps however old it is, and the facts for its page."""
    faults = find_faults(piece)
    # The titled page is the download, and the browser cuts the systems out of it.
    files, facts = playable_score(piece, sound, faults, "page")
    written = render(piece, ("mid", "musicxml"), sound)
    files["piece.mid"] = written["mid"]
    files["piece.mxl"] = _mxl(written["musicxml"])
    files["opening.svg"] = incipit(piece).encode()
    facts["faults"] = [[f"{fault}. {fault.explanation}", fault.is_error] for fault in faults]
    facts["stanza"] = stanza_metre(piece) if len(piece.voices) > 1 else ""
    facts["copied"] = _shared_passage(piece, sound.cache)
    return Product(files, facts)


def full_files(piece: Piece, sound: Sound) -> Product:
    """Make the further files of a recent piece."""
    written = render(piece, ("mp3", "musicxml"), sound)
    return Product({f"piece.{suffix}": data for suffix, data in written.items()})


def quiz_track(piece: Piece, sound: Sound) -> Product:
    """Record and engrave one side of a quiz pair, without being told whose piece it is."""
    # Narrow, so that two scores stand side by side on a desk and one fits a phone.
    score = to_svg(piece, layout="narrow").encode()
    return Product({**render(piece, ("mp3",), sound), "svg": score})
