"""A piece in any of the formats that Fermata writes. Each one's libraries load when it is used."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING

from generator.errors import UserError
from generator.music.piece import Piece
from generator.render.annotations import Mark, with_numerals
from generator.render.instruments import program_of, usual_program
from generator.render.performance import DEFAULT_TEMPO, quarters_a_minute

if TYPE_CHECKING:
    from generator.render.bank import Bank
    from generator.render.toolkit import Toolkit

FORMATS = ("mid", "musicxml", "svg", "mp3")  # written unless others are asked for
ALL_FORMATS = (*FORMATS, "pdf")
PAPERS = ("a4", "letter")
_ENGRAVED = {"svg", "pdf"}
_CHOIR_RANGE = range(41, 79)  # F2 to F#5, as MIDI pitches
_USUAL_SECONDS = 3  # a half note and its release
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
        """Load the piece's note bank. A melody is always played on the cello that ships."""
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


def _render_one(
    piece: Piece,
    name: str,
    sound: Sound,
    marks: Sequence[Mark],
    paper: str,
    toolkit: "Toolkit | None",
) -> bytes:
    match name:
        case "mid":
            from generator.render.midi import to_midi

            return to_midi(piece, sound.tempo, sound.program(piece))
        case "musicxml":
            from generator.render.musicxml import to_musicxml

            tempo = quarters_a_minute(piece, sound.tempo)
            return to_musicxml(piece, marks=marks, tempo=tempo).encode()
        case "svg":
            from generator.render.handout import to_sheet
            from generator.render.toolkit import isolated_toolkit

            return to_sheet(piece, marks, toolkit or isolated_toolkit()).encode()
        case "pdf":
            from generator.render.handout import to_pages
            from generator.render.pdf import to_pdf
            from generator.render.toolkit import isolated_toolkit

            return to_pdf(to_pages(piece, marks, paper, toolkit or isolated_toolkit()), piece.title)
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
    toolkit: "Toolkit | None" = None,
) -> dict[str, bytes]:
    """Return the contents of one file for each format, by its suffix.

    `numerals` are (tick, text) pairs that are printed below the bass. `paper` is for the PDF.
    Without a `toolkit`, Verovio runs in a helper process, where a crash is only a `UserError`.
    """
    if paper not in PAPERS:
        raise UserError(f"there is no paper {paper!r}; choose {' or '.join(PAPERS)}")
    piece, formats = with_numerals(piece, numerals), tuple(formats)

    def one(name: str) -> bytes:
        return _render_one(piece, name, sound, marks, paper, toolkit)

    if toolkit or "mp3" not in formats or not _ENGRAVED.intersection(formats):
        return {name: one(name) for name in formats}
    from concurrent.futures import ThreadPoolExecutor

    # The encoder releases Python's lock, so it works while the helper process engraves.
    with ThreadPoolExecutor(1) as pool:
        mp3 = pool.submit(one, "mp3")
        files = {name: one(name) for name in formats if name != "mp3"} | {"mp3": mp3.result()}
    return {name: files[name] for name in formats}


def _decode_choir_range(program: int) -> None:
    from generator.render.bank import BUNDLED, RATE, load_bank

    with suppress(UserError):  # `render` meets a damaged bank again, and reports it
        for pitch in _CHOIR_RANGE if program in BUNDLED else ():
            load_bank(program).decoded(pitch, _USUAL_SECONDS * RATE)


def warm_up(formats: Iterable[str], sound: Sound = Sound()) -> None:
    """Start the engraver and decode the note bank, as `formats` need them; return at once."""
    formats = set(formats)
    if _ENGRAVED & formats:
        from generator.render.toolkit import isolated_toolkit

        isolated_toolkit()
    if "mp3" in formats and sound.soundfont is None:
        Thread(target=_decode_choir_range, args=[program_of(sound.instrument)]).start()


def rehearsal(piece: Piece, sound: Sound = Sound()) -> dict[str, bytes]:
    """Make an MP3 for each voice, by its name, in which that voice stands forward."""
    from concurrent.futures import ThreadPoolExecutor

    from generator.render.audio import to_mp3
    from generator.render.notation import parts

    bank, names = sound.bank(piece), parts(piece)
    with ThreadPoolExecutor(2) as pool:
        mixes = pool.map(lambda voice: to_mp3(piece, bank, sound.tempo, voice), names)
        return dict(zip(names.values(), mixes, strict=True))
