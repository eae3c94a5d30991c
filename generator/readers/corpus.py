"""Bach's chorales: read once, cached, and split by tune into training and held-out pieces."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from generator.files import write_atomically
from generator.jobs.fingerprints import files_digest
from generator.music.codec import piece_from_json, piece_to_json
from generator.music.piece import Piece
from generator.paths import PACKAGE, current_cache
from generator.readers.tunes import group_by_tune

HELD_OUT_ONE_IN = 10


@dataclass(frozen=True)
class Chorale:
    """`name` is like "bwv269"; `tune` is the name of the first setting of the same tune."""

    name: str
    tune: str
    piece: Piece

    @property
    def held_out(self) -> bool:
        return int(hashlib.sha256(self.tune.encode()).hexdigest(), 16) % HELD_OUT_ONE_IN == 0


@dataclass(frozen=True)
class Corpus:
    """`left_out` maps each file that is not used to the reason."""

    chorales: tuple[Chorale, ...]
    left_out: dict[str, str]

    @property
    def training(self) -> tuple[Chorale, ...]:
        return tuple(chorale for chorale in self.chorales if not chorale.held_out)

    @property
    def held_out(self) -> tuple[Chorale, ...]:
        return tuple(chorale for chorale in self.chorales if chorale.held_out)

    @property
    def split(self) -> dict[str, list[str]]:
        """The split as a model's card records it."""
        return {
            "training": [chorale.name for chorale in self.training],
            "held_out": [chorale.name for chorale in self.held_out],
        }

    def named(self, name: str) -> Chorale:
        return {chorale.name: chorale for chorale in self.chorales}[name]


def corpus_folder() -> Path:
    # Only the files are wanted, and music21 is slow to import.
    return Path(str(distribution("music21").locate_file("music21/corpus/bach")))


def _parse() -> Corpus:
    from generator.readers.bach import NotAChorale, read_chorale  # a warm cache needs no parser

    pieces, left_out = {}, {}
    folder = corpus_folder()
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        try:
            if path.suffix == ".rntxt":
                raise NotAChorale("it is a harmonic analysis, not a score")
            if path.suffix not in (".mxl", ".xml"):
                raise NotAChorale("it is a second encoding, in another format")
            pieces[path.stem] = read_chorale(path)
        except NotAChorale as reason:
            left_out[path.name] = str(reason)
    names, tunes = list(pieces), group_by_tune(list(pieces.values()))
    chorales = (Chorale(n, names[tune], pieces[n]) for n, tune in zip(names, tunes, strict=True))
    return Corpus(tuple(chorales), left_out)


@cache
def load_corpus(cache_folder: Path | None = None) -> Corpus:
    """The corpus from the cache, where it is written again if missing or damaged."""
    folder = cache_folder or current_cache()
    code = files_digest(sorted([*PACKAGE.glob("music/*.py"), *PACKAGE.glob("readers/*.py")]))
    path = folder / f"corpus-{code[:12]}-{distribution('music21').version}"
    digest, _, text = (path.read_bytes() if path.exists() else b"").partition(b"\n")
    if digest == hashlib.sha256(text).hexdigest().encode():
        rows, left_out = json.loads(text)
        chorales = (Chorale(name, tune, piece_from_json(data)) for name, tune, data in rows)
        return Corpus(tuple(chorales), left_out)
    corpus = _parse()
    rows = [(c.name, c.tune, piece_to_json(c.piece)) for c in corpus.chorales]
    text = json.dumps([rows, corpus.left_out]).encode()
    write_atomically(path, hashlib.sha256(text).hexdigest().encode() + b"\n" + text)
    return corpus
