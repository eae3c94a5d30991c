"""The analysis as text: by bar for a terminal, by tick for a score, and as RomanText.

RomanText is the format of Tymoczko, Gotham, Cuthbert and Ariza, "The RomanText Format"
(ISMIR 2019), which music21 reads.
"""

from collections import defaultdict
from collections.abc import Callable

from generator.music.chords import parse_numeral
from generator.music.chords.qualities import SHARP, SPELLED, scale_note
from generator.music.harmony import Chord, chords
from generator.music.key import Key, spelling_name
from generator.music.metre import Metre
from generator.music.piece import Piece

_PLAIN_SIGNS = str.maketrans({"♯": "#", "♭": "b", "°": "o"})


def key_letter(key: Key) -> str:
    """Name a key as analysts do: "E♭" for E flat major, and "c" for C minor."""
    name = spelling_name(key.tonic)
    return name.lower() if key.is_minor else name


def _with_keys(piece: Piece, label: Callable[[Chord], str]) -> list[tuple[int, str]]:
    found = chords(piece)
    keys = [None, *(chord.key for chord in found)]
    return [
        (chord.start, f"{key_letter(chord.key)}: " * (chord.key != before) + label(chord))
        for before, chord in zip(keys, found, strict=False)
    ]


def numerals(piece: Piece) -> list[tuple[int, str]]:
    """List each chord's tick and numeral, with the key wherever it changes, as in "G: V65"."""
    return _with_keys(piece, lambda chord: chord.label)


def _by_bar(piece: Piece, labels: list[tuple[int, str]]) -> dict[int, list[tuple[float, str]]]:
    bars = defaultdict(list)
    for tick, text in labels:
        bar, beat = piece.place(tick)
        bars[bar].append((beat, text))
    return bars


def numerals_by_bar(piece: Piece) -> list[str]:
    """Write a line for each bar in which a chord begins, such as "bar 2: I6  ii65  V  V7"."""
    bars = _by_bar(piece, numerals(piece))
    return [f"bar {bar}: {'  '.join(text for _, text in found)}" for bar, found in bars.items()]


def _time_signatures(piece: Piece) -> dict[int, str]:
    """Give each bar number a metre with the bar's own beats, even if it is unmetred or overfull."""
    signatures = {}
    for number, bar in zip(piece.bar_numbers, piece.bars, strict=True):
        metre = bar.metre or Metre(1, 4)
        beats = max(int(piece.place(bar.end - 1)[1]), metre.length // metre.beat)
        count = beats * (3 if metre.is_compound else 1)
        # Unless it is told otherwise, music21 counts 3/8 in one and 6/4 in two.
        simple = not metre.is_compound and count % 3 == 0 and (count > 3 or metre.unit >= 8)
        signatures[number] = "slow " * simple + f"{count}/{metre.unit}"
    return signatures


def romantext_label(chord: Chord) -> str:
    """Write a numeral in plain signs. music21 takes a seventh from the key unless it is altered."""
    if chord.target or chord.seventh is None or "diminished" in chord.quality:
        return chord.label.translate(_PLAIN_SIGNS)
    root = parse_numeral(chord.label, chord.key)[0].spellings[0]
    seventh = root + SPELLED[chord.quality][3]
    sharps = (seventh - scale_note(root, 7, chord.key.signature)) // SHARP
    numeral = chord.numeral.rstrip("Md") + "d" * (
        sharps < 0 and chord.quality == "dominant seventh"
    )
    raised = f"[{'#' * sharps}7]" if sharps > 0 else ""
    return f"{numeral}{chord.figure}{raised}".translate(_PLAIN_SIGNS)


def to_romantext(piece: Piece) -> str:
    """Write the analysis as RomanText, with the bars as written and repeats folded."""
    title = " ".join(piece.title.split())
    lines = [f"Title: {title}"] * bool(title) + ["Analyst: Fermata", ""]
    bars, current = _by_bar(piece, _with_keys(piece, romantext_label)), ""
    for number, signature in _time_signatures(piece).items():
        if signature != current:
            lines.append(f"Time Signature: {(current := signature)}")
        if found := bars.get(number):
            words = (f"b{round(beat, 3):g} {text.translate(_PLAIN_SIGNS)}" for beat, text in found)
            lines.append(f"m{number} {' '.join(words)}")
    return "\n".join(lines) + "\n"
