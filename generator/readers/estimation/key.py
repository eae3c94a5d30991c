"""The key of a user's piece, and for MIDI its signatures and spellings too."""

from bisect import bisect_right
from dataclasses import replace
from itertools import pairwise

import numpy as np

from generator.errors import UserError
from generator.music.chords.qualities import SPELLED
from generator.music.key import Key, printable
from generator.music.piece import BASS, SOPRANO, Piece, Voice
from generator.music.spelling import spell
from generator.music.tonality import Clues, find_melody_key, modulations, share_outside
from generator.readers.lines import lead, starting_in

MODAL_PHRASES = 4  # a piece with fewer is taken for an exercise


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
    """Estimate a piece's key. A tune that changes its signature gets the key in which it ends."""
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


def _sounding(piece: Piece, tick: int) -> set[int]:
    notes = (piece.note_at(voice, tick) for voice in range(len(piece.voices)))
    return {note.spelling for note in notes if note}


def _closes_in(piece: Piece, key: Key) -> bool:
    """Tell whether the harmony bears a key out: by a full close, or as a modal tune's final."""
    tune, bass = piece.voices[SOPRANO], piece.voices[BASS]
    if bass[-1].spelling != key.tonic:
        return False
    arrival = next((note.end for note in reversed(bass) if note.spelling != key.tonic), 0)
    has_own_fourth = any(note.spelling == key.tonic - 1 for v in piece.voices for note in v)
    if key.tonic + 5 in _sounding(piece, arrival - 1) and has_own_fourth:
        return True
    closing = [piece.note_at(SOPRANO, end.start) for end in piece.phrase_ends]
    on_final = sum(bool(note and note.spelling == key.tonic) for note in closing)
    return tune[-1].spelling == key.tonic and len(closing) >= MODAL_PHRASES and on_final > 1


def in_written_key(piece: Piece, named: Key | None) -> Piece:
    """Keep the written key for a setting that opens in it and merely ends somewhere else.

    The written key is the one that the file names, or else its signature's major or minor.
    """
    if not piece.voices[SOPRANO] or not piece.voices[BASS]:
        return piece
    signature = piece.bars[-1].signature
    if piece.bars[0].signature != signature or _closes_in(piece, piece.key):
        return piece
    if named and abs(named.signature - signature) <= 1:
        return replace(piece, key=named)
    for tick in (piece.voices[BASS][0].start, piece.pickup):
        chord, bass = _sounding(piece, tick), piece.note_at(BASS, tick)
        for key in (Key(signature), Key(signature + 3, "minor")):
            triad = {key.tonic + interval for interval in SPELLED[key.mode]}
            if bass and bass.spelling == key.tonic and chord <= triad:
                return replace(piece, key=key)
    return piece


def in_played_key(piece: Piece, named: Key | None) -> Piece:
    """Do as `in_written_key` for a MIDI setting, under the signature that all its voices fit."""
    if len({bar.signature for bar in piece.bars}) > 1:
        return piece
    pitches = np.array([note.pitch for voice in piece.voices for note in voice])
    declared = named.signature if named else 0

    def misfit(signature: int) -> tuple[int, int]:
        places = (7 * pitches - signature + 1) % 12  # in fifths, from the scale's fourth degree
        outside = (places > 6) & (places != 9)  # 9 is the relative minor's leading note
        return int(outside.sum()), abs(signature - declared)

    signature = min(range(-7, 8), key=misfit)
    written = replace(_keyed_by_ear(piece, Clues(), Key(signature)), key=piece.key)
    key = in_written_key(written, named if declared == signature else None).key
    return piece if key == piece.key else _keyed_by_ear(piece, Clues(), key)


def doubted_key(piece: Piece, asked: Key | None) -> list[str]:
    """Remark on a --key that the tune does not end in, since it may be meant as --transpose."""
    last = lead(piece)[-1]
    if not asked or last.pitch % 12 == asked.pitch_class:
        return []
    return [f"the tune ends on {last.name}; --key moves no note (--transpose does)"]
