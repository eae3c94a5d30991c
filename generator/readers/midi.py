"""A MIDI file as a score: one staff for each channel of each track, without the drums."""

import io
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict, deque
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise

import mido
import numpy as np

from generator.errors import UserError
from generator.music.key import Key
from generator.music.metre import Metre
from generator.readers.pulse import follow_beat, grid_lag, snap
from generator.readers.score import (
    ZERO,
    Measure,
    Score,
    Staff,
    Tone,
    check_tone_count,
    plain_text,
    syllable,
    written_metre,
)

DRUMS = 9
MOST_PLAYED_NOTES = 20_000
# A key signature of more than seven sharps or flats, or of no known mode, which mido rejects.
_BAD_KEY = re.compile(rb"\xff\x59\x02(?![\x00-\x07\xf9-\xff][\x00\x01])")
_SEQUENCER_DATA = b"\xff\x7f\x02"


@dataclass
class _Contents:
    """Times are in the file's quarters. A channel's notes are rows of start, end and pitch."""

    channels: dict[tuple[int, int], list[list[float]]] = field(default_factory=dict)
    names: dict[int, str] = field(default_factory=dict)
    words: dict[int, list[tuple[float, str]]] = field(default_factory=dict)
    tempi: dict[float, float] = field(default_factory=dict)
    metres: dict[float, Metre] = field(default_factory=dict)
    keys: dict[float, Key] = field(default_factory=dict)

    def read_track(self, number: int, track: mido.MidiTrack, quarter: int) -> None:
        sounding: dict[tuple[int, int], deque[list[float]]] = defaultdict(deque)
        ticks = 0
        for event in track:
            ticks += event.time
            now = ticks / quarter
            if event.type == "note_on" and event.velocity and event.channel != DRUMS:
                note = [now, now + 1, event.note]  # a note that is never released gets a beat
                self.channels.setdefault((number, event.channel), []).append(note)
                sounding[event.channel, event.note].append(note)
            elif event.type in ("note_on", "note_off") and sounding[event.channel, event.note]:
                sounding[event.channel, event.note].popleft()[1] = now
            elif event.type == "track_name":
                self.names.setdefault(number, plain_text(event.name))
            elif event.type == "lyrics":
                self.words.setdefault(number, []).append((now, event.text))
            elif event.type == "set_tempo" and event.tempo:
                self.tempi[now] = event.tempo / 1e6
            elif event.type == "key_signature":
                self.keys[now] = Key.parse(event.key)
            elif event.type == "time_signature":
                self._declare(now, written_metre(str(event.numerator), str(event.denominator)))

    def _declare(self, now: float, metre: Metre | None) -> None:
        if metre:
            self.metres[now] = metre

    def seconds(self, times: np.ndarray) -> np.ndarray:
        changes = sorted(({0.0: 0.5} | self.tempi).items())
        starts, lengths = np.array(changes).T
        passed = np.cumsum([0, *(np.diff(starts) * lengths[:-1])])
        index = np.searchsorted(starts, times, side="right") - 1
        return passed[index] + (times - starts[index]) * lengths[index]


def _open(data: bytes) -> _Contents:
    try:
        file = mido.MidiFile(file=io.BytesIO(_BAD_KEY.sub(_SEQUENCER_DATA, data)), clip=True)
    except (OSError, EOFError, ValueError, LookupError, mido.KeySignatureError) as error:
        raise UserError("its MIDI data is damaged or cut short; export it again") from error
    quarter = file.ticks_per_beat
    if quarter < 0:  # frames a second and ticks a frame; a quarter then stands for half a second
        quarter = -(quarter >> 8) * (quarter & 0xFF) // 2
    contents = _Contents()
    for number, track in enumerate(file.tracks):
        contents.read_track(number, track, max(quarter, 1))
    return contents


def _written_end(start: Fraction, heard: float, gate: float, onsets: list[Fraction]) -> Fraction:
    """Where a note ends on paper. Players release early: they sound `gate` of its value."""
    end = float(start) + heard / gate
    # The onset nearest the release, since others may come and go under a held note.
    index = max(
        bisect_left(onsets, float(start) + heard - min(0.3, heard / 3)), bisect_right(onsets, start)
    )
    while index + 1 < len(onsets) and onsets[index + 1] <= float(start) + heard + 0.03:
        index += 1
    if index < len(onsets) and onsets[index] - end < min(0.45, 0.4 * (onsets[index] - start)):
        return onsets[index]
    parts = 2 if heard > 0.8 else 4 if heard > 0.15 else 8
    return max(Fraction(round(end * parts), parts), start + Fraction(1, 8))


def _tones(notes: np.ndarray) -> list[Tone]:
    """One channel's notes on the grid, timed from the start of the piece."""
    places = snap(notes[:, 0].tolist())
    onsets = sorted(set(places.values()))
    following = dict(pairwise(onsets))
    rows = [(places[start], start, end, int(pitch)) for start, end, pitch in notes.tolist()]
    shares = [(end - start) / (following[at] - at) for at, start, end, _ in rows if at in following]
    gate = float(np.clip(np.percentile(shares or [1], 70), 0.5, 1))
    latest = {at: start for at, start, _, _ in sorted(rows)}
    tones = []
    for at, start, end, pitch in rows:
        if start < end <= latest[at] + 0.01 and start < latest[at]:
            tones.append(Tone(at, Fraction(1, 2), pitch, grace=True))
        elif end > start:
            tones.append(Tone(at, _written_end(at, end - start, gate, onsets) - at, pitch))
    return tones


