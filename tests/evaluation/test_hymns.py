"""The figures of the plain style, on settings whose faults are known."""

from dataclasses import replace

import pytest

from generator.evaluation.hymns import compare, copied_share, shortfalls, singability
from tests.music.written import blocks, written

HYMN = blocks("E4,C4,G3,C3 F4,C4,A3,F3 D4,B3,G3,G2 C4,G3,E3,C3!")


def counted(piece):
    return {name: count for name, (count, _) in singability(piece).items() if count}


@pytest.mark.parametrize(
    ("piece", "fault"),
    [
        (written("E4 E4!", "C4:2", "G3 G3", "C3 C3"), "unsung"),
        (blocks("E4,D4,F3,C3!"), "clashes"),
        (blocks("E4,C#4,A3,A2!"), "chromatic"),
        (blocks("E4,C4,G3,C2!"), "strained"),
        (blocks("E4,G4,C4,C3!"), "crossed"),
        (blocks("E4,C4,G3,C3 F4,D4,A3,D3!"), "parallels"),
    ],
)
def test_each_fault_is_counted_under_its_name_alone(piece, fault):
    assert set(counted(piece)) == {fault}
    assert not counted(HYMN)


def test_a_repeated_line_counts_as_kept_only_with_its_bass():
    tune = "C5 D5 E5 F5 G5 F5 E5 D5 " * 2
    same = written(tune, "r", "r", "C3 " * 16)
    other = written(tune, "r", "r", "C3 " * 8 + "G2 " * 8)
    assert [singability(piece)["kept"] for piece in (same, other)] == [(1, 1), (0, 1)]


def test_agreement_is_the_share_of_the_time():
    other = blocks("E4,C4,G3,C3 F4,D4,A3,D3 D4,B3,G3,G2 C4,A3,E3,A2!")
    figures = compare([other], [HYMN])
    assert [figures[f"same_{what}"] for what in ("chord", "bass", "cadence")] == [0.5, 0.5, 0]
    assert (copied_share(other, HYMN), copied_share(HYMN, HYMN)) == (0.5, 1)


def test_the_detector_is_at_chance_for_the_hymnals_own_settings_and_hears_a_drone():
    drone = tuple(replace(note, pitch=48) for note in HYMN.voices[3])
    dull = replace(HYMN, voices=(*HYMN.voices[:3], drone))
    assert compare([HYMN] * 40, [HYMN] * 40)["detected"] == 0.5
    assert compare([dull] * 40, [HYMN] * 40)["detected"] == 1


def test_weights_fall_short_on_either_side_of_a_limit():
    assert not shortfalls({"hymns": 50, "same_chord": 0.8, "parallels": 0}, {})
    assert len(shortfalls({"same_chord": 0.5, "parallels": 0.1}, {})) == 2


def test_a_candidate_is_held_to_the_current_weights_as_well_as_to_the_limits():
    candidate = {"same_chord": 0.7, "detected": 0.77}
    assert shortfalls(candidate, {"same_chord": 0.72, "detected": 0.78}) == []
    assert len(shortfalls(candidate, {"same_chord": 0.8, "detected": 0.6})) == 2
