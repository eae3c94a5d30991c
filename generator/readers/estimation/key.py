"""The key of a user's piece, and for MIDI its signatures and spellings too."""

from bisect import bisect_right
from dataclasses import replace
from itertools import pairwise

import numpy as np

from generator.errors import UserError
from generator.music.key import Key, printable
from generator.music.piece import Piece, Voice
from generator.music.spelling import spell
from generator.music.tonality import Clues, find_melody_key, modulations, share_outside
from generator.readers.lines import lead, starting_in


def _spelled(voice: Voice, key: Key) -> Voice:
    every = [tone for note in voice for tone in (*note.graces, note)]
    names = iter(spell(np.array([tone.pitch for tone in every]), key).tolist() if every else [])
    return tuple(
        replace(
            note,
            graces=tuple(replace(grace, spelling=next(names)) for grace in note.graces),
            spelling=next(names),
        )
        for note in voice
    )


def _keyed_by_ear(piece: Piece, clues: Clues, asked: Key | None) -> Piece:
    """Give MIDI's notes a key, signatures and spellings, stretch by stretch."""
    notes = lead(piece)
    firsts = [0, *([] if asked else modulations(notes)), len(notes)]
    keys = [
        asked or find_melody_key(notes[a:b], clues if b == len(notes) else Clues(), spelled=False)
        for a, b in pairwise(firsts)
    ]
    starts = [0, *(notes[first].start for first in firsts[1:-1])]
    stretches = list(zip(keys, starts, [*starts[1:], piece.length], strict=True))
    voices = tuple(
        tuple(note for key, *span in stretches for note in _spelled(starting_in(voice, *span), key))
        for voice in piece.voices
    )
    bars = tuple(
        replace(bar, signature=keys[bisect_right(starts, bar.start) - 1].signature)
        for bar in piece.bars
    )
    return replace(piece, voices=voices, key=keys[-1], bars=bars)


def keyed(
    piece: Piece, notated: bool, named: Key | None, bass: int | None, asked: Key | None
) -> Piece:
    """A tune that changes its signature is given the key in which it ends."""
    notes = lead(piece)
    # A transposing instrument's signature may sound as eight sharps.
    bars = (replace(bar, signature=printable(bar.signature)) for bar in piece.bars)
    piece = replace(piece, bars=tuple(bars))
    if not notated:
        piece = _keyed_by_ear(piece, Clues(named.signature if named else None, None, bass), asked)
    last = piece.bar_index(notes[-1].start)
    signature = piece.bars[last].signature
    since = max((bar.end for bar in piece.bars[:last] if bar.signature != signature), default=0)
    closing = starting_in(notes, since, piece.length)
    if asked and share_outside(closing, asked) > 0.4:
        raise UserError(
            f"the tune is not in {asked}: --key names the key that it is in, "
            "and --transpose moves it to another"
        )
    if notated:
        piece = replace(piece, key=asked or find_melody_key(closing, Clues(signature, named, bass)))
    return piece


def doubted_key(piece: Piece, asked: Key | None) -> list[str]:
    """Many take --key for a transposition, and a neighbouring key fits too well to be refused."""
    last = lead(piece)[-1]
    if not asked or last.pitch % 12 == asked.pitch_class:
        return []
    return [f"the tune ends on {last.name}; --key moves no note (--transpose does)"]
