"""The metrics of a set of pieces. A beat is a quarter as written, with repeats folded."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean, median
from typing import Any

from generator.compose.acceptance import failed_checks
from generator.compose.reference import Reference, tune
from generator.evaluation.signs import signs
from generator.music.analysis import analyse
from generator.music.copying import CopyIndex
from generator.music.harmony import CADENCES
from generator.music.metre import QUARTER
from generator.music.piece import Piece
from generator.music.rules import KINDS, PARALLELS, find_faults
from generator.music.style import facet_distances, profile
from generator.music.task import Task
from generator.readers.tunes import group_by_tune

Metrics = dict[str, Any]


def part_writing(pieces: Sequence[Piece]) -> Metrics:
    """Count faults and embellishments in 100 beats of all the pieces together."""
    hundreds = sum(piece.length for piece in pieces) / QUARTER / 100
    analyses = list(map(analyse, pieces))
    faults = [fault for analysis in analyses for fault in analysis.faults]
    kinds = Counter(fault.kind for fault in faults)
    others = Counter(fault.severity for fault in faults if fault.kind not in PARALLELS)
    ornaments = Counter(each.kind for analysis in analyses for each in analysis.embellishments)
    return {
        "pieces": len(pieces),
        "parallels": sum(kinds[kind] for kind in PARALLELS) / hundreds,
        "other_errors": others["error"] / hundreds,
        "cautions": others["caution"] / hundreds,
        "faults": {kind: kinds[kind] / hundreds for kind in KINDS},
        "passing_notes": ornaments["passing"] / hundreds,
        "suspensions": ornaments["suspension"] / hundreds,
    }


def copying(pieces: Sequence[Piece], index: CopyIndex, names: Sequence[str] = ()) -> Metrics:
    """Find each piece's longest copied passage in beats, and the mean share that is patchwork.

    Pieces that are themselves in the index need their `names`, to be held against the others only.
    """
    pairs = list(zip(pieces, names or [""] * len(pieces), strict=True))
    longest = [found.beats if (found := index.longest(*pair)) else 0.0 for pair in pairs]
    return {
        "copied_median": median(longest),
        "copied_max": max(longest),
        "patchwork": fmean(index.patchwork(*pair) for pair in pairs),
    }


def style(pieces: Sequence[Piece], reference: Reference) -> Metrics:
    """Measure the distance from the reference's style: the mean over `style.facet_distances`."""
    facets = facet_distances(list(map(profile, pieces)), reference.profiles)
    return {"style_distance": fmean(facets.values()), "style_facets": facets}


def variety(pieces: Sequence[Piece]) -> Metrics:
    """Find the shares of the pieces in each mode and metre, and of each kind of cadence."""
    kinds = Counter(cadence.kind for piece in pieces for cadence in analyse(piece).cadences)
    return {
        "minor": fmean(piece.key.is_minor for piece in pieces),
        "triple_time": fmean(bool(p.metre and p.metre.count % 3 == 0) for p in pieces),
        "pickup": fmean(piece.pickup > 0 for piece in pieces),
        "repeats": fmean(bool(piece.repeats) for piece in pieces),
        "median_beats": median(piece.length / QUARTER for piece in pieces),
        "cadences": {kind: kinds[kind] / max(kinds.total(), 1) for kind in CADENCES},
    }


def borrowed_tunes(pieces: Sequence[Piece], reference: Reference) -> Metrics:
    """Find the longest run of each piece's `tune` in any of the reference's, in any key."""
    runs = [reference.tunes.longest(tune(piece)) for piece in pieces]
    return {"tune_median": median(runs), "tune_max": max(runs)}


def chorale_metrics(pieces: Sequence[Piece], bach: Reference) -> Metrics:
    return {
        **part_writing(pieces),
        **copying(pieces, bach.index),
        **style(pieces, bach),
        **variety(pieces),
        **signs(pieces),
        **borrowed_tunes(pieces, bach),
        "meet_standards": fmean(not failed_checks(piece, bach.index) for piece in pieces),
    }


def bach_metrics(bach: Reference) -> Metrics:
    """Measure Bach himself: each piece against the others, and half the tunes against half."""
    pieces = list(bach.pieces.values())
    tunes = dict(zip(bach.pieces, group_by_tune(pieces), strict=True))
    chosen = set(sorted(set(tunes.values()))[::2])
    half = [piece for name, piece in bach.pieces.items() if tunes[name] in chosen]
    rest = Reference({n: piece for n, piece in bach.pieces.items() if tunes[n] not in chosen})
    return {
        **part_writing(pieces),
        **copying(pieces, bach.index, list(bach.pieces)),
        **borrowed_tunes(half, rest),
        **style(half, rest),
        **variety(pieces),
        **signs(pieces),
        "meet_standards": fmean(not failed_checks(piece) for piece in pieces),
    }


def harmonization_metrics(pieces: Sequence[Piece], voices: str) -> Metrics:
    passes = (not failed_checks(piece, task=Task.rewriting(piece, voices)) for piece in pieces)
    return {**part_writing(pieces), "meet_standards": fmean(passes)}


def _ending(melody: Piece) -> tuple[int, ...]:
    """List the ticks, from the last bar line, at which the last bar's notes begin."""
    last = melody.bars[-1].start
    return tuple(note.start - last for note in melody.voices[0] if note.start >= last)


def melody_metrics(pieces: Sequence[Piece]) -> Metrics:
    notes = sum(len(piece.voices[0]) for piece in pieces)
    lengths = Counter(piece.bar_numbers[-1] for piece in pieces)
    return {
        "pieces": len(pieces),
        "awkward_intervals": 100 * sum(len(find_faults(piece)) for piece in pieces) / notes,
        "commonest_length": max(lengths.values()) / len(pieces),
        "commonest_ending": max(Counter(map(_ending, pieces)).values()) / len(pieces),
        "meet_standards": fmean(not failed_checks(piece) for piece in pieces),
    }
