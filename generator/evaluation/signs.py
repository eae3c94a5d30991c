"""Plain counts of the things by which a musician tells a machine's chorale from Bach's."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from generator.evaluation.detectors import tune
from generator.evaluation.detectors.reduction import FRAMES_A_BEAT, Reduction, reduce_piece
from generator.music.analysis import analyse
from generator.music.grid import REST
from generator.music.piece import ALTO, BASS, SOPRANO, TENOR, Piece
from generator.music.rules import CLASHES


def _cadence_chords(chorale: Reduction) -> list[tuple[int, frozenset[int]]]:
    """List the last chord of each phrase, as its bass and its other pitch classes."""
    chords = chorale.pitches[chorale.closes]
    return [(chord[BASS] % 12, frozenset(chord[chord != REST] % 12)) for chord in chords]


def _is_modal(chorale: Reduction) -> bool:
    """Tell whether the tune's own scale, counted from its last note, is a church mode.

    It is Phrygian if it prefers the minor second, Dorian if it has a minor third and prefers the
    major sixth, and Mixolydian if it has a major third and prefers the minor seventh.
    """
    pitches = chorale.lines[SOPRANO].pitches
    counts = np.bincount((pitches - pitches[-1]) % 12, minlength=12)
    if counts[3] > counts[4]:
        return bool(counts[1] > counts[2] or counts[9] > counts[8])
    return bool(counts[10] > counts[11])


def _has_clash(piece: Piece) -> bool:
    return any(fault.kind in CLASHES for fault in analyse(piece).faults)


def _signs(chorale: Reduction) -> dict[str, float]:
    soprano = chorale.lines[SOPRANO]
    rests = np.count_nonzero(chorale.pitches[:, SOPRANO] == REST)
    return {
        "soprano_up_and_back": tune.steps_up_and_back(soprano) > 0,
        "alto_up_and_back": tune.steps_up_and_back(chorale.lines[ALTO]) > 0,
        "tenor_up_and_back": tune.steps_up_and_back(chorale.lines[TENOR]) > 0,
        "leaps_to_last_note": bool((abs(np.diff(soprano.pitches[-2:])) > 2).any()),
        "equal_rhythms": tune.equal_pairs(list(map(tune.rhythm, tune.phrases(soprano)))),
        "recurring_figures": tune.recurring_share(soprano.pitches.tolist(), 6),
        "four_equal_cadences": tune.longest_run(_cadence_chords(chorale)) >= 4,
        "rests": int(rests) >= FRAMES_A_BEAT // 2,
        "modal": _is_modal(chorale),
    }


def signs(pieces: Sequence[Piece]) -> dict[str, float]:
    """Average each sign over four-part pieces.

    Most are the share of the pieces that show the sign. `equal_rhythms` is a share of the pairs of
    a tune's phrases, and `recurring_figures` of its six-note figures. A repeat counts once.
    """
    found = [{"with_clash": _has_clash(piece), **_signs(reduce_piece(piece))} for piece in pieces]
    return {name: fmean(each[name] for each in found) for name in found[0]}
