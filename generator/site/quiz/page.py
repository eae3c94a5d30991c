"""Everything under quiz/: the page, its questions and their tracks."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from generator.jobs.job import Job, JobRunner
from generator.site.names import catalogue_number
from generator.site.pages import File, page
from generator.site.products import quiz_track
from generator.site.quiz import protocol
from generator.site.quiz.pool import Pair
from generator.site.settings import SiteSettings

QUESTIONS_VERSION = 1


def _question(pair: Pair) -> dict[str, Any]:
    return {
        "id": pair.id,
        "type": pair.entry.made,
        "tracks": [pair.track_name(piece) for piece in pair.tracks],
        "bach": pair.tracks.index(pair.bach),
        "chorale": catalogue_number(pair.chorale.name),
        "hymn": pair.chorale.title,
        "model": pair.entry.model,
        "piece": f"pieces/{pair.entry.id}",
    }


def track_jobs(pool: Sequence[Pair], settings: SiteSettings) -> dict[str, Job]:
    """List the tracks' jobs in the order of their names, so that not even a date is a clue."""
    tracks = {pair.track_name(piece): piece for pair in pool for piece in pair.tracks}
    return {name: Job(quiz_track, tracks[name], settings.sound) for name in sorted(tracks)}


def quiz_files(pool: Sequence[Pair], settings: SiteSettings, executor: JobRunner) -> Iterator[File]:
    """Write the quiz. With too few pairs, its page says so."""
    terms = {
        "format": protocol.LOG_FORMAT,
        "version": protocol.LOG_VERSION,
        "ages": protocol.AGES,
        "experience": list(protocol.EXPERIENCE),
        "types": list(protocol.TYPES.items()),
        "paper": protocol.PAPER_RATES,
        "run": protocol.RUN,
    }
    yield page(
        "quiz/index.html",
        "quiz/index.html",
        settings,
        terms=terms,
        experience=protocol.EXPERIENCE,
        pairs=len(pool),
        whole_run=protocol.fills_a_run(pair.entry.made for pair in pool),
    )
    questions = {"version": QUESTIONS_VERSION, "questions": list(map(_question, pool))}
    yield "quiz/questions.json", json.dumps(questions).encode()
    jobs = track_jobs(pool, settings)
    for name, stored in zip(jobs, executor.run(list(jobs.values()), "quiz"), strict=True):
        for suffix, data in stored.files().items():
            yield f"quiz/tracks/{name}.{suffix}", data
