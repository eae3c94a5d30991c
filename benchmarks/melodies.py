"""How often the key, metre and phrase ends of a bare tune are found.

The truth comes from the folk songs, dances and chorales that ship with music21, and from the lines
of the hymns in a folder of Open Hymnal and freehymns ABC files. Tunes alternate between two halves:
`--fit` prints the weights for `estimation/metre.py` and `estimation/phrases.py` from one, and the
figures are measured on the other.

    python benchmarks/melodies.py [--hymns FOLDER] [--fit] [--count 4000]
"""

import argparse
import random
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from generator.errors import UserError
from generator.music.key import Key
from generator.music.metre import Bar
from generator.music.piece import Lyric, PhraseEnd, Piece
from generator.music.tonality import Clues, find_melody_key
from generator.readers.corpus import corpus_folder, load_corpus
from generator.readers.estimation import metre as metres
from generator.readers.estimation import phrases
from generator.readers.melody import read_melody


def _abc_tunes(folder: str, count: int, lines_are_phrases: bool) -> Iterator[Piece]:
    paths = sorted((corpus_folder().parent / folder).glob("*.abc"))
    texts = (path.read_text(errors="replace") for path in paths)
    tunes = [tune for text in texts for tune in re.split(r"(?m)^(?=X:)", text)[1:]]
    for tune in random.Random(0).sample(tunes, count):
        if lines_are_phrases:  # a fermata on each line's last note carries the truth through
            last_note = r"(?m)^(?!\w:)(.*?)([_=^]*[A-Ga-g][^A-Ga-g\n]*)$"
            tune = re.sub(last_note, r"\1H\2", tune)
        try:
            piece = read_melody(tune.encode()).piece
        except UserError:
            continue
        # The songs' K: names the tonic alone, and gives minor tunes their accidentals.
        yield replace(piece, key=Key(piece.bars[0].signature)) if lines_are_phrases else piece


def _hymns(folder: Path) -> Iterator[Piece]:
    """Read hymns with a fermata at the end of each line of verse, and none elsewhere.

    Open Hymnal states each poem's metre. freehymns has no words, but numbers the syllables of each
    line; those numbers are taken away.
    """
    for path in sorted(folder.rglob("*.abc")):
        piece = read_melody(path).piece
        notes = piece.voices[0]
        sung = [(i, w.text) for i, n in enumerate(notes) for w in n.lyrics if w.verse == 1]
        if stated := re.search(r"%OHMETRICAL([\d ]+)$", path.read_text("latin-1"), re.MULTILINE):
            *firsts, total = np.cumsum([int(count) for count in stated[1].split()] or [0])
            firsts = firsts if total == len(sung) else []
        else:
            firsts = [place for place, (_, text) in enumerate(sung) if re.fullmatch(r"\D1", text)][
                1:
            ]
            notes = tuple(replace(note, lyrics=()) for note in notes)
        if firsts:
            lasts = [notes[sung[first][0] - 1] for first in firsts]
            ends = tuple(PhraseEnd(note.start, note.end) for note in (*lasts, notes[-1]))
            yield replace(piece, voices=(notes,), phrase_ends=ends)


