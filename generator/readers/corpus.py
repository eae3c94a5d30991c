"""Bach's chorales: read once, cached, and split by tune into training and held-out pieces."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from generator.jobs.cache import Cache, Product, Stored
from generator.jobs.fingerprints import digest, files_digest
from generator.music.codec import piece_from_json, piece_to_json
from generator.music.piece import Credit, Piece
from generator.paths import PACKAGE, current_cache
from generator.readers.tunes import group_by_tune

Each = Callable[[Callable[[Path], Any], list[Path]], Iterable[Any]]  # such as `map`
HELD_OUT_ONE_IN = 10
BACH_CREDITS = (
    Credit("composer", "Johann Sebastian Bach"),
    Credit("source", "Encoded by Margaret Greentree for the music21 corpus"),
)


@dataclass(frozen=True)
class Chorale:
    """`name` is like "bwv269"; `tune` is the name of the first setting of the same tune.

    `title` is the hymn's own, or empty where it is not known. `piece` has only its BWV number
    and no credits, so that neither finds its way into a quiz or a model's setting of the tune.
    """

    name: str
    tune: str
    piece: Piece
    title: str = ""

    @property
    def credited(self) -> Piece:
        """The piece as it is published: with the hymn's title, Bach and the encoder."""
        title = f"{self.title}, {self.piece.title}" if self.title else self.piece.title
        return replace(self.piece, title=title, credits=BACH_CREDITS)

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

    @cached_property
    def _by_name(self) -> dict[str, Chorale]:
        return {chorale.name: chorale for chorale in self.chorales}

    def named(self, name: str) -> Chorale:
        return self._by_name[name]


def corpus_folder() -> Path:
    # Only the files are wanted, and music21 is slow to import.
    return Path(str(distribution("music21").locate_file("music21/corpus/bach")))


def _listed_titles() -> dict[str, str]:
    from music21.corpus.chorales import ChoraleListRKBWV  # slow to import

    return {f"bwv{bwv}": row["title"] for bwv, row in ChoraleListRKBWV().byBWV.items()}


def _titled(chorales: list[Chorale], listed: dict[str, str]) -> list[Chorale]:
    """Give each chorale its title in music21's list, or else the commonest one of its tune."""
    by_tune: dict[str, Counter[str]] = defaultdict(Counter)
    for chorale in chorales:
        if chorale.name in listed:
            by_tune[chorale.tune][listed[chorale.name]] += 1
    lent = {tune: titles.most_common(1)[0][0] for tune, titles in by_tune.items()}
    return [replace(c, title=listed.get(c.name, lent.get(c.tune, ""))) for c in chorales]


def _read(path: Path) -> dict[str, Any] | str:
    """Read one file as a piece in JSON values, or say why it is left out."""
    from generator.readers.bach import NotAChorale, read_chorale  # a warm cache needs no parser

    if path.suffix == ".rntxt":
        return "it is a harmonic analysis, not a score"
    if path.suffix not in (".mxl", ".xml"):
        return "it is a second encoding, in another format"
    try:
        return piece_to_json(read_chorale(path))
    except NotAChorale as reason:
        return str(reason)


def _parse(each: Each) -> Corpus:
    paths = sorted(path for path in corpus_folder().rglob("*") if path.is_file())
    readings, listed = each(_read, paths), _listed_titles()
    pieces, left_out = {}, {}
    for path, reading in zip(paths, readings, strict=True):
        if isinstance(reading, str):
            left_out[path.name] = reading
        else:
            pieces[path.stem] = piece_from_json(reading)
    names, tunes = list(pieces), group_by_tune(list(pieces.values()))
    chorales = [Chorale(n, names[tune], pieces[n]) for n, tune in zip(names, tunes, strict=True)]
    return Corpus(tuple(_titled(chorales, listed)), left_out)


def cache_corpus(products: Cache, each: Each = map) -> Stored:
    """Parse the corpus into the cache if it is missing or damaged. `each` may share the work."""
    sources = [*PACKAGE.glob("music/**/*.py"), *PACKAGE.glob("readers/**/*.py")]
    key = digest("corpus", files_digest(sorted(sources)), distribution("music21").version)
    if stored := products.find(key):
        return stored
    corpus = _parse(each)
    rows = [(c.name, c.tune, piece_to_json(c.piece), c.title) for c in corpus.chorales]
    return products.keep(key, Product({"chorales": json.dumps(rows).encode()}, corpus.left_out))


@lru_cache
def load_corpus(cache: Path | None = None) -> Corpus:
    """Load the corpus from the `cache` folder, once a process."""
    stored = cache_corpus(Cache(cache or current_cache()))
    rows = json.loads(stored.files()["chorales"])
    chorales = (Chorale(n, tune, piece_from_json(data), title) for n, tune, data, title in rows)
    return Corpus(tuple(chorales), stored.facts)
