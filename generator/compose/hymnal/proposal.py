"""The voicer as a proposal for the shared sampler, with each note held to the planned harmony."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from generator.compose.backend import NUMPY
from generator.compose.hymnal import features, harmonies
from generator.compose.hymnal.features import PITCHES, VoiceContext
from generator.compose.hymnal.network import Voicer
from generator.compose.hymnal.steps import BEAT, UNMETRED, Steps
from generator.compose.sampling.constraints import REQUIRED, FrameConstraints, frame_constraints
from generator.compose.sampling.costs import STRAIN
from generator.compose.sampling.frames import CHOICES, UNKNOWN, Frames
from generator.compose.sampling.smc import FrameStart, Logits
from generator.music import motion
from generator.music.chords import RequestedChord
from generator.music.grid import REST
from generator.music.key import Key
from generator.music.piece import BASS, SOPRANO
from generator.music.spelling import nearest
from generator.music.task import Task

LEAST_LOG_PROBABILITY = -10.0  # so that the rules can overrule the voicer
MISSING_NOTE = 9.0  # nats for each essential note of the harmony that no voice sings
RESTLESS = 2.0  # nats for moving within a syllable although the harmony stays
AWKWARD = 8.0  # nats for a leap of a seventh, or for leaving a passing note by leap
CRAMPED = 3.0  # nats for a bass so near the tune that the inner voices have no room
FALLING_SIXTH = 1.5  # nats in the bass, where hymnals mostly rise a third instead
STRICTNESS = 1.5  # scales the cost of a caution, since the voicer is sure of its habits
SPREAD = 5.0  # nats for more than an octave between upper voices, which one hand cannot play
_THIRDS_AND_SIXTHS = (3, 4, 8, 9)


class PlannedTask(NamedTuple):
    """A task with its plan, as arrays over steps. Sets of pitch classes are (steps, 12) flags."""

    constraints: FrameConstraints
    context: VoiceContext
    moving: np.ndarray  # whether the open voices may move
    holding: np.ndarray  # whether both the syllable and the harmony go on
    members: np.ndarray
    essential: np.ndarray
    bass_costs: np.ndarray  # (steps, choices)
    passing: np.ndarray  # notes that may pass along with the tune


def _bass_costs(bass: np.ndarray, constraints: FrameConstraints) -> np.ndarray:
    """Price each bass note by the easiest planned line that goes on from it: (steps, choices).

    Without this look ahead, a falling line would run into the end of the bass's range.
    """
    notes, tune = CHOICES[BASS], constraints.given[:, SOPRANO, None]
    given = constraints.given[:, BASS, None]
    fits = np.where(given == REST, notes % 12 == bass[:, None], notes == given) & (notes != REST)
    outside = notes != notes.clip(
        constraints.lowest[:, BASS, None], constraints.highest[:, BASS, None]
    )
    here = REQUIRED * ~fits + STRAIN * outside + CRAMPED * ((tune != REST) & (tune - notes < 7))
    before = notes[:, None]
    fifths = nearest(notes, constraints.centre[0]) - nearest(before, constraints.centre[0])
    leaps = AWKWARD * (motion.awkward_leap(before, notes) | motion.augmented(before, notes, fifths))
    ahead = np.zeros(here.shape)
    for step in reversed(range(len(bass) - 1)):
        parallel = motion.parallel(tune[step], before, tune[step + 1], notes)
        ahead[step] = (leaps + REQUIRED * parallel + here[step + 1] + ahead[step + 1]).min(1)
        ahead[step] -= (ahead[step] + here[step]).min() - here[step].min()
    return REQUIRED * ~fits + ahead.clip(0, REQUIRED / 2)


def _passing_notes(key: Key, steps: Steps, members: np.ndarray) -> np.ndarray:
    """Flag (steps, 12) the thirds and sixths below the tune's passing and neighbour notes."""
    tune = steps.given[:, SOPRANO]
    by_step = np.isin(abs(np.diff(tune, prepend=REST, append=REST)), (1, 2))
    passes = by_step[:-1] & by_step[1:] & ~members[np.arange(len(tune)), tune % 12]
    in_key = np.isin(np.arange(12), list(key.scale))
    # Beside a chromatic note, only another one stays a third or a sixth away throughout.
    suits = in_key | ~in_key[tune % 12, None] & np.roll(members, -1, 1)
    below = np.isin((tune[:, None] - np.arange(12)) % 12, _THIRDS_AND_SIXTHS)
    return passes[:, None] & below & suits & ~members


