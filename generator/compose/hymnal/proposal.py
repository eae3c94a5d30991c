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
from generator.compose.sampling.frames import CHOICES, UNKNOWN, Frames
from generator.compose.sampling.smc import FrameStart, Logits
from generator.music.chords import RequestedChord
from generator.music.grid import REST
from generator.music.piece import BASS
from generator.music.task import Task

LEAST_LOG_PROBABILITY = -10.0  # so that the rules can overrule the voicer
MISSING_NOTE = 9.0  # nats for each essential note of the harmony that no voice sings
RESTLESS = 2.0  # nats for moving within a syllable although the harmony stays


class PlannedTask(NamedTuple):
    """A task with its plan, as arrays over steps. Sets of pitch classes are (steps, 12) flags."""

    constraints: FrameConstraints
    context: VoiceContext
    moving: np.ndarray  # whether the open voices may move
    holding: np.ndarray  # whether both the syllable and the harmony go on
    members: np.ndarray
    essential: np.ndarray
    bass: np.ndarray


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
    moving = constraints.movable.any(1)
    holding = ~steps.syllable & (np.diff(plan, prepend=-1) == 0)
    essential[holding & ~on_beat] = False
    constraints.full[holding & ~on_beat] = False
    constraints.pitch_costs[members] = 0  # the plan has paid for its chromatic notes
    is_kept = (reprise >= 0) & (plan == plan[reprise])
    is_kept &= (constraints.given == constraints.given[reprise]).all(1)
    constraints.reprise[is_kept] = reprise[is_kept]
    constraints.reprised[is_kept] = constraints.open[is_kept]

    context = features.voice_context(task.given.key, steps.selected(moving), plan[moving])
    rows = np.cumsum(moving) - 1
    context = VoiceContext(*(array[rows] for array in context))
    return PlannedTask(constraints, context, moving, holding, members, essential, bass)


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
        """Run the voicer once for each different situation, since particles are mostly alike."""
        situations = np.hstack([pitches, self.before[rows], self.earlier[rows]]).astype(np.int8)
        _, first, inverse = np.unique(situations.view("V12").ravel(), True, True)
        known, before, earlier = np.hsplit(situations[first].astype(int), 3)
        context = VoiceContext(*(array[[frame] * len(first)] for array in self.planned.context))
        choice = features.voice_input(context, np.full(len(first), voice), known, before, earlier)
        logits = NUMPY.log_softmax(self.voicer.logits(choice))
        logits = logits[:, (CHOICES[voice] - PITCHES[0]).clip(0, len(PITCHES) - 1)]
        return np.maximum(logits, LEAST_LOG_PROBABILITY)[inverse]

    def _costs(self, frame: int, voice: int, rows: np.ndarray, pitches: np.ndarray) -> np.ndarray:
        planned, classes = self.planned, CHOICES[voice] % 12
        fits = classes == planned.bass[frame] if voice == BASS else planned.members[frame, classes]
        sung = planned.constraints.sung[frame]
        needed = planned.essential[frame] & ~harmonies.pitch_class_sets(pitches[:, sung])
        later_voices = (pitches[:, sung] == UNKNOWN).sum(1) - 1
        is_urgent = (needed.sum(1) > later_voices) & needed.any(1) & sung[voice]
        moves = CHOICES[voice] != self.before[rows, voice, None]
        return (
            REQUIRED * ~fits
            + MISSING_NOTE * (is_urgent[:, None] & ~needed[:, classes])
            + RESTLESS * (moves & planned.holding[frame])
        )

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
