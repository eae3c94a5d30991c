"""All that a visitor has chosen and made. It is stored, and sent in links, as versioned JSON."""

from dataclasses import asdict, dataclass, fields, replace
from functools import cached_property, lru_cache
from typing import Any

from generator.errors import UserError
from generator.harmonize.chords import printed_labels, with_chords
from generator.harmonize.options import HarmonizeOptions
from generator.harmonize.tasks import PreparedTask, prepare
from generator.music.codec import piece_to_json
from generator.music.key import Key
from generator.music.metre import Metre
from generator.music.piece import VOICES, Piece
from generator.readers.finishing import Overrides
from generator.readers.melody import Reading, read_melody
from generator.readers.source import Source
from generator.studio.sources import Origin, source_of
from generator.studio.validation import checked_piece, is_among, is_line, require

VERSION = 1
LONGEST_CHOICE = 20_000
DAMAGED = "this link or saved work is damaged or cut short; ask for the link again, all of it"

# Every edit asks again, and reading a large file takes a while.
_prepared = lru_cache(maxsize=4)(prepare)
_read_melody = lru_cache(maxsize=4)(read_melody)


@dataclass(frozen=True)
class Choices:
    """The flags of `harmonize` and `check`. An empty one is left to the file."""

    part: str = ""
    tune: str = ""
    key: str = ""
    metre: str = ""
    fermatas: str = ""
    voice: str = ""
    transpose: int = 0
    style: str = "bach"
    choir: str = ""
    chords: str = ""
    keep: bool = False
    seed: str = "0"
    strict: bool = False

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            require(type(value) is field.type)
            if isinstance(value, str) and not is_line(value, LONGEST_CHOICE):
                raise UserError(f"the {field.name} must be one line of plain text; type it again")

    @property
    def overrides(self) -> Overrides:
        key = Key.parse(self.key) if self.key else None
        metre = Metre.parse(self.metre) if self.metre else None
        return Overrides(key, metre, self.fermatas or None)

    @property
    def options(self) -> HarmonizeOptions:
        named = ("part", "tune", "voice", "choir", "chords")
        return HarmonizeOptions(
            **{name: getattr(self, name) or None for name in named},
            **vars(self.overrides),
            transpose=self.transpose,
            style=self.style,
            keep=self.keep,
        )


@dataclass(frozen=True)
class Setting:
    """Several voices: as a file has them, or `made` here, and perhaps edited since.

    `piece` has only the file's own chord labels, and `chords` are those that were asked for.
    `tune` is the voice that is never redone. Nor are the `kept` notes, named by voice and start.
    """

    piece: Piece
    tune: int = 0
    made: bool = False
    chords: str = ""
    kept: frozenset[tuple[int, int]] = frozenset()
    remarks: tuple[str, ...] = ()

    @cached_property
    def asked(self) -> Piece:
        """The piece with every chord that it should meet."""
        return with_chords(self.piece, self.chords)

    @property
    def printed(self) -> Piece:
        """The piece as `harmonize` writes it."""
        if not (self.made or self.chords):
            return self.piece
        return replace(self.piece, chord_labels=printed_labels(self.asked, self.piece.chord_labels))

    def to_json(self) -> dict[str, Any]:
        plain = {name: getattr(self, name) for name in ("tune", "made", "chords", "remarks")}
        return {"piece": piece_to_json(self.piece), "kept": sorted(self.kept), **plain}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Setting":
        piece, remarks = checked_piece(data["piece"]), tuple(data["remarks"])
        require(len(piece.voices) == len(VOICES), is_among(data["tune"], range(len(VOICES))))
        require(is_line(data["chords"], LONGEST_CHOICE), *map(is_line, remarks))
        kept = frozenset((int(voice), int(start)) for voice, start in data["kept"])
        return cls(piece, data["tune"], bool(data["made"]), data["chords"], kept, remarks)


@dataclass(frozen=True)
class Work:
    origin: Origin
    choices: Choices = Choices()
    setting: Setting | None = None

    @cached_property
    def file(self) -> Source | None:
        return source_of(self.origin)

    @property
    def source(self) -> Source:
        if self.file is None:
            raise UserError("there are no notes yet; play some on the keyboard first")
        return self.file

    @property
    def options(self) -> HarmonizeOptions:
        """Entered notes are in the key that was chosen for them, whatever they suggest so far."""
        if self.origin.kind == "notes":
            return replace(self.choices.options, key=Key.parse(self.origin.content["key"]))
        return self.choices.options

    @property
    def prepared(self) -> PreparedTask:
        return _prepared(self.source, self.options)

    @property
    def reading(self) -> Reading:
        """The file's tune, before any transposition."""
        overrides = replace(self.choices.overrides, key=self.options.key)
        return _read_melody(self.source, self.options.part, self.options.tune, overrides)

    def to_json(self) -> dict[str, Any]:
        return {
            "version": VERSION,
            "origin": self.origin._asdict(),
            "choices": asdict(self.choices),
            "setting": self.setting and self.setting.to_json(),
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Work":
        try:
            if data["version"] > VERSION:
                raise UserError(
                    "this was saved by a newer studio; reload the page, or open it there"
                )
            setting = Setting.from_json(data["setting"]) if data.get("setting") else None
            work = cls(Origin(**data["origin"]), Choices(**data.get("choices", {})), setting)
            require(isinstance(work.origin.name, str), work.choices.options)
            _ = work.file
        except (
            ArithmeticError,
            AttributeError,
            LookupError,
            RecursionError,
            TypeError,
            ValueError,
        ):
            raise UserError(DAMAGED) from None
        return work
