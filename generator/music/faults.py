"""The kinds of fault in part-writing and harmony, and one fault in its place."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from generator.music.piece import Note, Piece
from generator.wording import in_words

Severity = Literal["error", "caution"]


class Rule(NamedTuple):
    """How a kind of fault counts: by Bach's practice, and in a classroom.

    By Bach's practice, an error is what he all but never writes, and a caution what he allows
    for a reason.
    """

    severity: Severity
    strict: Severity


_ERROR, _CLASSROOM_ERROR = Rule("error", "error"), Rule("caution", "error")
_CAUTION = Rule("caution", "caution")
KINDS = {
    "parallel fifths": _ERROR,
    "parallel octaves": _ERROR,
    "contrary fifths": _CLASSROOM_ERROR,
    "contrary octaves": _CLASSROOM_ERROR,
    "hidden fifths": _CLASSROOM_ERROR,
    "hidden octaves": _CLASSROOM_ERROR,
    "unison passage": _CAUTION,
    "crossing": _CLASSROOM_ERROR,
    "overlap": _CLASSROOM_ERROR,
    "wide spacing": _CLASSROOM_ERROR,
    "out of range": _ERROR,
    "augmented interval": _ERROR,
    "awkward leap": _CLASSROOM_ERROR,
    "unexplained dissonance": _ERROR,
    "unprepared dissonance": _CAUTION,
    "unresolved dissonance": _ERROR,
    "doubled leading note": _CLASSROOM_ERROR,
    "doubled seventh": _CLASSROOM_ERROR,
    "unresolved leading note": _CLASSROOM_ERROR,
    "unresolved seventh": _CLASSROOM_ERROR,
    "unraised leading note": _CLASSROOM_ERROR,
    "missing third": _CLASSROOM_ERROR,
    "false relation": _CLASSROOM_ERROR,
    "misused six-four": _CLASSROOM_ERROR,
    "retrogression": _CLASSROOM_ERROR,
    "weak final cadence": _CLASSROOM_ERROR,
    "wrong final cadence": _ERROR,
    "wrong chord": _ERROR,
}
PARALLELS = ("parallel fifths", "parallel octaves")
# The dissonances that no passing note, suspension or the like accounts for.
CLASHES = ("unexplained dissonance", "unresolved dissonance")


@dataclass(frozen=True, slots=True)
class Fault:
    """A fault of one of the `KINDS`, which leads from the tick `start` to `tick`.

    The two are equal for a fault within one chord, and `start` is the later across a repeat sign.
    `bar` and `beat` are the place of `tick`, and `voice_names` go with `voices`. `explanation` is
    a sentence that names the notes. An `excuse` says why an error is only a caution here.
    """

    kind: str
    severity: Severity
    voices: tuple[int, ...]
    voice_names: tuple[str, ...]
    start: int
    tick: int
    bar: int
    beat: float
    explanation: str
    excuse: str = ""

    @property
    def is_error(self) -> bool:
        return self.severity == "error"

    def notes(self, piece: Piece) -> list[tuple[int, Note]]:
        """Return the notes at fault, each with its voice."""
        found = ((v, piece.note_at(v, t)) for t in (self.start, self.tick) for v in self.voices)
        return [(voice, note) for voice, note in dict.fromkeys(found) if note]

    def __str__(self) -> str:
        remarks = filter(None, [self.excuse, "at the repeat" * (self.start > self.tick)])
        place = f"bar {self.bar}, beat {round(self.beat, 2):g}"
        return ", ".join([f"{place}: {self.kind} in {in_words(self.voice_names)}", *remarks])
