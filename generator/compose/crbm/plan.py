"""Everything about a new melody but its pitches: a dance in two repeated parts.

It is made of periods. Each states the theme, travels to a key and closes there. The first period
is the first part, and the rest are the second. A long melody has a new theme every three.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from random import Random

from generator.compose.crbm.harmony import (
    OPENINGS,
    LocalChord,
    dance_beat,
    implied_harmony,
    key_scheme,
    opening_length,
    period_chords,
)
from generator.compose.crbm.rhythm import (
    RhythmTemplate,
    cadence_onsets,
    choose_template,
    closing_onsets,
    onsets,
    tempo_for,
)
from generator.compose.crbm.roles import HIGHEST, LOWEST
from generator.errors import UserError
from generator.music.key import Key
from generator.music.metre import QUARTER, Metre, regular_bars
from generator.music.piece import Note, PhraseEnd, Piece, Repeat
from generator.music.task import Request

# Keys that lie well on the cello, by their tonics' places on the line of fifths.
TONICS = {"major": (1, 0, 2, -1, -2, -3), "minor": (2, 0, 1, 3)}
MINOR_SHARE = 0.4
PERIOD_COUNTS = (2, 3, 3, 3, 4, 4)  # to draw from, where no length is asked for
USUAL_LENGTH = range(44 * QUARTER, 100 * QUARTER)  # of a whole melody as written
PERIODS_A_THEME, SHORTEST_PERIOD = 3, 4
THEME_BARS, FEWEST_BARS, MOST_BARS = 2, 2, 1000
MOST_PRIMER_NOTES, MOST_PRIMER_BARS = 1000, 250
CELLO_MIDDLE = 53


@dataclass(frozen=True)
class MelodyPlan:
    """`piece` has the rhythm; only its first `given` notes, the primer's, have pitches.

    By the notes' indices: `imitates` says which earlier note each imitates, `cadences` are where a
    dominant resolves, and `closes` the notes that must be a key's tonic.
    """

    piece: Piece
    harmonies: list[LocalChord]
    given: int
    imitates: dict[int, int]
    cadences: set[int]
    closes: set[int]


@dataclass
class _PlannedBar:
    """`chords` are by the tick in the bar where each begins. `model` is a bar to imitate."""

    chords: dict[int, LocalChord]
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


def _prepared(primer: Piece, key: Key, metre: Metre | None) -> Piece:
    """Move the primer's notes into `key` and onto the cello, and bar them anew in one metre."""
    notes = primer.voices[0]
    if not notes:
        raise UserError("the primer has no notes; give a few")
    if key.is_minor != primer.key.is_minor:
        raise UserError(
            f"the primer is in {primer.key} and cannot open a melody in {key}; "
            "leave out --key, or name a key of the same mode"
        )
    up = (key.pitch_class - primer.key.pitch_class) % 12
    low, high = min(note.pitch for note in notes), max(note.pitch for note in notes)
    shifts = [s for s in range(up - 120, 120, 12) if low + s >= LOWEST and high + s <= HIGHEST]
    if not shifts:
        raise UserError(f"in {key} the primer fits the cello in no octave; give a narrower one")
    shift = min(shifts, key=lambda s: abs((low + high) / 2 + s - CELLO_MIDDLE))

    own = primer.metre or Metre(4, 4)
    metre = metre or own
    first = primer.bars[primer.bar_index(notes[0].start)]
    pickup = -(notes[0].start - first.start + first.offset) % own.length % metre.length
    origin = notes[0].start
    if 2 * pickup > metre.length:  # so long an upbeat would leave no room for the last note
        origin, pickup = origin + pickup - metre.length, 0
    moved = [note.transposed(shift, key.tonic - primer.key.tonic) for note in notes]
    voice = tuple(replace(n, start=n.start - origin, lyrics=()) for n in moved)
    if len(voice) > MOST_PRIMER_NOTES or voice[-1].end > MOST_PRIMER_BARS * metre.length:
        raise UserError(
            f"the primer is over {MOST_PRIMER_NOTES} notes or {MOST_PRIMER_BARS} bars; "
            "give only its opening"
        )
    return Piece((voice,), key, regular_bars(metre, max(voice[-1].end, pickup), pickup=pickup))


