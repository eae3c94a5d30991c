import base64

from generator.music.codec import piece_from_json
from generator.paths import TEMPLATES

TUNE = """X:1
T:Lamplight
M:4/4
L:1/4
K:G
G G A B | c B HA2 | B c d c | B A HG2 |]
w: Now the day is near-ly done, light the lamps now one by one.
"""
EXERCISE = (TEMPLATES / "studio/examples/4-exercise.abc").read_text()


def work_of(text, name="tune.abc", **choices):
    data = text.encode() if isinstance(text, str) else text
    origin = {"kind": "file", "name": name, "content": base64.b64encode(data).decode()}
    return {"version": 1, "origin": origin, "choices": choices, "setting": None}


def piece_in(work):
    return piece_from_json(work["setting"]["piece"])


def notes_of(piece, start=0, end=10**9):
    return [
        [(note.start, note.duration, note.name) for note in voice if start <= note.start < end]
        for voice in piece.voices
    ]
