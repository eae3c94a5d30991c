"""A MIDI file's syllables, put under their notes."""

from bisect import bisect_left
from fractions import Fraction
from itertools import pairwise

from generator.music.metre import QUARTER
from generator.readers.score import Tone
from generator.readers.text import syllable

SYLLABLE_SLIP = 0.13  # quarters by which a syllable may miss its note


def _sung_on(
    time: float, tops: dict[Fraction, Tone], onsets: list[Fraction]
) -> tuple[Tone, int] | None:
    """Find the note of a syllable, and the ticks by which it comes after that note's start.

    MIDI has no ties, so a syllable on the second note of one comes in the middle of a note.
    """
    index = bisect_left(onsets, time - SYLLABLE_SLIP)
    if index < len(onsets) and onsets[index] < time + SYLLABLE_SLIP:
        return tops[onsets[index]], 0
    if not index:
        return None
    held, eighth = tops[onsets[index - 1]], Fraction(round(2 * time), 2)
    if held.lyrics and held.start < eighth < held.end and abs(eighth - time) < SYLLABLE_SLIP / 2:
        return held, round((eighth - held.start) * QUARTER)
    return None


def _add_words(tones: list[Tone], words: list[tuple[float, str]]) -> int:
    """Put the syllables under their notes, and count those that have none.

    A syllable ends its word if a space follows it or, where none has one, no hyphen does.
    """
    tops = {tone.start: tone for tone in sorted(tones, key=lambda t: (t.start, t.pitch))}
    onsets = list(tops)
    spaced = any(text != text.strip() for _, text in words)
    continues, lost = False, 0
    for (time, text), (_, after) in pairwise([*words, (0.0, " ")]):
        joined = spaced and text == text.rstrip() and after[:1] not in " /\\\r\n"
        goes_on = joined or text.rstrip().endswith("-")
        lyric = syllable(text.strip().strip("-/\\"), 1, continues, goes_on)
        if not lyric.text:
            continue
        if not (found := _sung_on(time, tops, onsets)):
            lost += 1
            continue
        tone, offset = found
        earlier = [other for other in tone.lyrics if other.offset < offset]
        lost += len(tone.lyrics) - len(earlier)
        tone.lyrics, continues = [*earlier, lyric._replace(offset=offset)], goes_on
    return lost


def place_words(
    played: dict[tuple[int, int], list[Tone]], words: dict[int, list[tuple[float, str]]]
) -> bool:
    """Give each channel its track's words, or those of a track without notes. Say if all fit."""
    tracks = {track for track, _ in played}
    loose = max(words.keys() - tracks, key=lambda track: len(words[track]), default=-1)
    count, placed = len(words.get(loose, ())), set()
    for (track, _), tones in played.items():
        fits_loose = count / 1.1 < len(tones) < count * 1.6
        source = loose if fits_loose and track not in words else track
        if source in words and not _add_words(tones, words[source]):
            placed.add(source)
    return placed == words.keys()
