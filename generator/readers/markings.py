"""A score's directions as a piece's chord labels, dynamics and texts above the staff."""

import re
from collections.abc import Iterable

from generator.music.metre import QUARTER
from generator.music.piece import ChordLabel, Dynamic, StaffText
from generator.readers.layout import PlacedDirection

LONGEST_STAFF_TEXT = 30
# The form, the pace and the manner hold in any setting. Other text may be about the old harmony.
_FOR_SINGERS = re.compile(
    r"(?i)\b(refrain|chorus|verses?|stanzas?|bridge|antiphon|last time|kehrvers|strophe|couplet"
    r"|rit|ritard\w*|riten\w*|rall\w*|accel\w*|tempo|ad lib\w*|mosso|slow\w*|fast\w*|broad\w*"
    r"|largo|lento|adagio|andant\w+|moderat\w+|allegr\w+|vivace|maestoso"
    r"|(de)?cresc\w*|dimin\w*do|dim(?=\.)|dolce|legato|gently|softly)\b"
)


def chord_labels(directions: Iterable[PlacedDirection], length: int) -> tuple[ChordLabel, ...]:
    """Keep one label of each kind at a tick: that of the first staff to have one."""
    labels: dict[tuple[int, str], ChordLabel] = {}
    for tick, kind, text in directions:
        if kind in ("symbol", "numeral", "figures") and tick < length:
            labels.setdefault((tick, kind), ChordLabel(tick, text, kind))
    return tuple(label for _, label in sorted(labels.items()))


def dynamics(directions: Iterable[PlacedDirection], length: int) -> tuple[Dynamic, ...]:
    """Keep one sign at a tick and one hairpin at a time, since staves repeat each other's."""
    signs: dict[int, Dynamic] = {}
    hairpins: list[Dynamic] = []
    opened: tuple[int, str] | None = None
    # At one tick, the end of a hairpin comes before the start of the next.
    for tick, kind, text in sorted(directions, key=lambda placed: (placed.tick, bool(placed.text))):
        if kind == "dynamic" and tick < length:
            signs.setdefault(tick, Dynamic(tick, tick, text))
        if opened and kind in ("dynamic", "hairpin") and tick > opened[0]:
            hairpins.append(Dynamic(opened[0], min(tick, length), opened[1]))
            opened = None
        if kind == "hairpin" and text and not opened and tick < length:
            opened = tick, text
    if opened:
        hairpins.append(Dynamic(opened[0], min(opened[0] + QUARTER, length), opened[1]))
    return tuple(sorted([*signs.values(), *hairpins]))


def staff_texts(directions: Iterable[PlacedDirection], length: int) -> tuple[StaffText, ...]:
    """Keep the short texts that speak to the singers, each once at its tick."""
    texts = (
        StaffText(min(max(tick, 0), length - 1), text)
        for tick, kind, text in directions
        if kind == "words" and len(text) <= LONGEST_STAFF_TEXT and _FOR_SINGERS.search(text)
    )
    return tuple(sorted(set(texts)))
