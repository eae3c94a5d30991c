"""A MIDI file as a score: one staff for each channel of each track, without the drums."""

import re
from bisect import bisect_left, bisect_right
from fractions import Fraction
from itertools import pairwise
from statistics import mode

import numpy as np

from generator.music.key import Key
from generator.music.metre import Metre
from generator.readers.estimation.beat import follow_beat, grid_lag, snap
from generator.readers.formats.midi_events import Contents, read_events
from generator.readers.formats.midi_words import place_words
from generator.readers.page_text import real_text
from generator.readers.score import ZERO, Score, Staff, StaffMeasure, Tone, check_tone_count

MOST_PLAYED_NOTES = 20_000


def _written_end(start: Fraction, heard: float, gate: float, onsets: list[Fraction]) -> Fraction:
    """Find where a note ends on paper. Players release early, after `gate` of its value."""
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
    """Put one channel's notes on the grid, timed from the start of the piece."""
    places = snap(notes[:, 0].tolist())
    onsets = sorted(set(places.values()))
    following = dict(pairwise(onsets))
    rows = [(places[start], start, end, int(pitch)) for start, end, pitch, _ in notes.tolist()]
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


def _changes(contents: Contents) -> list[tuple[Fraction, Metre]]:
    changes: list[tuple[Fraction, Metre]] = []
    for time, metre in sorted(contents.metres.items()):
        if not changes or metre != changes[-1][1]:
            changes.append((Fraction(round(time * 8), 8) if changes else ZERO, metre))
    return changes


def _bar_lines(
    changes: list[tuple[Fraction, Metre]], end: Fraction
) -> list[tuple[Fraction, Metre]]:
    """Find where each bar starts in a file that changes its metre."""
    lines: list[tuple[Fraction, Metre]] = []
    for (start, metre), (stop, after) in pairwise([*changes, (end, changes[-1][1])]):
        length = StaffMeasure(metre).full_length
        if not lines and stop - start <= length < StaffMeasure(after).full_length:
            metre = after  # a pickup, declared as one short bar
        elif not lines and stop < end and stop % length:
            lines.append((start, metre))
            start = stop % length
        while start < min(stop, end):
            lines.append((start, metre))
            check_tone_count(len(lines))
            start += length
    return lines


def _missing_rest(channels: list[np.ndarray], contents: Contents) -> Fraction:
    """Find the rest to put before music that starts at once, so that accents fall on bar lines.

    abc2midi and its like leave no room before an upbeat, but play each bar's first note loudest.
    """
    changes = _changes(contents)
    for notes in channels if len(changes) == 1 else ():
        length = StaffMeasure(changes[0][1]).full_length
        loud = np.unique(notes[notes[:, 3] == notes[:, 3].max(), 0])
        if len(loud) > 4 and loud[0] < 0.1 and notes[:, 3].min() < notes[:, 3].max():
            places = [Fraction(round(8 * onset), 8) % length for onset in loud[1:7]]
            if places.count(mode(places)) >= 4:
                return length - mode(places)
    return ZERO


def _staff(name: str, tones: list[Tone], contents: Contents, end: Fraction) -> Staff:
    changes = _changes(contents)
    lines: list[tuple[Fraction, Metre | None]] = [(ZERO, changes[0][1] if changes else None)]
    if len(changes) > 1:
        lines = list(_bar_lines(changes, end)) or lines
    starts = [start for start, _ in lines]
    measures = [
        StaffMeasure(metre, length=stop - start)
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
    contents = read_events(data)
    channels = {place: np.array(notes) for place, notes in contents.channels.items()}
    score = Score([], contents.text, notated=False, barred=False)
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
        contents.metres = {}
        for track, words in contents.words.items():
            times = np.interp(contents.seconds(np.array([at for at, _ in words])), moments, places)
            contents.words[track] = list(zip(times.tolist(), (w for _, w in words), strict=True))
    played = {place: _tones(notes) for place, notes in sorted(channels.items())}
    tracks = [track for track, _ in played]
    rest = _missing_rest(list(channels.values()), contents)
    end = rest + max((tone.end for tones in played.values() for tone in tones), default=ZERO)
    check_tone_count(len(played) * len(_changes(contents)[1:2]) * int(end) // 4)
    if not place_words(played, contents.words):
        score.text.omit("words that fall on no note")
    for (track, channel), tones in played.items():
        for tone in tones:
            tone.start += rest
        name = contents.names.get(track) or f"track {track + 1}"
        name += f" channel {channel + 1}" if tracks.count(track) > 1 else ""
        score.staves.append(_staff(name, tones, contents, end))
    score.barred = len(_changes(contents)) > 1
    # The first track's name is the piece's, unless that track is one player among others.
    title = contents.names.get(0, "") if 0 not in tracks or set(tracks) == {0} else ""
    is_unchosen = re.search(r"(?i)track|untitled|tempo|example|piano|karaoke", title)
    score.text.title = score.text.title or real_text("" if is_unchosen else title)
    if len(set(contents.tempi.values())) > 1:
        score.text.omit("changes of tempo")
    return score
