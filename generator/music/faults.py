"""The kinds of voice-leading fault, and one fault in its place."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from generator.music.piece import VOICES, Note, Piece

Severity = Literal["error", "caution"]


class Rule(NamedTuple):
    """An error is what Bach all but never writes; a caution is what he allows for a reason."""

    severity: Severity
    explanation: str


KINDS = {
    "parallel fifths": Rule("error", "Two voices move together from one perfect fifth to another."),
    "parallel octaves": Rule("error", "Two voices move together in octaves or in unison."),
    "contrary fifths": Rule("caution", "One perfect fifth follows another by contrary motion."),
    "contrary octaves": Rule("caution", "One octave follows another by contrary motion."),
    "hidden fifths": Rule(
        "caution", "The outer voices move the same way into a fifth, and the soprano leaps."
    ),
    "hidden octaves": Rule(
        "caution", "The outer voices move the same way into an octave, and the soprano leaps."
    ),
    "crossing": Rule("caution", "A voice goes below the one that is written under it."),
    "overlap": Rule("caution", "A voice leaps past the note that its neighbour has just left."),
    "wide spacing": Rule("caution", "Neighbouring upper voices are more than an octave apart."),
    "out of range": Rule("error", "The note lies outside the voice's range."),
    "augmented interval": Rule("error", "The voice moves by an augmented second or wider."),
    "awkward leap": Rule("caution", "The voice leaps a seventh, or more than an octave."),
    "doubled leading note": Rule("caution", "Two voices have the leading note of a dominant."),
    "unresolved leading note": Rule(
        "caution", "The leading note, in an outer voice, leaps away as its chord resolves."
    ),
    "unresolved seventh": Rule("caution", "The seventh of a chord does not fall by step."),
    "missing third": Rule("caution", "The chord is a bare fifth or octave."),
}
PARALLELS = ("parallel fifths", "parallel octaves")


@dataclass(frozen=True, slots=True)
class Fault:
    """A fault of one of the `KINDS`, which leads from the tick `start` to `tick`.

    The two are equal for a fault within one chord, and `start` is the later across a repeat sign.
    `bar` and `beat` are the place of `tick`. An `excuse` makes a caution of an error.
    """

    kind: str
    voices: tuple[int, ...]
    start: int
    tick: int
    bar: int
    beat: float
    excuse: str = ""

    @property
    def severity(self) -> Severity:
        return "caution" if self.excuse else KINDS[self.kind].severity

    @property
    def is_error(self) -> bool:
        return self.severity == "error"

    @property
    def explanation(self) -> str:
        return KINDS[self.kind].explanation

    def notes(self, piece: Piece) -> list[tuple[int, Note]]:
        """The notes at fault, each with its voice."""
        found = ((v, piece.note_at(v, t)) for t in (self.start, self.tick) for v in self.voices)
        return [(voice, note) for voice, note in dict.fromkeys(found) if note]

    def __str__(self) -> str:
        *others, last = (VOICES[voice] for voice in self.voices)
        voices = f"{', '.join(others)} and {last}" if others else last
        remarks = filter(None, [self.excuse, "at the repeat" * (self.start > self.tick)])
        text = f"bar {self.bar}, beat {round(self.beat, 2):g}: {self.kind} in {voices}"
        return text + "".join(f", {remark}" for remark in remarks)
