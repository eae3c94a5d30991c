"""Passing notes, neighbour notes, suspensions and anticipations."""

from typing import NamedTuple

import numpy as np

from generator.music.grid import REST
from generator.music.piece import Piece, remembered
from generator.music.progression import STEP, is_chord, lowest, masks
from generator.music.slices import Slices, slice_piece

_CLASHES = np.isin(np.arange(12), (1, 2, 6, 10, 11))
_NO_NOTE = 99  # as a melodic interval: a rest or the edge of the piece


class Embellishment(NamedTuple):
    """`kind` is "passing", "neighbour", "suspension" or "anticipation"."""

    kind: str
    voice: int
    tick: int


def _moves(piece: Piece, slices: Slices) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Find each note's interval in, interval out and length in beats: each (slices, voices)."""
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
    """Mark, (slices, voices), what moves as each kind of embellishment, whatever the harmony."""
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


class Lines(NamedTuple):
    """Each voice's line, with repeated notes and octave leaps joined, shaped (slices, voices).

    `first` and `last` are the slices in which the pitch begins and ends, `into` and `out` the
    semitones by which it is reached and left, and `beats` its whole length. It is `held` in
    every slice but its first.
    """

    first: np.ndarray
    last: np.ndarray
    into: np.ndarray
    out: np.ndarray
    beats: np.ndarray
    held: np.ndarray


@remembered
def lines_of(piece: Piece) -> Lines:
    slices = slice_piece(piece)
    pitches, count = slices.pitches, len(slices.ticks)
    rows, edge = np.arange(count)[:, None], np.full((1, pitches.shape[1]), REST)
    padded = np.r_[edge, pitches, edge]
    classes = np.where(padded == REST, REST, padded % 12)
    new, ending = classes[1:-1] != classes[:-2], classes[1:-1] != classes[2:]
    first = np.maximum.accumulate(np.where(new, rows, 0))
    last = np.minimum.accumulate(np.where(ending, rows, count - 1)[::-1])[::-1]
    moves = np.where(
        (padded[1:] == REST) | (padded[:-1] == REST), _NO_NOTE, np.diff(padded, axis=0)
    )
    into, out = (np.take_along_axis(moves, at, 0) for at in (first, last + 1))
    elapsed = np.append(0, slices.beats.cumsum())
    beats = (elapsed[last + 1] - elapsed[first]).round(6)
    return Lines(first, last, into, out, beats, ~new & (pitches != REST))


