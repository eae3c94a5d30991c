"""The order of the chords: six-fours, retrogressions, the minor dominant and the final cadence."""

from collections.abc import Iterator

import numpy as np

from generator.music import progression
from generator.music.dissonance import lines_of
from generator.music.faults import Fault
from generator.music.grid import REST
from generator.music.harmony import Chord, approaches_final, last_two_chords
from generator.music.key import MODES, Key, spelling_name
from generator.music.piece import Piece
from generator.music.rules.marker import Marker
from generator.wording import in_words

# Bach uses these as plagal chords, and a classroom does not.
_NO_CLOSE = ("ii6", "ii°6")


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
    arrival = max(lines_of(marker.piece).first[row, bass], harmony.first[index])
    before = pitches[arrival - 1 if arrival > harmony.first[index] else harmony.last[index - 1]]
    after = pitches[following]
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


def _judged_steps(marker: Marker) -> np.ndarray:
    """(chords,): where the next chord is accented and in the phrase, and not both are asked for."""
    harmony = marker.harmony
    asked = marker.as_asked[harmony.clear]
    accented = np.roll(marker.accented[harmony.first], -1)
    return harmony.leads_on & accented & ~(asked & np.roll(asked, -1))


def _falls_back_in_class(chord: Chord, following: Chord) -> bool:
    """Tell the retrogressions that only a classroom marks: vii° to ii or IV, and ii to I."""
    if following.inversion or chord.target or following.target:
        return False
    if chord.leading_note is not None:
        return chord.degree == 11 and following.degree in (2, 5)
    return (chord.degree, chord.inversion, following.degree) == (2, 0, 0)


def _retrogressions(marker: Marker) -> Iterator[Fault]:
    harmony, key = marker.harmony, marker.piece.key
    rows, goals = harmony.clear, np.roll(harmony.clear, -1)
    before, now = marker.pitches[rows], marker.pitches[goals]
    # Modal harmony has no dominant that must lead home.
    judged = _judged_steps(marker) & (not key.is_modal)
    backward = progression.retrogression(before, now, harmony.tonic)
    if marker.strict:
        # The last step is the final cadence's to judge.
        backward[:-2] |= np.fromiter(
            map(_falls_back_in_class, harmony.chords, harmony.chords[1:-1]), bool
        )
    backward &= judged
    for index in np.flatnonzero(backward & (harmony.tonic == np.roll(harmony.tonic, -1))):
        chord, following = harmony.chords[index : index + 2]
        returns = [c.degree for c in harmony.chords[index + 2 : index + 3]] == [7]
        if marker.strict or not returns:
            step = int(rows[index]), int(goals[index])
            bass = marker.sounding(step[1])[-1]
            expected = "a dominant leads on to the tonic or the submediant"
            if chord.degree == 2:
                expected = "the supertonic leads on to the dominant"
            sentence = (
                f"{chord.label} falls back to {following.full_label} ({marker.names(step[1])}), "
                f"but {expected}."
            )
            yield marker.fault("retrogression", (bass,), step, sentence)


def _needs_leading_note(marker: Marker, index: int) -> bool:
    """Tell a minor dominant at a half cadence or, in a classroom, v to VI and VII6 to i."""
    harmony, key = marker.harmony, marker.piece.key
    chord, following = harmony.chords[index], harmony.chords[(index + 1) % len(harmony.chords)]
    if chord.key != key:
        return False
    minor_dominant = chord.label in ("v", "v7")
    if not harmony.leads_on[index]:
        return minor_dominant and bool(marker.closes_phrase[harmony.last[index]])
    deceptive = minor_dominant and following.label == "VI"
    return marker.strict and (deceptive or (chord.label == "VII6" and following.numeral == "i"))


def _unraised_leading_notes(marker: Marker) -> Iterator[Fault]:
    harmony, key = marker.harmony, marker.piece.key
    if key.mode != "minor":
        return
    before, now = marker.pitches[harmony.clear], marker.pitches[np.roll(harmony.clear, -1)]
    at_home = (harmony.tonic == key.pitch_class) | ~np.roll(harmony.leads_on, -1) | marker.strict
    unraised = progression.unraised_leading_notes(before, now, key.pitch_class)
    unraised &= (_judged_steps(marker) & at_home)[:, None]
    subtonic = (before % 12 == (key.pitch_class + 10) % 12) & (before != REST)
    for index in np.flatnonzero(subtonic.any(axis=1)).tolist():
        row, voices = int(harmony.clear[index]), unraised[index]
        if not marker.as_asked[row] and _needs_leading_note(marker, index):
            voices = subtonic[index]
        if holders := np.flatnonzero(voices).tolist():
            notes = in_words(f"the {marker.voice_name(v)}'s {marker.name(row, v)}" for v in holders)
            sentence = (
                f"T{notes[1:]} should be {spelling_name(key.tonic + 5)}, "
                f"so that the dominant leads to the tonic of {key}."
            )
            yield marker.fault("unraised leading note", holders, row, sentence)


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
    kind, bass = "weak final cadence", progression.lowest(marker.pitches[harmony.last[-1]]) % 12
    penultimate = harmony.chords[-2]
    if bass == last.pitch_classes[2] and len(voices) > 2:
        kind, problem = "wrong final cadence", "the last chord has its fifth in the bass"
    elif bass != last.root and last.inversion:
        problem = "the last chord is inverted"
    elif len(marker.voices) == 2 or marker.as_asked[marker.slices.at(before.start)]:
        return
    elif before.bass == last.root:
        return  # a neighbouring chord over the last bass note
    elif not dominant and (penultimate.root, penultimate.inversion) == (last.root, 2):
        problem = "the six-four between them never resolves to the dominant"
    elif not approaches_final(before, key) or (marker.strict and before.label_in(key) in _NO_CLOSE):
        problem = "the tonic is reached from neither the dominant nor the subdominant"
    elif dominant and not key.is_modal and before.bass != (last.root + 7) % 12:
        problem, excuse = "the dominant's root is not in the bass", "an imperfect cadence"
    elif (
        dominant and marker.strict and marker.pitches[harmony.last[-1], voices[0]] % 12 != last.root
    ):
        problem, excuse = "the top voice does not end on the tonic", "an imperfect cadence"
    if problem:
        sentence = f"The piece ends with {ending}: {problem}."
        yield marker.fault(kind, voices, row, sentence, excuse)


def faults(marker: Marker) -> list[Fault]:
    rules = (_six_fours, _retrogressions, _unraised_leading_notes, _final_cadence)
    return [fault for rule in rules for fault in rule(marker)]
