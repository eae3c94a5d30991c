"""Notes outside the chord: those that nothing explains, and those that contradict a label."""

from collections.abc import Iterator

import numpy as np

from generator.music import progression
from generator.music.chords import RequestedChord
from generator.music.dissonance import Lines, lines_of, may_embellish
from generator.music.faults import Fault
from generator.music.grid import REST
from generator.music.key import spelling_name
from generator.music.progression import STEP
from generator.music.rules.marker import Marker
from generator.wording import in_words

_DISSONANT_DUETS = (1, 2, 5, 6, 10, 11)  # semitones above the lower of two voices


def _outside(marker: Marker, mask: np.ndarray | int) -> np.ndarray:
    """(slices, 4): the notes that are not in a mask."""
    return (np.expand_dims(mask, -1) >> marker.pitches % 12 & 1 == 0) & (marker.pitches != REST)


def _explained_by_label(marker: Marker, free: np.ndarray) -> np.ndarray:
    """(slices,): where a label's chord holds all but embellishments and a lead sheet's tune."""
    strays = _outside(marker, marker.asked) & ~free
    if any(chord.label.kind == "symbol" for chord in marker.requested):
        strays[:, marker.tune] = False
    return (marker.asked != 0) & ~strays.any(axis=1)


def _clash(marker: Marker, lines: Lines, row: int) -> Fault:
    """Blame a held note that fails to resolve, or the one foreign note, or the whole sonority."""
    voices, pitches = marker.sounding(row), marker.pitches[row]
    chord = marker.harmony.chords[marker.chord_index(row)]
    foreign = [voice for voice in voices if pitches[voice] % 12 not in chord.pitch_classes]
    harmony_moved = not lines.held[row, voices[-1]] or lines.held[row].sum() == 1
    stuck = lines.held[row] & ((lines.out[row] < -STEP) | (lines.out[row] > 0)) & harmony_moved
    suspects = [voice for voice in voices if stuck[voice]]
    if len(foreign) == 1:
        leaps_away = abs(lines.out[row, foreign[0]]) > STEP
        suspects = foreign + suspects if leaps_away else suspects + foreign
    for voice in suspects:
        others = [other for other in voices if other != voice]
        if not progression.IS_CHORD[progression.mask_of(pitches[others].tolist())]:
            continue
        note = f"The {marker.voice_name(voice)}'s {marker.name(row, voice)}"
        if stuck[voice]:
            after = int(lines.last[row, voice]) + 1
            ends = after == len(marker.pitches)
            goes = "ends the piece" if ends else f"goes to {marker.name(after, voice)}"
            sentence = f"{note} is held against {marker.names(row, others)}, and {goes} unresolved."
            return marker.fault("unresolved dissonance", (voice,), row, sentence)
        sentence = (
            f"{note} clashes with {marker.names(row, others)}, and is no passing note, neighbour "
            "note, suspension or the like."
        )
        return marker.fault("unexplained dissonance", (voice,), row, sentence)
    sentence = (
        f"{marker.names(row)} make no chord, even with passing notes, neighbour notes and "
        "suspensions set aside."
    )
    return marker.fault("unexplained dissonance", voices, row, sentence)


