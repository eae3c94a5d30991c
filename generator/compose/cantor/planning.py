"""The plan of a new tune: its key and compass, its stanza, and which lines recall which.

The stanza is that of one of Bach's chorales, as a hymn writer sets a known metre anew. The key
and the compass come from another. No pitch of his tunes is part of a plan.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise, takewhile
from typing import NamedTuple, TypeVar

import numpy as np

from generator.errors import UserError
from generator.music.key import Key
from generator.music.metre import QUARTER, SIXTEENTH, Metre, regular_bars
from generator.music.piece import SOPRANO, Note, PhraseEnd, Piece, Repeat
from generator.music.stanza import sung_syllables
from generator.music.task import Request

# The degrees, in semitones, that a tune of each mode may sing, and the one that it must.
DEGREES = {
    "major": (0, 2, 4, 5, 6, 7, 9, 10, 11),
    "minor": (0, 2, 3, 5, 6, 7, 8, 9, 10, 11),
    "dorian": (0, 2, 3, 5, 7, 9, 10, 11),
    "mixolydian": (0, 2, 4, 5, 7, 9, 10),
    "phrygian": (0, 1, 3, 5, 7, 8, 10),
}
CHARACTERISTIC = {"major": 4, "minor": 3, "dorian": 9, "mixolydian": 10, "phrygian": 1}
MODES = tuple(DEGREES)
BARS = range(4, 201)
BEAT = 4  # lengths are in quarters of a beat, which are sixteenths in Bach's chorales
SYLLABLES = range(3, 14)  # of a line
LINES = range(4, 11)  # of a stanza as it is written
CONGREGATION = range(59, 78)  # MIDI pitches, B3 to F5
LOWEST_CLIMAX = 73  # under this a tune would leave the lower voices no room
SPANS = range(7, 17)  # semitones of a compass: a fifth to a tenth
SHORTEST_HEAD, SHORTEST_TAIL = 3, 4  # syllables that two lines must share to recall each other
_TRIES = 3000
T = TypeVar("T")

Ornament = tuple[tuple[int, int], ...]  # further notes of a syllable: (onset, semitones above it)


class Line(NamedTuple):
    """One line's rhythm: its `place` in the bar, its syllables' `lengths`, and the rest after it.

    A line of Bach's also has each syllable's pitch, in semitones above the final, and ornament.
    """

    place: int
    lengths: tuple[int, ...]
    rest: int = 0
    pitches: tuple[int, ...] = ()
    ornaments: tuple[Ornament, ...] = ()

    @property
    def length(self) -> int:
        return sum(self.lengths) + self.rest

    def held_through_rest(self) -> "Line":
        return self._replace(lengths=(*self.lengths[:-1], self.lengths[-1] + self.rest), rest=0)


class Stanza(NamedTuple):
    """Lines in bars of so many `beats`. The first `repeated` lines are sung twice.

    `motion` is how many notes a beat the lower voices begin between the beats.
    """

    beats: int
    lines: tuple[Line, ...]
    repeated: int = 0
    motion: float = 0.9

    @property
    def pitches(self) -> np.ndarray:
        return np.concatenate([line.pitches for line in self.lines])


class Compass(NamedTuple):
    """A tune's lowest and highest syllable, in semitones above its final."""

    low: int
    high: int


class TunePlan(NamedTuple):
    """`final` is a MIDI pitch, and `climaxes` says of each line whether it has the highest note.

    `sources`, shaped (syllables,), is the earlier syllable whose pitch each repeats, or itself.
    """

    key: Key
    final: int
    compass: Compass
    metre: Metre
    stanza: Stanza
    sources: np.ndarray
    climaxes: tuple[bool, ...]


def _pick(choices: Sequence[T], random: np.random.Generator) -> T:
    return choices[int(random.integers(len(choices)))]


