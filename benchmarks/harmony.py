"""How often Fermata's Roman numerals agree with human analyses, and how many faults Bach earns.

    python -m benchmarks.harmony [ANALYSIS...]

music21 ships analyses of the first twenty chorales in Riemenschneider's order, from Dmitri
Tymoczko's collection. `fit_harmony.py` fits the analyser on the odd-numbered ones and others,
and never sees the even-numbered ones or their tunes. Further RomanText files may be named; each
needs a "BWV:" line.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from music21 import converter, roman

from generator.music.harmony import Chord, chords
from generator.music.metre import QUARTER
from generator.music.piece import BASS, Piece
from generator.music.rules import find_faults
from generator.readers.corpus import Chorale, corpus_folder, load_corpus

Reading = tuple[int, frozenset[int], int, tuple[int, bool]]  # root, notes, bass, key


def human_readings(path: Path, piece: Piece) -> dict[int, Reading]:
    """Read the analyst's chords by their ticks, or none if the editions are barred differently."""
    analysis = converter.parse(path, format="romantext", forceSource=True)
    numerals = list(analysis[roman.RomanNumeral])
    if numerals[-1].measureNumber != piece.bar_numbers[-1]:
        return {}
    bars = zip(piece.bar_numbers, piece.bars, strict=True)
    bar_starts = {number: bar.start - bar.offset for number, bar in bars}
    # Two of the analysed editions are in another key than the score.
    shift = piece.voices[BASS][0].pitch - numerals[0].bass().pitchClass
    return {
        bar_starts[numeral.measureNumber or 0] + round((numeral.beat - 1) * QUARTER): (
            (numeral.root().pitchClass + shift) % 12,
            frozenset((note + shift) % 12 for note in numeral.pitchClasses),
            (numeral.bass().pitchClass + shift) % 12,
            ((numeral.key.tonic.pitchClass + shift) % 12, numeral.key.mode == "minor"),
        )
        for numeral in numerals
    }


def our_reading(chord: Chord) -> Reading:
    notes = chord.pitch_classes
    key = (chord.key.pitch_class, chord.key.is_minor)
    return chord.root, frozenset(notes), notes[chord.inversion], key


def agreements(piece: Piece, human: dict[int, Reading]) -> Iterator[dict[str, bool]]:
    """Say what is agreed at each eighth note that both analyses cover."""
    for chord in chords(piece):
        for tick in range(chord.start, chord.end):
            begun = [start for start in human if start <= tick] if tick % 12 == 0 else []
            if begun:
                pairs = zip(our_reading(chord), human[max(begun)], strict=True)
                root, notes, bass, key = (ours == theirs for ours, theirs in pairs)
                chord_agreed = root and notes and bass
                yield {
                    "eighths": True,
                    "root": root,
                    "chord and inversion": chord_agreed,
                    "key": key,
                    "whole numeral": chord_agreed and key,
                }


def chorale_of(analysis: Path) -> Chorale | None:
    """Find the chorale that an analysis names. Its BWV 248(2).12 is the corpus's bwv248.12-2."""
    text = analysis.read_text(encoding="utf-8")
    number = re.sub(r"\((\d)\)(.*)", r"\2-\1", re.findall(r"BWV:\D*([\d.()-]+)", text)[0])
    return next((c for c in load_corpus().chorales if c.name == f"bwv{number}"), None)


def shipped_analyses() -> list[Path]:
    return sorted((corpus_folder() / "choraleAnalyses").glob("*.rntxt"))


def analysed_chorales(analyses: Iterable[Path]) -> list[tuple[Piece, dict[int, Reading]]]:
    found = [(path, chorale_of(path)) for path in analyses]
    return [(c.piece, human_readings(path, c.piece)) for path, c in found if c]


def report(name: str, chorales: list[tuple[Piece, dict[int, Reading]]]) -> None:
    counts: Counter[str] = Counter()
    for piece, human in chorales:
        for agreed in agreements(piece, human):
            counts.update(agreed)
    total = counts.pop("eighths")
    print(f"{name}: {sum(bool(human) for _, human in chorales)} chorales, {total} eighths")
    for measure, count in counts.items():
        print(f"  {measure}: {count / total:.1%}")


def report_faults() -> None:
    pieces = [chorale.piece for chorale in load_corpus().chorales]
    hundreds = sum(piece.length for piece in pieces) / QUARTER / 100
    print(f"faults in 100 beats of {len(pieces)} chorales")
    for name, strict in (("default", False), ("strict", True)):
        found = Counter(fault.severity for piece in pieces for fault in find_faults(piece, strict))
        errors, cautions = found["error"] / hundreds, found["caution"] / hundreds
        print(f"  {name}: {errors:.2f} errors, {cautions:.1f} cautions")


def main() -> None:
    shipped = analysed_chorales(shipped_analyses())
    report("odd (fitted on)", shipped[::2])
    report("even (not fitted on)", shipped[1::2])
    if named := analysed_chorales(map(Path, sys.argv[1:])):
        report("named", named)
    report_faults()


if __name__ == "__main__":
    main()
