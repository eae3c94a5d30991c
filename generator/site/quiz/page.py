"""Everything under quiz/: the page, its questions and their tracks."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from generator.music.entry import Entry
from generator.readers.corpus import load_corpus
from generator.site.pages import write_page
from generator.site.quiz import protocol
from generator.site.quiz.pool import Pair, draw_pool, track_name
from generator.site.quiz.recording import record
from generator.site.settings import SiteSettings
from generator.work.jobs import Job, Workshop

QUESTIONS_VERSION = 1


def _question(pair: Pair) -> dict[str, Any]:
    return {
        "id": pair.id,
        "type": pair.entry.made,
        "tracks": [track_name(piece) for piece in pair.tracks],
        "bach": pair.tracks.index(pair.bach),
        "chorale": pair.chorale.piece.title,
        "model": pair.entry.model,
        "piece": f"pieces/{pair.entry.id}",
    }


def _write_tracks(
    folder: Path, pool: Sequence[Pair], settings: SiteSettings, workshop: Workshop
) -> None:
    # Made and placed in the order of their names, so that not even a file's date is a clue.
    tracks = sorted((piece for pair in pool for piece in pair.tracks), key=track_name)
    jobs = [Job(record, piece, settings.sound) for piece in tracks]
    for piece, stored in zip(tracks, workshop.run(jobs, "quiz"), strict=True):
        for suffix in stored.sizes:
            stored.place(suffix, folder / f"{track_name(piece)}.{suffix}")


def write_pool(
    folder: Path, pool: Sequence[Pair], settings: SiteSettings, workshop: Workshop
) -> None:
    terms = {
        "format": protocol.LOG_FORMAT,
        "version": protocol.LOG_VERSION,
        "ages": protocol.AGES,
        "experience": list(protocol.EXPERIENCE),
        "types": list(protocol.TYPES.items()),
        "paper": protocol.PAPER_RATES,
        "run": protocol.RUN,
    }
    write_page(
        folder,
        "quiz/index.html",
        "quiz/index.html",
        settings,
        terms=terms,
        experience=protocol.EXPERIENCE,
        pairs=len(pool),
        whole_run=protocol.fills_a_run(pair.entry.made for pair in pool),
    )
    questions = {"version": QUESTIONS_VERSION, "questions": list(map(_question, pool))}
    (folder / "quiz/questions.json").write_bytes(json.dumps(questions).encode())
    _write_tracks(folder / "quiz/tracks", pool, settings, workshop)


def write_quiz(
    folder: Path, entries: Sequence[Entry], settings: SiteSettings, workshop: Workshop
) -> None:
    """Write quiz/ into the site at `folder`. With too few entries, the page says so."""
    pool = draw_pool(entries, load_corpus(), settings.sound.tempo) if entries else []
    write_pool(folder, pool, settings, workshop)
