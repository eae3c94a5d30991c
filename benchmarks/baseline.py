"""The plain way to make gallery pieces, against which the build's speed is measured.

    python -m benchmarks.baseline FILE.mid [FILE.mid ...]

One piece after another, with each library at its defaults: sample an LSTM of BachBot's size a
token at a time, write MusicXML with music21, engrave it with Verovio, play it with midi2audio and
encode it with ffmpeg. The MIDI files stand for what the LSTM would have composed; its speed does
not depend on its weights. The last line printed is JSON: seconds for each minute of music.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import music21
import soundfile
import torch
import verovio
from midi2audio import FluidSynth
from torch import nn

from generator.render.fluidsynth import find_soundfont

VOCABULARY = 108
TOKENS_A_SIXTEENTH = 5  # four voices and a delimiter


class PlainComposer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embedding = nn.Embedding(VOCABULARY, 32)
        self.memory = nn.LSTM(32, 256, num_layers=3)
        self.scores = nn.Linear(256, VOCABULARY)

    @torch.no_grad()
    def compose(self, sixteenths: int) -> list[int]:
        tokens, state = [0], None
        while len(tokens) <= sixteenths * TOKENS_A_SIXTEENTH:
            output, state = self.memory(self.embedding(torch.tensor(tokens[-1:])), state)
            tokens.append(int(self.scores(output[0]).softmax(0).multinomial(1)))
        return tokens


def engrave(score: music21.stream.Stream, path: Path) -> None:
    toolkit = verovio.toolkit()
    toolkit.loadFile(str(score.write("musicxml", path.with_suffix(".musicxml"))))
    toolkit.renderToSVGFile(str(path))


def seconds_a_minute(files: list[Path], scratch: Path) -> dict[str, float]:
    composer, synthesizer = PlainComposer(), FluidSynth(str(find_soundfont(None)))
    spent: dict[str, float] = {}
    minutes = 0.0
    for number, midi in enumerate(files):
        score = music21.converter.parse(midi, format="midi", forceSource=True)
        svg, wav, mp3 = (scratch / f"{number}.{suffix}" for suffix in ("svg", "wav", "mp3"))
        stages: dict[str, Callable[[], object]] = {
            "composing": partial(composer.compose, round(4 * score.highestTime)),
            "engraving": partial(engrave, score, svg),
            "synthesis": partial(synthesizer.midi_to_audio, midi, wav),
            "encoding": partial(subprocess.check_call, ["ffmpeg", "-v", "error", "-i", wav, mp3]),
        }
        for name, work in stages.items():
            start = time.perf_counter()
            work()
            spent[name] = spent.get(name, 0) + time.perf_counter() - start
        minutes += soundfile.info(wav).duration / 60
    return {name: seconds / minutes for name, seconds in spent.items()}


if __name__ == "__main__":
    if len(sys.argv) < 2 or not (shutil.which("fluidsynth") and shutil.which("ffmpeg")):
        sys.exit("The baseline needs MIDI files, ffmpeg, and a FluidSynth older than 2.5.")
    with tempfile.TemporaryDirectory() as folder:
        print(json.dumps(seconds_a_minute(list(map(Path, sys.argv[1:])), Path(folder))))
