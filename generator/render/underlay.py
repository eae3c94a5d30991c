"""Text underlay: on which note head each syllable starts, and to which one it is held."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, zip_longest
from typing import NamedTuple

from generator.music.metre import QUARTER
from generator.music.piece import ALTO, BASS, SOPRANO, TENOR, Lyric, Piece, Verse, remembered
from generator.render.notation import Head, printed_bars
from generator.wording import CONTROLS

# How far apart two voices may sing one syllable, and still share the printed word.
_TOGETHER = 4 * QUARTER
_LONGEST_FINAL_MELISMA = 4


class Syllable(NamedTuple):
    """A syllable at the head that starts at `tick`. `last_tick` is that of its last head."""

    voice: int
    verse: int
    tick: int
    last_tick: int
    text: str
    syllabic: str

    @property
    def ends_word(self) -> bool:
        return self.syllabic not in ("begin", "middle")

    @property
    def is_melisma(self) -> bool:
        return self.last_tick > self.tick


def _lyrics_by_head(heads: Sequence[Head]) -> dict[int, dict[int, Lyric]]:
    """Return the lyrics by the index of their head, and then by verse."""
    found: dict[int, dict[int, Lyric]] = defaultdict(dict)
    for index, head in enumerate(heads):
        for lyric in head.note.lyrics if head.note else ():
            text = CONTROLS.sub(" ", lyric.text).strip()
            if text and head.note and head.note.start + lyric.offset == head.start:
                found[index].setdefault(lyric.verse, lyric._replace(text=text))
    return dict(found)


def _voice_underlay(piece: Piece, voice: int) -> Iterator[Syllable]:
    """Hold each syllable through ties and slurs, and through wordless notes in its phrase."""
    heads = [head for printed in printed_bars(piece) for head in printed.voices[voice]]
    lyrics, phrase_ends = _lyrics_by_head(heads), {close.end for close in piece.phrase_ends}
    last_sung = max(lyrics, default=0)
    # A few notes after the last syllable are its melisma; more are music without words.
    if sum(bool(head.note) for head in heads[last_sung + 1 :]) <= _LONGEST_FINAL_MELISMA:
        last_sung = len(heads)

    def goes_on(index: int, verse: int) -> bool:
        before, head = heads[index - 1], heads[index]
        if not (before.note and head.note) or verse in lyrics.get(index, ()):
            return False
        if head.tied_back:
            return True
        if head.start in phrase_ends:
            return False
        return before.note.slurred or (index not in lyrics and index < last_sung)

    for index, verses in lyrics.items():
        for verse, lyric in sorted(verses.items()):
            last = index
            while last + 1 < len(heads) and goes_on(last + 1, verse):
                last += 1
            start, last_start = heads[index].start, heads[last].start
            yield Syllable(voice, verse, start, last_start, lyric.text, lyric.syllabic)


@remembered
def underlay(piece: Piece) -> list[list[Syllable]]:
    """Return each voice's syllables, in order of time and verse."""
    return [
        list(_voice_underlay(piece, voice)) if any(note.lyrics for note in notes) else []
        for voice, notes in enumerate(piece.voices)
    ]


def slurs(piece: Piece, voice: int) -> dict[int, str]:
    """Return "start" and "stop" by the tick of a head. A slur covers the ties at both its ends.

    Beside the piece's own slurs, notes get one where they share a syllable in every verse.
    """
    notes, syllables = piece.voices[voice], underlay(piece)[voice]
    if not syllables and not any(note.slurred for note in notes):
        return {}
    heads = [head for bar in printed_bars(piece) for head in bar.voices[voice] if head.note]
    ticks, last_heads = [head.start for head in heads], {head.end: head.start for head in heads}
    held = {
        tick
        for start, last in {(s.tick, s.last_tick) for s in syllables}
        for tick in ticks[bisect_right(ticks, start) : bisect_right(ticks, last)]
    } - {syllable.tick for syllable in syllables}
    ends, is_open = {}, False
    for note, following in zip_longest(notes, notes[1:]):
        slurred = following is not None and (note.slurred or following.start in held)
        if slurred and not is_open:
            ends[note.start] = "start"
        elif is_open and not slurred:
            ends[last_heads[note.end]] = "stop"
        is_open = slurred
    return ends


def _own_words(piece: Piece, lower: list[Syllable], upper: list[Syllable]) -> list[Syllable]:
    """Keep those phrases of `lower` in which it sings something that `upper` does not."""
    ticks = defaultdict(list)
    for syllable in upper:
        ticks[syllable.verse, syllable.text].append(syllable.tick)
    ends = [close.end for close in piece.phrase_ends]

    def is_shared(syllable: Syllable) -> bool:
        same = ticks[syllable.verse, syllable.text]
        early, late = syllable.tick - _TOGETHER, syllable.tick + _TOGETHER
        return bisect_left(same, early) < bisect_right(same, late)

    phrases = (list(group) for _, group in groupby(lower, lambda s: bisect_right(ends, s.tick)))
    return [s for phrase in phrases if not all(map(is_shared, phrase)) for s in phrase]


def _unnumbered(syllable: Syllable) -> Syllable:
    """Take off the verse's own number, which the engraver prints in a column."""
    number = f"{syllable.verse}."
    rest = syllable.text.removeprefix(number).lstrip()
    return syllable._replace(text=rest) if rest and not rest[0].isdigit() else syllable


def closed_score_underlay(piece: Piece) -> list[Syllable]:
    """Choose the words of a hymnal's page.

    One voice's stand between the staves, and the lower staff has its own only where they differ.
    """
    voices = [list(map(_unnumbered, voice)) for voice in underlay(piece)]
    if len(voices) == 1:
        return voices[0]
    upper = voices[SOPRANO] or voices[ALTO]
    return upper + _own_words(piece, max(voices[BASS], voices[TENOR], key=len), upper)


def as_text_verses(piece: Piece, syllables: Iterable[Syllable]) -> list[Verse]:
    """Join one voice's syllables into verses of text, with a line for each phrase."""
    ends = [close.end for close in piece.phrase_ends]
    verses: dict[int, dict[int, str]] = defaultdict(dict)
    in_word: dict[int, int] = {}  # by verse, the line in which an unfinished word began
    for syllable in syllables:
        lines = verses[syllable.verse]
        line = in_word.pop(syllable.verse, bisect_right(ends, syllable.tick))
        lines[line] = lines.get(line, "") + syllable.text + " " * syllable.ends_word
        if not syllable.ends_word:
            in_word[syllable.verse] = line
    return [
        Verse(str(verse), tuple(line.strip() for line in lines.values()))
        for verse, lines in sorted(verses.items())
    ]
