"""Where a tune's phrases end.

Logistic regression gives each note the log odds of ending a phrase. Dynamic programming then
chooses the likeliest division whose phrases have credible lengths, as in the Grouper model of
Temperley, The Cognition of Basic Musical Structures (2001), chapter 3.
"""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low

import numpy as np

from generator.errors import UserError
from generator.music.metre import QUARTER
from generator.music.piece import Note, PhraseEnd, Piece

# Log odds that a phrase ends with a note, for each of `ending_traits`; fitted to folk songs,
# chorales and hymns by `benchmarks/melodies.py --fit`.
WEIGHTS = np.array([
    -5.11, 1.08, 0.59, 3.08, 2.23, -1.05, 0.76, -0.08, 0.57, 0.24,  # rhythm, metre and pitch
    -1.53, 0.97, 1.51, 0.78, 1.73,  # a slur, and returns of the tune's opening and close
    -4.55, 0.28, 1.18, 3.23, 2.73, -1.76,  # the words
])  # fmt: skip
# Chosen, not fitted: the log odds that a breath mark adds, and a double bar or a long rest.
MARKED, SECTION = 11.0, 3.5
# Also chosen: the cost of an unusual length, and bonuses for whole pairs of bars and for any end.
LENGTH_COST, SQUARE, EAGERNESS = 6.0, 1.5, 1.0  # a setting needs its cadences
TOO_SHORT = 4.0  # chosen: what a note of half the usual length loses, as it can bear no cadence
LONGEST_MELISMA = 12  # notes
MOTIF = 4  # notes that must agree with the tune's first or last ones to count as their return
_PAUSE = re.compile(r"[,.;:!?/\u2014。、]\W*$")


@dataclass(frozen=True)
class PhraseSigns:
    """The ticks of the file's fermatas, breath marks and double bars."""

    fermatas: Collection[int] = ()
    breaths: Collection[int] = ()
    closes: Collection[int] = ()


def _returns(values: np.ndarray, model: np.ndarray, lag: int) -> np.ndarray:
    """Mark each place from which, `lag` places on, the values run as `model` does."""
    return np.all([np.roll(values, -lag - i) == value for i, value in enumerate(model)], axis=0)


def _word_traits(notes: tuple[Note, ...]) -> np.ndarray:
    """Say what the words do after each note, as shares of the verses. Shaped (6, notes).

    The rows are: a word goes on; a word ends; with any punctuation; with a stop; with punctuation
    and then a capital, as a line of a poem does; with neither, in a verse that is punctuated.
    """
    verses = defaultdict(list)
    for index, note in enumerate(notes):
        for lyric in note.lyrics:
            verses[lyric.verse].append((index, lyric))
    traits, singing = np.zeros((6, len(notes))), np.zeros(len(notes))
    for sung in verses.values():
        is_punctuated = sum(bool(_PAUSE.search(lyric.text)) for _, lyric in sung[:-1]) > 1
        for (index, lyric), (following, after) in pairwise(sung):
            held = following - index <= LONGEST_MELISMA  # else the verse pauses for a refrain
            last = following - 1 if held else index
            singing[index : last + 1] += 1
            ends_word = lyric.syllabic in ("single", "end") and following > index
            traits[0, index : last + (not ends_word)] += 1
            if ends_word:
                pause = bool(_PAUSE.search(lyric.text))
                stop = bool(re.search(r"[.;:?/。]\W*$", lyric.text))
                capital = after.text.lstrip("\"'“‘(")[:1].isupper()
                runs_on = is_punctuated and not (pause or capital)
                traits[1:, last] += [1, pause, stop, pause and capital, runs_on]
    return traits / singing.clip(min=1)


def ending_traits(piece: Piece) -> np.ndarray:
    """Say what makes each note sound like the last of a phrase. Shaped (notes, traits)."""
    notes = piece.voices[0]
    starts, ends, pitches = np.array([(n.start, n.end, n.pitch) for n in notes]).T
    gaps = np.diff(starts, append=max(piece.length, ends[-1]))
    bars = [piece.bars[piece.bar_index(note.start)] for note in notes]
    places = np.array(
        [n.start - bar.start + bar.offset for n, bar in zip(notes, bars, strict=True)]
    )
    beats = np.array([bar.beat for bar in bars])
    steps = np.diff(pitches, prepend=pitches[0])
    return np.array(
        [
            np.ones(len(notes)),
            np.log2(gaps / np.median(gaps)).clip(-1, 2.5),
            np.log2(gaps / np.roll(gaps, -1)).clip(-2, 2),
            starts + gaps > ends,
            np.roll(places, -1) == places[0],  # the next phrase sets out as the first did
            places == 0,
            places % beats == 0,
            (steps > 2) | (np.roll(steps, -1) == 0),
            (steps < 0) & (steps >= -2),
            np.isin((pitches - piece.key.pitch_class) % 12, (0, 2, 7)),
            [note.slurred for note in notes],
            _returns(gaps, gaps[:MOTIF], 1),  # the opening rhythm comes again
            _returns(pitches, pitches[:MOTIF], 1),
            _returns(gaps, gaps[-MOTIF:-1], 1 - MOTIF) & (places == places[-1]),  # as the tune ends
            _returns(pitches, pitches[-MOTIF:], 1 - MOTIF),
            *_word_traits(notes),
        ]
    ).T


def _holding(notes: tuple[Note, ...], ticks: Collection[int]) -> list[int]:
    """Find the indices of the last notes to begin at or before these ticks."""
    found = np.searchsorted([note.start for note in notes], list(ticks), side="right") - 1
    return sorted(set(found[found >= 0].tolist()))