def _period_lengths(
    template: RhythmTemplate, bars: int | None, primed: int, random: Random
) -> list[int]:
    """Choose each period's bars, even where they can be, after what a primer has beyond a theme."""
    notes, length = len(template.rhythms[0]), template.metre.length
    usual = 4 if notes > 13 or length > 5 * QUARTER else 6 if notes > 9 else 8
    extra = max(0, primed - THEME_BARS)
    if bars is None:
        # The first part keeps the usual length, and the second shortens or extends its periods.
        counts = [n for n in PERIOD_COUNTS if n * usual * length in USUAL_LENGTH] or [3]
        changes = random.choices((-2, 0, 2), k=random.choice(counts) - 1)
        return [usual, *(max(usual + change, SHORTEST_PERIOD) for change in changes)]
    fewest = primed + FEWEST_BARS
    if not fewest <= bars <= MOST_BARS:
        raise UserError(f"this melody cannot have {bars} bars; ask for {fewest} to {MOST_BARS}")
    pairs, odd = divmod(bars - extra, 2)
    count = max(1, round(2 * pairs / usual))
    lengths = [2 * ((pairs + number) // count) for number in range(count)][::-1]
    return [*lengths[:-1], lengths[-1] + odd]


def _form(
    template: RhythmTemplate, key: Key, lengths: list[int], extra: int, random: Random
) -> list[_PlannedBar]:
    """Plan the whole bars, after `extra` bars that are left to the primer."""
    metre, beat = template.metre, dance_beat(template.metre)
    beats = metre.length // beat
    places = [0, metre.length // 2] if beats % 2 == 0 and beats > 2 else [0]
    dominant_at = beat * ((beats + 1) // 2) if beats > 1 else metre.length // 3
    running = onsets(template.rhythms[0])
    shares = [count**0.5 for count in template.counts]
    closes = key_scheme(key, len(lengths), random)
    home = start = closes[-1]
    bars = [_PlannedBar({0: home}) for _ in range(extra)]
    for number, (length, close) in enumerate(zip(lengths, closes, strict=True)):
        if fresh := number == 0 or (number % PERIODS_A_THEME == 0 and number < len(lengths) - 1):
            theme = [onsets(rhythm) for rhythm in random.choices(template.rhythms, shares, k=3)]
            opening = random.choice(OPENINGS)
            theme_at = len(bars) if number else 0
        body = (length - 2) * len(places)
        chords = period_chords(home if close == home else start, close, opening, body, random)
        stated = -(-opening_length(body) // len(places))
        for index in range(length - 2):
            bar = _PlannedBar(
                dict(zip(places, chords[index * len(places) :], strict=False)), running
            )
            if index < stated:
                bar.onsets = theme[(0, 1, 0, 2)[index]]
                bar.model = None if fresh or index >= THEME_BARS else theme_at + index
            elif index > stated:
                bar.model = len(bars) - 1
            bars.append(bar)
        split = max(tick for tick in running if tick <= dominant_at)
        if number in (0, len(lengths) - 1):
            approach = cadence_onsets(running, split, random)
            arrival = closing_onsets(metre, metre.length - template.pickup, running, random)
        else:
            approach = running
            arrival = [0, *(tick for tick in running if tick >= beat * (1 + (beats > 2)))]
        bars.append(_PlannedBar({0: chords[-2], split: chords[-1]}, approach))
        bars.append(_PlannedBar({0: close}, arrival, arrival=True))
        start = close
    return bars


def make_plan(
    request: Request, templates: Sequence[RhythmTemplate], primer: Piece | None = None
) -> MelodyPlan:
    random = Random(request.seed)
    key = _key(request, primer, random)
    primer = primer and _prepared(primer, key, request.metre)
    template = choose_template(templates, primer.metre if primer else request.metre, primer, random)
    if primer:
        template = RhythmTemplate(template.metre, primer.pickup, template.rhythms, template.counts)
    metre, pickup = template.metre, template.pickup
    given = primer.voices[0] if primer else ()
    open_from = given[-1].end if given else 0
    primed = max(0, -(-(open_from - pickup) // metre.length))
    lengths = _period_lengths(template, request.bars, primed, random)
    extra = max(0, primed - THEME_BARS)
    bars = _form(template, key, lengths, extra, random)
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
    imitates = {index[tick]: index[source] for tick, source in imitated.items()}
    ordered = [harmonies[start] for start in starts]
    return MelodyPlan(piece, ordered, len(given), imitates, cadences, cadences | lasts)