def _among(pitches: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return (mask >> pitches % 12 & 1 == 1) & (pitches != REST)


def _against_held_chord(pitches: np.ndarray, lines: Lines, boundary: np.ndarray) -> np.ndarray:
    """(slices, 4): whether the harmony stands while a note begins or ends, at the `boundary` rows.

    A note that comes and goes with the others is heard as part of their chord. For a short note
    it is enough that one of them stays; for a long one, half of them and the bass.
    """
    bass = lowest(pitches)
    staying = _among(pitches, np.roll(masks(pitches), 1)[:, None]).sum(axis=1)
    staying[0] = 0
    half = ((pitches != REST).sum(axis=1, keepdims=True) // 2).clip(min=1)
    same_bass = ((bass - np.roll(bass, 1)) % 12 == 0)[boundary] | (pitches == bass[:, None])
    return np.where(lines.beats < 1, staying[boundary] > 0, (staying[boundary] >= half) & same_bass)


def _undisturbed(pitches: np.ndarray, lines: Lines) -> np.ndarray:
    """(slices, 4): the held notes of a chord in which one upper voice alone takes a new note.

    That note is the dissonance, unless a held one resolves while it waits.
    """
    earlier = np.roll(pitches, 1, axis=0)
    new = (pitches != REST) & ~_among(pitches, masks(earlier)[:, None])
    same_bass = (lowest(pitches) - lowest(earlier)) % 12 == 0
    intruded = (new.sum(axis=1) == 1) & same_bass & is_chord(earlier)
    resolves = (lines.last < (lines.last * new).max(axis=1, keepdims=True)) & (lines.out < 0)
    return lines.held & intruded[:, None] & ~resolves


def _until_a_chord(piece: Piece) -> np.ndarray:
    """(slices,): the beats from each slice to the next one that is a chord."""
    slices = slice_piece(piece)
    starts = slices.beats.cumsum() - slices.beats
    chords = np.where(is_chord(slices.pitches), starts, np.inf)
    return (np.minimum.accumulate(chords[::-1])[::-1] - starts).round(6)


def may_embellish(piece: Piece, accented: np.ndarray) -> np.ndarray:
    """(slices, 4): the notes that move so that they may lie outside the chord.

    These are passing and neighbour notes, appoggiaturas, escape notes, suspensions, retardations,
    anticipations and pedals. `accented` marks the slices that are heard as chords.
    """
    pitches, lines = slice_piece(piece).pitches, lines_of(piece)
    count, rows, heard = len(pitches), np.arange(len(pitches))[:, None], masks(pitches)
    step_in, step_out = abs(lines.into) <= STEP, abs(lines.out) <= STEP
    short, weak = lines.beats < 1, ~accented[lines.first]
    following = (lines.last + 1).clip(max=count - 1)
    enters_alone = _against_held_chord(pitches, lines, lines.first)
    leaves_alone = _against_held_chord(pitches, lines, following)

    major_seventh = _among(pitches + 1, heard[:, None]) & _among(pitches + 5, heard[:, None])
    passing_or_neighbour = step_in & step_out & (enters_alone | (major_seventh & (lines.out < 0)))
    appoggiatura = step_out & leaves_alone
    escape = step_in & weak & (lines.beats <= 1) & enters_alone & (lines.out != _NO_NOTE)

    # A suspension falls by step, perhaps by way of one other note, and a retardation rises.
    onward = np.take_along_axis(lines.out, following, 0) + lines.out
    quickly = np.take_along_axis(short, following, 0) & (onward < 0) & (onward >= -STEP)
    brief = _until_a_chord(piece)[:, None] < 1
    resolves = quickly | (step_out & ((lines.out < STEP) | brief))

    # Pedals and anticipations last until a chord takes them in. Only the bass may wait long.
    chordal = is_chord(pitches) & accented
    next_chord = np.minimum.accumulate(np.where(chordal[:, None], rows, count)[::-1])[::-1]
    waits = lines.last >= next_chord
    may_wait = brief | (pitches == lowest(pitches)[:, None]) | (step_out & (lines.out < 0))
    early = short & weak & _among(pitches, heard[following])
    anticipation = early | (waits & (weak | (step_in & enters_alone)))

    struck = passing_or_neighbour | appoggiatura | escape | anticipation
    held = np.where(waits, may_wait, resolves | (struck & short))
    free = np.where(lines.held, held & ~_undisturbed(pitches, lines), struck)
    # An embellishment stays one for as long as it clashes.
    began = np.take_along_axis(struck & ~is_chord(pitches)[:, None], lines.first, 0)
    began &= np.take_along_axis(next_chord, lines.first, 0) > rows
    return (free | (began & ~waits)) & (pitches != REST)


def _clashes(pitches: np.ndarray) -> np.ndarray:
    """[slice, voice, other]: a second, seventh or tritone apart, or a fourth above the bass."""
    sounding = pitches != REST
    gap = pitches[:, :, None] - pitches[:, None, :]
    lowest = pitches == np.where(sounding, pitches, 128).min(axis=1, keepdims=True)
    fourth = (gap % 12 == 5) & lowest[:, None, :]
    clash = _CLASHES[gap % 12] | fourth | fourth.transpose(0, 2, 1)
    return clash & sounding[:, :, None] & sounding[:, None, :]


def embellishments(piece: Piece) -> list[Embellishment]:
    """Find the notes that both move like an embellishment and are dissonant with another voice.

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
