"""Roman numerals, such as "ii65", "V7/V", "bVI" or "G: N6", in any mode.

Case gives the triad: capitals for major and small letters for minor. In minor, VI and VII stand
on the natural degrees, and vi and vii on the raised ones.
"""

import re

from generator.music.chords.qualities import (
    SHARP,
    SPELLED,
    ChordTones,
    plain_signs,
    scale_note,
    stacked,
)
from generator.music.key import Key

ROMAN = ("I", "II", "III", "IV", "V", "VI", "VII")
# The figures of each inversion of a triad and of a seventh chord.
INVERSIONS = {3: ("", "6", "64"), 4: ("7", "65", "43", "42")}
# The intervals of each augmented sixth chord from the tonic, with its bass first.
AUGMENTED_SIXTHS = {"It": (-4, 6, 0), "Fr": (-4, 6, 0, 2), "Ger": (-4, 6, 0, -3)}

_LONG_FIGURES = {
    "53": "", "5": "", "63": "6", "753": "7", "73": "7", "653": "65", "643": "43", "642": "42",
    "2": "42", "a": "", "b": "6", "c": "64", "7a": "7", "7b": "65", "7c": "43", "7d": "42",
}  # fmt: skip
_DEGREE = r"([#b]?)(VII|VI|V|IV|III|II|I|vii|vi|v|iv|iii|ii|i)"
_NUMERAL = re.compile(
    _DEGREE + r"(o|0|dim|ø|\+|aug|)(M|maj|Δ|b(?=7)|d(?=\d)|)(7?(?:b?9|11|13)|\d*[a-d]?)(sus[24]?|)"
)
_SIGNS = {"o": "diminished", "0": "diminished", "dim": "diminished", "ø": "diminished"} | {
    "+": "augmented",
    "aug": "augmented",
}


def _diatonic_triad(root: int, key: Key) -> tuple[int, ...]:
    return tuple(scale_note(root, degree, key.signature) - root for degree in (1, 3, 5))


def _root(sign: str, numeral: str, triad: str, key: Key) -> int:
    """Spell a numeral's root. A flat counts from the major scale, so bVII is the same in minor."""
    degree = ROMAN.index(numeral.upper()) + 1
    own, major = (scale_note(key.tonic, degree, fifths) for fifths in (key.signature, key.tonic))
    if sign:
        return major - SHARP if sign == "b" else own + SHARP
    movable = degree >= 6 and key.signature < key.tonic
    if not movable or _diatonic_triad(own, key) == SPELLED[triad]:
        return own
    return major - SHARP if numeral.isupper() else major


def _seventh(root: int, triad: str, sign: str, mark: str, key: Key) -> int:
    """Return the seventh's interval: the key's own over a triad of the key, else a minor one."""
    if mark:
        return -2 if mark in ("b", "d") else 5
    if triad == "diminished" and sign:
        return -2 if sign == "ø" else -9
    of_the_key = _diatonic_triad(root, key) == SPELLED[triad] and root != key.tonic + 1
    return scale_note(root, 7, key.signature) - root if of_the_key or triad == "diminished" else -2


def _chord(text: str, key: Key) -> ChordTones | None:
    """Read a numeral that has no key prefix and no secondary function."""
    if found := re.fullmatch(r"(It|Fr|Ger|Gr)\.?\+?(6|43|65|)", text):
        nation = found[1].replace("Gr", "Ger")
        notes = tuple(key.tonic + interval for interval in AUGMENTED_SIXTHS[nation])
        return ChordTones(notes, notes, None, notes[0])
    text = re.sub(r"^N(6|53|5|64)?$", lambda n: f"bII{n[1] or 6}", text)
    text = re.sub(r"^(?i:cad)\.?(64)?$", "i64" if key.is_minor else "I64", text)
    if not (found := _NUMERAL.fullmatch(re.sub(r"(?<=[IViv])5?4$", "sus4", text))):
        return None
    flat, numeral, sign, mark, figures, suspended = found.groups()
    triad = _SIGNS.get(sign, "major" if numeral.isupper() else "minor")
    root = _root(flat, numeral, triad, key)
    if triad == "minor" and root == key.tonic + 5:
        triad = "diminished"  # the leading note's circle is often left out
    intervals = dict(zip((1, 3, 5), SPELLED[triad], strict=True))
    if extension := re.fullmatch(r"7?(b?)(9|11|13)", figures):
        degree, figures = int(extension[2]), "7"
        signature = root - 4 if extension[1] else key.signature
        intervals[degree] = scale_note(root, degree, signature) - root
    figures = _LONG_FIGURES.get(figures, figures)
    if sign == "ø":
        figures = figures or "7"
    size = next((size for size, known in INVERSIONS.items() if figures in known), None)
    if size is None:
        return None
    if size == 4:
        intervals[7] = _seventh(root, triad, sign, mark, key)
    bass = root + intervals[1 + 2 * INVERSIONS[size].index(figures)]
    if suspended:
        del intervals[3]
        intervals |= {2: 2} if suspended == "sus2" else {4: -1}
    return stacked(root, intervals, bass)


def parse_numeral(text: str, key: Key) -> tuple[ChordTones, Key]:
    """Read a numeral in `key`, or in the key that it names, and return that key with its notes.

    Raise ValueError if the text is not understood.
    """
    prefix, _, plain = plain_signs(text).rpartition(":")
    key = local = Key.parse(prefix) if prefix else key
    plain = re.sub(r"(?<=\d)/(?=\d)|[\s()]", "", plain).replace("/o", "ø")
    chord, *targets = plain.split("/")
    for target in reversed(targets):
        if not (tonic := _chord(target, local)) or tonic.root is None:
            break
        local = Key(tonic.root, "major" if tonic.root + 4 in tonic.spellings else "minor")
    else:
        if tones := _chord(chord, local):
            return tones, key
    raise ValueError(f"{text!r} is not a Roman numeral; write one like 'IV', 'ii65' or 'V7/V'")
