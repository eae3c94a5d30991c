"""MusicXML's <note> element, and text made safe for it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from html import escape

from generator.music.metre import QUARTER
from generator.music.piece import Lyric, Note
from generator.render.notation import Head
from generator.render.rhythm import VALUES, Figure, flags, nearest_value
from generator.wording import CONTROLS

MARK_COLOUR = "#C01818"
_SIGNS = {
    -3: "triple-flat", -2: "flat-flat", -1: "flat", 0: "natural",
    1: "sharp", 2: "double-sharp", 3: "triple-sharp",
}  # fmt: skip
# By (bass clef, whole rest): the middle line, or the one above, from which a whole rest hangs.
_REST_LINES = {
    (False, False): ("B", 4), (False, True): ("D", 5),
    (True, False): ("D", 3), (True, True): ("F", 3),
}  # fmt: skip


def text(words: str) -> str:
    return escape(CONTROLS.sub(" ", words).strip())


def duration(figure: Figure, divisions: int) -> int:
    actual, normal = figure.tuplet[2:] if figure.tuplet else (1, 1)
    return figure.value * divisions * normal // (16 * actual)


def _pitch(note: Note) -> str:
    alter = f"<alter>{note.alter}</alter>" if note.alter else ""
    return f"<pitch><step>{note.step}</step>{alter}<octave>{note.octave}</octave></pitch>"


def _type(value: int) -> str:
    name, dots = VALUES[value]
    return f"<type>{name}</type>" + "<dot/>" * dots


def _lyric(lyric: Lyric) -> str:
    return (
        f'<lyric number="{lyric.verse}"><syllabic>{text(lyric.syllabic)}</syllabic>'
        f"<text>{text(lyric.text)}</text></lyric>"
    )


def _brackets(figure: Figure) -> Iterator[str]:
    if figure.tuplet and figure.start == figure.tuplet.start:
        yield '<tuplet type="start"/>'
    if figure.tuplet and figure.end == figure.tuplet.end:
        yield '<tuplet type="stop"/>'


@dataclass(frozen=True)
class VoiceWriter:
    """Writes the notes of one voice. `stem` is "up" or "down" where two voices share a staff."""

    number: int
    stem: str | None
    bass_clef: bool
    divisions: int
    sung: bool
    signed: Collection[tuple[int, Note]]
    held: Collection[int]
    marked: Collection[tuple[int, Note | None]]

    def _rest(self, shared: bool, whole: bool, attributes: str = "") -> str:
        """A rest that two voices share is printed once, where a lone voice would have it."""
        if not (shared and self.stem):
            return f"<note><rest{attributes}/>"
        if self.stem == "down":
            return f'<note print-object="no"><rest{attributes}/>'
        step, octave = _REST_LINES[self.bass_clef, whole]
        return (
            f"<note><rest{attributes}><display-step>{step}</display-step>"
            f"<display-octave>{octave}</display-octave></rest>"
        )

    def bar_rest(self, ticks: int, shared: bool) -> str:
        rest = self._rest(shared, whole=True, attributes=' measure="yes"')
        length = ticks * self.divisions // QUARTER
        return f"{rest}<duration>{length}</duration><voice>{self.number}</voice></note>"

    def _sign(self, voice: int, note: Note) -> str:
        if (voice, note) not in self.signed:
            return ""
        return f"<accidental>{_SIGNS[note.alter]}</accidental>"

    def _graces(self, voice: int, graces: tuple[Note, ...]) -> Iterator[str]:
        values = [nearest_value(grace.duration or QUARTER // 2) for grace in graces]
        beamed = len(graces) > 1 and all(map(flags, values))
        for index, (grace, value) in enumerate(zip(graces, values, strict=True)):
            place = "begin" if index == 0 else "end" if index == len(graces) - 1 else "continue"
            levels = range(1, min(map(flags, values)) + 1) if beamed else ()
            beams = "".join(f'<beam number="{level}">{place}</beam>' for level in levels)
            yield (
                f"<note><grace/>{_pitch(grace)}<voice>{self.number}</voice>{_type(value)}"
                f"{self._sign(voice, grace)}<stem>{self.stem or 'up'}</stem>{beams}</note>"
            )

    def write(self, head: Head, shared: bool) -> str:
        note, figure = head.note, head.figure
        struck = note if not head.tied_back else None
        ties = ["stop"] * head.tied_back + ["start"] * head.tied_on
        parts = list(self._graces(head.voice, struck.graces)) if struck and struck.graces else []
        if note:
            colour = f' color="{MARK_COLOUR}"' if (head.voice, note) in self.marked else ""
            parts.append(f'<note id="{head.id}"{colour}>{_pitch(note)}')
        else:
            parts.append(
                self._rest(shared and not figure.tuplet, VALUES[figure.value][0] == "whole")
            )
        parts.append(f"<duration>{duration(figure, self.divisions)}</duration>")
        parts += (f'<tie type="{tie}"/>' for tie in ties)
        parts.append(f"<voice>{self.number}</voice>{_type(figure.value)}")
        if struck:
            parts.append(self._sign(head.voice, struck))
        if figure.tuplet:
            parts.append(
                f"<time-modification><actual-notes>{figure.tuplet.actual}</actual-notes>"
                f"<normal-notes>{figure.tuplet.normal}</normal-notes></time-modification>"
            )
        if note and self.stem:
            parts.append(f"<stem>{self.stem}</stem>")
        parts += (f'<beam number="{n}">{beam}</beam>' for n, beam in enumerate(figure.beams, 1))
        notations = [*(f'<tied type="{tie}"/>' for tie in ties), *_brackets(figure)]
        if head.start in self.held:
            notations.append(
                f'<fermata type="{"inverted" if self.stem == "down" else "upright"}"/>'
            )
        if notations:
            parts.append(f"<notations>{''.join(notations)}</notations>")
        if struck and self.sung:
            parts += (_lyric(lyric) for lyric in struck.lyrics if text(lyric.text))
        return "".join(parts) + "</note>"
