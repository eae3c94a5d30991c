"""Spelled pitch classes and keys.

A spelling is a place on the line of fifths: F is -1, C is 0, G is 1, F sharp 6, B flat -2.
"""

import re
from dataclasses import dataclass

_LETTERS = "FCGDAEB"
# How far each mode's signature lies from that of the major key on the same tonic.
MODES = {
    "lydian": 1, "major": 0, "mixolydian": -1, "dorian": -2,
    "minor": -3, "phrygian": -4, "locrian": -5,
}  # fmt: skip


def letter(spelling: int) -> str:
    return _LETTERS[(spelling + 1) % 7]


def alteration(spelling: int) -> int:
    """Sharps as a positive count, flats as a negative one."""
    return (spelling + 1) // 7


def spelling_of(step: str, alter: int = 0) -> int:
    return _LETTERS.index(step.upper()) - 1 + 7 * alter


def pitch_class(spelling: int) -> int:
    return spelling * 7 % 12


def spelling_name(spelling: int) -> str:
    alter = alteration(spelling)
    return letter(spelling) + ("♯" * alter or "♭" * -alter)


def printable(signature: int) -> int:
    """Return the signature or, past seven sharps or flats, the one that sounds the same."""
    return signature if abs(signature) <= 7 else (signature + 6) % 12 - 6


@dataclass(frozen=True, slots=True)
class Key:
    tonic: int
    mode: str = "major"

    @property
    def signature(self) -> int:
        return self.tonic + MODES[self.mode]

    @property
    def pitch_class(self) -> int:
        return pitch_class(self.tonic)

    @property
    def is_minor(self) -> bool:
        """Whether the third above the tonic is minor."""
        return MODES[self.mode] <= -2

    @property
    def is_modal(self) -> bool:
        return self.mode not in ("major", "minor")

    @property
    def scale(self) -> set[int]:
        """The seven pitch classes of the signature."""
        return {pitch_class(self.signature + fifths) for fifths in range(-1, 6)}

    def __str__(self) -> str:
        return f"{spelling_name(self.tonic)} {self.mode}"

    @classmethod
    def parse(cls, text: str) -> "Key":
        """Read "G", "Bb major", "f# minor", "Am", "E-flat" or "D dorian"; a lone "g" is minor."""
        found = re.fullmatch(
            r"([a-g])[\s-]*(#|♯|sharp|b|♭|flat)?[\s_:-]*([a-z]*)", text.strip(), re.IGNORECASE
        )
        if found:
            step, sign, word = found[1], (found[2] or "").lower(), found[3]
            word = word or ("minor" if step.islower() else "major")
            word = {"m": "minor", "M": "major"}.get(word, word).lower()
            word = {"ionian": "major", "aeolian": "minor"}.get(word, word)
            alter = 1 if sign in ("#", "♯", "sharp") else -1 if sign else 0
            for mode in MODES:
                if len(word) >= 3 and mode.startswith(word):
                    key = cls(spelling_of(step, alter), mode)
                    if abs(key.signature) > 7:
                        twin = cls(key.tonic - 12 * (1 if key.signature > 0 else -1), mode)
                        raise ValueError(f"{key} has no key signature; write {twin}")
                    return key
        raise ValueError(f"{text!r} is not a key; write one like 'G', 'Bb major' or 'F# minor'")
