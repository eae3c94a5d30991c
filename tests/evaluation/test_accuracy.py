from generator.evaluation.accuracy import error_rates, task_error
from generator.music.task import PAPER_TASKS
from tests.music.written import written

BACH = written("E4 E4", "C4:2", "G3:2", "C3:2")


def test_a_wrong_tie_is_a_token_error_but_no_pitch_error():
    guess = written("E4:2", "C4:2", "G3:2", "C3:2")
    assert error_rates([BACH], [guess], "S") == (1 / 8, 1 / 8, 0)


def test_only_made_voices_count_and_one_wrong_voice_spoils_a_frame():
    guess = written("G4:2", "E4:2", "G3:2", "C3:2")
    assert error_rates([BACH], [guess], "AT") == (0.5, 1, 0.5)


def test_frames_are_pooled_over_pieces():
    long = written("E4:6", "C4:6", "G3:6", "C3:6")
    wrong = written("E4 E4", "C4:2", "G3:2", "C2:2")
    assert error_rates([BACH, long], [wrong, long], "B").pitch == 0.25


def test_the_harmonizer_never_sees_the_answer():
    for voices in PAPER_TASKS:
        assert task_error(lambda tasks: [task.given for task in tasks], [BACH], voices).pitch == 1
