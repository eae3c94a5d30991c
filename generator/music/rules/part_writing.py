"""The rules for single voices and pairs of voices: parallels, leaps, ranges and spacing."""

from collections.abc import Iterator
from itertools import combinations, pairwise

import numpy as np

from generator.music import motion
from generator.music.dissonance import ornamental_shapes
from generator.music.faults import Fault
from generator.music.piece import BASS, CHOIRS
from generator.music.rules.marker import Marker, run_starts

Pair = tuple[int, int]
# The ranges that textbooks set: C4-G5, G3-D5, C3-G4 and E2-D4.
CLASSROOM_RANGES = ((60, 79), (55, 74), (48, 67), (40, 62))
_INTERVALS = ("seventh", "octave", "second", "third", "fourth", "fifth", "sixth")


def _moves(marker: Marker, pair: Pair) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return the two voices' pitches before every step, and then after it."""
    upper, lower = marker.pitches[:, pair[0]], marker.pitches[:, pair[1]]
    return upper[marker.sources], lower[marker.sources], upper[marker.goals], lower[marker.goals]


def _perfect_interval(marker: Marker, row: int, pair: Pair) -> str:
    return (
        "fifth" if (marker.pitches[row, pair[0]] - marker.pitches[row, pair[1]]) % 12 else "octave"
    )


def _both_move(marker: Marker, step: Pair, pair: Pair) -> str:
    upper, lower = (f"the {marker.voice_name(v)} goes {marker.move(step, v)}" for v in pair)
    return f"T{upper[1:]} while {lower}"


def parallels(marker: Marker) -> Iterator[Fault]:
    for pair in combinations(marker.voices, 2):
        for step in marker.steps(motion.parallel(*_moves(marker, pair))):
            interval, excuse = _perfect_interval(marker, step[1], pair), ""
            anticipations = ornamental_shapes(marker.piece)["anticipation"]
            if marker.closes_phrase[step[0]] and not marker.strict:
                excuse = "between phrases"
            elif interval == "fifth" and anticipations[step[1], pair].any():
                excuse = "made by an anticipation"
            in_unison = len(set(marker.pitches[step[1], pair])) == 1
            how = "in unison" if in_unison else f"in {interval}s"
            sentence = f"{_both_move(marker, step, pair)}, {how}."
            yield marker.fault(f"parallel {interval}s", pair, step, sentence, excuse)


def _is_last_chord(marker: Marker, row: int) -> bool:
    return not marker.harmony.leads_on[marker.chord_index(row)]


def _within_chord(marker: Marker, step: Pair, voice: int) -> bool:
    """Tell whether a voice goes from one note of a chord to another, as between those of V7."""
    if len(marker.voices) < 2:
        return False
    before, now = (marker.harmony.chords[marker.chord_index(row)] for row in step)
    notes = set(marker.pitches[step, voice] % 12)
    return before.root == now.root and notes <= {*before.pitch_classes, *now.pitch_classes}


def _approaches(marker: Marker) -> Iterator[Fault]:
    """Find the lesser faults in reaching a fifth or an octave."""
    outer = (marker.voices[0], marker.voices[-1])
    for pair in combinations(marker.voices, 2):
        for step in marker.steps(motion.contrary(*_moves(marker, pair)) & marker.in_phrase):
            interval = _perfect_interval(marker, step[1], pair)
            sentence = f"{_both_move(marker, step, pair)}, from one {interval} to another."
            cadential = pair == outer and interval == "octave" and _is_last_chord(marker, step[1])
            excuse = "at a cadence" * cadential
            yield marker.fault(f"contrary {interval}s", pair, step, sentence, excuse)
    for step in marker.steps(motion.hidden(*_moves(marker, outer)) & marker.in_phrase):
        before, now = marker.pitches[list(step)] % 12
        # Moving within one chord hides nothing.
        if not set(now[list(outer)]) <= set(before[marker.sounding(step[0])]):
            interval = _perfect_interval(marker, step[1], outer)
            sentence = (
                f"{_both_move(marker, step, outer)}: both move the same way into the {interval}, "
                "and the upper voice leaps."
            )
            yield marker.fault(f"hidden {interval}s", outer, step, sentence)


def _range_of(marker: Marker, voice: int) -> Pair:
    """Choose a voice's limits. Where a choir is incomplete, any voice may be of any type."""
    ranges = motion.CHOIR_RANGES[marker.piece.choir]
    if marker.voices == CHOIRS[marker.piece.choir]:
        return ranges[voice]
    line = marker.pitches[:, voice]
    return min((ranges[voice], *ranges), key=lambda limits: motion.outside(line, *limits).sum())


