"""The controls of a harmonization."""

from dataclasses import dataclass

from generator.errors import UserError
from generator.music.key import Key
from generator.music.metre import Metre
from generator.music.piece import CHOIRS, VOICES

STYLES = ("bach", "plain")
WIDEST_TRANSPOSITION = 24
MOST_VARIANTS = 20


def parse_transposition(text: str) -> int | Key:
    """Read a number of semitones, or the key to move to."""
    try:
        return int(text) if text.strip().lstrip("+-").isdecimal() else Key.parse(text)
    except ValueError:
        raise ValueError(
            f"{text!r} is neither semitones, such as -3, nor a key, such as Eb"
        ) from None


@dataclass(frozen=True)
class HarmonizeOptions:
    """Each field is the flag of the same name; what is None is read or inferred from the file."""

    voice: str | None = None
    part: str | None = None
    tune: str | None = None
    key: Key | None = None
    metre: Metre | None = None
    fermatas: str | None = None
    transpose: int | Key = 0
    style: str = "bach"
    keep: bool = False
    chords: str | None = None
    redo: str | None = None
    choir: str | None = None

    def tune_voice(self, default: int) -> int:
        return VOICES.index(self.voice) if self.voice else default

    def __post_init__(self) -> None:
        if self.voice and self.voice not in VOICES:
            raise UserError(f"there is no voice {self.voice!r}; choose from {', '.join(VOICES)}")
        if self.style not in STYLES:
            raise UserError(f"there is no style {self.style!r}; choose from {', '.join(STYLES)}")
        if isinstance(self.transpose, int) and abs(self.transpose) > WIDEST_TRANSPOSITION:
            raise UserError(f"--transpose takes up to {WIDEST_TRANSPOSITION} semitones either way")
        if self.keep and (self.part or self.voice not in (None, "soprano")):
            raise UserError("--keep holds every voice where it is; leave out --part and --voice")
        if self.choir and self.choir not in CHOIRS:
            raise UserError(f"there is no choir {self.choir!r}; choose from {', '.join(CHOIRS)}")
        if self.choir == "sab" and self.voice == "tenor":
            raise UserError("--choir sab has no tenor; --voice bass gives the baritone the tune")
        if self.redo and (self.keep or self.part):
            raise UserError("--redo takes a whole setting; leave out --keep and --part")
