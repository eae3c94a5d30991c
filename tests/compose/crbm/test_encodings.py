import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from generator.compose.crbm.encodings import Combination
from generator.errors import UserError

NAMES = ["raw", "pitch", "class", "intervals", "derivatives6", "derivatives24", "dft4", "dft128"]
melodies = st.lists(st.integers(48, 66), min_size=2, max_size=30).map(np.array)


def decoded(name, melody):
    encoding = Combination(name)
    frames = encoding.frames(melody)
    return encoding.decode(frames[1:], frames[:-1], melody[:-1])


@settings(max_examples=60)
@given(st.sets(st.sampled_from(NAMES), min_size=1).filter(lambda s: s != {"class"}), melodies)
def test_any_combination_decodes_to_the_melody(names, melody):
    assert decoded("+".join(sorted(names)), melody).tolist() == melody[1:].tolist()


@pytest.mark.parametrize("name", NAMES)
def test_each_encoding_decodes_alone(name):
    melody = np.array([50, 55, 55, 59, 57, 52, 50, 55, 54])
    assert decoded(name, melody).tolist() == melody[1:].tolist()


def test_pitch_classes_alone_take_the_nearest_octave():
    assert decoded("class", np.array([48, 59])).tolist() == [47]


def test_all_together_is_as_wide_as_in_the_paper():
    assert Combination("pitch+class+intervals+derivatives12+dft8").width == 88 + 12 + 40 + 12 + 16


@pytest.mark.parametrize("name", ["", "pitch+", "dft", "dft0", "dft999", "roles+pitch"])
def test_an_unknown_encoding_is_named(name):
    with pytest.raises(UserError, match="there is no encoding"):
        Combination(name)