def _add_words(tones: list[Tone], words: list[tuple[float, str]]) -> None:
    """A syllable ends its word if a space follows it or, where none has one, no hyphen does."""
    tops = {tone.start: tone for tone in sorted(tones, key=lambda t: (t.start, t.pitch))}
    onsets = list(tops)
    spaced = any(text != text.strip() for _, text in words)
    continues = False
    for (time, text), (_, after) in pairwise([*words, (0.0, " ")]):
        index = bisect_left(onsets, time - 0.13)
        joined = spaced and text == text.rstrip() and after[:1] not in " /\\\r\n"
        goes_on = joined or text.rstrip().endswith("-")
        lyric = syllable(text.strip().strip("-/\\"), 1, continues, goes_on)
        if lyric.text and index < len(onsets) and onsets[index] < time + 0.13:
            tops[onsets[index]].lyrics, continues = (lyric,), goes_on


def _changes(contents: _Contents) -> list[tuple[Fraction, Metre]]:
    changes: list[tuple[Fraction, Metre]] = []
    for time, metre in sorted(contents.metres.items()):
        if not changes or metre != changes[-1][1]:
            changes.append((Fraction(round(time * 8), 8) if changes else ZERO, metre))
    return changes


def _bar_lines(
    changes: list[tuple[Fraction, Metre]], end: Fraction
) -> list[tuple[Fraction, Metre]]:
    """Where each bar starts in a file that changes its metre, and so must know its bars."""
    lines: list[tuple[Fraction, Metre]] = []
    for (start, metre), (stop, after) in pairwise([*changes, (end, changes[-1][1])]):
        length = Measure(metre).full_length
        if not lines and stop - start <= length < Measure(after).full_length:
            metre = after  # a pickup, declared as one short bar
        elif not lines and stop < end and stop % length:
            lines.append((start, metre))
            start = stop % length
        while start < min(stop, end):
            lines.append((start, metre))
            check_tone_count(len(lines))
            start += length
    return lines


def _staff(name: str, tones: list[Tone], contents: _Contents, end: Fraction) -> Staff:
    changes = _changes(contents)
    lines: list[tuple[Fraction, Metre | None]] = [(ZERO, changes[0][1] if changes else None)]
    if len(changes) > 1:
        lines = list(_bar_lines(changes, end)) or lines
    starts = [start for start, _ in lines]
    measures = [
        Measure(metre, length=stop - start)
        for (start, metre), stop in zip(lines, [*starts[1:], end], strict=True)
    ]
    for tone in tones:
        index = bisect_right(starts, tone.start) - 1
        tone.start -= starts[index]
        measures[index].tones.append(tone)
    # Sequencers write C major unasked.
    key = contents.keys[max(contents.keys)] if contents.keys else None
    return Staff(name, measures, key if key != Key(0) else None)


def read_midi(data: bytes) -> Score:
    contents = _open(data)
    channels = {place: np.array(notes) for place, notes in contents.channels.items()}
    score = Score([], notated=False, barred=False)
    if not channels:
        return score
    onsets = np.concatenate([notes[:, 0] for notes in channels.values()])
    check_tone_count(len(onsets))
    if (lag := grid_lag(onsets)) is not None:
        middle = np.percentile(onsets, [25, 75]) + np.array([0, 1])
        score.tempo = round(float(60 * np.diff(middle)[0] / np.diff(contents.seconds(middle))[0]))
        for notes in channels.values():
            notes[:, :2] -= lag
    else:
        moments, places = follow_beat(contents.seconds(onsets)[:MOST_PLAYED_NOTES])
        for notes in channels.values():
            notes[:, :2] = np.interp(contents.seconds(notes[:, :2]), moments, places)
        score.tempo = round(float(60 * np.median(np.diff(places) / np.diff(moments))))
        score.remarks.append("the notes ignore the file's grid, so the beat was found from them")
        contents.metres, contents.words = {}, {}
    played = {place: _tones(notes) for place, notes in sorted(channels.items())}
    tracks = [track for track, _ in played]
    end = max((tone.end for tones in played.values() for tone in tones), default=ZERO)
    check_tone_count(len(played) * len(_changes(contents)[1:2]) * int(end) // 4)
    for (track, channel), tones in played.items():
        loose = [words for number, words in contents.words.items() if number not in tracks]
        if words := contents.words.get(track):
            _add_words(tones, words)
        elif loose and len(loose[0]) / 1.1 < len(tones) < len(loose[0]) * 1.6:
            _add_words(tones, loose[0])
        name = contents.names.get(track) or f"track {track + 1}"
        name += f" channel {channel + 1}" if tracks.count(track) > 1 else ""
        score.staves.append(_staff(name, tones, contents, end))
    score.barred = len(_changes(contents)) > 1
    # The first track's name is the piece's, unless that track is one player among others.
    title = contents.names.get(0, "") if 0 not in tracks or set(tracks) == {0} else ""
    score.title = "" if re.search(r"(?i)track|untitled|tempo|example|piano", title) else title
    return score
