"""The empty frame of a new chorale: key, metre, phrases and repeat, in Bach's proportions."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from generator.errors import UserError
from generator.music.key import Key
from generator.music.metre import QUARTER, Metre, regular_bars
from generator.music.piece import SOPRANO, PhraseEnd, Piece, Repeat
from generator.music.task import Request

BARS = range(4, 201)
LONGEST_PHRASE = 16  # beats
_TRIES = 3000
T = TypeVar("T")


class Phrase(NamedTuple):
    """In beats: where in the bar it begins, how long it is, and how long its last note is."""

    place: int
    length: int
    close: int


class Form(NamedTuple):
    """A chorale's phrases, of which the first `repeated` are sung twice."""

    beats: int
    minor: bool
    phrases: tuple[Phrase, ...]
    repeated: int


def _pick(choices: Sequence[T], random: np.random.Generator) -> T:
    return choices[int(random.integers(len(choices)))]


def _form_of(piece: Piece) -> Form | None:
    """None unless the piece keeps to one metre and has a fermata on every line."""
    metres = {bar.metre for bar in piece.bars}
    if not piece.metre or len(metres) > 1 or piece.metre.beat != QUARTER:
        return None
    # A rest after a fermata is counted into the held chord.
    starts = [note.start for note in piece.voices[SOPRANO]]
    ends = [
        next((s for s in starts if s >= close.end), piece.length) for close in piece.phrase_ends
    ]
    phrases = []
    for (start, end), close in zip(pairwise([starts[0], *ends]), piece.phrase_ends, strict=True):
        ticks = ((start - piece.pickup) % piece.metre.length, end - start, end - close.start)
        phrase = Phrase(*(part // QUARTER for part in ticks))
        if any(part % QUARTER for part in ticks) or phrase.close > 4:
            return None
        if phrase.length > LONGEST_PHRASE or phrase.length - phrase.close < 2:
            return None
        phrases.append(phrase)
    opening = next((repeat.end for repeat in piece.repeats if repeat.start == 0), 0)
    repeated = sum(close.end <= opening for close in piece.phrase_ends[:-1])
    return Form(piece.metre.count, piece.key.is_minor, tuple(phrases), repeated)


class Planner:
    """Chains phrase shapes as they follow each other in Bach, so a plan is no one chorale's."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self._keys = [piece.key for piece in pieces]
        self._forms = [form for form in map(_form_of, pieces) if form and len(form.phrases) >= 4]
        self._after: dict[tuple[int, Phrase, bool], list[Phrase]] = defaultdict(list)
        for form in self._forms:
            for number, (before, phrase) in enumerate(pairwise(form.phrases), 2):
                self._after[form.beats, before, number == len(form.phrases)].append(phrase)

    def _chain(self, form: Form, count: int, random: np.random.Generator) -> list[Phrase]:
        """`count` phrases, or none at a dead end."""
        phrases = [form.phrases[0]]
        while len(phrases) < count:
            choices = self._after.get((form.beats, phrases[-1], len(phrases) + 1 == count))
            if not choices:
                return []
            phrases.append(_pick(choices, random))
        return phrases

    def _form(self, beats: int, minor: bool, bars: int | None, random: np.random.Generator) -> Form:
        kin = [f for f in self._forms if f.beats == (4 if beats == 2 else beats)]
        forms = [form for form in kin if form.minor == minor]
        form = _pick(forms, random) if forms else None
        for attempt in range(_TRIES if form else 0):
            if not form or attempt % 20 == 19:
                form = _pick(forms, random)
            count = len(form.phrases)
            if bars:
                count = max(2, round(bars * beats / random.uniform(7, 12)))
            phrases = self._chain(form, count, random)
            if not phrases:
                continue
            pickup = -phrases[0].place % beats
            written = -(-(sum(phrase.length for phrase in phrases) - pickup) // beats)
            repeated = form.repeated if form.repeated < count else 0
            if bars in (None, written) and phrases[repeated].place == phrases[0].place:
                return Form(beats, minor, tuple(phrases), repeated)
        return _even_form(beats, minor, bars)

    def plan(self, request: Request, random: np.random.Generator) -> Piece:
        if request.bars is not None and request.bars not in BARS:
            raise UserError(f"a chorale has {BARS[0]} to {BARS[-1]} bars, not {request.bars}")
        key = request.key or self._key(request.mode, random)
        if key.mode not in ("major", "minor"):
            raise UserError(
                f"cantor composes in major and minor, not {key.mode}; name one of those"
            )
        forms = [form for form in self._forms if form.minor == key.is_minor]
        metre = request.metre or Metre(_pick(forms, random).beats, 4)
        if metre.beat < QUARTER // 2:
            raise UserError(
                f"the beats of {metre} are too short for a chorale; try {metre.count}/4"
            )
        beat = QUARTER if metre.is_compound and metre.unit < 8 else metre.beat
        form = self._form(metre.length // beat, key.is_minor, request.bars, random)
        ends = list(accumulate(phrase.length * beat for phrase in form.phrases))
        closes = (PhraseEnd(e - p.close * beat, e) for p, e in zip(form.phrases, ends, strict=True))
        repeats = (Repeat(0, ends[form.repeated - 1]),) if form.repeated else ()
        pickup = -form.phrases[0].place * beat % metre.length
        bars = regular_bars(metre, ends[-1], key.signature, pickup, [r.end for r in repeats])
        return Piece(((),) * 4, key, bars, tuple(closes), repeats)

    def _key(self, mode: str | None, random: np.random.Generator) -> Key:
        if mode is None:
            return _pick(self._keys, random)
        minor = Key(0, mode).is_minor
        return Key(_pick([key for key in self._keys if key.is_minor == minor], random).tonic, mode)


def _even_form(beats: int, minor: bool, bars: int | None) -> Form:
    """For metres and lengths that Bach gives no model of: whole bars, about nine beats a phrase."""
    usual = max(1, round(9 / beats))
    bars = bars or 6 * usual
    count = max(1, bars // usual)
    lengths = [beats * (bars // count + (number < bars % count)) for number in range(count)]
    return Form(beats, minor, tuple(Phrase(0, length, min(beats, 2)) for length in lengths), 0)
