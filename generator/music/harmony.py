"""Roman numerals in their local keys, and the cadence that ends each phrase."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from generator.music import chord_finding, harmony_weights, key_finding
from generator.music.chord_finding import Sonority
from generator.music.chords import QUALITIES, SEVENTHS, members
from generator.music.chords.numerals import AUGMENTED_SIXTHS, INVERSIONS
from generator.music.crf import Model
from generator.music.grid import REST
from generator.music.key import Key
from generator.music.key_finding import leads_to
from generator.music.piece import PhraseEnd, Piece, remembered
from generator.music.progression import mask_of, masks
from generator.music.slices import Slices, slice_piece

# By semitones above the tonic. In minor, both forms of the sixth and seventh are plain degrees.
_NUMERALS = {
    "major": ("I", "♭II", "II", "♭III", "III", "IV", "♯IV", "V", "♭VI", "VI", "♭VII", "VII"),
    "minor": ("I", "♭II", "II", "III", "♯III", "IV", "♯IV", "V", "VI", "VI", "VII", "VII"),
}
# The chords that a secondary dominant can lead to.
_TARGETS = {
    "major": {7: "V", 9: "vi", 2: "ii", 5: "IV", 4: "iii"},
    "minor": {7: "V", 5: "iv", 3: "III", 8: "VI", 10: "VII"},
}
# The triads of a key by degree, the likeliest first.
_TRIADS = {
    "major": {0: ["major"], 7: ["major"], 5: ["major"], 2: ["minor"], 9: ["minor"], 4: ["minor"],
              11: ["diminished"]},
    "minor": {0: ["minor"], 7: ["major", "minor"], 5: ["minor"], 8: ["major"], 3: ["major"],
              2: ["diminished"], 10: ["major"], 11: ["diminished"]},
}  # fmt: skip
_SIGNS = {
    "diminished": "°", "augmented": "+", "half-diminished seventh": "ø", "diminished seventh": "°",
}  # fmt: skip
_AUGMENTED_SIXTH_FIGURES = {"It": "6", "Fr": "43", "Ger": "65"}
CADENCES = {
    "perfect authentic": "PAC", "imperfect authentic": "IAC", "half": "HC", "Phrygian": "PHC",
    "plagal": "PC", "deceptive": "DC", "other": "",
}  # fmt: skip


@dataclass(frozen=True, slots=True)
class Chord:
    """`root` is a pitch class; `target` is what a secondary dominant leads to, or "".

    An augmented sixth has the root and quality of the dominant seventh that it sounds like.
    """

    start: int
    end: int
    key: Key
    numeral: str
    target: str
    root: int
    quality: str
    inversion: int

    @property
    def figure(self) -> str:
        inversion = INVERSIONS[len(self.pitch_classes)][self.inversion]
        return _AUGMENTED_SIXTH_FIGURES.get(self.numeral, inversion)

    @property
    def label(self) -> str:
        """Such as "I", "iiø65" or "V42/IV"."""
        return self.numeral + self.figure + (self.target and f"/{self.target}")

    @property
    def full_label(self) -> str:
        return f"{self.label} in {self.key}"

    def label_in(self, key: Key) -> str:
        """Name the chord in another key than the analysis gave it, with no secondary function."""
        mode = "minor" if key.is_minor else "major"
        return numeral_of(self.root, self.quality, Key(key.tonic, mode)) + self.figure

    @property
    def bass(self) -> int:
        return self.pitch_classes[self.inversion]

    @property
    def seventh(self) -> int | None:
        has_seventh = self.quality in SEVENTHS and self.numeral not in AUGMENTED_SIXTHS
        return self.pitch_classes[3] if has_seventh else None

    @property
    def degree(self) -> int:
        """Semitones from the tonic up to the root."""
        return (self.root - self.key.pitch_class) % 12

    @property
    def pitch_classes(self) -> tuple[int, ...]:
        """Root, third, fifth and any seventh."""
        return members(self.root, self.quality)

    @property
    def leading_note(self) -> int | None:
        """The pitch class that wants to rise, if this is a dominant of any key."""
        member = {"V": 1, "vii°": 0, "viiø": 0}.get(self.numeral)
        return None if member is None else self.pitch_classes[member]


@dataclass(frozen=True, slots=True)
class Cadence:
    """`start` and `end` are the phrase end's; `kind` is one of `CADENCES`."""

    start: int
    end: int
    key: Key
    kind: str

    @property
    def abbreviation(self) -> str:
        return CADENCES[self.kind]


