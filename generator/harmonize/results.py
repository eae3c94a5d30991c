"""What `harmonize`, `compose` and `check` return, as files and as other libraries' objects."""

import base64
import html
import io
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from generator.harmonize.saving import save_set
from generator.music.faults import Fault
from generator.music.piece import Credit, Piece
from generator.music.romantext import numerals, numerals_by_bar, to_romantext
from generator.render import formats as rendering
from generator.render.annotations import Mark
from generator.render.formats import FORMATS, Sound, parse_formats

if TYPE_CHECKING:
    from music21.stream import Score
    from pretty_midi import PrettyMIDI

MARKED_FORMATS = ("svg", "musicxml")


def _formats(formats: Iterable[str]) -> tuple[str, ...]:
    return parse_formats(formats if isinstance(formats, str) else ",".join(formats))


def _embedded(media_type: str, data: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"


def _score_html(piece: Piece, svg: bytes) -> str:
    """Embed a score as an image, so that it shares no ids or styles with a notebook."""
    source, title = _embedded("image/svg+xml", svg), html.escape(piece.title or "Score")
    return f'<img src="{source}" alt="{title}" style="max-width:100%;background:white">'


@dataclass(frozen=True)
class Harmonization:
    """One or more settings, and the lines that say what was understood of their file."""

    name: str
    pieces: tuple[Piece, ...]
    summary: tuple[str, ...]

    @property
    def piece(self) -> Piece:
        return self.pieces[0]

    def files(
        self,
        formats: Iterable[str] = FORMATS,
        *,
        rehearsal: bool = False,
        sound: Sound | None = None,
        paper: str = "a4",
    ) -> dict[str, bytes]:
        """Render every setting in every format. A key is a file name's ending, such as ".mid"."""
        files, formats, sound = {}, _formats(formats), sound or Sound()
        for number, piece in enumerate(self.pieces, 1):
            variant = f"-v{number}" if len(self.pieces) > 1 else ""
            for suffix, data in rendering.render(piece, formats, sound, paper=paper).items():
                files[f"{variant}.{suffix}"] = data
            for voice, data in rendering.rehearsal(piece, sound).items() if rehearsal else ():
                files[f"{variant}-{voice}.mp3"] = data
        return files

    def save(
        self,
        folder: Path | str,
        formats: Iterable[str] = FORMATS,
        *,
        rehearsal: bool = False,
        sound: Sound | None = None,
        paper: str = "a4",
    ) -> list[Path]:
        """Write the `files`, replacing none; return the paths."""
        files = self.files(formats, rehearsal=rehearsal, sound=sound, paper=paper)
        return save_set(Path(folder), self.name, files)

    def to_bytes(self, format: str, index: int = 0, *, paper: str = "a4") -> bytes:
        """Render one of the `pieces` in one format."""
        name = _formats([format])[0]
        return rendering.render(self.pieces[index], [name], paper=paper)[name]

    def to_music21(self, index: int = 0) -> "Score":
        from music21.musicxml.xmlToM21 import MusicXMLImporter

        importer = MusicXMLImporter()
        importer.xmlText = self.to_bytes("musicxml", index).decode()
        importer.parseXMLText()
        return importer.stream

    def to_pretty_midi(self, index: int = 0) -> "PrettyMIDI":
        from pretty_midi import PrettyMIDI

        return PrettyMIDI(io.BytesIO(self.to_bytes("mid", index)))

    def _repr_html_(self) -> str:
        """Show each score with a player, in Jupyter."""
        shown = (rendering.render(piece, ["svg", "mp3"]) for piece in self.pieces)
        return "".join(
            f"<div>{_score_html(piece, files['svg'])}<br>"
            f'<audio controls src="{_embedded("audio/mpeg", files["mp3"])}"></audio></div>'
            for piece, files in zip(self.pieces, shown, strict=True)
        )


@dataclass(frozen=True)
class Findings:
    """A score's faults in order of time; `remarks` say what was inferred in reading it."""

    name: str
    piece: Piece
    faults: tuple[Fault, ...]
    remarks: tuple[str, ...]
    with_numerals: bool = False

    @property
    def marked_name(self) -> str:
        return f"{self.name}-marked"

    @property
    def numerals(self) -> list[str]:
        """The analysis in Roman numerals, a line for each bar."""
        return numerals_by_bar(self.piece)

    @property
    def romantext(self) -> str:
        return to_romantext(self.piece)

    @property
    def marks(self) -> list[Mark]:
        return [
            Mark(tuple((voice, note.start) for voice, note in fault.notes(self.piece)), fault.kind)
            for fault in self.faults
        ]

    def files(
        self, formats: Iterable[str] = MARKED_FORMATS, *, paper: str = "a4"
    ) -> dict[str, bytes]:
        """Render the marked score, by file name ending. With numerals, add their RomanText."""
        labels = numerals(self.piece) if self.with_numerals else []
        # A class's exercises share their title, so each sheet names its file.
        credits = (*self.piece.credits, Credit("source", f"Checked: {self.name}"))
        piece = replace(self.piece, credits=credits)
        files = rendering.render(
            piece, _formats(formats), marks=self.marks, numerals=labels, paper=paper
        )
        if self.with_numerals:
            files["rntxt"] = self.romantext.encode()
        return {f".{suffix}": data for suffix, data in files.items()}

    def save(
        self, folder: Path | str, formats: Iterable[str] = MARKED_FORMATS, *, paper: str = "a4"
    ) -> list[Path]:
        """Write the `files`, replacing none; return the paths."""
        return save_set(Path(folder), self.marked_name, self.files(formats, paper=paper))

    def _repr_html_(self) -> str:
        faults = "".join(f"<li>{html.escape(f'{f}. {f.explanation}')}</li>" for f in self.faults)
        return f"{_score_html(self.piece, self.files(['svg'])['.svg'])}<ul>{faults}</ul>"
