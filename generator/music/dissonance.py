"""Passing notes, neighbour notes, suspensions and anticipations."""

from typing import NamedTuple

import numpy as np

from generator.music.grid import REST
from generator.music.piece import Piece, remembered
from generator.music.slices import Slices, slice_piece

_CLASHES = np.isin(np.arange(12), (1, 2, 6, 10, 11))
_NO_NOTE = 99  # as a melodic interval: a rest or the edge of the piece


class Embellishment(NamedTuple):
    """`kind` is "passing", "neighbour", "suspension" or "anticipation"."""

    kind: str
    voice: int
    tick: int


def _moves(piece: Piece, slices: Slices) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each voice in each slice: its note's interval in, interval out, and length in beats."""
    into, out, length = np.zeros((3, *slices.pitches.shape), int)
    for v, voice in enumerate(piece.voices):
        if not voice:
            continue
        start, end, pitch = np.array([(note.start, note.end, note.pitch) for note in voice]).T
        steps = np.full(len(voice) + 1, _NO_NOTE)
        steps[1:-1] = np.where(start[1:] == end[:-1], pitch[1:] - pitch[:-1], _NO_NOTE)
        note = start.searchsorted(slices.ticks, side="right") - 1
        into[:, v], out[:, v], length[:, v] = steps[note], steps[note + 1], (end - start)[note]
    beat = np.diff(slices.ticks, append=piece.length) / slices.beats
    return into, out, length / beat.round()[:, None]


@remembered
def ornamental_shapes(piece: Piece) -> dict[str, np.ndarray]:
    """Where each voice moves as each kind of embellishment does, whatever the harmony."""
    slices = slice_piece(piece)
    into, out, beats = _moves(piece, slices)
    on_beat = (slices.phase == 0)[:, None]
    step_in, step_out = (abs(into) <= 2) & (into != 0), (abs(out) <= 2) & (out != 0)
    by_step = step_in & step_out & (beats <= 1)
    # A note is prepared if it sounded before this beat began, tied over or struck again.
    rows = np.arange(len(slices.ticks))[:, None]
    struck_at = np.maximum.accumulate(np.where(slices.struck, rows, 0))
    prepared = (struck_at < np.maximum.accumulate(np.where(on_beat, rows, 0))) | (into == 0)
    shapes = {
        "passing": by_step & (into * out > 0),
        "neighbour": by_step & (into * out < 0),
        "suspension": prepared & step_out & (out < 0),
        "anticipation": step_in & (out == 0) & (beats < 1) & ~on_beat,
    }
    return {kind: shape & (slices.pitches != REST) for kind, shape in shapes.items()}


def _clashes(pitches: np.ndarray) -> np.ndarray:
    """[slice, voice, other]: a second, seventh or tritone apart, or a fourth above the bass."""
    sounding = pitches != REST
    gap = pitches[:, :, None] - pitches[:, None, :]
    lowest = pitches == np.where(sounding, pitches, 128).min(axis=1, keepdims=True)
    fourth = (gap % 12 == 5) & lowest[:, None, :]
    clash = _CLASHES[gap % 12] | fourth | fourth.transpose(0, 2, 1)
    return clash & sounding[:, :, None] & sounding[:, None, :]


def embellishments(piece: Piece) -> list[Embellishment]:
    """The notes that both move like an embellishment and are dissonant with another voice.

    A passing or neighbour note, or an anticipation, is struck off the beat against a held note.
    A suspension is held or repeated into a beat, where a new note makes it dissonant, and then
    falls by step.
    """
    slices = slice_piece(piece)
    clashes, on_beat = _clashes(slices.pitches), (slices.phase == 0)[:, None]
    changed = slices.struck & (np.diff(slices.pitches, axis=0, prepend=REST) != 0)
    against_new = (clashes & changed[:, None, :]).any(axis=2) & on_beat & ~changed
    against_held = (clashes & ~changed[:, None, :]).any(axis=2) & ~on_beat & changed
    found = {}
    for kind, shape in ornamental_shapes(piece).items():
        dissonant = against_new if kind == "suspension" else against_held
        for row, voice in np.argwhere(shape & dissonant).tolist():
            tick = int(slices.ticks[row])
            # A long note under changing harmony resolves once, from its last dissonance.
            found[voice, piece.note_at(voice, tick)] = Embellishment(kind, voice, tick)
    return sorted(found.values(), key=lambda each: (each.tick, each.voice))
