"""Harmonizing and checking from Python. The commands of the same names call these functions.

Every fault in the input is a `UserError` whose message names the cause and the remedy.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar

from generator.compose.models import Composer, load_composer
from generator.errors import UserError
from generator.harmonize.options import MOST_VARIANTS, HarmonizeOptions, parse_transposition
from generator.harmonize.saving import save_set
from generator.harmonize.summary import row
from generator.harmonize.tasks import prepare
from generator.harmonize.variants import distinct_settings
from generator.music.faults import Fault
from generator.music.key import Key
from generator.music.metre import Metre
from generator.music.piece import VOICES, Piece
from generator.music.rules import find_faults
from generator.readers.finishing import Overrides
from generator.readers.melody import read_choir, read_melody
from generator.render import formats as rendering
from generator.render.annotations import Mark
from generator.render.formats import FORMATS, Sound, parse_formats
from generator.wording import counted

__all__ = ["Findings", "Harmonization", "Sound", "UserError", "check", "harmonize", "read_melody"]

T = TypeVar("T")


@dataclass(frozen=True)
class Harmonization:
    """The settings of one file, and the lines that say what was understood of it."""

    name: str
    pieces: tuple[Piece, ...]
    summary: tuple[str, ...]

    @property
    def piece(self) -> Piece:
        return self.pieces[0]

    def save(
        self,
        folder: Path | str,
        formats: Iterable[str] = FORMATS,
        *,
        rehearsal: bool = False,
        sound: Sound | None = None,
    ) -> list[Path]:
        """Write every setting in every format, replacing no file; return the paths."""
        files, formats, sound = {}, _formats(formats), sound or Sound()
        for number, piece in enumerate(self.pieces, 1):
            variant = f"-v{number}" if len(self.pieces) > 1 else ""
            for suffix, data in rendering.render(piece, formats, sound).items():
                files[f"{variant}.{suffix}"] = data
            for voice, data in rendering.rehearsal(piece, sound).items() if rehearsal else ():
                files[f"{variant}-{voice}.mp3"] = data
        return save_set(Path(folder), self.name, files)


@dataclass(frozen=True)
class Findings:
    """A score's faults in order of time; `remarks` say what was inferred in reading it."""

    name: str
    piece: Piece
    faults: tuple[Fault, ...]
    remarks: tuple[str, ...]

    def save(self, folder: Path | str, formats: Iterable[str] = ("svg", "musicxml")) -> list[Path]:
        """Write the score with its faults marked, replacing no file; return the paths."""
        marks = [
            Mark(tuple((voice, note.start) for voice, note in fault.notes(self.piece)), fault.kind)
            for fault in self.faults
        ]
        files = rendering.render(self.piece, _formats(formats), marks=marks)
        named = {f".{suffix}": data for suffix, data in files.items()}
        return save_set(Path(folder), f"{self.name}-marked", named)


@cache
def _default_composer() -> Composer:
    return load_composer()


@contextmanager
def _one_thread() -> Iterator[None]:
    """The search's steps are too small to share: on a busy machine, threads wait for each other."""
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def _read(parse: Callable[[str], T], text: str) -> T:
    try:
        return parse(text)
    except ValueError as error:
        raise UserError(str(error)) from None


def _parsed(key: Key | str | None, metre: Metre | str | None = None) -> Overrides:
    return Overrides(
        _read(Key.parse, key) if isinstance(key, str) else key,
        _read(Metre.parse, metre) if isinstance(metre, str) else metre,
    )


def _formats(formats: Iterable[str]) -> tuple[str, ...]:
    return parse_formats(formats if isinstance(formats, str) else ",".join(formats))


def _text(value: str | int | None) -> str | None:
    return None if value is None else str(value)


def harmonize(
    file: Path | str,
    *,
    voice: str = "soprano",
    part: str | int | None = None,
    tune: str | int | None = None,
    key: Key | str | None = None,
    metre: Metre | str | None = None,
    fermatas: str | None = None,
    transpose: int | Key | str = 0,
    style: str = "bach",
    keep: bool = False,
    variants: int = 1,
    seed: str | int = 0,
    composer: Composer | None = None,
) -> Harmonization:
    """Set the tune of a file in four parts. The keywords are the flags of `harmonize`.

    The model is loaded on first use, after the file is found to be readable, and then kept.
    """
    if not 1 <= variants <= MOST_VARIANTS:
        raise UserError(f"--variants takes a number from 1 to {MOST_VARIANTS}")
    said = _parsed(key, metre)
    way = _read(parse_transposition, transpose) if isinstance(transpose, str) else transpose
    options = HarmonizeOptions(
        voice, _text(part), _text(tune), said.key, said.metre, fermatas, way, style, keep
    )
    prepared = prepare(Path(file), options)
    with _one_thread():
        composer = composer or _default_composer()
        pieces = distinct_settings(composer, prepared.task, str(seed), variants)
    summary = prepared.summary
    if len(pieces) < variants:
        found = f"only {counted(len(pieces), 'setting')}, since no more really differed"
        summary = [*summary, row("note", found)]
    return Harmonization(Path(file).stem, tuple(pieces), tuple(summary))


def check(
    file: Path | str,
    *,
    tune: str | int | None = None,
    key: Key | str | None = None,
    errors_only: bool = False,
) -> Findings:
    """Find the voice-leading faults of a four-part score."""
    reading = read_choir(Path(file), _text(tune), _parsed(key))
    if sum(map(bool, reading.piece.voices)) < 2:
        raise UserError(f"{Path(file)}: it has one voice only; `harmonize` writes the other three")
    faults = [fault for fault in find_faults(reading.piece) if fault.is_error or not errors_only]
    remarks = reading.remarks
    if absent := [v for v, notes in zip(VOICES, reading.piece.voices, strict=True) if not notes]:
        remarks += (f"it has no {' or '.join(absent)}; `harmonize --keep` writes what is missing",)
    return Findings(Path(file).stem, reading.piece, tuple(faults), remarks)
