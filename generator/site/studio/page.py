"""The studio's page, its scripts, and the runtime, package and weights that its worker loads."""

import hashlib
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from io import BytesIO
from pathlib import Path
from typing import Any

from generator.compose.models import REGISTRY
from generator.compose.weights import CARD_FILE, WEIGHTS_FILE
from generator.jobs.cache import Product
from generator.jobs.fingerprints import digest, files_under, product_digest
from generator.jobs.job import Job, JobRunner
from generator.music.key import MODES, Key
from generator.music.piece import VOICES
from generator.paths import MODELS, PACKAGE, TEMPLATES
from generator.readers.melody import read_melody
from generator.readers.source import LARGEST_FILE
from generator.render.bank import INDEX, load_bank
from generator.render.engraving import incipit
from generator.render.instruments import program_of
from generator.site.banks import instrument_choices
from generator.site.pages import File, page
from generator.site.settings import SiteSettings
from generator.site.studio.runtime import LICENCES
from generator.site.timeline import CHORALE_BANK

STUDIO_PAGE = "studio/index.html"
METRES = ("4/4", "3/4", "2/4", "2/2", "3/2", "4/2", "6/4", "3/8", "6/8", "9/8", "12/8", "5/4")
_SOURCE = TEMPLATES / "studio"
_CHOIR_PITCHES = range(36, 85)  # the notes that are kept for playing offline
# What never runs in a browser.
_LEFT_OUT = {"build", "cli", "evaluation", "jobs", "train", "site_templates", "models"}
_GZIP_FORMAT = 16 + zlib.MAX_WBITS
_IMPORT = re.compile(r'^import .* from "(.+)";$', re.MULTILINE)


def _packed(files: Iterable[File], strategy: int = zlib.Z_DEFAULT_STRATEGY) -> bytes:
    """Zip files as they are and gzip the whole, which is smaller than a zip's own way."""
    buffer = BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files:
            archive.writestr(zipfile.ZipInfo(name), data)
    packer = zlib.compressobj(wbits=_GZIP_FORMAT, strategy=strategy)
    return packer.compress(buffer.getvalue()) + packer.flush()


def _package_files() -> Iterator[File]:
    for path in sorted(PACKAGE.rglob("*.py")):
        if _LEFT_OUT.isdisjoint(path.relative_to(PACKAGE).parts):
            yield path.relative_to(PACKAGE.parent).as_posix(), path.read_bytes()


def _model_files() -> Iterator[File]:
    for spec in REGISTRY:
        if "harmonization" in spec.kinds and not spec.is_baseline:
            for name in (CARD_FILE, WEIGHTS_FILE):
                yield f"models/{spec.name}/{name}", (MODELS / spec.name / name).read_bytes()


def _runtime_files(runtime: Path) -> Iterator[File]:
    for path in sorted(runtime.glob("*.gz")):
        yield path.stem, path.read_bytes()
    yield "generator.zip", _packed(_package_files())
    yield "models.zip", _packed(_model_files(), zlib.Z_HUFFMAN_ONLY)  # weights have no repeats


def example_opening(text: str) -> Product:
    piece = read_melody(text.encode()).piece
    return Product({"opening.svg": incipit(piece).encode()}, piece.title)


def _modules(path: Path, found: set[Path]) -> set[Path]:
    """Gather a script and all that it imports."""
    if path not in found:
        found.add(path)
        for target in _IMPORT.findall(path.read_text("utf-8")):
            _modules((path.parent / target).resolve(), found)
    return found


def _address(path: Path) -> str:
    """Give a template folder's file as the studio's page names it."""
    return f"../{path.relative_to(TEMPLATES).as_posix()}".removeprefix("../studio/")


def _shell(settings: SiteSettings, modules: Iterable[Path]) -> list[str]:
    """List the site's files, besides the studio's own, that the page needs offline."""
    assets = [*(TEMPLATES / "assets").glob("*.css"), *modules]
    assets += [TEMPLATES / "assets" / name for name in ("theme.js", "favicon.svg")]
    sound = settings.sound
    bank = load_bank(sound.instrument, sound.soundfont, sound.cache)
    notes = [INDEX, *(f"{pitch}.mp3" for pitch in _CHOIR_PITCHES if pitch in bank.pitches)]
    return [*map(_address, assets), *(f"../banks/{CHORALE_BANK}/{name}" for name in notes)]


def studio_files(runtime: Path, settings: SiteSettings, executor: JobRunner) -> Iterator[File]:
    """Write everything under studio/. A runtime file is named by its hash, to be kept for good."""
    own = {p.name: p.read_bytes() for p in sorted(_SOURCE.iterdir()) if p.suffix in (".js", ".css")}
    texts = {path.name: path.read_text("utf-8") for path in files_under(_SOURCE / "examples")}
    openings = executor.run([Job(example_opening, text) for text in texts.values()], "examples")
    examples = []
    for (name, text), opening in zip(texts.items(), openings, strict=True):
        picture = f"examples/{Path(name).stem}.svg"
        own[picture] = opening.files()["opening.svg"]
        before, about, after = re.split(r"%about (.*)\n", text)
        shown = {"title": opening.facts, "about": about, "picture": picture}
        examples.append({"name": name.partition("-")[2], "text": before + after, **shown})

    loaded = {}
    for name, data in _runtime_files(runtime):
        address = f"runtime/{hashlib.sha256(data).hexdigest()[:12]}-{name}.gz"
        loaded[name] = address, len(data)
        yield f"studio/{address}", data
    yield f"studio/{LICENCES}", (runtime / LICENCES).read_bytes()
    yield from ((f"studio/{name}", data) for name, data in own.items())

    modules = sorted(_modules(_SOURCE / "main.js", set()))
    manifest: dict[str, Any] = {
        "runtime": loaded,
        "shell": sorted({"index.html", *own, *_shell(settings, modules)}),
        "shellDigest": digest(product_digest(), loaded, settings)[:12],
        "program": program_of(settings.sound.instrument),
        "tempo": settings.sound.tempo,
        "largestFile": LARGEST_FILE,
    }
    yield page(
        STUDIO_PAGE,
        STUDIO_PAGE,
        settings,
        manifest=manifest,
        modules=[_address(path) for path in modules],
        examples=examples,
        instruments=instrument_choices(settings.sound),
        modes=["major", "minor", "dorian", "phrygian", "lydian", "mixolydian"],
        keys=[Key(fifths - away, mode) for mode, away in MODES.items() for fifths in range(-6, 7)],
        metres=METRES,
        voices=VOICES,
    )
