"""A piece as a Standard MIDI File: one named track and channel for each voice, soprano first.

Repeats are unfolded. Ticks are as notated, so fermatas and the ritardando are changes of tempo,
and grace notes, which have no ticks, are left out.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from io import BytesIO
from itertools import pairwise

from mido import Message, MetaMessage, MidiFile, MidiTrack

from generator.music.key import alteration, letter, printable
from generator.music.metre import QUARTER
from generator.music.piece import Piece
from generator.render.instruments import usual_program
from generator.render.notation import parts
from generator.render.performance import DEFAULT_TEMPO, Performance, perform, unfolded

RESOLUTION = 480
VELOCITY = 80
_SLOWEST = 0xFFFFFF

Event = tuple[int, MetaMessage]

# A piece repeats a few notes and lengths, and mido takes long to check each new message.
_message = lru_cache(1 << 12)(Message)


def _delta(ticks: int) -> int:
    return ticks * RESOLUTION // QUARTER


def _playable(pitch: int) -> int:
    """Move a pitch that MIDI lacks into the nearest octave that it has."""
    return min(max(pitch, pitch % 12), 116 + (pitch - 116) % 12)


def _track(events: Iterable[Event]) -> MidiTrack:
    track, now = MidiTrack(), 0
    for position, message in sorted(events, key=lambda event: event[0]):
        message.time = _delta(position - now)
        track.append(message)
        now = position
    return track


def _key_name(piece: Piece, signature: int) -> str:
    minor = piece.key.is_minor
    tonic = printable(signature) + 3 * minor
    return letter(tonic) + ("", "#", "b")[alteration(tonic)] + "m" * minor


def _signatures(piece: Piece, performance: Performance) -> Iterator[Event]:
    """Yield key and time signatures. MIDI has no pickups, so an odd bar gets its own metre."""
    lines: list[list[int]] = []
    signature, place = None, None
    for played in performance.passes:
        for bar in piece.bars[piece.bar_index(played.start) : piece.bar_index(played.end - 1) + 1]:
            position = played.position_of(bar.start)
            if bar.signature != signature:
                signature = bar.signature
                yield position, MetaMessage("key_signature", key=_key_name(piece, signature))
            if bar.offset == place:
                lines[-1][1] += bar.length
            else:
                lines.append([position, bar.length, bar.metre.unit if bar.metre else 4])
            place = bar.offset + bar.length
    if closing := piece.bars[-1].metre:
        lines[-1][1] = max(lines[-1][1], closing.length)
    last = None
    for position, length, least in lines:
        unit = next((u for u in (1, 2, 4, 8, 16) if u >= least and length * u % 96 == 0), 32)
        time = min(255, max(1, length * unit // (4 * QUARTER))), unit
        if time != last:
            yield position, MetaMessage("time_signature", numerator=time[0], denominator=time[1])
        last = time


def _conductor(piece: Piece, performance: Performance) -> Iterator[Event]:
    # mido writes text as Latin-1, so UTF-8 is passed through it byte by byte.
    title = piece.title.encode(errors="replace").decode("latin-1")
    yield 0, MetaMessage("track_name", name=title)
    yield from _signatures(piece, performance)
    clock = performance.clock
    for (start, early), (end, late) in pairwise(zip(clock.positions, clock.times, strict=True)):
        microseconds = round(1e6 * (late - early) * QUARTER / (end - start))
        yield start, MetaMessage("set_tempo", tempo=min(microseconds, _SLOWEST))


def _voice(
    piece: Piece, performance: Performance, voice: int, program: int
) -> Iterator[Message | MetaMessage]:
    yield MetaMessage("track_name", name=parts(piece)[voice].capitalize())
    yield Message("program_change", channel=voice, program=program)
    # General MIDI's loudness goes with the square of the velocity.
    gain = next((note.gain for note in performance.notes if note.voice == voice), 1.0)
    velocity, now = round(VELOCITY * gain**0.5), 0
    for index, (start, end) in unfolded(piece, performance.passes, voice):
        key = {"channel": voice, "note": _playable(piece.voices[voice][index].pitch)}
        yield _message("note_on", **key, velocity=velocity, time=_delta(start - now))
        yield _message("note_off", **key, time=_delta(end - start))
        now = end


def to_midi(piece: Piece, tempo: float = DEFAULT_TEMPO, program: int | None = None) -> bytes:
    """Write the file. With no `program`, a melody is for cello and a chorale for piano."""
    if program is None:
        program = usual_program(piece)
    performance = perform(piece, tempo)
    tracks = [_track(_conductor(piece, performance))]
    tracks += (MidiTrack(_voice(piece, performance, v, program)) for v in parts(piece))
    data = BytesIO()
    MidiFile(ticks_per_beat=RESOLUTION, tracks=tracks).save(file=data)
    return data.getvalue()
