"""The notes that a chord must have or must resolve: thirds, sevenths and leading notes."""

from collections.abc import Callable, Iterator

import numpy as np

from generator.music import progression
from generator.music.dissonance import lines_of, ornamental_shapes
from generator.music.faults import Fault
from generator.music.grid import REST
from generator.music.key import spelling_name
from generator.music.progression import NO_NOTE, STEP
from generator.music.rules.marker import Marker


def _holding(marker: Marker, rows: np.ndarray, notes: list[int | None]) -> np.ndarray:
    """(chords, 4): the voices that have one pitch class of each chord, in a row of that chord."""
    wanted = np.array([NO_NOTE if note is None else note for note in notes])
    return (marker.pitches[rows] % 12 == wanted[:, None]) & (marker.pitches[rows] != REST)


def _sevenths(marker: Marker, rows: np.ndarray) -> np.ndarray:
    return _holding(marker, rows, [chord.seventh for chord in marker.harmony.chords])


def _leading_notes(marker: Marker, rows: np.ndarray) -> np.ndarray:
    harmony = marker.harmony
    heard = progression.leading_notes(marker.pitches[harmony.clear], harmony.tonic, harmony.minor)
    named = _holding(marker, rows, [chord.leading_note for chord in harmony.chords])
    return named & heard.any(axis=1, keepdims=True)


def _doublings(marker: Marker) -> Iterator[Fault]:
    harmony, shapes = marker.harmony, ornamental_shapes(marker.piece)
    rows = harmony.first
    fleeting = (shapes["passing"] | shapes["neighbour"]) & (marker.slices.beats < 1)[:, None]
    sevenths = _sevenths(marker, rows) & progression.sevenths(marker.pitches[rows])
    # In a sequence of falling fifths, the chord on the seventh degree is no dominant.
    roots = np.array([chord.root for chord in harmony.chords])
    falls = harmony.leads_on & (np.roll(roots, -1) == (roots + 5) % 12)
    in_sequence = falls[:, None] & (marker.pitches[rows] % 12 == roots[:, None])
    leading = _leading_notes(marker, rows) & ~in_sequence
    for tone, voices in (("leading note", leading), ("seventh", sevenths)):
        voices = voices & ~fleeting[rows]
        for index in np.flatnonzero(progression.doubled(voices) & marker.accented[rows]):
            row, holders = int(rows[index]), np.flatnonzero(voices[index])
            chord = harmony.chords[index]
            sentence = f"{marker.names(row, holders)} double the {tone} of {chord.full_label}."
            yield marker.fault(f"doubled {tone}", holders, row, sentence)


def _missing_thirds(marker: Marker) -> Iterator[Fault]:
    slices, heard = marker.slices, progression.masks(marker.pitches)
    # A bare fourth is a suspension or a six-four, and a label may ask for an open fifth.
    fourth = progression.masks(marker.pitches, progression.lowest(marker.pitches) % 12) >> 5 & 1
    bare = progression.missing_third(marker.pitches) & (fourth == 0) & (heard != marker.asked)
    enters = slices.opens_phrase | (np.roll(heard, 1) == 0)
    bare &= ~(enters & (np.bitwise_count(heard) == 1))  # an upbeat in unison
    runs = np.flatnonzero(np.diff(heard, prepend=0))
    beats = np.add.reduceat(slices.beats, runs).round(6)
    for row in runs[bare[runs] & (beats >= 1) & (slices.phase[runs] == 0)].tolist():
        index, voices = marker.chord_index(row), marker.sounding(row)
        chord = marker.harmony.chords[index]
        # Hymnals leave the third out of a seventh chord for a moment.
        supplied = marker.harmony.heard[index] >> chord.pitch_classes[1] & 1
        if supplied and chord.seventh is not None and not marker.strict:
            continue
        closes = len(voices) == 3 and chord is marker.harmony.chords[-1]
        sentence = f"The chord of {marker.names(row)} has no third."
        yield marker.fault("missing third", voices, row, sentence, "at the close" * closes)


def _throughout_next(
    marker: Marker, rule: Callable[[np.ndarray, np.ndarray], np.ndarray]
) -> np.ndarray:
    """(chords, 4): where a rule stays broken from a chord's end all through the next chord."""
    harmony = marker.harmony
    before = marker.pitches[harmony.last]
    rows = np.roll([harmony.first, harmony.clear, harmony.last], -1, axis=1)
    roots = np.array([chord.root for chord in harmony.chords])
    moves_on = harmony.leads_on & (roots != np.roll(roots, -1))
    return rule(before, marker.pitches[rows]).all(axis=0) & moves_on[:, None]


def _chord_beats(marker: Marker) -> np.ndarray:
    return np.add.reduceat(marker.slices.beats, marker.harmony.first)


