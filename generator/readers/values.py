"""The values that every format writes: numbers, pitches, metres and tempi."""

import re
from fractions import Fraction

from generator.music.key import pitch_class, spelling_of
from generator.music.metre import Metre

MOST_DIGITS = 9  # in any number of a file


def whole_number(text: str) -> int:
    """Read a number of a file, or raise ValueError. Long ones would overflow or take ages."""
    if not re.fullmatch(rf"\s*[+-]?\d{{1,{MOST_DIGITS}}}\s*", text):
        raise ValueError(f"{text[:20]!r} is not a whole number of at most {MOST_DIGITS} digits")
    return int(text)


def decimal_number(text: str) -> Fraction:
    """Read a number that may have decimals, or raise ValueError."""
    found = re.fullmatch(
        rf"\s*([+-]?(?=\.?\d)\d{{0,{MOST_DIGITS}}}(\.\d{{0,12}})?)(?(2)\d*)\s*", text
    )
    if not found:
        raise ValueError(f"{text[:20]!r} is not a number of at most {MOST_DIGITS} digits")
    return Fraction(found[1])


def written_tempo(text: str | None, beat: Fraction | int = 1) -> float | None:
    """Turn beats a minute into quarters a minute. What is no number is no tempo."""
    found = re.fullmatch(r"\s*(\d{1,4}(\.\d{0,6})?)(?(2)\d*)\s*", text or "")
    return float(Fraction(found[1]) * beat) if found else None


def spelled_pitch(step: str, alter: int, octave: int) -> tuple[int, int]:
    """Return a written note's MIDI number and spelling."""
    return 12 * (octave + 1) + pitch_class(spelling_of(step)) + alter, spelling_of(step, alter)


def written_metre(count: str, unit: str) -> Metre | None:
    """Read a time signature whose count may be a sum, like 3+2; None if it cannot be printed."""
    beats = sum(int(number[:MOST_DIGITS]) for number in re.findall(r"\d+", count))
    known = unit.strip() in ("1", "2", "4", "8", "16", "32")
    return Metre(beats, int(unit)) if known and 0 < beats < 1000 else None


def transposition_fifths(semitones: int, steps: int) -> int:
    """Say how far an interval moves a spelling. Steps that cannot belong to it are ignored."""
    fifths = 7 * semitones - 12 * steps
    return fifths if abs(fifths) <= 12 else (7 * semitones + 6) % 12 - 6


def dotted(value: Fraction, dots: int) -> Fraction:
    return value * (2 - Fraction(1, 2 ** min(dots, 8)))


def signature_alter(step: str, signature: int) -> int:
    """Return the sharp or flat that a key signature gives to a letter."""
    return (signature + 5 - spelling_of(step)) // 7