@cache
def _models() -> tuple[Model, Model]:
    return (
        Model(harmony_weights.CHORDS, chord_finding.MOVES),
        Model(harmony_weights.KEYS, key_finding.MOVES),
    )


def _augmented_sixth(chord: Sonority, slices: Slices, heard: int, key: Key) -> str:
    """Name an augmented sixth on the key's sixth degree, which sounds like a seventh."""
    if mask_of((8, 6), key.pitch_class) & ~heard:
        return ""
    for row in range(chord.first, chord.last):
        sung = zip(slices.pitches[row].tolist(), slices.spellings[row].tolist(), strict=True)
        notes = [spelling - key.tonic for pitch, spelling in sorted(sung) if pitch != REST]
        for nation, intervals in AUGMENTED_SIXTHS.items():
            if notes[0] == intervals[0] and set(notes) == set(intervals):
                return nation
    return ""


def _completed(chord: Sonority, heard: int, key: Key) -> Sonority:
    """Take a chord of which only one or two notes sound for a triad of the key, if one has them."""
    notes = members(chord.root, chord.quality)
    heard &= mask_of(notes)
    if heard.bit_count() > 2:
        return chord
    bass, triads = notes[chord.inversion], _TRIADS[key.mode]
    roots = {(key.pitch_class + degree) % 12: qualities for degree, qualities in triads.items()}
    for root in sorted(roots, key=lambda root: (root != chord.root, root != bass)):
        for quality in roots[root]:
            triad = members(root, quality)
            if bass in triad and not heard & ~mask_of(triad):
                return chord._replace(root=root, quality=quality, inversion=triad.index(bass))
    return chord


def _target(chord: Sonority, following: Sonority | None, key: Key) -> str:
    """Name the degree that a chromatic chord is the dominant of."""
    root = (chord.root + (1 if "diminished" in chord.quality else 5)) % 12
    goal = (root - key.pitch_class) % 12
    if goal not in _TARGETS[key.mode] or not leads_to(chord, root):
        return ""
    arrives = following is not None and following.root == root
    if set(members(chord.root, chord.quality)) <= key.scale:
        return _TARGETS[key.mode][goal] if arrives and chord.quality == "dominant seventh" else ""
    # The rising minor scale makes IV major and vi diminished without leaving the key.
    melodic = key.mode == "minor" and goal == 10 and not arrives
    return "" if melodic else _TARGETS[key.mode][goal]


@cache
def numeral_of(root: int, quality: str, key: Key) -> str:
    """Name a chord in a major or minor key, without its figures, as `parse_numeral` reads it."""
    degree, notes = (root - key.pitch_class) % 12, members(root, quality)
    numeral, major_third = _NUMERALS[key.mode][degree], QUALITIES[quality][1] == 4
    if key.is_minor and degree > 7 and major_third == (degree % 2 == 1):
        numeral = "♭♯"[major_third] + numeral
    # A seventh is the key's own over a triad of the key, and otherwise minor, unless it is marked.
    major_seventh = degree != 7 and {*notes[:3], (root + 11) % 12} <= key.scale
    mark = {("major seventh", False): "M", ("dominant seventh", True): "d"}
    sign = _SIGNS.get(quality) or mark.get((quality, major_seventh), "")
    return (numeral if major_third else numeral.lower()) + sign


