"""What these experiments share: the corpus, the figures of 1,000-note outputs, and examples."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from generator.compose.crbm import roles
from generator.compose.crbm.corpus import Melodies, pitches_of, read_folder
from generator.compose.crbm.model import PAPER, Crbm
from generator.compose.crbm.recipe import fit
from generator.compose.crbm.sampler import continue_primers
from generator.compose.training_options import require_positive
from generator.errors import UserError
from generator.music import melody_statistics as measures
from generator.music.codec import piece_to_json
from generator.music.key import Key
from generator.music.metre import SIXTEENTH, Metre, regular_bars
from generator.music.piece import Note, Piece
from generator.music.spelling import spell
from generator.music.tonality import find_key

PRIMER, EXAMPLE = 9, 64
EVERYTHING = "pitch+class+intervals+derivatives12+dft8"

Json = dict[str, Any]


@dataclass(frozen=True)
class CrbmStudy:
    """`epochs` are for each layer; a model is measured on `outputs` melodies of `length` notes."""

    corpus: str = ""
    epochs: int = 10
    outputs: int = 30
    length: int = 1000
    seed: int = 0

    def __post_init__(self) -> None:
        require_positive(self, "epochs", "outputs", "length")

    @property
    def melodies(self) -> Melodies:
        if not self.corpus:
            raise UserError("this needs melodies, such as the cello suites; add --set corpus=DIR")
        return _read(self.corpus)

    @property
    def lines(self) -> list[np.ndarray]:
        return [pitches_of(piece) for piece in self.melodies.values()]

    @property
    def facts(self) -> Json:
        """The settings and the corpus's size, for the result file."""
        settings = {name: value for name, value in vars(self).items() if name != "corpus"}
        return {**settings, "pieces": len(self.melodies), "notes": sum(map(len, self.lines))}

    def corpus_figures(self) -> Json:
        """Measure the corpus, laid end to end and cut into stretches of `length` notes."""
        notes = np.concatenate(self.lines)
        if len(notes) < self.length:
            raise UserError(f"the corpus has only {len(notes)} notes; add a lower --set length=N")
        stretches = notes[: len(notes) // self.length * self.length].reshape(-1, self.length)
        return self.figures(stretches, copying=False)

    def figures(self, outputs: np.ndarray, copying: bool = True) -> Json:
        """Give each figure's mean, deviation, least and greatest, and `points` for plots."""
        each: dict[str, Any] = {
            "paper_entropy": measures.paper_entropy,
            "entropy": measures.entropy,
            "lzw": measures.lzw,
            "zip": measures.zip_size,
            "in_key": measures.in_one_key,
            "in_range": lambda line: np.mean(roles.folded(line) == line),
            "loop": measures.longest_loop,
        }
        if copying:
            each["copied"] = measures.RunIndex(self.lines).longest
        values = {name: np.array([f(line) for line in outputs], float) for name, f in each.items()}
        return {
            **{
                name: {"mean": v.mean(), "spread": v.std(), "min": min(v), "max": max(v)}
                for name, v in values.items()
            },
            "points": {name: values[name].tolist() for name in list(each)[:4]},
        }

    def trained(self, **shape: Any) -> tuple[Crbm, float]:
        """Train a machine as in the paper, and give its lowest layer's reconstruction error."""
        settings = replace(PAPER, epochs=self.epochs, **shape)
        model, history = fit(settings, self.melodies, seed=self.seed)
        return model, history[-1]["reconstruction_error"]

    def continuations(self, model: Crbm, decoded: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """Go on from the openings of the corpus's melodies, in turn."""
        lines = self.lines
        primers = [np.resize(lines[row % len(lines)], PRIMER) for row in range(self.outputs)]
        return continue_primers(model, np.stack(primers), self.length, self.seed, decoded)


@cache
def _read(folder: str) -> Melodies:
    return read_folder(Path(folder))


def example(pitches: np.ndarray) -> Json:
    """Write an output's first notes as sixteenths, moved onto the cello by octaves."""
    pitches = roles.folded(pitches[:EXAMPLE])

    def voice(key: Key) -> tuple[Note, ...]:
        spelled = zip(pitches.tolist(), spell(pitches, key).tolist(), strict=True)
        return tuple(Note(at * SIXTEENTH, SIXTEENTH, *note) for at, note in enumerate(spelled))

    key = find_key([voice(Key(0))])
    bars = regular_bars(Metre(4, 4), len(pitches) * SIXTEENTH, key.signature)
    return piece_to_json(Piece((voice(key),), key, bars, tempo=72.0))
