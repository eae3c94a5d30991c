"""The rules and a task's constraints as costs, in nats, on each note that a voice could sing.

The rules are those of `music.motion` and `music.progression`, which `check` also uses. A note
pays for its own line (`melodic_costs`) and for its intervals with the notes that are known
(`harmonic_costs`); the note that completes a chord pays for the chord (`chord_costs`).
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from generator.compose.sampling.constraints import (
    AVOIDED,
    FORBIDDEN,
    FROWNED_ON,
    FrameConstraints,
)
from generator.compose.sampling.frames import CANDIDATES, CHOICES
from generator.compose.sampling.sonorities import HARSHNESS, bits, of_pitches
from generator.music import motion, progression
from generator.music.grid import REST
from generator.music.piece import ALTO, BASS, SOPRANO
from generator.music.spelling import nearest

STRAIN, STRAIN_A_SEMITONE = 11.0, 3.0  # beyond the comfortable range
DISSONANCE = 10.0  # a note outside the chord that is not approached or left as one
UNUSUAL_CADENCE = 3.75
INVERTED = 4.5  # an asked chord that names no bass, over another note than its root
UNPREPARED = 4.0  # for a choir: a dissonance on the beat that was not held over from before
STALE = 3.0  # a bass note that an earlier variant had on this beat
EASY_LEAPS = np.array([[4], [4], [4], [7]])  # semitones, from each voice into a given note
_VOICES = np.arange(4)
# A chord is the same in every octave, so only a voice's lowest twelve and its rest are tried.
_CLASS_BITS = bits(CHOICES[:, [*range(12), -1]], _VOICES[:, None] == BASS).astype(np.int32)
_CLASS_OF_CHOICE = np.r_[np.arange(CANDIDATES) % 12, -1]
_CHOICE_BITS = bits(CHOICES, False)
_IS_NOTE = CHOICES != REST
_OUT_OF_RANGE = FORBIDDEN * np.array([motion.out_of_range(v, CHOICES[v]) for v in range(4)])
_ANY_PITCH = np.r_[0:128, REST]  # in this order REST indexes its own place, from the end
_BEYOND_A_STEP = abs(CHOICES[:, None] - _ANY_PITCH[:, None]) > 2  # [voice, before, choice]
_AWKWARD = motion.awkward_leap(_ANY_PITCH[:, None], CHOICES[:, None])


class FrameContext(NamedTuple):
    """One frame of many rows before any of its notes is chosen. Pitches are (rows, voices)."""

    before: np.ndarray
    following: np.ndarray  # at the frame `leads_to`, or rests
    reprised: np.ndarray  # at the frame `reprise`, or rests
    beats: np.ndarray  # (rows, 2, voices): on the last two beats, the later first
    before_beat: np.ndarray  # in the frame before the last beat
    constraints: FrameConstraints


def _dissonance_cost(caution: np.ndarray) -> np.ndarray:
    """What `check` calls an error must cost clearly more than a caution."""
    return np.maximum(DISSONANCE, 3 * caution)


@cache
def _augmented_table(centre: float) -> np.ndarray:
    """Price augmented intervals, [voice, before, choice], in the key that has this centre."""
    before, choices = _ANY_PITCH[:, None], CHOICES[:, None]
    fifths = nearest(choices, centre) - nearest(before, centre)
    augmented = motion.augmented(before, choices, fifths)
    return AVOIDED * augmented


def _leaps(context: FrameContext) -> np.ndarray:
    before, constraints = context.before, context.constraints
    following = np.where(constraints.closing[:, None], REST, context.following)
    cost = np.empty((len(before), *CHOICES.shape))
    for centre in set(constraints.centre.tolist()):
        rows = np.flatnonzero(constraints.centre == centre)
        cost[rows] = _augmented_table(centre)[_VOICES, before[rows]]
    cost += (2 * constraints.caution - FROWNED_ON)[:, None, None] * _AWKWARD[_VOICES, before]
    # `chord_costs` has the whole rule, but by then it is too late for all voices but the last.
    rows, voices = np.nonzero(progression.sevenths(before))
    cost[rows, voices] += 3 * FROWNED_ON * _BEYOND_A_STEP[voices, before[rows, voices]]
    after_phrase = (
        constraints.entering & ~constraints.closing[:, None] & (constraints.before == REST)
    )
    cost[after_phrase] = 0
    for row in np.flatnonzero((following != REST).any(1)):
        distance = abs(CHOICES - following[row, :, None]) * (following[row, :, None] != REST)
        cost[row] += _augmented_table(constraints.centre[row])[_VOICES, following[row]]
        cost[row] += (distance - EASY_LEAPS).clip(0) * _IS_NOTE
    return cost


def _leap_to_close(context: FrameContext) -> np.ndarray:
    """Price the soprano's leap to a phrase's last note."""
    leap = abs(CHOICES[SOPRANO] - context.before[:, SOPRANO, None]) > 4
    return 2 * FROWNED_ON * (leap & context.constraints.closing[:, None])


def _asked_notes(constraints: FrameConstraints) -> np.ndarray:
    allowed = np.repeat(constraints.asked[:, None], 4, 1)
    allowed[:, BASS] = constraints.asked_bass
    stake = constraints.stake[:, None, None]
    cost = stake * (_CHOICE_BITS & ~allowed[:, :, None] != 0)
    inverted = _CHOICE_BITS[BASS] & ~constraints.asked_root[:, None] != 0
    cost[:, BASS] += np.minimum(stake[:, 0], INVERTED) * inverted
    return cost


def melodic_costs(context: FrameContext) -> np.ndarray:
    """(rows, voices, choices): what a note costs whatever the other open voices sing with it."""
    constraints = context.constraints
    cost = _leaps(context) + _OUT_OF_RANGE
    beyond = np.maximum(
        constraints.lowest[:, :, None] - CHOICES, CHOICES - constraints.highest[:, :, None]
    )
    cost += np.where((beyond > 0) & _IS_NOTE, STRAIN + STRAIN_A_SEMITONE * beyond, 0)
    # From the very edge of its range, a voice may find that its only good move is outward.
    cost += 2 * constraints.consonance[:, None, None] * ((beyond == 0) & _IS_NOTE)
    # Above the tune's next note, the alto would be crossed or overlapped, with no way out.
    in_the_way = (CHOICES[ALTO] > constraints.ceiling[:, None]) & ~constraints.closing[:, None]
    cost[:, ALTO] += constraints.caution[:, None] / 2 * in_the_way
    if constraints.pitch_costs.any():
        cost += constraints.pitch_costs[:, CHOICES % 12] * _IS_NOTE
    if constraints.stake.any():
        cost += _asked_notes(constraints)
    if constraints.stale.any():
        cost += STALE * (constraints.stale[:, :, None] & _CHOICE_BITS != 0)
    if constraints.reprised.any():
        reprised = context.reprised[:, :, None]
        cost += AVOIDED * ((reprised != REST) & (reprised != CHOICES))
    cost[:, SOPRANO] += _leap_to_close(context)
    return cost


def _consecutives(voice: int, known: np.ndarray, context: FrameContext) -> np.ndarray:
    """Only the few pairs of voices that come from a perfect interval, or go to one, are tried."""
    choices, before, then = CHOICES[voice], context.before, context.following
    cost, sounding = np.zeros((*known.shape, len(choices))), known != REST
    caution = context.constraints.caution[:, None]
    pairs = np.nonzero(
        motion.perfect(before[:, voice, None], before) & sounding & (known != before)
    )
    if len(pairs[0]):
        move = before[pairs[0], voice, None], before[*pairs, None], choices, known[*pairs, None]
        cost[pairs] = FORBIDDEN * motion.parallel(*move)
        cost[pairs] += caution[pairs[0]] * motion.contrary(*move)
    pairs = np.nonzero(sounding & (then != REST))
    if len(pairs[0]):
        move = choices, known[*pairs, None], then[pairs[0], voice, None], then[*pairs, None]
        cost[pairs] = np.maximum(cost[pairs], FORBIDDEN * motion.parallel(*move))
    worst = cost.max(1)
    if voice in (SOPRANO, BASS):
        top, bass = (choices if v == voice else known[:, v, None] for v in (SOPRANO, BASS))
        outer = before[:, SOPRANO, None], before[:, BASS, None], top, bass
        worst += caution * motion.hidden(*outer)
    return worst


def _layout(voice: int, known: np.ndarray, context: FrameContext) -> np.ndarray:
    """Price crossing, overlap and wide spacing against the voices that are known."""
    constraints, before = context.constraints, context.before
    caution, cost = constraints.caution[:, None], np.zeros((len(known), CHOICES.shape[1]))
    spacing = constraints.spacing[:, None]
    for other in map(int, np.flatnonzero((known != REST).any(0))):
        top, low = sorted((voice, other))
        upper, lower = (CHOICES[v] if v == voice else known[:, v, None] for v in (top, low))
        # The tune must be heard on top, and the bass must carry the chord.
        weight = 4 * caution if top == SOPRANO else (2 if low == BASS else 1) * spacing
        if low == BASS:  # below the bass, another voice would invert a cadence's chord
            weight = weight + AVOIDED * (constraints.chords[:, :1] != 0)
        cost += weight * motion.crossed(upper, lower)
        if low - top == 1:
            moves = before[:, top, None], before[:, low, None], upper, lower
            in_phrase = ~constraints.entering[:, voice, None]
            cost += spacing * (motion.overlapping(*moves) & in_phrase)
            if low != BASS:
                cost += spacing * (
                    motion.too_far_apart(upper, lower) & constraints.on_beat[:, None]
                )
    return cost


def _allowed_chords(
    voice: int, known: np.ndarray, context: FrameContext, rows: np.ndarray
) -> np.ndarray:
    constraints, known = context.constraints, known[rows]
    width = constraints.chords[rows].any(0).sum()
    allowed, after = constraints.chords[rows, :width], constraints.after[rows, :width]
    sung = of_pitches(known).astype(np.int32)[:, None] | _CLASS_BITS[voice]
    # Each foreign note is charged, so that one among the given notes does not excuse the rest.
    strays = np.bitwise_count(sung & ~allowed.T[:, :, None])
    astray = (after != 0) & (of_pitches(context.before[rows])[:, None] & ~after != 0)
    extra = AVOIDED * (astray + 9 * (allowed == 0))
    extra += UNUSUAL_CADENCE * (np.arange(width) >= constraints.preferred[rows, None])
    least = (np.float32(AVOIDED) * strays + extra.T[:, :, None].astype(np.float32)).min(0)
    # A rest adds nothing, so its cost is what the voices before this one have paid already.
    cost = least - least[:, -1:] * (known != REST).any(1, keepdims=True)
    # Three voices pay dearly for a missing third, and a foreign note must not be their way out.
    scale = np.where(constraints.sung[rows].all(1, keepdims=True), 1, 3)
    return (scale * cost)[:, _CLASS_OF_CHOICE]


def _essential_notes(
    voice: int, known: np.ndarray, left: np.ndarray, constraints: FrameConstraints
) -> np.ndarray:
    """Price the notes of an asked chord for which the `left` voices would no longer suffice."""
    sung = progression.masks(known)[:, None] | _CHOICE_BITS[voice]
    missing = np.bitwise_count(constraints.essential[:, None] & ~sung) - left[:, None]
    return 0.75 * constraints.stake[:, None] * missing.clip(0)


def _clashes_ahead(voice: int, known: np.ndarray, constraints: FrameConstraints) -> np.ndarray:
    """Price the note with which the open voices cease to make a chord with the notes `ahead`."""
    held = (progression.masks(np.where(constraints.open, known, REST)) | constraints.ahead)[:, None]
    spoils = progression.IS_CHORD[held] & ~progression.IS_CHORD[held | _CHOICE_BITS[voice]]
    applies = (constraints.asked == 0) & (constraints.ahead != 0)
    return (_dissonance_cost(constraints.caution) * applies)[:, None] * spoils


def harmonic_costs(
    voice: int, known: np.ndarray, left: np.ndarray, context: FrameContext
) -> np.ndarray:
    """(rows, choices): what a note costs beside the frame's `known` pitches, (rows, voices).

    `left` counts the voices that are still to be chosen after this one.
    """
    cost = _consecutives(voice, known, context) + _layout(voice, known, context)
    if context.constraints.essential.any():
        cost += _essential_notes(voice, known, left, context.constraints)
    if context.constraints.ahead.any():
        cost += _clashes_ahead(voice, known, context.constraints)
    rows = np.flatnonzero(context.constraints.chords[:, 0])
    if len(rows):
        cost[rows] += _allowed_chords(voice, known, context, rows)
    return cost


def _unless_asked(pitches: np.ndarray, asked: np.ndarray, is_open: np.ndarray) -> np.ndarray:
    """Blank the sonorities whose open voices sing an asked chord, which need no excuse."""
    obeys = progression.masks(np.where(is_open, pitches, REST)) & ~asked == 0
    return np.where((obeys & (asked != 0))[:, None], REST, pitches)


def _dissonances(
    now: np.ndarray, before: np.ndarray, rows: np.ndarray, context: FrameContext
) -> np.ndarray:
    constraints = context.constraints
    on_beat, is_open = constraints.on_beat[rows], constraints.open[rows]
    cost, price = np.zeros(len(rows)), _dissonance_cost(constraints.caution[rows])
    some = np.flatnonzero(
        ~progression.is_chord(_unless_asked(now, constraints.asked[rows], is_open))
    )
    if len(some):
        cost[some] += price[some] * progression.unprepared(before[some], now[some], on_beat[some])
        cost[some] += FROWNED_ON * (
            progression.struck_clash(before[some], now[some]) & on_beat[some]
        )
    some = np.flatnonzero(
        ~progression.is_chord(_unless_asked(before, constraints.asked_before[rows], is_open))
    )
    if len(some):
        cost[some] += price[some] * progression.unresolved(before[some], now[some])
        beat, before_beat = context.beats[rows[some], 0], context.before_beat[rows[some]]
        lasted = on_beat[some] & (beat == before[some]).all(1)
        cost[some] += price[some] * (lasted & progression.struck_clash(before_beat, beat))
    return cost


def _cautions(
    now: np.ndarray, before: np.ndarray, rows: np.ndarray, context: FrameContext
) -> np.ndarray:
    """Count the cautions about tendency tones and progressions."""
    constraints = context.constraints
    on_beat, tonic, minor = (
        constraints.on_beat[rows],
        constraints.tonic[rows],
        constraints.minor[rows],
    )
    free = constraints.asked[rows] == 0
    centre = constraints.centre[rows, None]
    spelled = nearest(before, centre), nearest(now, centre)
    count = np.zeros(len(rows))
    count += progression.false_relations(before, now, *spelled).any((1, 2))
    count += progression.unresolved_sevenths(before, now).any(1)
    unresolved = progression.unresolved_leading_notes(before, now, tonic, minor)
    count += unresolved[:, [SOPRANO, BASS]].any(1)
    if not on_beat.any():
        return count
    last, earlier = context.beats[rows].swapaxes(0, 1)
    last = np.where((before == REST).all(1, keepdims=True), REST, last)
    accented = 1.0 * progression.doubled(progression.leading_notes(now, tonic, minor))
    sevenths = progression.sevenths(now)
    accented += 2 * progression.doubled(sevenths)
    accented += (sevenths & constraints.unresolving[rows]).any(1) & free
    accented += 3 * (progression.retrogression(before, now, tonic) & free)
    accented += 2 * (progression.misused_six_four(earlier, last, now) & free)
    accented += 3 * (progression.six_four(now) & (last == REST).all(1) & free)
    unraised = progression.unraised_leading_notes(before, now, tonic).any(1)
    return count + on_beat * (accented + (unraised & constraints.raised[rows] & free))


def _harshness(now: np.ndarray, before: np.ndarray, unresolving: np.ndarray) -> np.ndarray:
    """Price the chords that amateurs hear as mistakes, and more so if no suspension leads in."""
    cost = HARSHNESS[progression.masks(now, progression.lowest(now) % 12)]
    cost += UNPREPARED * ~(progression.is_chord(before) | progression.is_chord(now))
    before = np.where(unresolving, REST, before)
    struck_seventh = (progression.sevenths(now) & (now != before)).any(1)
    struck = struck_seventh | progression.struck_clash(before, now)
    return cost + UNPREPARED * (struck & (cost > 0))


def chord_costs(now: np.ndarray, rows: np.ndarray, context: FrameContext) -> np.ndarray:
    """Price finished sonorities, (count, voices), each in the context's row that `rows` names."""
    constraints = context.constraints
    afresh = (constraints.entering & (constraints.before == REST))[rows].any(1)
    before = np.where((afresh & ~constraints.closing[rows])[:, None], REST, context.before[rows])
    caution, closing = constraints.caution[rows], constraints.closing[rows]
    cost = _dissonances(now, before, rows, context)
    cost += caution * _cautions(now, before, rows, context)
    on_beat, free = constraints.on_beat[rows], constraints.asked[rows] == 0
    if constraints.consonance.any():
        harshness = _harshness(now, before, constraints.unresolving[rows])
        cost += constraints.consonance[rows] * free * harshness
    full, in_three = constraints.full[rows], ~constraints.sung[rows].all(1)
    hollow = np.select(
        [full & in_three, full, closing], [FORBIDDEN, AVOIDED, AVOIDED / 2], caution * on_beat
    )
    cost += hollow * (progression.missing_third(now) & free)
    # Three voices can sing a whole triad, and four should, except in a cadence's last chord.
    incomplete = np.bitwise_count(progression.masks(now)) < 3
    return cost + FROWNED_ON * (incomplete & full & ~closing)
