import re
import shutil
import subprocess
from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
import soundfile
from midi2audio import FluidSynth
from scipy.signal import spectrogram

from generator.render.audio import LOUDNESS, mix, to_mp3
from generator.render.bank import RATE, load_bank
from generator.render.fluidsynth import FLUID_R3_PLACES
from generator.render.formats import rehearsal
from generator.render.midi import to_midi
from generator.render.performance import LEAD_IN, perform
from tests.render.scores import HYMN, piece_of


def decoded(mp3):
    sound, rate = soundfile.read(BytesIO(mp3), dtype="float32")
    assert (rate, sound.shape[1]) == (32_000, 2)
    return sound


def decibels(sound):
    return 10 * np.log10(np.mean(np.square(sound)))


def test_the_mp3_is_nothing_but_frames_of_one_bitrate():
    mp3 = to_mp3(HYMN, load_bank())
    frame = 144 * 96_000 // 32_000
    assert len(mp3) % frame == 0
    assert {mp3[at : at + 3] for at in range(0, len(mp3), frame)} == {b"\xff\xfb\x78"}
    assert len(decoded(mp3)) / RATE == pytest.approx(perform(HYMN).seconds, abs=0.1)


def test_the_mp3_states_its_length_in_its_first_frame():
    mp3 = to_mp3(HYMN, load_bank())
    stated = soundfile.info(BytesIO(mp3[:20_000])).duration
    assert stated == pytest.approx(perform(HYMN).seconds, abs=0.1)


def test_notes_sound_in_the_mp3_when_the_performance_says():
    piece = piece_of("C5:12 r:84 " * 4)
    heard = np.abs(decoded(to_mp3(piece, load_bank()))).max(axis=1) > 0.05
    for note in perform(piece).notes:
        before = round((note.start - 0.2) * RATE)
        assert (before + heard[before:].argmax()) / RATE == pytest.approx(note.start, abs=0.008)


@pytest.mark.parametrize(
    ("instrument", "semitones"), [("piano", -7), ("piano", 0), ("piano", 7), ("cello", 0)]
)
def test_loudness_is_even_and_nothing_clips(instrument, semitones):
    sound = decoded(to_mp3(HYMN.transposed(semitones), load_bank(instrument), 100))
    assert decibels(sound[RATE // 4 : -RATE]) == pytest.approx(LOUDNESS - 1, abs=1)
    assert np.abs(sound).max() < 0.9


def test_a_long_cello_note_goes_on_evenly():
    sound = mix(perform(piece_of("D3:288", tempo=60)), load_bank("cello"))
    levels = [decibels(part) for part in sound[2 * RATE : 12 * RATE].reshape(40, -1)]
    assert max(levels) - min(levels) < 4


def test_mixing_in_stretches_leaves_no_seam():
    performance, bank = perform(HYMN), load_bank()
    whole = mix(performance, bank)
    parts = [mix(performance, bank, at, at + 50_001) for at in range(0, len(whole), 50_001)]
    assert np.array_equal(np.concatenate(parts), whole)


def test_a_piece_of_rests_is_silence():
    assert not decoded(to_mp3(replace(HYMN, voices=((),) * 4), load_bank(), 240)).any()


def test_each_rehearsal_mix_has_its_voice_forward():
    piece = piece_of("C4", "r:48 C4", "r:96 C4", "r:144 C4")
    starts = [round(note.start * RATE) for note in perform(piece).notes]
    mixes = rehearsal(piece)
    assert list(mixes) == ["soprano", "alto", "tenor", "bass"]
    for voice, mp3 in enumerate(mixes.values()):
        levels = [decibels(decoded(mp3)[start : start + RATE // 2]) for start in starts]
        forward = levels.pop(voice)
        assert [forward - level for level in levels] == pytest.approx([12] * 3, abs=1.5)


def spectrum(sound):
    return spectrogram(sound.mean(axis=1), nperseg=2048, mode="magnitude")[2].ravel()


def test_the_mixer_sounds_like_midi2audio(tmp_path):
    soundfont = next((place for place in FLUID_R3_PLACES if place.exists()), None)
    if not (soundfont and shutil.which("fluidsynth")):
        pytest.skip("FluidSynth or FluidR3 is not installed")
    said = subprocess.run(["fluidsynth", "--version"], capture_output=True, text=True).stdout
    if tuple(map(int, re.findall(r"(\d+)\.(\d+)", said)[0])) >= (2, 5):
        pytest.skip("FluidSynth 2.5 refuses the order of midi2audio's arguments")
    (tmp_path / "hymn.mid").write_bytes(to_midi(HYMN))
    FluidSynth(str(soundfont), RATE).midi_to_audio(tmp_path / "hymn.mid", tmp_path / "hymn.wav")
    reference = soundfile.read(tmp_path / "hymn.wav")[0]

    def likeness(piece):
        ours = mix(perform(piece), load_bank())[int(LEAD_IN * RATE) :][: len(reference)]
        return np.corrcoef(spectrum(ours), spectrum(reference[: len(ours)]))[0, 1]

    assert likeness(HYMN) > 0.97
    assert likeness(replace(HYMN, voices=(*HYMN.voices[:2], (), HYMN.voices[3]))) < 0.97