def _ranges(marker: Marker) -> Iterator[Fault]:
    figured = any(label.kind == "figures" for label in marker.piece.chord_labels)
    for voice in marker.voices:
        line, limits = marker.pitches[:, voice], _range_of(marker, voice)
        name, beyond = marker.voice_name(voice), motion.outside(line, *limits)
        given = voice == marker.tune or (voice == BASS and figured)
        # Hymnals let a voice go a tone past its range.
        slight = ~motion.outside(line, limits[0] - 2, limits[1] + 2) & (not marker.strict)
        found = [(row, "by a step") for row in run_starts(beyond & slight)]
        found += [(row, "") for row in run_starts(beyond & ~slight)]
        if given:
            found = [(row, "as given") for row in run_starts(beyond)[:1]]
        elif marker.strict and marker.voices == CHOIRS["satb"]:
            extreme = motion.outside(line, *CLASSROOM_RANGES[voice]) & ~beyond
            found += [(row, "though it can be sung") for row in run_starts(extreme)]
        for row, excuse in found:
            side = "low" if 2 * line[row] < sum(limits) else "high"
            sentence = f"{marker.name(row, voice)} is too {side} for the {name}."
            yield marker.fault("out of range", (voice,), row, sentence, excuse)


def _spacing(marker: Marker) -> Iterator[Fault]:
    # Spacing is judged on the beats, so that a passing note neither makes nor ends a fault.
    beat = np.maximum.accumulate(np.arange(len(marker.pitches)) * (marker.slices.phase == 0))
    for pair in pairwise(marker.voices):
        upper, lower = marker.pitches.T[list(pair)]
        above, below = map(marker.voice_name, pair)

        def notes(row: int, pair: Pair = pair) -> list[str]:
            return [f"{marker.voice_name(voice)}'s {marker.name(row, voice)}" for voice in pair]

        for row in run_starts(motion.crossed(upper, lower)):
            yield marker.fault("crossing", pair, row, "The {} is below the {}.".format(*notes(row)))
        if pair[1] != marker.voices[-1] and pair[1] - pair[0] == 1:
            for row in run_starts(motion.too_far_apart(upper, lower)[beat]):
                sentence = "The {} is more than an octave above the {}.".format(*notes(row))
                yield marker.fault("wide spacing", pair, row, sentence)
        overlaps = motion.overlapping(*_moves(marker, pair), slack=0 if marker.strict else 2)
        for source, goal in marker.steps(overlaps & marker.in_phrase):
            if lower[goal] > upper[source]:
                passed = (
                    f"{below} rises to {marker.name(goal, pair[1])}, above the {notes(source)[0]}"
                )
            else:
                passed = (
                    f"{above} falls to {marker.name(goal, pair[0])}, below the {notes(source)[1]}"
                )
            yield marker.fault("overlap", pair, (source, goal), f"The {passed} just before.")


def leaps(marker: Marker) -> Iterator[Fault]:
    for voice in marker.voices:
        line, spellings = marker.pitches[:, voice], marker.slices.spellings[:, voice]
        before, after = line[marker.sources], line[marker.goals]
        fifths = spellings[marker.goals] - spellings[marker.sources]
        name = marker.voice_name(voice)
        for step in marker.steps(motion.augmented(before, after, fifths) & marker.in_phrase):
            letters = 4 * abs(spellings[step[1]] - spellings[step[0]])
            interval = f"an augmented {_INTERVALS[(letters + 1) % 7]}"
            sentence = f"The {name} moves by {interval}, {marker.move(step, voice)}."
            excused = not marker.strict and _within_chord(marker, step, voice)
            excuse = "within one chord" * excused
            yield marker.fault("augmented interval", (voice,), step, sentence, excuse)
        for step in marker.steps(motion.awkward_leap(before, after) & marker.in_phrase):
            size = "a seventh" if abs(line[step[1]] - line[step[0]]) < 12 else "more than an octave"
            sentence = f"The {name} leaps {size}, {marker.move(step, voice)}."
            yield marker.fault("awkward leap", (voice,), step, sentence)


def faults(marker: Marker) -> list[Fault]:
    return [*parallels(marker), *_approaches(marker), *_ranges(marker), *_spacing(marker)]
