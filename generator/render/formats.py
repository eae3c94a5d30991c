"""A piece in any of the formats that Fermata writes. Each one's libraries load when it is used."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from generator.errors import UserError
from generator.music.piece import Piece
from generator.render.annotations import Mark
from generator.render.instruments import program_of, usual_program
from generator.render.performance import DEFAULT_TEMPO, quarters_a_minute

if TYPE_CHECKING:
    from generator.render.bank import Bank

FORMATS = ("mid", "musicxml", "svg", "mp3")  # written unless others are asked for
ALL_FORMATS = (*FORMATS, "pdf")
PAPERS = ("a4", "letter")
_ALSO_CALLED = {"midi": "mid", "xml": "musicxml"}


@dataclass(frozen=True)
class Sound:
    """How pieces are played. `cache` keeps the banks that do not ship with Fermata."""

    instrument: str | int = "piano"
    soundfont: Path | None = None
    tempo: float = DEFAULT_TEMPO
    cache: Path | None = field(default=None, repr=False)  # so that it joins no cache key

    def program(self, piece: Piece) -> int:
        return usual_program(piece, program_of(self.instrument))

    def bank(self, piece: Piece) -> "Bank":
        """A melody is always played on the cello that ships."""
        from generator.render.bank import load_bank

        soundfont = None if len(piece.voices) == 1 else self.soundfont
        return load_bank(self.program(piece), soundfont, self.cache)


def _unknown(name: str) -> UserError:
    return UserError(f"there is no format {name!r}; choose from {','.join(ALL_FORMATS)}")


def parse_formats(listed: str) -> tuple[str, ...]:
    """Read a list like "mid,svg"."""
    names = [name.lstrip(".") for name in listed.lower().replace(",", " ").split()]
    formats = tuple(dict.fromkeys(_ALSO_CALLED.get(name, name) for name in names))
    for name in formats or ("",):
        if name not in ALL_FORMATS:
            raise _unknown(name)
    return formats


def _render_one(piece: Piece, name: str, sound: Sound, marks: Sequence[Mark]) -> bytes:
    match name:
        case "mid":
            from generator.render.midi import to_midi

            return to_midi(piece, sound.tempo, sound.program(piece))
        case "musicxml":
            from generator.render.musicxml import to_musicxml

            return to_musicxml(
                piece, marks=marks, tempo=quarters_a_minute(piece, sound.tempo)
            ).encode()
        case "svg":
            from generator.render.engraving import to_svg

            return to_svg(piece, marks=marks).encode()
        case "mp3":
            from generator.render.audio import to_mp3

            return to_mp3(piece, sound.bank(piece), sound.tempo)
    raise _unknown(name)


def render(
    piece: Piece,
    formats: Iterable[str] = FORMATS,
    sound: Sound = Sound(),
    marks: Sequence[Mark] = (),
    *,
    numerals: Sequence[tuple[int, str]] = (),
    paper: str = "a4",
) -> dict[str, bytes]:
    """Return the contents of one file for each format, by its suffix.

    `numerals` are (tick, text) pairs that are printed below the bass. `paper` is for the PDF.
    """
    if paper not in PAPERS:
        raise UserError(f"there is no paper {paper!r}; choose {' or '.join(PAPERS)}")
    return {name: _render_one(piece, name, sound, marks) for name in formats}


def rehearsal(piece: Piece, sound: Sound = Sound()) -> dict[str, bytes]:
    """An MP3 for each voice, by its name, in which that voice stands forward."""
    from generator.render.audio import to_mp3
    from generator.render.notation import voice_names

    bank = sound.bank(piece)
    names = enumerate(voice_names(piece))
    return {name: to_mp3(piece, bank, sound.tempo, forward=voice) for voice, name in names}
