"""The melodies to learn from: a user's folder, or the chorales' own lines."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from generator.compose.crbm.harmony import dance_beat
from generator.errors import UserError
from generator.music.metre import SIXTEENTH, regular_bars
from generator.music.piece import VOICES, Piece
from generator.readers.corpus import Chorale, load_corpus
from generator.readers.formats.files import melody_files
from generator.readers.melody import read_melody

MOST_FILES, MOST_NOTES = 10_000, 500_000
MIDI = (".mid", ".midi", ".kar")
HELD_OUT_ONE_IN = 11  # shares no factor with the six movements of a suite
DOUBT = 0.05  # how much better than a file's own bar lines others must fit

Melodies = dict[str, Piece]

logger = logging.getLogger(__name__)


def pitches_of(piece: Piece) -> np.ndarray:
    return np.array([note.pitch for note in piece.voices[0]])


def with_upbeat(piece: Piece, guessed: bool = False) -> Piece:
    """Bar the piece so that its long notes, and its low ones, fall on the strong beats.

    This puts back the upbeat that a MIDI file loses when it starts a bar on its first note. An
    upbeat that the piece has stands, unless it was `guessed` and may be a sarabande's first beat.
    """
    metre, notes = piece.metre, piece.voices[0]
    if metre is None or any(bar.metre != metre for bar in piece.bars):
        return piece
    # In three, a sarabande's long second beat would pass for the first, after an upbeat.
    in_three = metre.count % 3 == 0 and metre.unit < 8
    if piece.pickup and not (guessed and in_three and piece.pickup * 3 == metre.length):
        return piece
    starts, pitches = np.array([(note.start, note.pitch) for note in notes]).T
    lengths = np.log2(np.diff(starts, append=notes[-1].end))
    around = np.pad(pitches, 1, mode="edge")
    dips = (np.minimum(around[:-2], around[2:]) - pitches).clip(0, 7) / 7
    accents = (lengths - np.median(lengths)).clip(0, 3) ** 2 + 0.5 * dips + 0.1

    def fit(pickup: int) -> float:
        place = (starts - pickup) % metre.length
        strength = sum(
            place % level == 0 for level in (metre.length, metre.beat, dance_beat(metre), 12)
        )
        return float(accents @ strength) * (1 + DOUBT * (pickup == 0))

    longest = metre.beat - 1 if in_three else metre.length // 2
    pickup = max(range(0, min(longest, dance_beat(metre) * 2) + 1, SIXTEENTH), key=fit)
    if pickup == piece.pickup:
        return piece
    return replace(piece, bars=regular_bars(metre, piece.length, piece.key.signature, pickup))


def read_folder(folder: Path) -> Melodies:
    """Read each file's melody, by file name. A file that cannot be read is named and left out."""
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder; name one that holds melody files")
    paths = melody_files(folder)
    if len(paths) > MOST_FILES:
        raise UserError(f"{folder} holds over {MOST_FILES:,} melodies; name a smaller folder")
    melodies, notes = {}, 0
    for path in tqdm(paths, "reading", leave=False, disable=None):
        try:
            reading = read_melody(path)
        except UserError as error:
            logger.warning("left out: %s", error)
            continue
        piece = reading.piece
        if path.suffix.lower() in MIDI:
            piece = with_upbeat(piece, reading.upbeat_is_guessed)
        melodies[path.name] = piece
        notes += len(piece.voices[0])
        if notes > MOST_NOTES:
            raise UserError(f"{folder} holds over {MOST_NOTES:,} notes; name a smaller folder")
    if not melodies:
        raise UserError(
            f"{folder} holds no melody that can be read; "
            "name a folder of MIDI, MusicXML, ABC, kern or MEI files"
        )
    return melodies


def split(melodies: Mapping[str, Piece]) -> tuple[Melodies, Melodies]:
    """Divide the melodies into those for training and those held out."""
    held_out = list(melodies)[HELD_OUT_ONE_IN - 1 :: HELD_OUT_ONE_IN]
    training = {name: piece for name, piece in melodies.items() if name not in held_out}
    return training, {name: melodies[name] for name in held_out}


def chorale_lines(cache: Path | None = None) -> tuple[Melodies, Melodies]:
    """List every voice of every chorale, split by tune as for the other models."""

    def lines(chorales: Iterable[Chorale]) -> Melodies:
        return {
            f"{chorale.name} {name}": replace(chorale.piece, voices=(voice,))
            for chorale in chorales
            for name, voice in zip(VOICES, chorale.piece.voices, strict=True)
        }

    corpus = load_corpus(cache)
    return lines(corpus.training), lines(corpus.held_out)
