"""The one set of voice-leading rules: for `check`, the marks on a page, and the figures."""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

import numpy as np

from generator.music import motion
from generator.music.dissonance import ornamental_shapes
from generator.music.faults import KINDS, PARALLELS, Fault
from generator.music.grid import REST
from generator.music.harmony import Chord, chords
from generator.music.piece import BASS, SOPRANO, VOICES, Piece
from generator.music.slices import slice_piece, successions

__all__ = ["KINDS", "PARALLELS", "Fault", "find_faults", "find_parallels"]


class _Reading:
    """A piece's slices and the steps between them, with one method for each family of rules."""

    def __init__(self, piece: Piece) -> None:
        self.piece = piece
        self.slices = slice_piece(piece)
        self.sources, self.goals = successions(piece, self.slices)
        # Voice by voice, the pitches on each side of every step.
        self.before = self.slices.pitches[self.sources].T
        self.after = self.slices.pitches[self.goals].T
        self.closes = [self.slices.at(close.end - 1) for close in piece.phrase_ends]
        self.in_phrase = ~np.isin(self.sources, self.closes)
        self.voices = range(len(piece.voices))

    def fault(
        self, kind: str, voices: tuple[int, ...], source: int, goal: int, excuse: str = ""
    ) -> Fault:
        start, tick = self.slices.ticks[[source, goal]].tolist()
        return Fault(kind, voices, start, tick, *self.piece.place(tick), excuse)

    def steps(self, broken: np.ndarray) -> Iterator[tuple[int, int]]:
        return zip(self.sources[broken].tolist(), self.goals[broken].tolist(), strict=True)

    def moves(self, a: int, b: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        return self.before[a], self.before[b], self.after[a], self.after[b]

    def interval(self, row: int, a: int, b: int) -> str:
        pitches = self.slices.pitches[row]
        return "fifths" if (pitches[a] - pitches[b]) % 12 else "octaves"

    def anticipates(self, row: int, voices: tuple[int, ...]) -> bool:
        return bool(ornamental_shapes(self.piece)["anticipation"][row, voices].any())

    def parallels(self) -> Iterator[Fault]:
        for pair in combinations(self.voices, 2):
            for source, goal in self.steps(motion.parallel(*self.moves(*pair))):
                kind, excuse = f"parallel {self.interval(goal, *pair)}", ""
                if source in self.closes:
                    excuse = "between phrases"
                elif kind == "parallel fifths" and self.anticipates(goal, pair):
                    excuse = "made by an anticipation"
                yield self.fault(kind, pair, source, goal, excuse)

    def approaches(self) -> Iterator[Fault]:
        """The lesser ways of reaching a fifth or an octave."""
        for pair in combinations(self.voices, 2):
            for source, goal in self.steps(motion.contrary(*self.moves(*pair)) & self.in_phrase):
                yield self.fault(f"contrary {self.interval(goal, *pair)}", pair, source, goal)
        outer = (SOPRANO, BASS)
        for source, goal in self.steps(motion.hidden(*self.moves(*outer)) & self.in_phrase):
            # Moving within one chord hides nothing.
            notes = self.slices.pitches[[source, goal]] % 12
            if not set(notes[1, list(outer)]) <= set(notes[0]):
                yield self.fault(f"hidden {self.interval(goal, *outer)}", outer, source, goal)

    def stretches(self, kind: str, voices: tuple[int, ...], broken: np.ndarray) -> Iterator[Fault]:
        """One fault where each run of broken slices begins."""
        for row in np.flatnonzero(broken & ~np.append(False, broken[:-1])).tolist():
            yield self.fault(kind, voices, row, row)

    def layout(self) -> Iterator[Fault]:
        lines = self.slices.pitches.T
        for voice in self.voices:
            broken = motion.out_of_range(voice, lines[voice])
            yield from self.stretches("out of range", (voice,), broken)
        # Spacing is judged on the beats, so that a passing note neither makes nor ends a fault.
        beat = np.maximum.accumulate(np.arange(len(lines[0])) * (self.slices.phase == 0))
        for pair in pairwise(self.voices):
            upper, lower = lines[list(pair)]
            yield from self.stretches("crossing", pair, motion.crossed(upper, lower))
            if BASS not in pair:
                wide = motion.too_far_apart(upper, lower)[beat]
                yield from self.stretches("wide spacing", pair, wide)
            for step in self.steps(motion.overlapping(*self.moves(*pair)) & self.in_phrase):
                yield self.fault("overlap", pair, *step)

    def leaps(self) -> Iterator[Fault]:
        for voice in self.voices:
            before, after = self.before[voice], self.after[voice]
            spellings = self.slices.spellings[:, voice]
            fifths = spellings[self.goals] - spellings[self.sources]
            augmented = motion.augmented(before, after, fifths)
            for step in self.steps(augmented & self.in_phrase):
                yield self.fault("augmented interval", (voice,), *step)
            for step in self.steps(motion.awkward_leap(before, after) & self.in_phrase):
                yield self.fault("awkward leap", (voice,), *step)

    def holders(self, row: int, pitch_class: int | None) -> tuple[int, ...]:
        pitches = self.slices.pitches[row].tolist()
        return tuple(v for v, p in enumerate(pitches) if p != REST and p % 12 == pitch_class)

    def doubling(self, harmony: Sequence[Chord]) -> Iterator[Fault]:
        shapes = ornamental_shapes(self.piece)
        by_step = shapes["passing"] | shapes["neighbour"]
        fleeting = by_step & (self.slices.beats < 1)[:, None]
        for chord in harmony:
            row, last = self.slices.at(chord.start), self.slices.at(chord.end - 1)
            if self.slices.phase[row] != 0:
                continue
            doubled = tuple(
                v for v in self.holders(row, chord.leading_note) if not fleeting[row, v]
            )
            if len(doubled) > 1:
                yield self.fault("doubled leading note", doubled, row, row)
            pitches = self.slices.pitches[row : last + 1]
            bare = set(pitches.ravel() % 12) <= {chord.root, (chord.root + 7) % 12}
            if bare and (pitches != REST).all() and self.slices.beats[row : last + 1].sum() >= 1:
                yield self.fault("missing third", tuple(self.voices), row, row)

    def resolutions(self, harmony: Sequence[Chord]) -> Iterator[Fault]:
        for chord, following in pairwise(harmony):
            source, goal = self.slices.at(chord.end - 1), self.slices.at(following.start)
            if chord.root == following.root or goal != source + 1 or self.slices.opens_phrase[goal]:
                continue
            end = self.slices.at(following.end - 1) + 1
            before, heard = self.slices.pitches[source], self.slices.pitches[goal:end]
            moves = np.where(heard == REST, 0, heard - before).T.tolist()
            # On other degrees than these, a seventh is mostly the chance product of passing notes.
            essential = chord.leading_note is not None or chord.degree == 2
            if essential and set(chord.pitch_classes[3:]) - set(following.pitch_classes):
                for voice in self.holders(source, chord.pitch_classes[3]):
                    # Over a bass that rises to the third, V43 lets its seventh rise too.
                    allowed = {0, -1, -2, 1, 2} if chord.inversion == 2 else {0, -1, -2}
                    if not allowed & set(moves[voice]):
                        yield self.fault("unresolved seventh", (voice,), source, goal)
            if not chord.target and chord.leading_note == (following.root - 1) % 12:
                for voice in {SOPRANO, BASS} & set(self.holders(source, chord.leading_note)):
                    if min(map(abs, moves[voice])) > 2:
                        yield self.fault("unresolved leading note", (voice,), source, goal)


def _in_order(faults: list[Fault]) -> list[Fault]:
    return sorted(faults, key=lambda fault: (fault.tick, fault.voices, fault.kind, fault.start))


def find_parallels(piece: Piece) -> list[Fault]:
    """The parallel fifths and octaves alone, which is much quicker than `find_faults`."""
    return _in_order(list(_Reading(piece).parallels()))


def find_faults(piece: Piece) -> list[Fault]:
    """Every fault in order of time, each once however often it is repeated.

    After a phrase end the voices start afresh: only parallels count there, and as cautions.
    A lone melody is judged on its intervals.
    """
    reading = _Reading(piece)
    faults = [*reading.leaps()]
    if len(piece.voices) == len(VOICES):
        harmony = chords(piece)
        faults += [*reading.parallels(), *reading.approaches(), *reading.layout()]
        faults += [*reading.doubling(harmony), *reading.resolutions(harmony)]
    return _in_order(faults)
