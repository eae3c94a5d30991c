"""Small pieces for the tests of paper and sound, and a strategy that makes up odd ones."""

from itertools import accumulate, pairwise

from hypothesis import strategies as st

from generator.music.key import Key, pitch_class, spelling_of
from generator.music.metre import Bar, Metre, regular_bars
from generator.music.piece import Note, PhraseEnd, Piece, Repeat

COMMON = Metre(4, 4)


def line(text):
    """Notes like "C4 F#4:12 r:12 Bb3:48": a quarter long unless ticks are given."""
    notes, now = [], 0
    for word in text.split():
        name, _, ticks = word.partition(":")
        length = int(ticks or 24)
        if name != "r":
            alter = name.count("#") - name.count("b")
            pitch = 12 * (int(name[-1]) + 1) + pitch_class(spelling_of(name[0])) + alter
            notes.append(Note(now, length, pitch, spelling_of(name[0], alter)))
        now += length
    return tuple(notes)


def piece_of(*lines, metre=COMMON, signature=0, pickup=0, splits=(), **fields):
    voices = tuple(map(line, lines))
    length = max(voice[-1].end for voice in voices if voice)
    bars = regular_bars(metre, length, signature, pickup, splits)
    return Piece(voices, Key(signature), bars, **fields)


# A pickup, a repeat inside a bar, a tie over a bar line, and a tenor that moves under a fermata.
HYMN = piece_of(
    "G4 B4 A4 G4 D5 C5 B4 A4:48 G4:48",
    "D4 G4 F#4 D4 G4 G4:72 F#4 D4:48",
    "B3 D4 D4 C4:12 B3:12 B3 E4 D4 D4 C4 B3:48",
    "G3 G2 D3 G2 G3 C3 G3 D3:48 G2:48",
    signature=1,
    pickup=24,
    splits=(96,),
    phrase_ends=(PhraseEnd(72, 96), PhraseEnd(216, 264)),
    repeats=(Repeat(0, 96),),
    title="Evening",
)

_METRES = [None, *map(Metre.parse, ["4/4", "3/4", "2/2", "3/2", "4/2", "6/8", "9/8", "3/8", "7/8"])]
_RHYTHMS = [
    [24], [12], [6], [3], [36], [48], [72], [18, 6], [200], [8, 8, 8], [16, 8], [4, 4, 4],
    [16, 16, 16], [5, 5, 4, 5, 5], [1], [7],
]  # fmt: skip


@st.composite
def odd_pieces(draw):
    """Any rhythm that ticks can hold, in changing metres and keys."""
    bars, start = [], 0
    for metre in draw(st.lists(st.sampled_from(_METRES), min_size=1, max_size=4)):
        length = metre.length if metre else 24 * draw(st.integers(1, 14))
        offset = draw(st.sampled_from([0, length - 12, length - 8])) if metre and not bars else 0
        bars.append(Bar(start, length - offset, metre, draw(st.integers(-7, 7)), offset))
        start = bars[-1].end
    voices = []
    for _ in range(draw(st.sampled_from([1, 4]))):
        cells = draw(st.lists(st.sampled_from(_RHYTHMS), min_size=1, max_size=12))
        edges = [0, *(min(start, edge) for edge in accumulate(sum(cells, [])))]  # noqa: RUF017
        notes = []
        for begin, end in pairwise(sorted(set(edges))):
            spelling = draw(st.integers(-9, 14))
            if spelling > -9 or not notes:
                notes.append(Note(begin, end - begin, 60 + pitch_class(spelling), spelling))
        voices.append(tuple(notes))
    return Piece(tuple(voices), Key(0), tuple(bars))
