import json
import pickle
import shutil

import numpy as np
import pytest

from generator.cli.main import main
from generator.errors import UserError
from generator.render import recording
from generator.render.bank import BUNDLED, RATE, Bank, load_bank
from generator.render.fluidsynth import FLUID_R3_PLACES
from generator.render.instruments import CELLO, PIANO, program_of

needs_fluidsynth = pytest.mark.skipif(
    not (shutil.which("fluidsynth") and any(place.exists() for place in FLUID_R3_PLACES)),
    reason="FluidSynth or FluidR3 is not installed",
)


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(BUNDLED[CELLO], tmp_path / "cello")


def strength(note, pitch):
    spectrum = np.abs(np.fft.rfft(note[:, 0], RATE))
    hertz = 440 * 2 ** ((pitch - 69) / 12)
    return spectrum[int(hertz * 0.985) : int(hertz * 1.015) + 2].max()


@pytest.mark.parametrize("instrument", ["piano", "organ", "cello"])
def test_the_shipped_notes_are_in_tune(instrument):
    bank = load_bank(instrument)
    for pitch in range(40, 85, 2):
        note = bank.note(pitch, RATE)
        beside = max(strength(note, pitch + step) for step in (-1, 1))
        assert strength(note, pitch) > 3 * beside


def test_the_choir_is_within_a_tenth_of_a_semitone():
    choir = load_bank("choir")
    assert max(abs(recording.cents_off(choir.note(p, 3 * RATE), p)) for p in range(40, 81, 2)) < 10
    assert recording.cents_off(choir.note(61, 3 * RATE), 60) > 70


@pytest.mark.parametrize("instrument", ["organ", "choir"])
def test_organ_and_choir_sustain_through_a_long_fermata(instrument):
    for pitch in range(40, 81, 8):
        seconds = load_bank(instrument).note(pitch, 12 * RATE).reshape(12, -1)
        assert seconds[1:].std(axis=1).min() > 0.6 * seconds[1].std()


def test_decoding_a_little_first_changes_nothing_of_a_long_note():
    piano, other = Bank(BUNDLED[PIANO]), Bank(BUNDLED[PIANO])
    short = piano.note(60, 100)
    assert len(piano.decoded(60, 100)) < 3 * RATE
    assert np.array_equal(piano.note(60, 9 * RATE), other.note(60, 9 * RATE))
    assert np.array_equal(short, other.note(60, 100)) and len(other.note(60, 9 * RATE)) == 6 * RATE


def test_a_pitch_out_of_reach_is_played_in_the_nearest_octave():
    cello = load_bank("cello")
    assert np.array_equal(cello.note(14, 100), cello.note(38, 100))


@pytest.mark.parametrize("name", ["60.mp3", "bank.json"])
def test_a_damaged_file_is_named_even_from_another_process(copy, name):
    (copy / name).write_bytes((copy / name).read_bytes()[:500])
    with pytest.raises(UserError) as caught:
        Bank(copy)
    assert str(pickle.loads(pickle.dumps(caught.value))).startswith(f"{copy / name} is missing")


def test_a_newer_bank_is_refused(copy):
    (copy / "bank.json").write_text(json.dumps({"version": 2}))
    with pytest.raises(UserError, match="newer"):
        Bank(copy)


def test_instruments_have_names_and_numbers():
    assert {program_of(name) for name in (19, "19", "Organ", "church-organ")} == {19}
    for wrong in ("kazoo", 128, -1, ""):
        with pytest.raises(UserError, match="no instrument"):
            program_of(wrong)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "cannot read"),
        (b"", "not a SoundFont"),
        (b"RIFF\xff\xff\0\0sfbkLIST", "cut short"),
        pytest.param(b"RIFF\x44\0\0\0sfbk" + bytes(64), "could not play", marks=needs_fluidsynth),
    ],
)
def test_a_bad_soundfont_is_an_error_and_never_silence(tmp_path, capsys, content, cause):
    font = tmp_path / "font.sf2"
    if content is not None:
        font.write_bytes(content)
    assert main(["bank", "--soundfont", str(font), "--out", str(tmp_path / "bank")]) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "bank").exists()


@needs_fluidsynth
def test_the_command_makes_the_notes_that_ship(copy):
    assert main(["bank", "--out", str(copy), "--lowest", "60", "--highest", "71"]) == 0
    made = load_bank(soundfont=copy)
    assert sorted(copy.iterdir()) == sorted(made.files())
    notes = [bank.note(64, RATE).ravel() for bank in (made, load_bank())]
    assert np.corrcoef(notes)[0, 1] > 0.9


@needs_fluidsynth
def test_the_command_leaves_a_folder_of_other_files_alone(tmp_path):
    (tmp_path / "60.mp3").write_text("mine")
    assert main(["bank", "--out", str(tmp_path)]) == 2
    assert (tmp_path / "60.mp3").read_text() == "mine"


@needs_fluidsynth
def test_the_command_keeps_a_note_that_was_swapped_for_another(copy, capsys):
    (copy / "60.mp3").write_text("mine")
    assert main(["bank", "--out", str(copy)]) == 2
    assert "60.mp3" in capsys.readouterr().err
    assert (copy / "60.mp3").read_text() == "mine"


@needs_fluidsynth
def test_another_instrument_is_recorded_once_and_again_if_damaged(tmp_path, monkeypatch):
    from generator.render.bank import _made_once

    make, calls = recording.make_bank, []
    monkeypatch.setattr(recording, "make_bank", lambda *a: calls.append(make(*a, range(60, 72))))
    organ = load_bank("harmonium", cache=tmp_path)
    assert len(organ.note(60, 20 * RATE)) == 20 * RATE
    assert _made_once(20, None, tmp_path).fingerprint == organ.fingerprint
    assert len(calls) == 1
    organ.files()[3].unlink()
    assert _made_once(20, None, tmp_path).fingerprint == organ.fingerprint
