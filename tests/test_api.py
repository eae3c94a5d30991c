from itertools import combinations

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from generator import api
from generator.harmonize.options import HarmonizeOptions
from generator.harmonize.settings import LEAST_DIFFERENCE, difference
from generator.harmonize.tasks import prepare
from generator.music.rules import find_parallels
from tests.doubles import LittleComposer
from tests.readers.samples import EXAMPLE, abc, saved

PHRASE = abc("G A B c | d c B A | HG4 |]", "G")


def test_the_example_comes_back_unchanged_over_a_clean_setting():
    tune, piece = api.read_melody(EXAMPLE).piece, api.harmonize(EXAMPLE).piece
    assert piece.voices[0] == tune.voices[0]
    assert (piece.bars, piece.key, piece.title) == (tune.bars, tune.key, "Evening Light")
    assert piece.voices[3][-1].step == "G"
    assert not find_parallels(piece)


def test_keywords_take_what_the_flags_take(tmp_path):
    tune = saved(tmp_path, PHRASE)
    result = api.harmonize(tune, transpose="F", composer=LittleComposer())
    assert str(result.piece.key) == "F major"
    assert [path.name for path in result.save(tmp_path, "MIDI")] == ["tune.mid"]
    with pytest.raises(api.UserError, match="neither semitones"):
        api.harmonize(tune, transpose="up")


def test_the_sampler_takes_one_thread_and_gives_the_others_back(tmp_path):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    class Watching(LittleComposer):
        def complete(self, tasks, seeds, raw=False):
            self.threads = threads()
            return super().complete(tasks, seeds)

    composer = Watching()
    with threadpool_limits(2):
        api.harmonize(saved(tmp_path, PHRASE), composer=composer)
        assert (composer.threads, threads()) == ({1}, {2})


def test_a_plain_setting_moves_on_the_beat(tmp_path):
    piece = api.harmonize(saved(tmp_path, PHRASE), style="plain", voice="tenor").piece
    assert all(note.start % 24 == 0 for voice in piece.voices for note in voice)
    assert all(piece.voices)


def test_keep_holds_every_note(tmp_path):
    path = saved(tmp_path, abc("V:1\nG A B2 | z4 | G4 |\nV:2\nG,2 z2 | C,2 D,2 | z4 |", "G"))
    sketch, piece = (
        prepare(path, HarmonizeOptions(keep=True)).task.given,
        api.harmonize(path, keep=True).piece,
    )
    for given, voice in zip(sketch.voices, piece.voices, strict=True):
        assert set(given) <= set(voice)
        assert sum(note.duration for note in voice) == piece.length


def test_variants_really_differ(tmp_path):
    path = saved(tmp_path, PHRASE)
    task, pieces = prepare(path, HarmonizeOptions()).task, api.harmonize(path, variants=3).pieces
    assert len(pieces) == 3
    assert all(difference(task, a, b) >= LEAST_DIFFERENCE for a, b in combinations(pieces, 2))


def test_a_composer_with_one_idea_gives_one_variant_and_says_so(tmp_path):
    class Stuck(LittleComposer):
        def complete(self, tasks, seeds, raw=False):
            return super().complete(tasks, [0] * len(tasks))

    result = api.harmonize(saved(tmp_path, PHRASE), variants=3, composer=Stuck())
    assert len(result.pieces) == 1
    assert "only 1 setting" in result.summary[-1]


@pytest.mark.parametrize(
    "options",
    [{"key": "H"}, {"metre": "3"}, {"voice": "treble"}, {"variants": 0}, {"transpose": 40}],
)
def test_bad_options_are_user_errors(options):
    with pytest.raises(api.UserError):
        api.harmonize(EXAMPLE, **options)
