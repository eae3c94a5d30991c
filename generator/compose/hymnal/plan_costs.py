"""What a harmony costs in the plan, in nats, beyond the tagger's opinion of it.

The sampler enforces the rules of part-writing. These costs keep the plan from asking it for
chords that cannot be sung within those rules, and they make the cadences.
"""

from collections.abc import Sequence

import numpy as np

from generator.compose.hymnal import harmonies
from generator.compose.hymnal.harmonies import (
    BASS_NOTE,
    HAS_SEVENTH,
    INVERSION,
    IS_SIX_FOUR,
    IS_TRIAD,
    MEMBERS,
    ROOT,
    TONES,
    has_quality,
)
from generator.compose.hymnal.steps import BEAT, HALF_BAR, SUBDIVISION, UNMETRED, Steps
from generator.music.chords import RequestedChord
from generator.music.grid import REST, sample_at
from generator.music.key import Key
from generator.music.piece import BASS, CHOIRS, Piece
from generator.music.spelling import centre_of, nearest

WRONG, POOR, WEAK = 20.0, 6.0, 2.0
_NO_MOVE = 99  # in place of a melodic interval, before the first note and after the last
_IS_SUSPENSION = has_quality("suspended fourth")
_IS_MAJOR = has_quality("major", "dominant seventh")
_IS_DIMINISHED = has_quality("diminished", "diminished seventh", "half-diminished seventh")


def _moves(steps: Steps) -> tuple[np.ndarray, np.ndarray]:
    """Give the intervals into and out of each given voice's step, each (steps, voices)."""
    given = steps.given
    joined = (given[1:] != REST) & (given[:-1] != REST)
    moves = np.where(joined, np.diff(given, axis=0), _NO_MOVE)
    edge = np.full((1, 4), _NO_MOVE)
    return np.vstack([edge, moves]), np.vstack([moves, edge])


def _is_step(interval: np.ndarray) -> np.ndarray:
    return (interval != 0) & (abs(interval) <= 2)


def _is_accented(steps: Steps) -> np.ndarray:
    is_long = steps.ends - steps.ticks >= steps.beat
    return (steps.level <= HALF_BAR) | ((steps.level == UNMETRED) & is_long)


def _leading_notes(key: Key) -> np.ndarray:
    """Give each harmony's leading note, or -1: the raised note of a dominant of any degree."""
    note = np.where(_IS_MAJOR, TONES[:, 1], np.where(_IS_DIMINISHED, ROOT, -1))
    leads = ((note + 1) % 12 == key.pitch_class) | ~np.isin(note, list(key.scale))
    return np.where(leads | has_quality("dominant seventh"), note, -1)


def _non_chord_costs(steps: Steps) -> np.ndarray:
    """Price each given note as a note outside the chord, by how it moves: (steps, voices)."""
    into, out = _moves(steps)
    beats = ((steps.ends - steps.ticks) / steps.beat)[:, None]
    off_beat = ((steps.level > BEAT) & (steps.level != UNMETRED))[:, None]
    passing = _is_step(into) & _is_step(out) & (beats <= 1)
    suspended = (into == 0) & _is_step(out) & (out < 0) & (beats <= 1)
    anticipated = _is_step(into) & (out == 0) & off_beat
    costs = np.where(passing | suspended | anticipated, 0.0, WRONG)
    costs += WEAK * (steps.syllable[:, None] & (beats >= 1))
    costs[:, BASS] = WRONG
    return costs


def _fit(piece: Piece, steps: Steps, is_asked: np.ndarray) -> np.ndarray:
    """Price the given notes that a harmony lacks, and its notes that no voice is left to sing."""
    given, sounding = steps.given % 12, steps.given != REST
    foreign = ~MEMBERS.T[given] & sounding[:, :, None]  # (steps, voices, harmonies)
    costs = (_non_chord_costs(steps)[:, :, None] * foreign).sum(1) * ~is_asked[:, None]
    costs += 2 * WRONG * (sounding[:, BASS, None] & (given[:, BASS, None] != BASS_NOTE))

    is_sung = np.isin(np.arange(4), CHOIRS[piece.choir])
    free = (steps.open & is_sung)[:, :BASS].sum(1, keepdims=True)
    above_bass = harmonies.ESSENTIAL & (np.arange(12) != BASS_NOTE[:, None])
    unsung = ~harmonies.pitch_class_sets(steps.given) @ above_bass.T.astype(float)
    costs += POOR * np.maximum(unsung - free, 0)

    upper = harmonies.pitch_class_sets(steps.given[:, :BASS])
    tends = (_leading_notes(piece.key) == BASS_NOTE) | (INVERSION == 3)
    costs += POOR * (upper[:, BASS_NOTE] & tends)
    return costs + WRONG * (upper[:, (ROOT + 4) % 12] & _IS_SUSPENSION)


