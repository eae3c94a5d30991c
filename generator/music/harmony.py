"""Roman numerals in their local keys, and the cadence that ends each phrase."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

from generator.music.chords import SEVENTHS
from generator.music.grid import REST
from generator.music.key import Key
from generator.music.modulation import leads_to, local_keys
from generator.music.piece import SOPRANO, PhraseEnd, Piece, remembered
from generator.music.slices import Slices, slice_piece
from generator.music.sonority import QUALITIES, Sonority, sonorities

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
_SCALES = {"major": {0, 2, 4, 5, 7, 9, 11}, "minor": {0, 2, 3, 5, 7, 8, 10}}
_SIGNS = {
    "diminished": "°", "augmented": "+", "half-diminished seventh": "ø", "diminished seventh": "°",
}  # fmt: skip
_FIGURES = {3: ("", "6", "64"), 4: ("7", "65", "43", "42")}
CADENCES = {
    "perfect authentic": "PAC", "imperfect authentic": "IAC", "half": "HC", "Phrygian": "PHC",
    "plagal": "PC", "deceptive": "DC", "other": "",
}  # fmt: skip


@dataclass(frozen=True, slots=True)
class Chord:
    """`root` is a pitch class; `target` is what a secondary dominant leads to, or ""."""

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
        return _FIGURES[len(self.pitch_classes)][self.inversion]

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
        return _numeral(self.root, self.quality, Key(key.tonic, mode), "") + self.figure

    @property
    def bass(self) -> int:
        return self.pitch_classes[self.inversion]

    @property
    def seventh(self) -> int | None:
        return self.pitch_classes[3] if self.quality in SEVENTHS else None

    @property
    def degree(self) -> int:
        """Semitones from the tonic up to the root."""
        return (self.root - self.key.pitch_class) % 12

    @property
    def pitch_classes(self) -> tuple[int, ...]:
        """Root, third, fifth and any seventh."""
        return tuple((self.root + interval) % 12 for interval in QUALITIES[self.quality][0])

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


def _rooted_by_spelling(chord: Sonority, slices: Slices) -> Sonority:
    """Chords of equal intervals have their root only in their spelling."""
    if chord.quality not in ("diminished seventh", "augmented"):
        return chord
    intervals = QUALITIES[chord.quality][0]
    rows = slice(chord.first, chord.last)
    pitches, spellings = slices.pitches[rows].ravel(), slices.spellings[rows].ravel()
    members = [
        (spelling, intervals.index((pitch - chord.root) % 12))
        for pitch, spelling in zip(pitches.tolist(), spellings.tolist(), strict=True)
        if pitch != REST and (pitch - chord.root) % 12 in intervals
    ]
    _, shift = (min if chord.quality == "augmented" else max)(members, default=(0, 0))
    root, inversion = chord.root + intervals[shift], chord.inversion - shift
    return chord._replace(root=root % 12, inversion=inversion % len(intervals))


def _target(chord: Sonority, following: Sonority | None, key: Key) -> str:
    """The degree that a chromatic chord is the dominant of."""
    degree = (chord.root - key.pitch_class) % 12
    notes = {(degree + interval) % 12 for interval in QUALITIES[chord.quality][0]}
    goal = (degree + (1 if "diminished" in chord.quality else 5)) % 12
    root = (key.pitch_class + goal) % 12
    if goal not in _TARGETS[key.mode] or not leads_to(chord, root):
        return ""
    arrives = following is not None and following.root == root
    if notes <= _SCALES[key.mode]:
        return _TARGETS[key.mode][goal] if arrives and chord.quality == "dominant seventh" else ""
    # The rising minor scale makes IV major and vi diminished without leaving the key.
    melodic = key.mode == "minor" and goal == 10 and not arrives
    return "" if melodic else _TARGETS[key.mode][goal]


def _numeral(root: int, quality: str, key: Key, target: str) -> str:
    numeral = _NUMERALS[key.mode][(root - key.pitch_class) % 12]
    if target:
        numeral = "VII" if "diminished" in quality else "V"
    has_minor_third = QUALITIES[quality][0][1] == 3
    return (numeral.lower() if has_minor_third else numeral) + _SIGNS.get(quality, "")


@remembered
def chords(piece: Piece) -> tuple[Chord, ...]:
    """The harmony as written, with gaps where all voices rest. A lone melody has none."""
    if sum(map(bool, piece.voices)) < 2:
        return ()
    slices = slice_piece(piece)
    found = [_rooted_by_spelling(chord, slices) for chord in sonorities(piece, slices)]
    keys = local_keys(found, slices, piece.key)
    ticks = [*slices.ticks.tolist(), piece.length]
    closes = {close.end for close in piece.phrase_ends} | {piece.length}
    named = []
    for chord, following, key in zip(found, [*found[1:], None], keys, strict=True):
        start, end = ticks[chord.first], ticks[chord.last]
        picardy = end in closes and (chord.root, chord.quality) == (key.pitch_class, "major")
        target = "" if picardy else _target(chord, following, key)
        numeral = _numeral(chord.root, chord.quality, key, target)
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
        fall = before.pitch_classes[before.inversion] - last.pitch_classes[last.inversion]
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
    top = piece.note_at(SOPRANO, close.end - 1)
    kind = _cadence_kind(before, last, top.pitch % 12 if top else None)
    return Cadence(close.start, close.end, last.key, kind)


def cadences(piece: Piece) -> list[Cadence]:
    """One for each phrase end."""
    harmony = chords(piece)
    return [
        _cadence(piece, harmony, close, phrase.start)
        for close, phrase in zip(piece.phrase_ends, piece.phrases, strict=True)
    ]
