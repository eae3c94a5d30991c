"""Everything about a new melody but its pitches: a dance in two repeated parts.

It is made of periods. Each states the theme, travels to a key and closes there. The first period
is the first part, and the rest are the second. A long melody takes a new theme every three.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from random import Random

from generator.compose.crbm import progressions
from generator.compose.crbm.dances import Dance
from generator.compose.crbm.implied import Harmony, implied_harmony, pulse
from generator.compose.crbm.primer import prepared
from generator.compose.crbm.rhythm import choose_dance, closing_onsets, onsets, tempo_for
from generator.errors import UserError
from generator.music.key import Key
from generator.music.metre import QUARTER, regular_bars
from generator.music.piece import Note, PhraseEnd, Piece, Repeat
from generator.music.task import Request

# Keys that lie well on the cello, by their tonics' places on the line of fifths.
TONICS = {"major": (1, 0, 2, -1, -2, -3), "minor": (2, 0, 1, 3)}
MINOR_SHARE = 0.4
PERIODS, THEME_BARS, FEWEST_BARS, MOST_BARS = 3, 2, 2, 1000


@dataclass(frozen=True)
class Plan:
    """`piece` has the rhythm; only its first `given` notes, the primer's, have pitches.

    By the notes' indices: `models` says which earlier note each imitates, `cadences` are where a
    dominant resolves, and `closes` the notes that must be a key's tonic.
    """

    piece: Piece
    harmonies: list[Harmony]
    given: int
    models: dict[int, int]
    cadences: set[int]
    closes: set[int]


@dataclass
class _Bar:
    """`chords` are by the tick in the bar where each begins. `model` is a bar to imitate."""

    chords: dict[int, Harmony]
    onsets: list[int] = field(default_factory=list)
    model: int | None = None
    arrival: bool = False


def _key(request: Request, primer: Piece | None, random: Random) -> Key:
    if request.key:
        key = request.key
    elif primer:
        key = Key(primer.key.tonic, request.mode or ("minor" if primer.key.is_minor else "major"))
    else:
        mode = request.mode or ("minor" if random.random() < MINOR_SHARE else "major")
        key = Key(random.choice(TONICS.get(mode, (0,))), mode)
    if key.mode not in TONICS:
        raise UserError(f"crbm cannot write in {key}; name a major or a minor key")
    return key


def _period_lengths(dance: Dance, bars: int | None, primed: int) -> list[int]:
    """In bars, even where they can be. Whatever of a primer is more than a theme comes first."""
    notes, length = len(dance.rhythms[0]), dance.metre.length
    usual = 4 if notes > 13 or length > 5 * QUARTER else 6 if notes > 9 else 8
    extra = max(0, primed - THEME_BARS)
    if bars is None:
        return [usual] * PERIODS
    fewest = primed + FEWEST_BARS
    if not fewest <= bars <= MOST_BARS:
        raise UserError(f"this melody cannot have {bars} bars; ask for {fewest} to {MOST_BARS}")
    pairs, odd = divmod(bars - extra, 2)
    count = max(1, round(2 * pairs / usual))
    lengths = [2 * ((pairs + number) // count) for number in range(count)][::-1]
    return [*lengths[:-1], lengths[-1] + odd]


def _form(dance: Dance, key: Key, lengths: list[int], extra: int, random: Random) -> list[_Bar]:
    """The whole bars, after `extra` bars that are left to the primer."""
    metre, beat = dance.metre, pulse(dance.metre)
    beats = metre.length // beat
    places = [0, metre.length // 2] if beats % 2 == 0 and beats > 2 else [0]
    dominant_at = beat * ((beats + 1) // 2) if beats > 1 else metre.length // 3
    running = onsets(dance.rhythms[0])
    shares = [count**0.5 for count in dance.counts]
    closes = progressions.tour(key, len(lengths), random)
    home = start = closes[-1]
    bars = [_Bar({0: home}) for _ in range(extra)]
    for number, (length, close) in enumerate(zip(lengths, closes, strict=True)):
        if fresh := number % PERIODS == 0:
            theme = [onsets(rhythm) for rhythm in random.choices(dance.rhythms, shares, k=3)]
            opening = random.choice(progressions.OPENINGS)
            theme_at = len(bars) if number else 0
        body = (length - 2) * len(places)
        chords = progressions.period(home if close == home else start, close, opening, body, random)
        stated = -(-progressions.opening_length(body) // len(places))
        for index in range(length - 2):
            bar = _Bar(dict(zip(places, chords[index * len(places) :], strict=False)), running)
            if index < stated:
                bar.onsets = theme[(0, 1, 0, 2)[index]]
                bar.model = None if fresh or index >= THEME_BARS else theme_at + index
            elif index > stated:
                bar.model = len(bars) - 1
            bars.append(bar)
        split = max(tick for tick in running if tick <= dominant_at)
        bars.append(_Bar({0: chords[-2], split: chords[-1]}, running))
        if number in (0, len(lengths) - 1):
            arrival = closing_onsets(metre, metre.length - dance.pickup, random)
        else:
            arrival = [0, *(tick for tick in running if tick >= beat * (1 + (beats > 2)))]
        bars.append(_Bar({0: close}, arrival, arrival=True))
        start = close
    return bars


def make_plan(request: Request, dances: Sequence[Dance], primer: Piece | None = None) -> Plan:
    random = Random(request.seed)
    key = _key(request, primer, random)
    primer = primer and prepared(primer, key, request.metre)
    dance = choose_dance(dances, primer.metre if primer else request.metre, primer, random)
    if primer:
        dance = Dance(dance.metre, primer.pickup, dance.rhythms, dance.counts)
    metre, pickup = dance.metre, dance.pickup
    given = primer.voices[0] if primer else ()
    open_from = given[-1].end if given else 0
    primed = max(0, -(-(open_from - pickup) // metre.length))
    lengths = _period_lengths(dance, request.bars, primed)
    extra = max(0, primed - THEME_BARS)
    bars = _form(dance, key, lengths, extra, random)
    end, middle = len(bars) * metre.length, (extra + lengths[0]) * metre.length

    # The harmony under each onset, and the onset that it imitates.
    heard = implied_harmony(primer) if primer else []
    harmonies = {note.start: harmony for note, harmony in zip(given, heard, strict=True)}
    if pickup and not given:
        harmonies[0] = bars[0].chords[0]
    imitated: dict[int, int] = {}
    arrivals = []
    for number, bar in enumerate(bars):
        start = pickup + number * metre.length
        ticks = bar.onsets
        if bar.model is not None:
            source = pickup + bar.model * metre.length
            ticks = [t for t in range(metre.length) if t == 0 or source + t in harmonies]
            imitated |= {start + t: source + t for t in ticks if source + t in harmonies}
        for tick in ticks:
            if start + tick >= open_from:
                harmonies[start + tick] = bar.chords[max(t for t in bar.chords if t <= tick)]
        if bar.arrival:
            arrivals.append(start)
            if pickup and start + metre.length - pickup == middle < end:
                harmonies[middle] = bar.chords[0]

    starts = sorted(harmonies)
    index = {start: number for number, start in enumerate(starts)}
    spans = list(pairwise([*starts, end]))
    notes = (*given, *(Note(a, b - a, 0, 0) for a, b in spans[len(given) :]))
    lasts = {index[middle] - 1 if middle < end else len(notes) - 1, len(notes) - 1}
    phrase_ends = sorted({*lasts, *(index[start] for start in arrivals[1:-1])})
    piece = Piece(
        (notes,),
        key,
        regular_bars(metre, end, key.signature, pickup, [middle]),
        tuple(PhraseEnd(*spans[at], fermata=at == len(notes) - 1) for at in phrase_ends),
        (Repeat(0, middle), Repeat(middle, end)) if middle < end else (),
        tempo=tempo_for([note.duration for note in notes], metre),
    )
    cadences = {index[start] for start in arrivals}
    models = {index[tick]: index[source] for tick, source in imitated.items()}
    ordered = [harmonies[start] for start in starts]
    return Plan(piece, ordered, len(given), models, cadences, cadences | lasts)
