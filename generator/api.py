"""Harmonizing, checking and composing from Python. The commands call these same functions.

Every fault in the input is a `UserError` whose message names the cause and the remedy.
"""

import io
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from threadpoolctl import threadpool_limits

from generator.compose.models import DEFAULT_MODEL, Composer
from generator.errors import UserError
from generator.harmonize.options import MOST_VARIANTS, HarmonizeOptions, parse_transposition
from generator.harmonize.results import Findings, Harmonization
from generator.harmonize.saving import save_set
from generator.harmonize.settings import composer_for, make_settings
from generator.harmonize.summary import describe
from generator.harmonize.tasks import prepare
from generator.music.chords import requested_chords
from generator.music.key import Key
from generator.music.metre import Metre
from generator.music.piece import CHOIRS, VOICES
from generator.music.rules import find_faults
from generator.paths import MODELS, current_cache
from generator.readers import melody
from generator.readers.finishing import Overrides
from generator.readers.melody import Reading
from generator.readers.source import File, Source
from generator.render.formats import Sound
from generator.spreadsheet import to_csv

if TYPE_CHECKING:
    from music21.stream import Stream
    from pretty_midi import PrettyMIDI

__all__ = [
    "Findings", "Harmonization", "Sound", "UserError", "check", "compose",
    "harmonize", "read_melody", "save_csv",
]  # fmt: skip

T = TypeVar("T")
CSV_COLUMNS = ("file", "bar", "beat", "severity", "kind", "voices", "explanation")


def _source(music: "File | Stream | PrettyMIDI", name: str | None) -> Source:
    """Take a path, bytes, or an object of music21 or pretty_midi, without importing either."""
    libraries = {kind.__module__.partition(".")[0] for kind in type(music).__mro__}
    given: Any = music
    if "music21" in libraries:
        from music21.musicxml.m21ToXml import GeneralObjectExporter

        return Source.of(GeneralObjectExporter(given).parse(), name)
    if "pretty_midi" in libraries:
        given.write(buffer := io.BytesIO())
        return Source.of(buffer.getvalue(), name)
    if not isinstance(music, Source | str | bytes | bytearray | memoryview) and not hasattr(
        music, "__fspath__"
    ):
        raise UserError(
            f"a {type(music).__name__} is not music; "
            "give a path, a file's bytes, a music21 Stream or a PrettyMIDI"
        )
    if isinstance(music, str) and "\n" in music:
        raise UserError("a str is taken for a path; give a tune's text as bytes, by .encode()")
    return Source.of(given, name)


def _parsed(parse: Callable[[str], T], value: T | str) -> T:
    given: Any = value
    try:
        return given if isinstance(value, Key | Metre | None) else parse(str(value))
    except ValueError as error:
        raise UserError(str(error)) from None


def _text(value: str | int | None) -> str | None:
    return None if value is None else str(value)


def read_melody(
    file: "File | Stream | PrettyMIDI",
    part: str | int | None = None,
    tune: str | int | None = None,
    *,
    name: str | None = None,
) -> Reading:
    """Read the tune of a file as a one-voice piece."""
    return melody.read_melody(_source(file, name), _text(part), _text(tune))


def harmonize(
    file: "File | Stream | PrettyMIDI",
    *,
    name: str | None = None,
    voice: str | None = None,
    part: str | int | None = None,
    tune: str | int | None = None,
    key: Key | str | None = None,
    metre: Metre | str | None = None,
    fermatas: str | None = None,
    transpose: int | Key | str = 0,
    style: str = "bach",
    choir: str | None = None,
    chords: str | None = None,
    keep: bool = False,
    redo: str | int | None = None,
    variants: int = 1,
    seed: str | int = 0,
    composer: Composer | None = None,
) -> Harmonization:
    """Set the tune of a file for a choir. The keywords are the flags of `harmonize`.

    `name` stands for the file's name where `file` is no path. The style's model is loaded on
    first use, after the file is found to be readable, and then kept.
    """
    if not 1 <= variants <= MOST_VARIANTS:
        raise UserError(f"--variants takes a number from 1 to {MOST_VARIANTS}")
    options = HarmonizeOptions(
        voice=voice,
        part=_text(part),
        tune=_text(tune),
        key=_parsed(Key.parse, key),
        metre=_parsed(Metre.parse, metre),
        fermatas=_text(fermatas),
        transpose=_parsed(parse_transposition, transpose),
        style=style,
        keep=keep,
        chords=_text(chords),
        redo=_text(redo),
        choir=choir,
    )
    source = _source(file, name)
    prepared = prepare(source, options)
    # The sampler's steps are too small to share: on a busy machine, threads wait for each other.
    with threadpool_limits(1):
        settings = make_settings(composer or composer_for(style), prepared, str(seed), variants)
    return Harmonization(source.stem or "harmonization", *settings)


def compose(
    count: int = 1,
    *,
    key: Key | str | None = None,
    mode: str | None = None,
    metre: Metre | str | None = None,
    bars: int | None = None,
    model: str = DEFAULT_MODEL,
    primer: "File | Stream | PrettyMIDI | None" = None,
    raw: bool = False,
    seed: str | int = 0,
) -> Harmonization:
    """Write new pieces, the same as the command `compose` writes for these flags."""
    from generator.build.requests import requested_batches
    from generator.compose.batches import fill_batch

    batches = requested_batches(
        count,
        model=model,
        seed=str(seed),
        key=_parsed(Key.parse, key),
        mode=mode,
        metre=_parsed(Metre.parse, metre),
        bars=bars,
        primer=None if primer is None else _source(primer, None),
        raw=raw,
    )
    with threadpool_limits(1):
        made = [entry for batch in batches for entry in fill_batch(batch, MODELS, current_cache())]
    pieces = tuple(entry.piece for entry in made)
    return Harmonization(made[0].kind, pieces, tuple(map(describe, pieces)))


def check(
    file: "File | Stream | PrettyMIDI",
    *,
    name: str | None = None,
    tune: str | int | None = None,
    key: Key | str | None = None,
    errors_only: bool = False,
    strict: bool = False,
    numerals: bool = False,
    csv: Path | str | None = None,
) -> Findings:
    """Find the faults of harmony and voice leading in a score of two to four voices."""
    source = _source(file, name)
    reading = melody.read_choir(source, _text(tune), Overrides(_parsed(Key.parse, key)))
    piece, remarks = reading.piece, (*reading.remarks, *requested_chords(reading.piece)[1])
    if sum(map(bool, piece.voices)) < 2:
        raise UserError(f"{source.name}: it has one voice only; `harmonize` writes the other three")
    faults = [fault for fault in find_faults(piece, strict) if fault.is_error or not errors_only]
    if absent := [VOICES[voice] for voice in CHOIRS[piece.choir] if not piece.voices[voice]]:
        remarks += (f"it has no {' or '.join(absent)}; `harmonize --keep` writes what is missing",)
    findings = Findings(source.stem or "score", piece, tuple(faults), remarks, numerals)
    if csv:
        save_csv([(source.name, findings)], csv)
    return findings


def save_csv(findings: Iterable[tuple[str, Findings]], path: Path | str) -> Path:
    """Write a row for each fault of each named file, replacing no file; return the path."""
    rows: list[tuple[object, ...]] = [CSV_COLUMNS]
    for name, found in findings:
        for fault in found.faults:
            voices = ", ".join(fault.voice_names)
            place = fault.bar, f"{fault.beat:.3g}"
            rows.append((name, *place, fault.severity, fault.kind, voices, fault.explanation))
    path = Path(path)
    return save_set(path.parent, path.stem, {path.suffix: to_csv(rows)})[0]