def _final_chords(key: Key) -> np.ndarray:
    """Flag the tonic chord that closes a hymn. A Phrygian one has a major third."""
    is_major = not key.is_minor or key.mode == "phrygian"
    quality = has_quality("major" if is_major else "minor")
    return (key.pitch_class == ROOT) & (INVERSION == 0) & quality


def _closes(piece: Piece, steps: Steps) -> np.ndarray:
    """Have each phrase end on a nearby triad in root position, and the piece on its tonic."""
    key = piece.key
    is_last = (np.diff(steps.phrase, append=-1) != 0) & (steps.level != SUBDIVISION)
    restless = POOR * (~IS_TRIAD | IS_SIX_FOUR) + 2 * WEAK * (INVERSION != 0)
    is_remote = _leading_notes(key) >= 0
    is_remote &= ~np.isin((ROOT - key.pitch_class) % 12, (7,) if key.is_minor else (2, 7))
    costs = is_last[:, None] * restless
    costs[:-1] += WEAK * np.outer(is_last[:-1], is_remote & (key.mode != "phrygian"))
    if key.is_modal:  # a mode is heard only if lines that end on its final rest on it
        on_final = is_last & (steps.tune % 12 == key.pitch_class)
        costs += POOR * np.outer(on_final, ~_final_chords(key))
    costs[0] += POOR * (IS_SIX_FOUR | _IS_SUSPENSION)
    costs[-1] += restless + POOR * ~_final_chords(key) + POOR * (key.pitch_class != ROOT)
    return costs


def _out_of_place(key: Key, steps: Steps) -> np.ndarray:
    """Price the chords that belong at a cadence, or hardly anywhere, in the rest of a phrase."""
    degree = (ROOT - key.pitch_class) % 12
    costs = WEAK * (has_quality("major seventh") | (_IS_SUSPENSION & (degree != 7)))
    costs += WEAK * (has_quality("minor seventh") & (degree != (5 if key.is_minor else 2)))
    if not key.is_minor:
        minor = has_quality("minor")
        # Hymnals keep the mediant for a leading note in the tune; elsewhere it is a blurred I or V.
        blurs = (steps.tune - key.pitch_class) % 12 != 11
        costs = costs + WEAK * np.outer(blurs, minor & (degree == 4) & (INVERSION == 0))
        costs += WEAK * np.outer(_is_accented(steps), minor & (degree == 9) & (INVERSION == 1))
    at_cadence = (key.mode == "phrygian") & MEMBERS[:, (key.pitch_class + 4) % 12]
    return costs + POOR * np.outer(~steps.closing, at_cadence)


def _foreign_notes(piece: Piece) -> np.ndarray:
    """Price each harmony's notes that are in neither the key nor the given voices.

    In a major key only the minor sixth is charged. Hymns in the minor or in a mode are too few to
    teach which such notes suit them.
    """
    key = piece.key
    if key.mode == "major":
        return WEAK * MEMBERS[:, (key.pitch_class + 8) % 12] * ~_IS_MAJOR
    raised = (key.pitch_class + (4 if key.mode == "phrygian" else 11)) % 12
    at_home = [*key.scale, raised, *{note.pitch % 12 for voice in piece.voices for note in voice}]
    return 2 * WEAK * np.delete(MEMBERS, at_home, axis=1).sum(1)


def _false_relations(piece: Piece, steps: Steps) -> np.ndarray:
    """Price the harmonies with another form of a letter that a given voice sings a step away."""
    given, costs = sample_at(piece, steps.ticks), np.zeros((len(steps), harmonies.COUNT))
    spelled = nearest(np.arange(12), centre_of(piece.key))
    twins = abs(given.spellings[:, :, None] - spelled) == 7  # (steps, voices, 12)
    twins = (twins & (given.pitches != REST)[:, :, None]).any(1)
    unsung = ~harmonies.pitch_class_sets(steps.given)
    costs[:-1] += (twins[1:] & unsung[:-1]) @ MEMBERS.T
    costs[1:] += (twins[:-1] & unsung[1:]) @ MEMBERS.T
    return POOR * costs


