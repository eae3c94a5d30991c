"""A note bank: `bank.json` and an MP3 for each pitch, read by the mixer and the browser alike."""

import hashlib
import json
from functools import cache
from pathlib import Path

import numpy as np
import soundfile

from generator.errors import UserError
from generator.paths import current_cache
from generator.render.instruments import PIANO, program_of

BANK_VERSION = 1
INDEX = "bank.json"
RATE = 32_000
RELEASE_SECONDS = 0.8
_NO_SAMPLES = np.zeros((0, 2), np.int16)
BUNDLED = {
    program_of(name): Path(__file__).parent / "banks" / name
    for name in ("piano", "organ", "choir", "cello")
}


class DamagedBank(UserError):
    def __init__(self, path: Path) -> None:
        super().__init__(path)

    def __str__(self) -> str:
        return (
            f"{self.args[0]} is missing or damaged; make the bank again with "
            "`python -m generator bank`, or reinstall Fermata if it is one that ships"
        )


def note_digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


class Bank:
    """The notes of one instrument. All are checked at once, and decoded when first played."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            text = (folder / INDEX).read_bytes()
            index = json.loads(text)
            if index["version"] > BANK_VERSION:
                raise UserError(f"the bank in {folder} is from a newer Fermata; upgrade to read it")
            self.pitches = range(index["lowest"], index["highest"] + 1)
            self.program: int = index["program"]
            self._loop = [int(seconds * RATE) for seconds in index["loop"] or ()]
            steps = np.linspace(0, len(index["release"]) - 1, int(index["release_seconds"] * RATE))
            curve = np.interp(steps, range(len(index["release"])), index["release"])
            digests = [index["digests"][str(pitch)] for pitch in self.pitches]
        except (OSError, ValueError, KeyError, TypeError):
            raise DamagedBank(folder / INDEX) from None
        for path, digest in zip(self.files()[1:], digests, strict=True):
            if not path.is_file() or note_digest(path.read_bytes()) != digest:
                raise DamagedBank(path)
        self.fingerprint = hashlib.sha256(text).hexdigest()[:12]
        self.release = np.repeat(curve.astype(np.float32)[:, None], 2, axis=1)
        self._decoded: dict[int, tuple[int, np.ndarray]] = {}  # frames asked for, and got

    def files(self) -> list[Path]:
        return [self.folder / INDEX, *(self.folder / f"{pitch}.mp3" for pitch in self.pitches)]

    def decoded(self, pitch: int, frames: int) -> np.ndarray:
        """Return at least the first `frames` of a recording, if it has them: (frames, 2) int16.

        Few notes are held for long, so the rest is decoded only when it is first needed.
        """
        asked, samples = self._decoded.get(pitch, (0, _NO_SAMPLES))
        if len(samples) == asked < frames:
            asked = max(frames, 2 * asked)
            samples = soundfile.read(self.folder / f"{pitch}.mp3", asked, dtype="int16")[0]
            self._decoded[pitch] = asked, samples
        return samples

    def note(self, pitch: int, frames: int, gain: float = 1) -> np.ndarray:
        """Play a held note: (frames, 2) float32, or fewer frames if it dies away before that.

        A pitch that the instrument lacks is played in the nearest octave that it has.
        """
        if pitch not in self.pitches:
            pitch = min(
                (p for p in self.pitches if p % 12 == pitch % 12), key=lambda p: abs(p - pitch)
            )
        note = self.decoded(pitch, frames)
        if self._loop and frames > len(note):
            start, end = self._loop
            note = np.concatenate(
                [note[:start], *[note[start:end]] * (frames // (end - start) + 1)]
            )
        return note[:frames] * np.float32(gain / 2**15)


def _made_once(program: int, given: Path | None, cache_folder: Path) -> Bank:
    """Record a bank into the cache, unless a sound one is there already."""
    from filelock import FileLock

    from generator.render.fluidsynth import find_soundfont
    from generator.render.recording import make_bank

    soundfont = find_soundfont(given)
    with soundfont.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()[:12]
    folder = cache_folder / "banks" / f"{digest}-{program}-{BANK_VERSION}"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        try:
            return Bank(folder)
        except DamagedBank:
            make_bank(folder, soundfont, program)
            return Bank(folder)


@cache
def _load(program: int, soundfont: Path | None, cache_folder: Path) -> Bank:
    if soundfont and soundfont.is_dir():
        return Bank(soundfont)
    if soundfont is None and program in BUNDLED:
        return Bank(BUNDLED[program])
    return _made_once(program, soundfont, cache_folder)


def load_bank(
    instrument: str | int = PIANO, soundfont: Path | None = None, cache: Path | None = None
) -> Bank:
    """Load one of the `BUNDLED` banks, or another bank, made once and kept in `cache`.

    `soundfont` may also be a folder that the `bank` command made, which needs no FluidSynth.
    """
    return _load(program_of(instrument), soundfont, cache or current_cache())
