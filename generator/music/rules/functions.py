"""The order of the chords: six-fours, retrogressions, the minor dominant and the final cadence."""

from collections.abc import Iterator

import numpy as np

from generator.music import progression
from generator.music.dissonance import lines_of
from generator.music.faults import Fault
from generator.music.harmony import Chord, approaches_final, last_two_chords
from generator.music.key import MODES, Key, spelling_name
from generator.music.piece import Piece
from generator.music.rules.marker import Marker


def _six_four_problem(marker: Marker, index: int) -> tuple[str, str]:
    """Say what is wrong with a six-four, if anything, and give any excuse."""
    harmony, pitches = marker.harmony, marker.pitches
    row, last = harmony.clear[index], harmony.last[index]
    bass = marker.sounding(row)[-1]
    following = min(lines_of(marker.piece).last[row, bass], last) + 1
    if index == 0:
        return "opens the piece", ""
    if following > harmony.last[-1]:
        return "ends the piece", ""
    if following > last and any(
        close.end == harmony.chords[index].end for close in marker.piece.fermatas
    ):
        return "ends a phrase", ""
    before, after = pitches[harmony.last[index - 1]], pitches[following]
    if following > last:
        after = pitches[harmony.first[index + 1]]
    if progression.misused_six_four(before, pitches[row], after):
        return "is not cadential, passing, over a held bass or part of an arpeggio", ""
    arrives, stays = (abs(pitches[row, bass] - other[bass]) % 12 for other in (before, after))
    resolves_at = marker.piece.place(int(marker.slices.ticks[following]))[1]
    too_early = resolves_at == 1 != marker.piece.place(harmony.chords[index].start)[1]
    if marker.strict and arrives and not stays and too_early:
        return "is on a weaker beat than its resolution", "by its place in the bar"
    return "", ""


def _six_fours(marker: Marker) -> Iterator[Fault]:
    harmony = marker.harmony
    pitches = marker.pitches[harmony.clear]
    found = progression.six_four(pitches) & marker.accented[harmony.first]
    found &= np.add.reduceat(marker.slices.beats, harmony.first) >= 0.5
    # Where the tenor dips below the bass, the crossing is the fault.
    found &= pitches[:, marker.voices[-1]] <= progression.lowest(pitches)
    asked = {chord.start for chord in marker.requested if chord.bass is not None}
    for index in np.flatnonzero(found).tolist():
        chord, row = harmony.chords[index], int(harmony.clear[index])
        if chord.inversion != 2 or (chord.start in asked and marker.as_asked[row]):
            continue
        problem, excuse = _six_four_problem(marker, index)
        if problem:
            sentence = f"The six-four chord of {marker.names(row)} {problem}."
            yield marker.fault("misused six-four", marker.sounding(row)[-1:], row, sentence, excuse)


def _progressions(marker: Marker) -> Iterator[Fault]:
    harmony, key = marker.harmony, marker.piece.key
    rows, goals = harmony.clear, np.roll(harmony.clear, -1)
    before, now = marker.pitches[rows], marker.pitches[goals]
    judged = harmony.leads_on & np.roll(marker.accented[harmony.first], -1)
    judged &= ~(marker.as_asked[rows] & marker.as_asked[goals])
    # Modal harmony has no dominant that must lead home.
    backward = progression.retrogression(before, now, harmony.tonic) & judged & (not key.is_modal)
    for index in np.flatnonzero(backward & (harmony.tonic == np.roll(harmony.tonic, -1))):
        chord, following = harmony.chords[index : index + 2]
        returns = [c.degree for c in harmony.chords[index + 2 : index + 3]] == [7]
        if marker.strict or not returns:
            step = int(rows[index]), int(goals[index])
            bass = marker.sounding(step[1])[-1]
            sentence = (
                f"{chord.label} falls back to {following.full_label} ({marker.names(step[1])}), "
                "but a dominant leads on to the tonic or the submediant."
            )
            yield marker.fault("retrogression", (bass,), step, sentence)
    unraised = progression.unraised_leading_notes(before, now, key.pitch_class)
    at_home = (harmony.tonic == key.pitch_class) | ~np.roll(harmony.leads_on, -1) | marker.strict
    for index, voice in np.argwhere(unraised & (judged & at_home)[:, None] & (key.mode == "minor")):
        row = int(rows[index])
        sentence = (
            f"The {marker.voice_name(voice)}'s {marker.name(row, voice)} should be "
            f"{spelling_name(key.tonic + 5)}, so that the dominant leads to the tonic of {key}."
        )
        yield marker.fault("unraised leading note", (voice,), row, sentence)


def _closing_key(piece: Piece, last: Chord) -> Key:
    """Return the written key or, after a change of signature, the new one's likelier key."""
    signature = piece.bars[-1].signature
    if signature == piece.bars[0].signature or last.root == piece.key.pitch_class:
        return piece.key
    minor = Key(signature - MODES["minor"], "minor")
    return minor if last.root == minor.pitch_class else Key(signature)


def _final_cadence(marker: Marker) -> Iterator[Fault]:
    harmony = marker.harmony
    before, last = last_two_chords(harmony.chords)
    key, row = _closing_key(marker.piece, last), int(harmony.clear[-1])
    voices = marker.sounding(row)
    if before is last or marker.as_asked[row]:
        return
    ending = f"{before.label_in(key)} to {last.label_in(key)} ({marker.names(row)})"
    if last.root != key.pitch_class or last.quality not in ("major", "minor"):
        excuse = ""
        if last.quality in ("major", "minor") and last.inversion == 0 and not marker.strict:
            if (last.root - key.pitch_class) % 12 == 7:
                excuse = "a half cadence"
            elif before.leading_note == (last.root - 1) % 12:
                excuse = "a cadence in another key"
        sentence = f"The piece ends with {ending}, not on the tonic chord of {key}."
        yield marker.fault("wrong final cadence", voices, row, sentence, excuse)
        return
    problem, excuse, dominant = "", "", before.leading_note == (last.root - 1) % 12
    if progression.lowest(marker.pitches[harmony.last[-1]]) % 12 != last.root and last.inversion:
        problem = "the last chord is inverted"
    elif len(marker.voices) == 2 or marker.as_asked[marker.slices.at(before.start)]:
        return
    elif before.bass == last.root:
        return  # a neighbouring chord over the last bass note
    elif not approaches_final(before, key):
        problem = "the tonic is reached from neither the dominant nor the subdominant"
    elif dominant and not key.is_modal and before.bass != (last.root + 7) % 12:
        problem, excuse = "the dominant's root is not in the bass", "an imperfect cadence"
    elif (
        dominant and marker.strict and marker.pitches[harmony.last[-1], voices[0]] % 12 != last.root
    ):
        problem, excuse = "the top voice does not end on the tonic", "an imperfect cadence"
    if problem:
        sentence = f"The piece ends with {ending}: {problem}."
        yield marker.fault("weak final cadence", voices, row, sentence, excuse)


def faults(marker: Marker) -> list[Fault]:
    return [*_six_fours(marker), *_progressions(marker), *_final_cadence(marker)]
