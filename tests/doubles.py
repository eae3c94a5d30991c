"""A composer that needs no weights, for tests of what happens around composing."""

import random
from dataclasses import replace

from generator.music.entry import Entry
from generator.music.key import Key
from generator.music.metre import QUARTER, Metre, regular_bars
from generator.music.piece import Note, PhraseEnd, Piece

SPELLINGS = {0: 0, 2: 2, 4: 4, 5: -1, 7: 1, 9: 3, 11: 5}
CHORDS = [(72, 67, 64, 48), (72, 69, 65, 53), (71, 67, 62, 55), (72, 69, 64, 57), (74, 69, 65, 50)]


def little_piece(seed, voices=4, beats=16):
    chords = [*random.Random(seed).choices(CHORDS, k=beats - 1), CHORDS[0]]
    lines = tuple(
        tuple(
            Note(beat * QUARTER, QUARTER, chord[voice], SPELLINGS[chord[voice] % 12])
            for beat, chord in enumerate(chords)
        )
        for voice in range(4 - voices, 4)
    )
    length = beats * QUARTER
    close = PhraseEnd(length - QUARTER, length)
    return Piece(lines, Key(0), regular_bars(Metre(4, 4), length), (close,))


def little_entries(seed, count, night="2020-01-01"):
    return [
        Entry(little_piece(f"{seed}/{number}"), "chorale", "cantor", "0" * 12, seed, number, night)
        for number in range(1, count + 1)
    ]


class LittleComposer:
    weights = "0" * 12
    selection = "It is the first that came."

    def __init__(self, name="cantor"):
        self.name = name
        self.calls = []

    def compose(self, requests, raw=False):
        self.calls.append(list(requests))
        return [little_piece(r.seed, 1 if self.name == "crbm" else 4) for r in requests]

    def complete(self, tasks, seeds, raw=False):
        self.calls.append(list(tasks))
        return [self._complete(task, seed) for task, seed in zip(tasks, seeds, strict=True)]

    def _complete(self, task, seed):
        filler = little_piece(seed, beats=task.given.length // QUARTER).voices
        voices = zip(task.given.voices, filler, task.open, strict=True)
        return replace(
            task.given, voices=tuple(new if spans else old for old, new, spans in voices)
        )
