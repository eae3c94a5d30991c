"""Input for the speed benchmark, drawn afresh from each run's seed."""

import json
from dataclasses import replace
from pathlib import Path
from random import Random

from generator.music.key import Key
from generator.music.metre import Metre, regular_bars
from generator.music.piece import Note, PhraseEnd, Piece
from generator.readers.corpus import load_corpus
from generator.render.musicxml import to_musicxml
from generator.site.quiz.protocol import LOG_FORMAT, LOG_VERSION

METRE, KEY = Metre(4, 4), Key(1)


def _medley(bars: int, random: Random) -> Piece:
    """Chorales in G major and 4/4, one after another, cut off after `bars` bars."""
    stock = [
        chorale.piece
        for chorale in load_corpus().chorales
        if chorale.piece.key == KEY and all(bar.metre == METRE for bar in chorale.piece.bars)
    ]
    voices: list[list[Note]] = [[], [], [], []]
    closes: list[PhraseEnd] = []
    length, reached = bars * METRE.length, 0
    while reached < length:
        piece = random.choice(stock)
        shift = reached + (piece.bars[0].offset - reached) % METRE.length
        for voice, notes in zip(voices, piece.voices, strict=True):
            voice += (replace(n, start=n.start + shift) for n in notes if n.end + shift <= length)
        moved = (PhraseEnd(close.start + shift, close.end + shift) for close in piece.fermatas)
        closes += (close for close in moved if close.end <= length)
        reached = shift + piece.length
    lines = regular_bars(METRE, length, KEY.signature)
    return Piece(tuple(map(tuple, voices)), KEY, lines, tuple(closes))


def write_score(path: Path, bars: int, voices: int, random: Random) -> Path:
    piece = _medley(bars, random)
    path.write_text(to_musicxml(replace(piece, voices=piece.voices[:voices])), encoding="utf-8")
    return path


def write_logs(folder: Path, people: int, random: Random) -> Path:
    """One exported first run for each person, all of whom guess."""
    folder.mkdir()
    for person in range(people):
        types = [random.choice("SATB"), "AT", "ATB", "SATB", "SATB"]
        listener = {
            "version": LOG_VERSION, "person": f"p-{person}", "run": f"r-{person}", "round": 1,
            "age": random.choice(["18 to 25", "26 to 45"]), "pairs": len(types), "model": "cantor",
            "experience": random.choice(["novice", "advanced"]), "plays_a": 1, "plays_b": 1,
            "answered": "2030-01-01T12:00:00.000Z", "chorale": "BWV 269", "bach_side": "A",
        }  # fmt: skip
        answers = [
            listener
            | {"position": position, "type": made, "question": f"q-{position}", "piece": made}
            | {"answer": random.choice("AB"), "seconds": random.uniform(20, 200)}
            for position, made in enumerate(types, 1)
        ]
        log = {"format": LOG_FORMAT, "version": LOG_VERSION, "answers": answers}
        (folder / f"{person}.json").write_text(json.dumps(log))
    return folder