@remembered
def chords(piece: Piece) -> tuple[Chord, ...]:
    """Analyse the harmony as written, with gaps where all voices rest. A lone melody has none."""
    if sum(map(bool, piece.voices)) < 2:
        return ()
    slices, (chord_model, key_model) = slice_piece(piece), _models()
    likeliest = chord_model.posteriors(chord_finding.chord_chain(piece)).argmax(axis=1)
    found = chord_finding.sonorities(slices, likeliest.tolist())
    states = key_finding.lasting_keys(key_model.posteriors(key_finding.key_chain(piece, found)))
    keys = {state: key_finding.spelled_key(state, piece.key) for state in set(states)}
    heard = np.bitwise_or.reduceat(masks(slices.pitches), [chord.first for chord in found]).tolist()
    found = list(map(_completed, found, heard, (keys[state] for state in states)))
    ticks = [*slices.ticks.tolist(), piece.length]
    closes = {close.end for close in piece.phrase_ends} | {piece.length}
    named = []
    for chord, following, notes, state in zip(
        found, [*found[1:], None], heard, states, strict=True
    ):
        start, end, key = ticks[chord.first], ticks[chord.last], keys[state]
        numeral, target = _augmented_sixth(chord, slices, notes, key), ""
        picardy = end in closes and (chord.root, chord.quality) == (key.pitch_class, "major")
        if numeral:
            sixth_degree = (key.pitch_class + 8) % 12
            chord = chord._replace(root=sixth_degree, quality="dominant seventh", inversion=0)
        elif not picardy and (target := _target(chord, following, key)):
            numeral = f"vii{_SIGNS[chord.quality]}" if "diminished" in chord.quality else "V"
        numeral = numeral or numeral_of(chord.root, chord.quality, key)
        named.append(
            Chord(start, end, key, numeral, target, chord.root, chord.quality, chord.inversion)
        )
    return tuple(named)


def last_two_chords(phrase: Sequence[Chord]) -> tuple[Chord, Chord]:
    """Return the chord that leads to the last one, and the last; both the same if none does."""
    last = phrase[-1]
    return next((chord for chord in reversed(phrase) if chord.root != last.root), last), last


def _is_plagal(before: Chord, tonic: int) -> bool:
    """Tell IV, or ii over the fourth or sixth degree, which is IV with an added sixth."""
    root, bass = (before.root - tonic) % 12, (before.bass - tonic) % 12
    return root == 5 or (root == 2 and bass != 2)


def approaches_final(before: Chord, key: Key) -> bool:
    """Tell whether a chord can lead to the last tonic chord of a piece in a key or a mode."""
    root = (before.root - key.pitch_class) % 12
    # Modes also close from the step below the final, and the Phrygian from the step above.
    modal = {"dorian": (10,), "mixolydian": (10,), "phrygian": (10, 1), "lydian": (2, 11)}
    dominant = root == 7 or (root == 11 and "diminished" in before.quality)
    # Over the fifth degree, iii is the dominant with a sixth in place of its fifth.
    dominant |= (
        before.inversion == 1
        and before.pitch_classes[1:] == members(key.pitch_class + 7, "major")[:2]
    )
    phrygian = key.is_minor and root == 10 and before.quality.startswith("minor")
    usual = dominant or phrygian or _is_plagal(before, key.pitch_class)
    return usual or root in modal.get(key.mode, ())


def _cadence_kind(before: Chord, last: Chord, top: int | None) -> str:
    approach = (before.root - last.key.pitch_class) % 12
    dominant = before.leading_note is not None and approach in (7, 11)
    dominant |= approach == 7 and before.quality == "major"
    consonant = last.quality in ("major", "minor")
    if last.degree == 0 and consonant and dominant:
        rooted = approach == 7 and before.inversion == last.inversion == 0
        return "perfect authentic" if rooted and top == last.root else "imperfect authentic"
    if last.degree == 0 and consonant and _is_plagal(before, last.root):
        return "plagal"
    if last.degree == 7 and last.quality in ("major", "dominant seventh"):
        fall = before.bass - last.bass
        return "Phrygian" if fall % 12 == 1 and last.inversion == 0 else "half"
    if dominant and approach == 7 and last.degree not in (0, 7):
        return "deceptive"
    return "other"


def _cadence(piece: Piece, harmony: Sequence[Chord], close: PhraseEnd, opening: int) -> Cadence:
    first, stop = (bisect_left(harmony, t, key=lambda c: c.start) for t in (opening, close.end))
    phrase = harmony[first:stop]
    if not phrase:
        return Cadence(close.start, close.end, piece.key, "other")
    before, last = last_two_chords(phrase)
    top = piece.note_at(next(v for v, notes in enumerate(piece.voices) if notes), close.end - 1)
    kind = _cadence_kind(before, last, top.pitch % 12 if top else None)
    return Cadence(close.start, close.end, last.key, kind)


def cadences(piece: Piece) -> list[Cadence]:
    """Name the cadence at each phrase end."""
    harmony = chords(piece)
    return [
        _cadence(piece, harmony, close, phrase.start)
        for close, phrase in zip(piece.phrase_ends, piece.phrases, strict=True)
    ]
