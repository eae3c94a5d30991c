"""What a composer is asked for."""

from dataclasses import dataclass, replace

from generator.music.key import Key
from generator.music.metre import Metre
from generator.music.piece import Piece, Span
from generator.music.syllables import has_words

VOICE_LETTERS = "SATB"
# The voices that the model writes in each of the BachBot paper's harmonization tasks.
PAPER_TASKS = ("S", "A", "T", "B", "AT", "ATB")


@dataclass(frozen=True)
class Task:
    """Some notes given, the rest open.

    `given` has four voices and fixes the key, bars, phrases and repeats. A composer writes
    into each voice's `open` spans, which hold no given note; all else, rests too, is kept.
    A `plain` setting is in a hymnal's style. One `for_choir` is to be sung by amateurs: it keeps
    to comfortable ranges and near keys, and follows the words. It should differ from the settings
    that it is `unlike`.
    """

    given: Piece
    open: tuple[tuple[Span, ...], ...]
    plain: bool = False
    for_choir: bool = False
    unlike: tuple[Piece, ...] = ()
    temperature: float = 1.0  # multiplies the sampler's own

    @property
    def is_syllabic(self) -> bool:
        """Whether every voice begins a note with each syllable, and repeats none within one."""
        return self.plain or (self.for_choir and has_words(self.given))

    @classmethod
    def rewriting(cls, piece: Piece, voices: str, plain: bool = False) -> "Task":
        """Write whole voices of `piece` anew; `voices` is their initials, such as "ATB"."""
        made = [initial in voices for initial in VOICE_LETTERS]
        kept = tuple(() if new else voice for new, voice in zip(made, piece.voices, strict=True))
        spans = tuple((Span(0, piece.length),) if new else () for new in made)
        return cls(replace(piece, voices=kept), spans, plain, for_choir=plain)


@dataclass(frozen=True)
class Request:
    """A new piece from nothing. What is left as None is drawn in Bach's proportions.

    `bars` counts written bars, without the pickup.
    """

    seed: int
    key: Key | None = None
    mode: str | None = None
    metre: Metre | None = None
    bars: int | None = None
