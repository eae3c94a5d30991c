"""The installed FluidSynth, called so that every failure is an error and none is silence."""

import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile
from mido import MidiFile

from generator.errors import UserError

FLUID_R3_PLACES = (
    Path("/usr/share/sounds/sf2/FluidR3_GM.sf2"),
    Path("/usr/share/soundfonts/FluidR3_GM.sf2"),
)
# FluidSynth exits with 0 after each of these, and plays nothing or something else.
_COMPLAINTS = ("error:", "not a SoundFont", "Failed to load", "Instrument not found", "No preset")


def find_soundfont(given: Path | None) -> Path:
    """Return the given SoundFont, or else the system's FluidR3, once it is seen to be whole."""
    path = given or next((place for place in FLUID_R3_PLACES if place.is_file()), None)
    if path is None:
        raise UserError(
            "only piano, organ, choir and cello ship with Fermata, and FluidR3_GM.sf2 is missing; "
            "install it (Debian and Ubuntu: apt install fluid-soundfont-gm) or name a SoundFont"
        )
    try:
        with path.open("rb") as file:
            header = file.read(12)
    except OSError as error:
        raise UserError(
            f"cannot read the SoundFont {path}: {error.strerror}; check its path"
        ) from None
    if header[:4] + header[8:] != b"RIFFsfbk":
        raise UserError(f"{path} is not a SoundFont; name an .sf2 or .sf3 file")
    if path.stat().st_size < 8 + int.from_bytes(header[4:8], "little"):
        raise UserError(f"the SoundFont {path} is cut short; download it again")
    return path


def synthesize(midi: MidiFile, soundfont: Path, rate: int) -> np.ndarray:
    """Play a MIDI file with reverberation and without chorus: (frames, 2) float32."""
    program = shutil.which("fluidsynth")
    if program is None:
        raise UserError(
            "making a note bank needs FluidSynth; install it (apt install fluidsynth, "
            "brew install fluid-synth) or keep to the piano, which ships with Fermata"
        )
    with TemporaryDirectory() as folder:
        notes, sound = Path(folder, "notes.mid"), Path(folder, "notes.wav")
        midi.save(notes)
        # From 2.5 the options must come first. The empty settings keep out the user's own
        # configuration and the system's default SoundFont.
        options = ["-n", "-i", "-q", "-f", os.devnull, "-o", "synth.default-soundfont="]
        options += ["-C", "0", "-R", "1"]  # no chorus, but reverberation
        options += ["-r", str(rate), "-T", "wav", "-O", "float", "-F", str(sound)]
        done = subprocess.run(
            [program, *options, soundfont.resolve(), notes],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
        said = done.stderr.splitlines()
        complaints = [line for line in said if any(words in line for words in _COMPLAINTS)]
        # Channel 9 asks for drums, which few SoundFonts have and no note here uses.
        complaints = [line for line in complaints if "channel 9" not in line]
        if done.returncode or complaints or not sound.exists():
            reason = (complaints or said or ["it gave no reason"])[0]
            raise UserError(
                f"FluidSynth could not play {soundfont} ({reason}); "
                "check that the SoundFont is whole and has this program"
            )
        return soundfile.read(sound, dtype="float32")[0]