def asked_at(steps: Steps, requests: Sequence[RequestedChord]) -> list[RequestedChord | None]:
    """Find the chord that is asked for at each step."""
    found: list[RequestedChord | None] = [None] * len(steps)
    for request in requests:
        first, after = np.searchsorted(steps.ticks, [request.start, request.end]).tolist()
        found[first:after] = [request] * (after - first)
    return found


def _distance(request: RequestedChord, is_start: bool) -> np.ndarray:
    """Price each harmony as a stand-in for an asked chord, which may be none of them."""
    allowed = np.isin(np.arange(12), request.pitch_classes)
    costs = WRONG * (MEMBERS & ~allowed).sum(1) + POOR * (~MEMBERS[:, request.essential]).sum(1)
    if request.bass is not None:
        return costs + 3 * WRONG * (request.bass != BASS_NOTE)
    if request.root is not None:
        costs += (POOR if is_start else 0.5) * (request.root != BASS_NOTE)
    return costs


def harmony_costs(piece: Piece, steps: Steps, asked: Sequence[RequestedChord | None]) -> np.ndarray:
    """Price every harmony at every step: (steps, harmonies). An asked chord outranks a cadence."""
    is_asked = np.array([request is not None for request in asked])
    free = _closes(piece, steps) + _out_of_place(piece.key, steps) + _false_relations(piece, steps)
    free += _foreign_notes(piece)
    costs = _fit(piece, steps, is_asked) + free * ~is_asked[:, None]
    for index, request in enumerate(asked):
        if request:
            costs[index] += _distance(request, index == 0 or asked[index - 1] is not request)
    return costs


def _cadence_approaches(piece: Piece) -> np.ndarray:
    """Price each harmony as the one that leads to the final chord."""
    key = piece.key
    degree, in_root_position = (ROOT - key.pitch_class) % 12, INVERSION == 0
    major, minor = has_quality("major"), has_quality("minor")
    dominant = (degree == 7) & _IS_MAJOR
    plagal = (degree == 5) & IS_TRIAD & in_root_position
    modal = (((degree == 10) & major) | ((degree == 7) & minor)) & in_root_position
    if key.mode == "phrygian":
        subtonic = (degree == 10) & minor
        ways = [(subtonic & (INVERSION == 1), 0.0), (subtonic & in_root_position, WEAK)]
        ways += [(plagal, WEAK), ((degree == 5) & minor & (INVERSION == 1), POOR)]
    else:
        ways = [(dominant & in_root_position, 0.0), (plagal, WEAK), (dominant, POOR)]
        ways += [(modal, 0.0 if key.mode == "mixolydian" else 2 * WEAK if key.is_minor else POOR)]
    return np.min([np.where(way, cost, 2 * POOR) for way, cost in ways], axis=0)


