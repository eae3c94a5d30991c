"""Record a note bank from a SoundFont, with the installed FluidSynth."""

import argparse
import json
from pathlib import Path

from generator.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--out",
        type=Path,
        required=True,
        metavar="DIR",
        help="a new or empty folder, or an old bank",
    )
    add(
        "--soundfont",
        type=Path,
        metavar="FILE",
        help="an .sf2 or .sf3 file (default: FluidR3_GM.sf2)",
    )
    add("--program", default="piano", help="a General MIDI name or number from 0 (default: piano)")
    add("--lowest", type=int, default=21, metavar="PITCH", help="as a MIDI number (default: 21)")
    add("--highest", type=int, default=108, metavar="PITCH", help="as a MIDI number (default: 108)")
    add("--retune", action="store_true", help="bring notes that are out of tune to pitch")


def _old_bank(folder: Path) -> list[Path]:
    """List the files of the bank in `folder`, which must hold only what was recorded there."""
    from generator.render.bank import INDEX, note_digest

    files = [path for path in folder.iterdir() if path.name[0] != "."] if folder.exists() else []
    try:
        digests = json.loads((folder / INDEX).read_bytes())["digests"]
        recorded = {f"{pitch}.mp3": digest for pitch, digest in digests.items()}
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
        recorded = {}
    for path in sorted(files):
        if path.name == INDEX and recorded:
            continue
        if path.name not in recorded or note_digest(path.read_bytes()) != recorded[path.name]:
            raise UserError(
                f"{path} is not part of a note bank, or has changed since it was recorded; "
                "move it away, or give --out another folder"
            )
    return files


def run(arguments: argparse.Namespace) -> None:
    from generator.render.bank import Bank
    from generator.render.fluidsynth import find_soundfont
    from generator.render.instruments import program_of
    from generator.render.recording import make_bank

    pitches = range(arguments.lowest, arguments.highest + 1)
    if len(pitches) < 12 or pitches[0] < 0 or pitches[-1] > 127:
        raise UserError(
            "--lowest and --highest must lie from 0 to 127 and span at least 12 pitches"
        )
    program, soundfont = program_of(arguments.program), find_soundfont(arguments.soundfont)
    try:
        old = _old_bank(arguments.out)
        make_bank(arguments.out, soundfont, program, pitches, arguments.retune)
    except OSError as error:
        raise UserError(f"cannot write to {arguments.out}: {error.strerror}; check --out") from None
    bank = Bank(arguments.out)
    for path in set(old) - set(bank.files()):
        path.unlink()
    megabytes = sum(path.stat().st_size for path in bank.files()) / 1e6
    print(f"{arguments.out}: pitches {bank.pitches[0]} to {bank.pitches[-1]}, {megabytes:.1f} MB")
