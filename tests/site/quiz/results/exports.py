"""Logs as the quiz exports them. The browser tests feed `results` the real thing."""

import csv
import io
import json

PAPER_RUN = ("S", "AT", "ATB", "SATB", "SATB")


def run(name="r-1", person="p-1", right=3, types=PAPER_RUN, **changes):
    """A run's records, of which the first `right` picked Bach."""
    return [
        {
            "version": 1, "person": person, "age": "18 to 25", "experience": "novice", "run": name,
            "round": 1, "position": at, "pairs": len(types), "question": f"q-{at}", "type": made,
            "model": "cantor", "piece": f"pieces/{at}", "chorale": "BWV 269", "bach_side": "A",
            "plays_a": 1, "plays_b": 2, "seconds": 61.5, "answer": "A" if at <= right else "B",
            "answered": "2030-01-02T10:00:00.000Z", "correct": at <= right, **changes,
        }
        for at, made in enumerate(types, 1)
    ]  # fmt: skip


def as_json(records, **changes):
    return json.dumps({"format": "fermata-quiz-log", "version": 1, "answers": records, **changes})


def as_csv(records, **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(records[0]), **dialect)
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue()