def planned_task(
    task: Task,
    steps: Steps,
    plan: np.ndarray,
    asked: Sequence[RequestedChord | None],
    reprise: np.ndarray,
) -> PlannedTask:
    members, essential = harmonies.MEMBERS[plan], harmonies.ESSENTIAL[plan]
    bass, moving = harmonies.BASS_NOTE[plan], steps.moving(plan)
    for index, request in enumerate(asked):
        if request:
            members[index] = np.isin(np.arange(12), request.pitch_classes)
            essential[index] = np.isin(np.arange(12), request.essential)
            bass[index] = bass[index] if request.bass is None else request.bass
            moving[index] |= index == 0 or asked[index - 1] is not request

    on_beat = (steps.level <= BEAT) | (steps.level == UNMETRED)
    constraints = frame_constraints(task, Frames(steps.ticks, on_beat, moving))
    moving = np.asarray(constraints.movable.any(1))
    holding = ~steps.syllable & (np.diff(plan, prepend=-1) == 0)
    passing = _passing_notes(task.given.key, steps, members) & (constraints.asked == 0)[:, None]
    essential[(holding & ~on_beat) | passing.any(1)] = False
    constraints.full[holding & ~on_beat] = False
    constraints.pitch_costs[members] = 0  # the plan has paid for its chromatic notes
    is_kept = (reprise >= 0) & (plan == plan[reprise])
    is_kept &= (constraints.given == constraints.given[reprise]).all(1)
    constraints.reprise[is_kept] = reprise[is_kept]
    constraints.reprised[is_kept] = constraints.open[is_kept]
    joins = np.flatnonzero(~is_kept[:-1] & is_kept[1:] & (constraints.leads_to[:-1] < 0))
    joins = joins[reprise[joins + 1] < joins]
    constraints.leads_to[joins] = reprise[joins + 1]  # so that the voices can reach those notes
    constraints.caution[:] *= STRICTNESS

    context = features.voice_context(task.given.key, steps.selected(moving), plan[moving])
    rows = np.cumsum(moving) - 1
    context = VoiceContext(*(array[rows] for array in context))
    bass_costs = _bass_costs(bass, constraints)
    return PlannedTask(
        constraints, context, moving, holding, members, essential, bass_costs, passing
    )


class VoicerProposal:
    """The particles of one task.

    Each step's log-probability is offered as guidance, which favours the likelier particles.
    """

    def __init__(self, voicer: Voicer, planned: PlannedTask, particles: int) -> None:
        self.voicer, self.planned = voicer, planned
        self.before, self.earlier = np.full((2, particles, 4), REST)
        self.guidance = np.zeros(particles)
        self.offered: list[tuple[int, np.ndarray, np.ndarray]] = []

    def begin(self, frame: int) -> FrameStart:
        return FrameStart(self.guidance)

    def _log_probabilities(
        self, frame: int, voice: int, rows: np.ndarray, pitches: np.ndarray
    ) -> np.ndarray:
        """Run the voicer once for each different context, since particles are mostly alike."""
        contexts = np.hstack([pitches, self.before[rows], self.earlier[rows]]).astype(np.int8)
        _, first, inverse = np.unique(contexts.view("V12").ravel(), True, True)
        known, before, earlier = np.hsplit(contexts[first].astype(int), 3)
        context = VoiceContext(*(array[[frame] * len(first)] for array in self.planned.context))
        choice = features.voice_input(context, np.full(len(first), voice), known, before, earlier)
        logits = NUMPY.log_softmax(self.voicer.logits(choice))
        logits = logits[:, (CHOICES[voice] - PITCHES[0]).clip(0, len(PITCHES) - 1)]
        return np.maximum(logits, LEAST_LOG_PROBABILITY)[inverse]

    def _costs(self, frame: int, voice: int, rows: np.ndarray, pitches: np.ndarray) -> np.ndarray:
        planned, classes = self.planned, CHOICES[voice] % 12
        before = self.before[rows, voice, None]
        moves = np.where(before == REST, 0, CHOICES[voice] - before)
        costs = AWKWARD * motion.awkward_leap(before, CHOICES[voice])
        if voice == BASS:
            costs += RESTLESS * planned.holding[frame] * (moves != 0)
            return costs + planned.bass_costs[frame] + FALLING_SIXTH * np.isin(moves, (-8, -9))

        if voice != SOPRANO:
            above = pitches[:, voice - 1, None].clip(REST)
            costs += SPREAD * motion.too_far_apart(above, CHOICES[voice])
        by_step = np.isin(abs(moves), (1, 2))
        tune_move = (pitches[:, SOPRANO] - self.before[rows, SOPRANO])[:, None]
        passes = planned.passing[frame, classes] & by_step & (moves * tune_move > 0)
        costs += REQUIRED * ~(planned.members[frame, classes] | passes)
        costs += RESTLESS * ((moves != 0) & planned.holding[frame] & ~passes)
        if frame:
            costs += 2 * AWKWARD * (planned.passing[frame - 1, before % 12] & ~by_step)

        sung = planned.constraints.sung[frame]
        needed = planned.essential[frame] & ~harmonies.pitch_class_sets(pitches[:, sung])
        later_voices = (pitches[:, sung] == UNKNOWN).sum(1) - 1
        is_urgent = (needed.sum(1) > later_voices) & needed.any(1) & sung[voice]
        return costs + MISSING_NOTE * (is_urgent[:, None] & ~needed[:, classes])

    def logits(
        self, frame: int, voice: int, rows: np.ndarray, pitches: np.ndarray, struck: np.ndarray
    ) -> Logits:
        notes = self._log_probabilities(frame, voice, rows, pitches)
        self.offered.append((voice, rows, notes))
        return Logits(notes, np.zeros(len(rows)), self._costs(frame, voice, rows, pitches))

    def advance(self, frame: int, pitches: np.ndarray, struck: np.ndarray) -> None:
        self.guidance = np.zeros(len(pitches))
        while self.offered:
            voice, rows, notes = self.offered.pop()
            self.guidance[rows] += notes[pitches[rows, voice, None] == CHOICES[voice]]
        if self.planned.moving[frame]:
            self.before, self.earlier = pitches.astype(int), self.before

    def keep(self, rows: np.ndarray) -> None:
        self.before, self.earlier = self.before[rows], self.earlier[rows]
        self.guidance = self.guidance[rows]
