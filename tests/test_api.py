import re
import subprocess
import sys
import tomllib
from base64 import b64decode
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
    [
        {"key": "H"},
        {"metre": "3"},
        {"voice": "treble"},
        {"variants": 0},
        {"transpose": 40},
        {"metre": (3, 4)},
        {"chords": {8: "vi"}},
    ],
)
def test_bad_options_are_user_errors(options):
    with pytest.raises(api.UserError):
        api.harmonize(EXAMPLE, **options)


def sounding(piece):
    return sorted((note.start / 24, note.pitch) for voice in piece.voices for note in voice)


def test_bytes_give_what_the_path_gives():
    by_path = api.harmonize(EXAMPLE, composer=LittleComposer())
    by_bytes = api.harmonize(EXAMPLE.read_bytes(), composer=LittleComposer())
    assert by_bytes.to_bytes("musicxml") == by_path.to_bytes("musicxml")


def test_music21_reads_the_notes_and_words_that_were_written_and_gives_them_back():
    result = api.harmonize(EXAMPLE)
    score = result.to_music21()
    notes = score.stripTies().flatten().notes
    found = sorted((float(note.offset), pitch.midi) for note in notes for pitch in note.pitches)
    assert found == sounding(result.piece)
    assert score.metadata.bestTitle == "Evening Light"
    words = [lyric.text for note in result.piece.voices[0] for lyric in note.lyrics]
    assert words and set(words) <= {lyric.text for note in notes for lyric in note.lyrics}
    assert sounding(api.check(score).piece) == sounding(result.piece)


def test_a_stream_of_music21_is_harmonized():
    from music21 import converter

    tune = converter.parse("tinyNotation: 3/4 c'4 d' e' f'2 e'4 d'2 d'4 c'2.")
    piece = api.harmonize(tune, composer=LittleComposer()).piece
    assert [note.pitch for note in piece.voices[0]] == [72, 74, 76, 77, 76, 74, 74, 72]
    assert str(piece.metre) == "3/4"


def test_pretty_midi_goes_out_and_comes_back(tmp_path):
    result = api.harmonize(saved(tmp_path, PHRASE))
    midi = result.to_pretty_midi()
    pitches = [[note.pitch for note in voice] for voice in result.piece.voices]
    assert [[note.pitch for note in track.notes] for track in midi.instruments] == pitches
    assert [note.pitch for note in api.read_melody(midi).piece.voices[0]] == pitches[0]


def test_what_is_not_music_is_named():
    with pytest.raises(api.UserError, match="a list is not music"):
        api.harmonize([60, 62])
    with pytest.raises(api.UserError, match="as bytes"):
        api.harmonize(PHRASE)


def test_a_notebook_shows_the_score_and_a_player_and_a_title_stays_text(tmp_path):
    tune = saved(tmp_path, 'X:1\nT:"><b>Hymn\nM:4/4\nL:1/4\nK:G\nG A B A | G4 |]')
    shown = api.harmonize(tune, composer=LittleComposer())._repr_html_()
    score, sound = (b64decode(data) for data in re.findall(r'base64,([^"]+)', shown))
    assert b"<svg" in score and len(sound) > 10_000
    assert "<b>" not in shown and "&lt;b&gt;Hymn" in shown


def test_compose_writes_what_the_command_writes(fermata, tmp_path):
    flags = ["--key=Eb", "--metre=3/4", "--bars=12", "--seed=5", "--format=mid", "--jobs=1"]
    assert fermata("compose", "--out=new", *flags)[0] == 0
    result = api.compose(key="Eb", metre="3/4", bars=12, seed=5)
    assert result.summary == ("E♭ major, 3/4, 12 bars",)
    assert [path.read_bytes() for path in tmp_path.glob("new/*")] == [result.to_bytes("mid")]


@pytest.mark.parametrize(
    "options", [{"count": 0}, {"bars": 1}, {"mode": "lydian"}, {"model": "hymnal"}, {"key": "H"}]
)
def test_bad_wishes_for_new_pieces_are_user_errors(options):
    with pytest.raises(api.UserError):
        api.compose(**options)


def without(libraries, program):
    """Run a program in a Python that cannot import these libraries."""
    absent = f"import sys; sys.modules.update(dict.fromkeys({libraries!r}))\n"
    return subprocess.run([sys.executable, "-c", absent + program], capture_output=True, text=True)


def test_numpy_is_the_only_native_library_from_a_file_to_musicxml_and_midi():
    contracts = tomllib.loads((EXAMPLE.parents[1] / "pyproject.toml").read_text())
    libraries = contracts["tool"]["importlinter"]["contracts"][-1]["forbidden_modules"]
    program = f"""from generator import api
for style in "bach", "plain":
    files = api.harmonize({EXAMPLE.read_bytes()!r}, style=style).files("musicxml,mid")
    print(api.check(files[".musicxml"]).numerals[-1])"""
    done = without(libraries, program)
    assert "scipy" in libraries and not done.stderr
    assert [line.split()[-1] for line in done.stdout.splitlines()] == ["I", "I"]


def test_without_torch_everything_but_training_works(tmp_path, product_cache):
    program = f"""from generator.cli.main import main
shared = ["--cache", {str(product_cache)!r}, "--out", {str(tmp_path)!r}]
for model in "cantor", "bachbot", "crbm":
    assert not main(["compose", "--model", model, "--format=mid", "--jobs=1", *shared])
sys.exit(main(["train", "cantor", *shared]))"""
    done = without(["torch", "safetensors"], program)
    assert len(list(tmp_path.glob("*.mid"))) == 3
    assert done.returncode == 2 and 'pip install ".[train]"' in done.stderr