def clashes(marker: Marker) -> Iterator[Fault]:
    pitches, lines = marker.pitches, lines_of(marker.piece)
    free = may_embellish(marker.piece, marker.accented)
    # An embellishment on the accent stands for the note after it, or the one before.
    pedal = lines.held & (pitches == progression.lowest(pitches)[:, None])
    stands_in = marker.accented[:, None] & ~pedal & (abs(lines.out) <= STEP)
    stands_in &= ~lines.held | (marker.slices.beats >= 1)[:, None]
    instead = np.where(stands_in, [pitches + lines.out, pitches - lines.into], REST)
    instead[1] = np.where((abs(lines.into) <= STEP) & ~lines.held, instead[1], instead[0])
    most = progression.most_non_chord_notes(marker.accented & (lines.held.sum(axis=1) < 3))
    readings = np.logical_or(*progression.readings(pitches, free, most, instead))
    explained = readings.any(axis=1)
    silence = np.full((1, 4), REST)
    before, after = np.r_[silence, pitches[:-1]], np.r_[pitches[1:], silence]
    explained &= ~(progression.unresolved(pitches, after) & marker.accented)
    if len(marker.voices) == 2:
        upper, lower = pitches[:, marker.voices].T
        tense = np.isin(abs(upper - lower) % 12, _DISSONANT_DUETS) & (np.minimum(upper, lower) >= 0)
        explained &= ~tense | free.any(axis=1) | (abs(lines.out) <= STEP).any(axis=1)
    labelled = _explained_by_label(marker, free)
    reported = -1
    for row in np.flatnonzero(~explained & ~labelled).tolist():
        if row > reported:
            fault = _clash(marker, lines, row)
            reported = lines.last[row, fault.voices].min()
            yield fault
    leapt = progression.unprepared(before, pitches) & marker.accented & explained & ~labelled
    leaning = progression.non_chord_notes(readings) & (abs(lines.into) > STEP)
    for row, voice in np.argwhere(leaning & ~lines.held & leapt[:, None]).tolist():
        sentence = (
            f"The {marker.voice_name(voice)}'s {marker.name(row, voice)} is outside the chord, "
            "and is neither held over nor reached by step."
        )
        yield marker.fault("unprepared dissonance", (voice,), row, sentence)


def _contradiction(marker: Marker, chord: RequestedChord) -> Iterator[Fault]:
    """Compare the notes where a label begins with its chord. A note may resolve into it by step."""
    row, last = marker.slices.at(chord.start), marker.slices.at(chord.end - 1)
    lines, voices = lines_of(marker.piece), marker.sounding(row)
    meant = {}
    for voice in voices:
        pitch, out = int(marker.pitches[row, voice]), int(lines.out[row, voice])
        leans = pitch % 12 not in chord.pitch_classes and abs(out) <= STEP
        meant[voice] = (pitch + out * (leans and lines.last[row, voice] < last)) % 12
    label, spelled = chord.label, dict(zip(chord.pitch_classes, chord.spellings, strict=True))
    notes = in_words(map(spelling_name, chord.spellings))
    asked = f"{label.text} ({notes})" if label.kind != "figures" else f"the figured chord {notes}"
    judged = [v for v in voices if (v, label.kind) != (marker.tune, "symbol")]
    if foreign := [voice for voice in judged if meant[voice] not in spelled]:
        verb = "is" if len(foreign) == 1 else "are"
        sentence = f"{marker.names(row, foreign)} {verb} not in {asked}."
        yield marker.fault("wrong chord", foreign, row, sentence)
        return
    if len(voices) < 2:
        return
    bass = min(reversed(voices), key=lambda voice: marker.pitches[row, voice])
    if chord.bass not in (None, meant[bass]):
        wanted = spelling_name(spelled[chord.bass or 0])
        sentence = f"The bass of {asked} is {wanted}, not {marker.name(row, bass)}."
        yield marker.fault("wrong chord", (bass,), row, sentence)
        return
    heard = marker.pitches[row : last + 1]
    absent = [note for note in chord.essential if note not in heard[heard != REST] % 12]
    # A note can only be missed if some voice is free to take it.
    spare = sum(note in spelled for note in meant.values()) - len(
        {*meant.values()} & {*chord.essential}
    )
    if absent and spare and len(voices) > 2:
        sentence = f"{marker.names(row)} lack the {spelling_name(spelled[absent[0]])} of {asked}."
        yield marker.fault(
            "wrong chord", voices, row, sentence, "incomplete" * (label.kind == "symbol")
        )


def faults(marker: Marker) -> list[Fault]:
    contradictions = (
        fault for chord in marker.requested for fault in _contradiction(marker, chord)
    )
    return [*clashes(marker), *contradictions]