def _ending_odds(piece: Piece, signs: PhraseSigns) -> np.ndarray:
    notes = piece.voices[0]
    odds = ending_traits(piece) @ WEIGHTS + EAGERNESS
    gaps = np.diff([note.start for note in notes], append=piece.length)
    odds -= TOO_SHORT * (gaps <= np.median(gaps) / 2)
    odds[_holding(notes, signs.breaths)] += MARKED
    odds[_holding(notes, [tick - 1 for tick in signs.closes])] += SECTION
    if not piece.metre:  # chant is barred by its phrases
        odds[_holding(notes, [bar.end - 1 for bar in piece.bars])] += MARKED
    return odds


def _usual_length(piece: Piece) -> tuple[float, int]:
    """Estimate the ticks in a phrase, two to four bars of nine notes or so, and in a bar."""
    notes = piece.voices[0]
    sung = 9 * float(np.mean([note.duration for note in notes]))
    if not piece.metre:
        return 1.2 * sung, 0
    bar = piece.metre.length
    shortest = min(max(2 * bar, 8 * QUARTER), 4 * bar) if bar <= 8 * QUARTER else sung
    fast = len(notes) * bar / piece.length > 5
    return float(np.clip(sung, 3 * bar if fast and bar <= 4 * QUARTER else shortest, 4 * bar)), bar


def infer_ends(piece: Piece, signs: PhraseSigns, fixed: Collection[int] = ()) -> list[int]:
    """Find the indices of the notes that end phrases: the likeliest at credible distances."""
    notes = piece.voices[0]
    odds = _ending_odds(piece, signs)
    usual, bar = _usual_length(piece)
    starts = np.array([*(note.start for note in notes), max(piece.length, notes[-1].end)])
    # A long rest ends a phrase, and is no part of its length.
    idle = (starts[1:] - [note.end for note in notes] - usual / 4).clip(min=0)
    odds += SECTION * (idle > 0)
    sung = starts - np.cumsum([0, *idle])
    best, before = np.zeros(len(notes) + 1), np.zeros(len(notes) + 1, int)
    floor = 0
    for after in range(1, len(notes) + 1):
        first = max(floor, after - 120)
        lengths = starts[after] - starts[first:after]
        totals = (
            best[first:after] - LENGTH_COST * np.log((sung[after] - sung[first:after]) / usual) ** 2
        )
        if bar:
            totals += SQUARE * (lengths % (2 * bar) == 0)
        best[after], before[after] = totals.max() + odds[after - 1], first + totals.argmax()
        floor = after if after - 1 in fixed else floor
    ends = [len(notes)]
    while before[ends[-1]]:
        ends.append(int(before[ends[-1]]))
    return [after - 1 for after in reversed(ends)]


def _asked(piece: Piece, signs: PhraseSigns, places: str) -> list[int]:
    """Find the notes at places such as "4, 8:3": a bar's likeliest ending, or a beat's note."""
    notes, odds = piece.voices[0], _ending_odds(piece, signs)
    where = [piece.place(note.start) for note in notes]
    chosen = []
    for place in re.split(r"[,\s]+", places.strip(", ")):
        found = re.fullmatch(r"(\d{1,5})(?::(\d{1,2}(?:\.\d+)?))?", place)
        if not found:
            raise UserError(
                f"{place!r} is not a place; give --fermatas bars like 4,8, "
                "bars and beats like 4:3,8:1, 'all' or 'none'"
            )
        bar = int(found[1])
        struck = [index for index, (number, _) in enumerate(where) if number == bar]
        if found[2]:
            beat = float(found[2])
            reached = [i for i in struck if where[i] <= (bar, beat) < piece.place(notes[i].end - 1)]
            struck = reached[-1:]
        else:
            held = (
                i for i, n in enumerate(notes) if where[i][0] < bar <= piece.place(n.end - 1)[0]
            )
            struck = struck or list(held)
        if not struck:
            raise UserError(
                f"--fermatas {place}: the tune has no note there; "
                f"its bars run from {where[0][0]} to {piece.bar_numbers[-1]}"
            )
        chosen.append(max(struck, key=odds.__getitem__))
    return chosen


def find_phrase_ends(
    piece: Piece, signs: PhraseSigns, asked: str | None = None
) -> tuple[PhraseEnd, ...]:
    """End a phrase at each fermata, and divide the stretches that are too long for one phrase.

    `asked` replaces the file's fermatas: "none", "all" for one on every phrase, or places.
    """
    notes = piece.voices[0]
    word = (asked or "").strip().lower()
    placed = word not in ("", "all", "none")
    fixed = set(_asked(piece, signs, word) if placed else _holding(notes, signs.fermatas))
    bounds = [-1, *sorted(fixed | {len(notes) - 1})]
    ends = set(bounds[1:])
    usual = _usual_length(piece)[0]
    spans = [notes[last].end - notes[before + 1].start for before, last in pairwise(bounds)]
    # Fermatas at even distances mark every phrase. A stray one is only a pause.
    longest = np.clip(1.6 * median_low(spans), 1.3 * usual, 2.1 * usual) * (len(spans) > 1)
    longest = 3 * usual if placed else longest
    ends |= set() if placed else set(_holding(notes, signs.breaths))
    for index in infer_ends(piece, signs, fixed):
        if spans[np.searchsorted(bounds, index) - 1] > longest:
            ends.add(index)
    held = ends if word == "all" else set() if word == "none" else fixed
    return tuple(PhraseEnd(notes[i].start, notes[i].end, i in held) for i in sorted(ends))