def _stranded_sevenths(marker: Marker) -> np.ndarray:
    """(chords, 4): the voices that end a chord on its seventh, and fail to resolve it."""
    harmony = marker.harmony
    # On most degrees, a seventh that is short is the chance product of passing notes.
    usual = [chord.leading_note is not None or chord.degree == 2 for chord in harmony.chords]
    judged = (_chord_beats(marker) >= 1) | usual
    # A seventh may wait while a six-four or the like interrupts its chord over one bass note.
    bass, roots = np.array([(chord.bass, chord.root) for chord in harmony.chords]).T
    judged[:-2] &= (bass[:-2] != bass[1:-1]) | (roots[:-2] != roots[2:])
    # A voice that only touches the seventh leaves it to one that has had it all along.
    at_end = _sevenths(marker, harmony.last)
    all_along = at_end & _sevenths(marker, harmony.first)
    holders = np.where(all_along.any(axis=1, keepdims=True), all_along, at_end)
    return holders & judged[:, None] & _throughout_next(marker, progression.fails_to_fall)


def _resolutions(marker: Marker) -> Iterator[Fault]:
    harmony = marker.harmony

    def leaps_away(before: np.ndarray, after: np.ndarray) -> np.ndarray:
        arrival = marker.pitches[np.roll(harmony.clear, -1)]
        found = progression.unresolved_leading_notes(before, arrival, harmony.tonic, harmony.minor)
        return found & (abs(after - before) > STEP)

    sevenths = _stranded_sevenths(marker)
    leading = _leading_notes(marker, harmony.last) & _throughout_next(marker, leaps_away)
    for tone, found, way in (("seventh", sevenths, "falling"), ("leading note", leading, "rising")):
        for index, voice in np.argwhere(found).tolist():
            source, chord = int(harmony.last[index]), harmony.chords[index]
            inner = tone == "leading note" and voice in marker.sounding(source)[1:-1]
            added_sixth = marker.as_asked[source] and chord.leading_note is None
            if (inner and not marker.strict) or added_sixth:
                continue
            sentence = (
                f"The {marker.voice_name(voice)}'s {marker.name(source, voice)}, the {tone} of "
                f"{chord.full_label}, goes to {marker.name(source + 1, voice)} instead of {way} "
                "by step."
            )
            excuse = "in an inner voice" * inner
            yield marker.fault(
                f"unresolved {tone}", (voice,), (source, source + 1), sentence, excuse
            )


def _unprepared_sevenths(marker: Marker) -> Iterator[Fault]:
    harmony, lines, beats = marker.harmony, lines_of(marker.piece), _chord_beats(marker)
    rows = harmony.first
    leapt = _sevenths(marker, rows) & ~lines.held[rows] & (abs(lines.into[rows]) > STEP)
    leapt &= (np.roll(harmony.leads_on, 1) & (beats >= 1) & ~marker.as_asked[rows])[:, None]
    for index, voice in np.argwhere(leapt).tolist():
        row, chord = int(rows[index]), harmony.chords[index]
        prepared = marker.pitches[row, voice] % 12 in harmony.chords[index - 1].pitch_classes
        if (
            chord.leading_note is None
            and chord.quality != "dominant seventh"
            and (marker.strict or not prepared)
        ):
            sentence = (
                f"The {marker.voice_name(voice)} leaps to {marker.name(row, voice)}, the seventh "
                f"of {chord.full_label}, which should be held over or reached by step."
            )
            yield marker.fault("unprepared dissonance", (voice,), row, sentence)


def _false_relations(marker: Marker) -> Iterator[Fault]:
    rows, spellings = (marker.sources, marker.goals), marker.slices.spellings
    found = progression.false_relations(
        *(marker.pitches[r] for r in rows), *(spellings[r] for r in rows)
    )
    for step in np.flatnonzero(found.any(axis=(1, 2)) & marker.in_phrase):
        (first, second), *_ = np.argwhere(found[step]).tolist()
        source, goal = int(marker.sources[step]), int(marker.goals[step])
        if marker.harmony.chords[marker.chord_index(source)].numeral == "♭II":
            continue  # every textbook allows it after the Neapolitan sixth
        old, new = (spelling_name(int(spellings[at])) for at in ((source, first), (goal, second)))
        sentence = (
            f"The {marker.voice_name(second)}'s {marker.name(goal, second)} contradicts the "
            f"{marker.voice_name(first)}'s {marker.name(source, first)}; a change from {old} to "
            f"{new} belongs in one voice."
        )
        yield marker.fault("false relation", (first, second), (source, goal), sentence)


def faults(marker: Marker) -> list[Fault]:
    rules = (_doublings, _missing_thirds, _resolutions, _unprepared_sevenths, _false_relations)
    return [fault for rule in rules for fault in rule(marker)]
