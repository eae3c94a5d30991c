"""The melodies to learn from: a user's folder, or the chorales' own lines."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from generator.compose.crbm.upbeats import with_upbeat
from generator.errors import UserError
from generator.music.piece import VOICES, Piece
from generator.readers.corpus import Chorale, load_corpus
from generator.readers.formats.files import melody_files
from generator.readers.melody import read_melody

MOST_FILES, MOST_NOTES = 10_000, 500_000
MIDI = (".mid", ".midi", ".kar")
HELD_OUT_ONE_IN = 11  # shares no factor with the six movements of a suite

Melodies = dict[str, Piece]


def read_folder(folder: Path) -> Melodies:
    """Each file's melody, by file name. A file that cannot be read is named and left out."""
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
            tqdm.write(f"left out: {error}", file=sys.stderr)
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
    """The melodies for training, and those held out."""
    held_out = list(melodies)[HELD_OUT_ONE_IN - 1 :: HELD_OUT_ONE_IN]
    training = {name: piece for name, piece in melodies.items() if name not in held_out}
    return training, {name: melodies[name] for name in held_out}


def chorale_lines() -> tuple[Melodies, Melodies]:
    """Every voice of every chorale, split by tune as for the other models."""

    def lines(chorales: Iterable[Chorale]) -> Melodies:
        return {
            f"{chorale.name} {name}": replace(chorale.piece, voices=(voice,))
            for chorale in chorales
            for name, voice in zip(VOICES, chorale.piece.voices, strict=True)
        }

    corpus = load_corpus()
    return lines(corpus.training), lines(corpus.held_out)