def _final_cadence(piece: Piece, steps: Steps, before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Lead into the last chord by a cadence, at the last note or at any repetition of it."""
    differs = np.flatnonzero((steps.tune != steps.tune[-1]) | (steps.phrase != steps.phrase[-1]))
    first = differs[-1] if len(differs) and steps.tune[-1] != REST else len(steps) - 2
    is_tonic = (piece.key.pitch_class == ROOT) & (INVERSION == 0) & IS_TRIAD
    pair = np.arange(len(before))[:, None, None]
    arrives = (pair == first) | ((pair > first) & ~is_tonic[before])
    return (arrives & is_tonic[after]) * _cadence_approaches(piece)[before]


def _outer_voices(key: Key, steps: Steps, before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Price a bass that makes fifths or octaves with a given voice, or an awkward interval."""
    old, new = BASS_NOTE[before], BASS_NOTE[after]
    fifths = nearest(new, centre_of(key)) - nearest(old, centre_of(key))
    # Of the augmented and diminished intervals, only a semitone and a falling fifth are easy.
    costs = np.where(fifths == 6, WEAK, 2 * POOR * ((abs(fifths) > 5) & (abs(fifths) != 7)))
    for line in steps.given.T[:BASS, :, None, None]:
        was, now = (line[:-1] - old) % 12, (line[1:] - new) % 12
        perfect = (was == now) & np.isin(now, (0, 7)) & (line[:-1] != REST) & (line[1:] != REST)
        # Only by a fourth against a fifth can the bass turn them into contrary motion.
        contrary = np.isin((new - old) % 12, (5, 7))
        costs = costs + (perfect & (old != new)) * np.where(contrary, POOR + 2 * WEAK, WRONG)
    return costs * (steps.open[:-1, BASS] | steps.open[1:, BASS])[:, None, None]


def _resolutions(key: Key, steps: Steps, before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Price the sevenths, leading notes, suspensions and six-fours that could not resolve."""
    tune = steps.tune[:, None, None]
    move, bass_move = tune[1:] - tune[:-1], (BASS_NOTE[after] - BASS_NOTE[before] + 6) % 12 - 6
    same_root, seventh = ROOT[before] == ROOT[after], TONES[before, 3]
    stays = MEMBERS[after, seventh]
    falls = MEMBERS[after, (seventh - 1) % 12] | MEMBERS[after, (seventh - 2) % 12]
    in_tenths = (INVERSION[before] == 2) & _is_step(move) & _is_step(bass_move) & (bass_move > 0)
    in_tune = (tune[:-1] % 12 == seventh) & ~(_is_step(move) & (move < 0)) & ~in_tenths
    in_bass = (INVERSION[before] == 3) & ~np.isin(bass_move, (0, -1, -2))
    unresolved = (~stays & (~falls | in_tune)) | in_bass
    costs = POOR * (HAS_SEVENTH[before] & unresolved)
    costs += WEAK * (HAS_SEVENTH[before] & same_root & ~stays)

    leads = _leading_notes(key)[before] == BASS_NOTE[before]
    costs += POOR * (leads & ~same_root & (abs(bass_move) > 2))
    in_tune = _leading_notes(key)[before] == tune[:-1] % 12
    costs += POOR * (in_tune & (abs(move) > 2) & (ROOT[after] == (tune[:-1] + 1) % 12))
    costs += WRONG * (_IS_SUSPENSION[after] & ~MEMBERS[before, TONES[after, 1]])
    costs += WRONG * (_IS_SUSPENSION[before] & ~(same_root & (INVERSION[after] == 0)))
    costs += WRONG * (_IS_SUSPENSION[before] & (tune[:-1] % 12 == TONES[before, 1]) & (move >= 0))

    accented = _is_accented(steps)[:, None, None]
    passes = (abs(bass_move) <= 2) & _is_step(move) & ~accented[:-1]
    costs += POOR * (IS_SIX_FOUR[before] & ~same_root & (bass_move != 0) & ~passes)
    lingers = same_root & (bass_move == 0) & ((ROOT[before] - key.pitch_class) % 12 > 0)
    costs += WEAK * (IS_SIX_FOUR[before] & lingers)
    return costs + POOR * (IS_SIX_FOUR[after] & ~same_root & (abs(bass_move) > 2) & ~accented[1:])


def _successions(key: Key, steps: Steps, before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Price retrogressions, and new chords on a fleeting note or on one that is outside them."""
    degree = (ROOT - key.pitch_class) % 12
    falls_back = ((degree == 2) & ~_IS_MAJOR & (INVERSION < 2)) | ((degree == 5) & (INVERSION == 0))
    costs = 2 * WEAK * (((degree == 7) & _IS_MAJOR)[before] & falls_back[after])
    tune, changes = steps.tune[:, None, None], before != after
    was_outside = ~MEMBERS[before, tune[:-1] % 12] & (tune[:-1] != REST)
    is_outside = ~MEMBERS[after, tune[1:] % 12] & (tune[1:] != REST)
    on_beat = (steps.level <= BEAT)[:, None, None]
    costs = costs + POOR * (is_outside & changes & ~on_beat[1:])
    costs += 2 * WEAK * (was_outside & changes & _is_accented(steps)[:-1, None, None])
    is_fleeting = ((steps.level == SUBDIVISION) & ~steps.syllable)[1:, None, None]
    costs += 2 * POOR * (is_fleeting & (BASS_NOTE[before] != BASS_NOTE[after]))
    return costs + POOR * (was_outside & is_outside)


def progression_costs(
    piece: Piece, steps: Steps, candidates: np.ndarray, is_asked: np.ndarray
) -> np.ndarray:
    """Price each move between (steps, candidates) harmonies: (steps - 1, before, after)."""
    key, before, after = piece.key, candidates[:-1, :, None], candidates[1:, None]
    chosen = ~(is_asked[:-1] & is_asked[1:])[:, None, None]
    within_phrase = (np.diff(steps.phrase) == 0)[:, None, None]
    costs = _successions(key, steps, before, after) * within_phrase
    costs += _resolutions(key, steps, before, after) + _final_cadence(piece, steps, before, after)
    return costs * chosen + _outer_voices(key, steps, before, after)