def modal_key(piece: Piece) -> Key | None:
    """Name the mode by the tune's own notes, counted from its last. None if that is no final."""
    tune = piece.voices[SOPRANO]
    final, degree = tune[-1], (tune[-1].pitch - piece.key.pitch_class) % 12
    counts = Counter((note.pitch - final.pitch) % 12 for note in tune)
    if counts[4] > counts[3]:
        mode = "mixolydian" if counts[10] > counts[11] else "major"
    else:
        mode = (
            "phrygian" if counts[1] > counts[2] else "dorian" if counts[9] > counts[8] else "minor"
        )
    return Key(final.spelling, mode) if degree == 0 or mode in ("phrygian", "mixolydian") else None


def _line(piece: Piece, syllables: list[list[Note]], end: int) -> Line:
    starts, last = [notes[0].start for notes in syllables], syllables[-1][-1]
    ornaments = (
        tuple(((n.start - first.start) // SIXTEENTH, n.pitch - first.pitch) for n in further)
        for first, *further in syllables
    )
    return Line(
        place=round((piece.place(starts[0])[1] - 1) * BEAT),
        lengths=tuple(
            (after - start) // SIXTEENTH for start, after in pairwise([*starts, last.end])
        ),
        rest=(end - last.end) // SIXTEENTH,
        pitches=tuple(notes[0].pitch - piece.voices[SOPRANO][-1].pitch for notes in syllables),
        ornaments=tuple(ornaments),
    )


def _sources(lines: Sequence[Line]) -> np.ndarray:
    """Find where each line begins or ends as the earlier line that is most like it."""

    def shared(one: Sequence[int], other: Sequence[int], least: int) -> int:
        pairs = zip(one, other, strict=False)
        count = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
        return count if count >= least else 0

    bounds = [0, *accumulate(len(line.lengths) for line in lines)]
    sources = np.arange(bounds[-1])
    for number, line in enumerate(lines[1:], 1):
        (start, end), tune, earlier = bounds[number : number + 2], line.pitches, lines[:number]
        heads = [shared(tune, other.pitches, SHORTEST_HEAD) for other in earlier]
        tails = [shared(tune[::-1], other.pitches[::-1], SHORTEST_TAIL) for other in earlier]
        head, first = max(heads), bounds[np.argmax(heads)]
        tail, after = max(tails), bounds[np.argmax(tails) + 1]
        sources[start : start + head] = sources[first : first + head]
        if head + tail != end - start or not head:  # two copies that only touch may not join
            tail = min(tail, max(end - start - head - 1, 0)) if head else tail
            sources[end - tail : end] = sources[after - tail : after]
    return sources


def _motion(piece: Piece) -> float:
    on_beat = piece.bars[-1].start
    off_beat = sum((n.start - on_beat) % QUARTER > 0 for voice in piece.voices[1:] for n in voice)
    return off_beat * QUARTER / piece.length


def plan_of(piece: Piece) -> TunePlan | None:
    """Analyse a chorale. None unless it keeps one metre and has a fermata on every line."""
    key, metre, lines = modal_key(piece), piece.metre, sung_syllables(piece)
    if not key or not metre or metre.beat != QUARTER or any(b.metre != metre for b in piece.bars):
        return None
    if len(lines) < 3 or not all(2 <= len(line) <= 16 for line in lines):
        return None
    ends = [*(line[0][0].start for line in lines[1:]), piece.length]
    found = tuple(_line(piece, line, end) for line, end in zip(lines, ends, strict=True))
    opening = next((repeat.end for repeat in piece.repeats if repeat.start == 0), 0)
    repeated = sum(close.end <= opening for close in piece.phrase_ends[:-1])
    compass = Compass(min(min(n.pitches) for n in found), max(max(n.pitches) for n in found))
    climaxes = tuple(compass.high in line.pitches for line in found)
    stanza = Stanza(metre.count, found, repeated, _motion(piece))
    final = piece.voices[SOPRANO][-1].pitch
    return TunePlan(key, final, compass, metre, stanza, _sources(found), climaxes)


def _is_regular(stanza: Stanza) -> bool:
    """Tell whether a hymn book could print the stanza: half its lines, or more, have a partner."""
    lines = stanza.lines
    for line in lines:
        last, rest = line.lengths[-1], line.rest
        if len(line.lengths) not in SYLLABLES or max(*line.lengths, rest) > 4 * BEAT:
            return False
        if sum(line.lengths) < 4 * BEAT:
            return False
        if line.place % BEAT or last % BEAT or rest % BEAT or min(line.lengths) < BEAT // 2:
            return False
    counts = Counter(len(line.lengths) for line in lines + lines[: stanza.repeated])
    return (
        len(lines) in LINES and 2 * sum(count == 1 for count in counts.values()) <= counts.total()
    )


def _pickup(stanza: Stanza) -> int:
    return -stanza.lines[0].place % (BEAT * (3 if stanza.beats % 3 == 0 else stanza.beats))


def _bars(stanza: Stanza) -> int:
    length = sum(line.length for line in stanza.lines) - _pickup(stanza)
    return -(-length // (BEAT * stanza.beats))


def _resized(stanza: Stanza, bars: int, random: np.random.Generator) -> Stanza:
    """Leave out a run of lines, or add runs in the same rhythms, to come near so many bars."""
    lines, shorten = stanza.lines, _bars(stanza) > bars
    runs = [
        (first, after)
        for after in range(1, len(lines))
        for first in range(after)
        if lines[first].place == lines[after].place
    ]
    if not runs or _bars(stanza) == bars:
        return stanza
    first, after = _pick(runs, random)
    if shorten:
        repeated = stanza.repeated if stanza.repeated <= first else 0
        return stanza._replace(lines=lines[:first] + lines[after:], repeated=repeated)
    run = tuple(line._replace(pitches=()) for line in lines[first:after])
    times = max(1, (bars - _bars(stanza)) * BEAT * stanza.beats // sum(n.length for n in run))
    return stanza._replace(lines=lines[:after] + run * times + lines[after:])


def _even_stanza(beats: int, bars: int | None) -> Stanza:
    """Fill whole bars, about nine beats a line, where Bach has no stanza of this metre or size."""
    usual = max(1, round(9 / beats))
    bars = bars or 6 * usual
    count, close = max(1, bars // usual), min(beats, 2)
    lengths = [beats * (bars // count + (number < bars % count)) for number in range(count)]
    return Stanza(beats, tuple(Line(0, (BEAT,) * (n - close) + (BEAT * close,)) for n in lengths))


def _climaxes(stanza: Stanza, sources: np.ndarray, random: np.random.Generator) -> tuple[bool, ...]:
    """Choose the line or two with the highest note, among those where Bach's tune has its own."""
    lines, count = stanza.lines, len(stanza.lines)
    numbers = np.repeat(np.arange(count), [len(line.lengths) for line in lines])
    own = np.bincount(numbers, sources == np.arange(len(sources)))  # syllables that are no copy
    tops = np.array([max(line.pitches, default=-99) for line in lines])
    tops[own < SHORTEST_HEAD] = -100
    chosen = random.permutation(np.flatnonzero(tops == tops.max()))[: 1 + (tops.max() > -99)]
    return tuple(number in chosen for number in range(count))


def _suits(compass: Compass, mode: str) -> bool:
    """Tell whether a compass has a usual span, ends in the mode, and has the note that marks it."""
    degrees = [pitch % 12 for pitch in range(compass.low, compass.high + 1)]
    in_mode = {degrees[0], degrees[-1]} <= {*DEGREES[mode]} and CHARACTERISTIC[mode] in degrees
    return in_mode and compass.high - compass.low in SPANS


def _final(key: Key, compass: Compass) -> int | None:
    """Find the octave in which a congregation can sing this compass, if there is one."""
    for final in range(48 + key.pitch_class, 84, 12):
        if final + compass.low in CONGREGATION and final + compass.high in CONGREGATION:
            return final if final + compass.high >= LOWEST_CLIMAX else None
    return None


def beat_of(metre: Metre) -> int:
    """Give the ticks of a syllable of one beat."""
    return QUARTER if metre.is_compound and metre.unit < 8 else metre.beat


def ticks_of(times: int, metre: Metre) -> int:
    """Convert quarters of a beat into ticks. The halves of a dotted beat are long and short."""
    beat, (whole, part) = beat_of(metre), divmod(times, BEAT)
    return whole * beat + (beat * (0, 2, 4, 5)[part] // 6 if beat % 9 == 0 else beat * part // BEAT)


def empty_piece(plan: TunePlan) -> Piece:
    """Lay out the plan's bars, fermatas and repeat, with no notes."""
    metre, stanza = plan.metre, plan.stanza
    ends = list(accumulate(line.length for line in stanza.lines))
    closes = tuple(
        PhraseEnd(ticks_of(end - n.rest - n.lengths[-1], metre), ticks_of(end - n.rest, metre))
        for n, end in zip(stanza.lines, ends, strict=True)
    )
    repeats = (Repeat(0, ticks_of(ends[stanza.repeated - 1], metre)),) if stanza.repeated else ()
    pickup, length = ticks_of(_pickup(stanza), metre), ticks_of(ends[-1], metre)
    bars = regular_bars(metre, length, plan.key.signature, pickup, [r.end for r in repeats])
    return Piece(((),) * 4, plan.key, bars, closes, repeats)


class Planner:
    """Draws plans in the proportions of the `models`, which are Bach's."""

    def __init__(self, models: Sequence[TunePlan]) -> None:
        self._models = [model for model in models if _suits(model.compass, model.key.mode)]
        self._stanzas = [model.stanza for model in models if _is_regular(model.stanza)]
        self._metres = [model.metre for model in models if model.metre.count in (3, 4)]

    def plan(self, request: Request, random: np.random.Generator) -> TunePlan:
        if request.bars is not None and request.bars not in BARS:
            raise UserError(f"a chorale has {BARS[0]} to {BARS[-1]} bars, not {request.bars}")
        metre = request.metre or _pick(self._metres, random)
        if metre.beat < QUARTER // 2:
            raise UserError(
                f"the beats of {metre} are too short for a chorale; try {metre.count}/4"
            )
        key, final, compass = self._register(request, random)
        stanza = self._stanza(metre.length // beat_of(metre), request.bars, random)
        sources = _sources(stanza.lines)
        return TunePlan(
            key, final, compass, metre, stanza, sources, _climaxes(stanza, sources, random)
        )

    def _register(self, request: Request, random: np.random.Generator) -> tuple[Key, int, Compass]:
        """Draw a mode and a compass, and a key in which that compass can be sung."""
        mode = request.key.mode if request.key else request.mode
        if mode not in (None, *MODES):
            raise UserError(f"cantor does not compose in {mode}; name one of {', '.join(MODES)}")
        mode = mode or _pick(self._models, random).key.mode
        kin = [model for model in self._models if model.key.mode == mode]
        for _ in range(_TRIES // 10):
            model = _pick(kin, random)
            keys = [model.key, *(_pick(kin, random).key for _ in range(3))]
            for key in [request.key] if request.key else keys:
                if final := _final(key, model.compass):
                    return key, final, model.compass
        # Bach has few tunes in some modes. One of these compasses suits every tonic.
        key = request.key or kin[0].key
        compasses = map(Compass, (0, -2, -5), (12, 7, 5))
        return next((key, final, c) for c in compasses if (final := _final(key, c)))

    def _stanza(self, beats: int, bars: int | None, random: np.random.Generator) -> Stanza:
        like = {2: 4, 6: 3}.get(beats, beats)
        kin = [stanza for stanza in self._stanzas if stanza.beats == like]
        for _ in range(_TRIES if kin else 0):
            stanza = _pick(kin, random)._replace(beats=beats)
            stanza = _resized(stanza, bars, random) if bars else stanza
            lines = stanza.lines
            joins = lines[stanza.repeated].place == lines[0].place
            if joins and len(lines) > 1 and bars in (None, _bars(stanza)):
                return stanza
        return _even_stanza(beats, bars)