def collections(count: int, hymnal: Path | None) -> dict[str, list[Piece]]:
    chorales = {c.tune: replace(c.piece, voices=c.piece.voices[:1]) for c in load_corpus().chorales}
    hymns = list(_hymns(hymnal)) if hymnal else []
    worded = [any(note.lyrics for note in piece.voices[0]) for piece in hymns]
    return {
        "songs": list(_abc_tunes("essenFolksong", count, True)),
        "dances": list(_abc_tunes("oneills1850", count // 3, False)),
        "chorales": list(chorales.values()),
        "hymns with words": [piece for piece, has in zip(hymns, worded, strict=True) if has],
        "hymns without": [piece for piece, has in zip(hymns, worded, strict=True) if not has],
    }


def _is_regular(piece: Piece) -> bool:
    metre = piece.metre
    return metre in metres.CANDIDATES and all(
        bar.metre == metre and (bar.start - bar.offset - piece.pickup) % metre.length == 0
        for bar in piece.bars
    )


def _metre_choices(piece: Piece) -> tuple[np.ndarray, int]:
    """The traits of every metre and phase, and which of them is right."""
    notes = piece.voices[0]
    starts, traits = np.array([note.start for note in notes]), metres.note_traits(notes)
    rows: list[np.ndarray] = []
    for metre in metres.CANDIDATES:
        if metre == piece.metre:
            right = len(rows) + int(np.searchsorted(metres.phases(metre), piece.pickup))
        shape = metres.shape_traits(notes, metre)
        for levels in metres.note_levels(starts, metre):
            rows.append(np.r_[(traits.T @ np.eye(metres.LEVELS)[levels]).ravel(), shape])
    return np.array(rows), right


def _fit_choices(choices: np.ndarray, right: np.ndarray) -> np.ndarray:
    """A conditional logit: `choices` is shaped (cases, alternatives, traits)."""
    chosen = choices[np.arange(len(right)), right].sum(0)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = choices @ weights
        expected = np.tensordot(softmax(odds, 1), choices, 2)
        value = logsumexp(odds, 1).sum() - chosen @ weights + weights @ weights / 2
        return value, expected - chosen + weights

    return minimize(loss, np.zeros(choices.shape[2]), jac=True, method="L-BFGS-B").x.round(2)


def _true_ends(piece: Piece) -> np.ndarray:
    starts = {close.start for close in piece.fermatas}
    return np.array([note.start in starts for note in piece.voices[0]])


def _plainly_typed(piece: Piece, punctuated: bool) -> Piece:
    """Keep the first verse alone, as people type a tune for themselves: without capitals."""

    def typed(lyric: Lyric) -> Lyric:
        return lyric._replace(text=lyric.text.lower().rstrip("" if punctuated else ",.;:!?"))

    notes = (replace(n, lyrics=tuple(map(typed, n.lyrics[:1]))) for n in piece.voices[0])
    return replace(piece, voices=(tuple(notes),))


def fit(tunes: dict[str, list[Piece]]) -> None:
    regular = list(filter(_is_regular, tunes["songs"] + tunes["dances"] + tunes["chorales"]))
    rows, right = zip(*map(_metre_choices, regular), strict=True)
    weights = _fit_choices(np.array(rows), np.array(right))
    accents, shapes = np.split(weights, [-len(metres.SHAPES)])
    print("ACCENTS =", accents.reshape(-1, metres.LEVELS).tolist())
    print("SHAPES =", shapes.tolist())
    sung = tunes["songs"] + tunes["chorales"] + tunes["hymns with words"] + tunes["hymns without"]
    sung += [_plainly_typed(p, marks) for p in tunes["hymns with words"] for marks in (True, False)]
    traits = np.concatenate([phrases.ending_traits(piece)[:-1] for piece in sung])
    ends = np.concatenate([_true_ends(piece)[:-1] for piece in sung])
    print("WEIGHTS =", _fit_choices(np.stack([0 * traits, traits], 1), ends.astype(int)).tolist())


def _barring_found(piece: Piece) -> tuple[bool, bool]:
    """Exactly, and but for bars twice or half as long."""
    notes = piece.voices[0]
    metre, truth = metres.find_metre(notes, None), piece.metre
    assert truth
    first = metres.draw_bars(notes, metre, [Bar(0, piece.length, None)])[0]
    slip = -first.offset - piece.pickup
    shorter, longer = sorted((metre.length, truth.length))
    akin = metre == truth or (
        longer in (2 * shorter, 4 * shorter) and truth.count % 3 + metre.count % 3 > 1
    )
    return metre == truth and slip % longer == 0, akin and slip % shorter == 0


def measure(name: str, pieces: list[Piece]) -> None:
    barred = np.array([_barring_found(piece) for piece in pieces if _is_regular(piece)])
    exact, akin = barred.mean(0)
    print(f"{name}: bar lines of {len(barred)}: {exact:.0%} exact, {akin:.0%} or doubled or halved")
    if name == "dances":  # their files mark neither tonic nor phrases reliably
        return
    keys = [find_melody_key(piece.voices[0], Clues()) for piece in pieces]
    tonics = [key.pitch_class == p.key.pitch_class for key, p in zip(keys, pieces, strict=True)]
    hits = found = true = 0
    for piece in pieces:
        ends, truth = phrases.infer_ends(piece, phrases.PhraseSigns())[:-1], _true_ends(piece)[:-1]
        hits, found, true = hits + truth[ends].sum(), found + len(ends), true + truth.sum()
    print(f"{name}: tonic of {len(pieces)}: {np.mean(tonics):.0%}")
    print(f"{name}: inner phrase ends: precision {hits / found:.0%}, recall {hits / true:.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--count", type=int, default=4000, help="folk songs to read")
    parser.add_argument("--hymns", type=Path, help="a folder of hymns in ABC")
    arguments = parser.parse_args()
    tunes = collections(arguments.count, arguments.hymns)
    if arguments.fit:
        fit({name: pieces[::2] for name, pieces in tunes.items()})
    else:
        for name, pieces in tunes.items():
            if pieces:
                measure(name, pieces[1::2])


if __name__ == "__main__":
    main()
