"""MusicXML's <note> element, and text made safe for it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import escape

from generator.music.metre import QUARTER
from generator.music.piece import Note
from generator.render.notation import Head
from generator.render.rhythm import VALUES, WrittenValue, flags, nearest_value
from generator.render.underlay import Syllable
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
    """Make words fit for an element or an attribute."""
    return escape(CONTROLS.sub(" ", words).strip())


def duration(written: WrittenValue, divisions: int) -> int:
    actual, normal = written.tuplet[2:] if written.tuplet else (1, 1)
    return written.value * divisions * normal // (16 * actual)


def _pitch(note: Note) -> str:
    alter = f"<alter>{note.alter}</alter>" if note.alter else ""
    octave = min(max(note.octave, 0), 9)  # MusicXML has no others
    return f"<pitch><step>{note.step}</step>{alter}<octave>{octave}</octave></pitch>"


def _type(value: int) -> str:
    name, dots = VALUES[value]
    return f"<type>{name}</type>" + "<dot/>" * dots


def _lyric(syllable: Syllable) -> str:
    extender = "<extend/>" if syllable.is_melisma and syllable.ends_word else ""
    return (
        f'<lyric number="{syllable.verse}"><syllabic>{text(syllable.syllabic)}</syllabic>'
        f"<text>{text(syllable.text)}</text>{extender}</lyric>"
    )


def _brackets(written: WrittenValue) -> Iterator[str]:
    if written.tuplet and written.start == written.tuplet.start:
        yield '<tuplet type="start"/>'
    if written.tuplet and written.end == written.tuplet.end:
        yield '<tuplet type="stop"/>'


@dataclass(frozen=True)
class VoiceWriter:
    """Writes the notes of one voice. `stem` is "up" or "down" where two voices share a staff.

    Syllables, fermatas and slurs ("start" or "stop") go by their head's tick, and breaths by the
    tick at which their note ends.
    """

    number: int
    stem: str | None
    bass_clef: bool
    divisions: int
    syllables: Mapping[int, Sequence[Syllable]]
    signed: Collection[tuple[int, Note]]
    fermatas: Collection[int]
    slurs: Mapping[int, str]
    breaths: Collection[int]
    marked: Collection[tuple[int, Note | None]]

    def _rest(self, head: Head, shared: bool, whole: bool, attributes: str = "") -> str:
        """Open a rest. One that two voices share is printed once, in the middle of the staff."""
        if not (shared and self.stem):
            return f'<note id="{head.id}"><rest{attributes}/>'
        if self.stem == "down":
            return f'<note print-object="no"><rest{attributes}/>'
        step, octave = _REST_LINES[self.bass_clef, whole]
        return (
            f"<note><rest{attributes}><display-step>{step}</display-step>"
            f"<display-octave>{octave}</display-octave></rest>"
        )

    def bar_rest(self, first: Head, ticks: int, shared: bool) -> str:
        rest = self._rest(first, shared, whole=True, attributes=' measure="yes"')
        length = ticks * self.divisions // QUARTER
        return f"{rest}<duration>{length}</duration><voice>{self.number}</voice></note>"

    def _sign(self, voice: int, note: Note) -> str:
        if (voice, note) not in self.signed or note.alter not in _SIGNS:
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

    def _notations(self, head: Head, ties: Sequence[str]) -> Iterator[str]:
        yield from (f'<tied type="{tie}"/>' for tie in ties)
        yield from _brackets(head.written)
        if head.start in self.slurs:
            yield f'<slur type="{self.slurs[head.start]}" number="{self.number}"/>'
        if head.note and head.end in self.breaths:
            yield "<articulations><breath-mark/></articulations>"
        if head.start in self.fermatas:
            yield f'<fermata type="{"inverted" if self.stem == "down" else "upright"}"/>'

    def write(self, head: Head, shared: bool) -> str:
        note, written = head.note, head.written
        struck = note if not head.tied_back else None
        ties = ["stop"] * head.tied_back + ["start"] * head.tied_on
        parts = list(self._graces(head.voice, struck.graces)) if struck and struck.graces else []
        if note:
            colour = f' color="{MARK_COLOUR}"' if (head.voice, note) in self.marked else ""
            parts.append(f'<note id="{head.id}"{colour}>{_pitch(note)}')
        else:
            parts.append(
                self._rest(head, shared and not written.tuplet, VALUES[written.value][0] == "whole")
            )
        parts.append(f"<duration>{duration(written, self.divisions)}</duration>")
        parts += (f'<tie type="{tie}"/>' for tie in ties)
        parts.append(f"<voice>{self.number}</voice>{_type(written.value)}")
        if struck:
            parts.append(self._sign(head.voice, struck))
        if written.tuplet:
            parts.append(
                f"<time-modification><actual-notes>{written.tuplet.actual}</actual-notes>"
                f"<normal-notes>{written.tuplet.normal}</normal-notes></time-modification>"
            )
        if note and self.stem:
            parts.append(f"<stem>{self.stem}</stem>")
        parts += (f'<beam number="{n}">{beam}</beam>' for n, beam in enumerate(written.beams, 1))
        if notations := "".join(self._notations(head, ties)):
            parts.append(f"<notations>{notations}</notations>")
        parts += map(_lyric, self.syllables.get(head.start, ()))
        return "".join(parts) + "</note>"
