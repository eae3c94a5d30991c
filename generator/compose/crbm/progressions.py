"""The keys and chords of a Baroque dance, from a few stock patterns. Degrees count from 0."""

from random import Random

from generator.compose.crbm.implied import DOMINANT, Harmony
from generator.music.key import Key

SUBTONIC = 7  # the major chord on a minor key's unraised seventh

OPENINGS = ((0, 3, 4, 0), (0, 1, 4, 0), (0, 4, 4, 0), (0, 3, 6, 0), (0, 5, 4, 0))
# Roads to a cadence, in major and in minor. Each ends on the chord before the dominant, and
# a short period takes only the end of it.
ROADS = (
    ((0, 3, 6, 2, 5, 1), (0, 4, 5, 2, 3, 0, 3), (4, 0, 4, 0, 5, 1), (5, 1, 4, 0, 3)),
    ((0, 3, SUBTONIC, 2, 5, 1), (0, SUBTONIC, 5, 4, 0, 3), (4, 0, 4, 0, 5, 3), (5, 1, 4, 0, 3)),
)
# The keys to visit, as semitones above the tonic and whether they are minor: first and second.
VISITS = (
    (((7, 0),), ((9, 1), (9, 1), (2, 1))),
    (((3, 0), (3, 0), (7, 1)), ((5, 1), (7, 1))),
)


def tour(key: Key, periods: int, random: Random) -> list[Harmony]:
    """The chord that each period closes on: two near keys, then home, as often as it takes."""
    home = Harmony(key.pitch_class, int(key.is_minor), 0)
    closes: list[Harmony] = []
    while len(closes) < periods:
        first = random.choice(VISITS[home.minor][0])
        second = random.choice([visit for visit in VISITS[home.minor][1] if visit != first])
        closes += [Harmony((home.tonic + up) % 12, minor, 0) for up, minor in (first, second)]
        closes.append(home)
    return [*closes[: periods - 1], home]


def _chord(key: Harmony, degree: int) -> Harmony:
    if key.minor and degree in (2, SUBTONIC):  # these two are heard in the relative major
        return Harmony((key.tonic + 3) % 12, 0, 0 if degree == 2 else DOMINANT)
    return key._replace(degree=degree)


def opening_length(chords: int) -> int:
    """How many of a period's chords before its cadence state the theme."""
    return 4 if chords > 4 else min(chords, 3)


def period(
    start: Harmony, close: Harmony, opening: tuple[int, ...], chords: int, random: Random
) -> list[Harmony]:
    """`chords` chords from the key of `start` to that of `close`, and two for the cadence."""
    stated = opening_length(chords)
    theme = opening if stated == 4 else (0, DOMINANT, 0)[:stated]
    chords_before = [_chord(start, degree) for degree in theme]
    ways = [
        [_chord(close, road[index % len(road)]) for index in range(stated - chords - 1, 0)]
        for road in ROADS[close.minor]
    ]
    # A new key is entered through a chord that both keys have, or else through its dominant.
    shared = [_chord(start, degree).triad for degree in range(8 if start.minor else 7)]
    smooth = [way for way in ways if way[0].triad in shared or way[0].degree == DOMINANT]
    way = random.choice(smooth or [way for way in ways if way[0].degree == 0] or ways)
    if not smooth and stated > 2:
        chords_before[-1] = _chord(close, DOMINANT)
    return [*chords_before, *way, _chord(close, DOMINANT)]
