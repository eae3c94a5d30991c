"""Small pieces for the tests of paper and sound, and a strategy that makes up odd ones."""

from dataclasses import replace
from itertools import accumulate, pairwise
from xml.etree import ElementTree

from hypothesis import strategies as st

from generator.music.key import Key, pitch_class, spelling_of
from generator.music.metre import Bar, Metre, regular_bars
from generator.music.piece import (
    ChordLabel,
    Credit,
    Dynamic,
    Lyric,
    Note,
    PhraseEnd,
    Piece,
    Repeat,
    Verse,
)

COMMON = Metre(4, 4)
SVG = "{http://www.w3.org/2000/svg}"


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


def sung(piece, *verses, voices=(0,)):
    """The piece with verses like "Glo- ry _ be", in which "_" passes over a note."""

    def lyrics(verse, text):
        inside = False
        for word in text.split():
            goes_on = word.endswith("-")
            kind = (("single", "begin"), ("end", "middle"))[inside][goes_on]
            yield () if word == "_" else (Lyric(word.rstrip("-"), verse, kind),)
            inside = inside if word == "_" else goes_on

    rows = [list(lyrics(verse, text)) for verse, text in enumerate(verses, 1)]

    def with_words(notes):
        words = (sum((row[at] for row in rows if at < len(row)), ()) for at in range(len(notes)))
        return tuple(replace(note, lyrics=w) for note, w in zip(notes, words, strict=True))

    chosen = (with_words(notes) if v in voices else notes for v, notes in enumerate(piece.voices))
    return replace(piece, voices=tuple(chosen))


def changed(piece, voice, index, **fields):
    voices = [list(notes) for notes in piece.voices]
    voices[voice][index] = replace(voices[voice][index], **fields)
    return replace(piece, voices=tuple(map(tuple, voices)))


def of_class(svg, name):
    root = ElementTree.fromstring(svg) if isinstance(svg, str) else svg
    return [element for element in root.iter() if name in element.get("class", "").split()]


def texts(svg, name):
    return ["".join(element.itertext()) for element in of_class(svg, name)]


def assert_no_words_touch(svg):
    """Every word states its width, and ends before the next one on its line begins."""
    for system in of_class(svg, "system"):
        words = [t for t in system.iter(f"{SVG}text") if t.text]
        boxes = sorted([int(t.get(name)) for name in ("y", "x", "textLength")] for t in words)
        for (y, x, width), (next_y, next_x, _) in pairwise(boxes):
            assert y != next_y or x + width <= next_x + 2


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
_ODD_METRES = [*_METRES, Metre(1, 1), Metre(1, 32), Metre(5, 16), Metre(999, 32), Metre(12, 2)]
_RHYTHMS = [
    [24], [12], [6], [3], [36], [48], [72], [18, 6], [200], [8, 8, 8], [16, 8], [4, 4, 4],
    [16, 16, 16], [5, 5, 4, 5, 5], [1], [7],
]  # fmt: skip


@st.composite
def odd_pieces(draw, broken_bars=False):
    """Any rhythm that ticks can hold, in changing metres and keys; bars may not add up."""
    bars, start = [], 0
    for metre in draw(
        st.lists(st.sampled_from(_ODD_METRES if broken_bars else _METRES), min_size=1, max_size=4)
    ):
        length = metre.length if metre else 24 * draw(st.integers(1, 14))
        offset = draw(st.sampled_from([0, length - 12, length - 8])) if metre and not bars else 0
        if broken_bars:
            length, offset = draw(st.sampled_from([length, length, 1, 7, length + 13, 999])), 0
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


_TEXTS = st.text(max_size=10) | st.sampled_from(["strengths", "W" * 90, "主よ", "_", "<&>", "1."])
_LABELS = st.sampled_from(["F#m7/A", "N.C.", "V65/V", "6/4", "#", "b7/5", ""]) | _TEXTS


@st.composite
def full_pieces(draw):
    """Odd pieces with all that a reader can add, extreme pitches and empty voices included."""
    piece = draw(odd_pieces(broken_bars=True))
    ticks, lines = st.integers(0, piece.length - 1), [bar.start for bar in piece.bars]
    lyrics = st.builds(
        Lyric,
        _TEXTS,
        st.integers(1, 9) | st.just(99),
        st.sampled_from(["single", "begin", "middle", "end"]),
        st.sampled_from([0, 0, 0, 12, 7]),
    )

    def adorned(note):
        if draw(st.booleans()):
            return note
        return replace(
            note.transposed(12 * draw(st.sampled_from([0, 0, -6, -3, 4, 6])), 0),
            lyrics=tuple(draw(st.lists(lyrics, max_size=8))),
            graces=line("D5:6 " * draw(st.sampled_from([0, 0, 1, 16]))),
            slurred=draw(st.booleans()),
            breath=draw(st.booleans()),
        )

    empty = draw(st.sets(st.integers(0, 3), max_size=3)) if len(piece.voices) > 1 else ()
    voices = tuple(() if v in empty else tuple(map(adorned, n)) for v, n in enumerate(piece.voices))
    closes = sorted(draw(st.sets(st.sampled_from(piece.voices[0]))), key=lambda note: note.start)
    signs = st.sampled_from(["mf", "crescendo", "diminuendo"]) | _TEXTS
    kinds = st.sampled_from(["symbol", "numeral", "figures"])
    roles = st.sampled_from(["composer", "lyricist", "rights", "source"])
    verses = st.builds(Verse, _TEXTS, st.lists(_TEXTS, max_size=20).map(tuple))

    repeats = [(), (Repeat(0, piece.length),), (Repeat(0, piece.length, lines[-1] or None),)]

    def some(things):
        return tuple(sorted(draw(st.lists(things, max_size=4))))

    return replace(
        piece,
        voices=voices,
        phrase_ends=tuple(PhraseEnd(n.start, n.end, draw(st.booleans())) for n in closes),
        repeats=draw(st.sampled_from(repeats)),
        title=draw(_TEXTS),
        credits=some(st.builds(Credit, roles, _TEXTS)),
        verses=some(verses),
        dynamics=some(st.builds(Dynamic, ticks, ticks, signs)),
        chord_labels=some(st.builds(ChordLabel, ticks, _LABELS, kinds)),
        choir="sab" if 2 in empty else "satb",
    )
