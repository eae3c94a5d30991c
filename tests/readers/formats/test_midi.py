import random

import mido
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from generator.errors import UserError
from generator.music.key import Key
from generator.music.metre import Metre
from generator.music.piece import Lyric
from generator.readers.melody import read_melody
from tests.readers.samples import WALTZ, midi, read, saved, time_signature, timed, written

PITCHES, LENGTHS = WALTZ


def is_the_waltz(piece, times=1):
    notes = [(note.pitch, note.duration / 24) for note in piece.voices[0]]
    return notes == list(zip(PITCHES, LENGTHS, strict=True)) * times


@pytest.mark.parametrize(
    ("meta", "start"),
    [
        ((), 0),
        ([time_signature(4, 4)], 0),
        ([time_signature(3, 4)], 0),
        ([time_signature(3, 4)], 8),
    ],
)
def test_metre_and_pickup_whatever_is_declared(tmp_path, meta, start):
    piece = read(tmp_path, midi(timed(*WALTZ, start), meta=meta))
    assert is_the_waltz(piece)
    assert (piece.metre, piece.pickup, piece.key) == (Metre(3, 4), 24, Key.parse("G"))


@settings(max_examples=25)
@given(
    st.sampled_from([0.8, 0.9, 0.95, 1, 1.04]),
    st.sampled_from([1, 0.87, 1.164, 1.25]),
    st.integers(0, 99),
)
def test_touch_tempo_and_small_slips_do_not_change_the_rhythm(
    tmp_path_factory, gate, stretch, seed
):
    slip = random.Random(seed)
    rows = [
        (1 + start * stretch + slip.uniform(-0.03, 0.03), length * stretch, pitch)
        for start, length, pitch in timed(*WALTZ, gate=gate)
    ]
    notes = read(tmp_path_factory.mktemp("played"), midi(rows)).voices[0]
    assert [note.pitch for note in notes] == PITCHES
    assert [note.duration / 24 for note in notes[:-1]] == LENGTHS[:-1]


def test_free_playing_is_refused_for_that_cause(tmp_path):
    whim = random.Random(1)
    rows = timed(PITCHES * 2, [whim.uniform(0.4, 2.5) for _ in PITCHES * 2])
    with pytest.raises(UserError, match="freely played performance with no usable beat"):
        read(tmp_path, midi(rows))


def test_triplets_short_notes_and_rests_survive(tmp_path):
    rows = timed([60, 62, 64, 65, 67, 69, 0, 72], [1 / 3] * 3 + [1 / 8, 1 / 8, 3 / 4, 1, 1])
    assert written(read(tmp_path, midi(rows))).endswith("C4:8 D4:8 E4:8 F4:3 G4:3 A4:18 r:24 C5:24")


def test_the_tune_is_found_among_drums_bass_and_chords(tmp_path):
    bars = range(1, 34, 3)
    drums = [(beat, 0.5, 70 + beat % 3) for beat in range(34)]
    chords = [(bar, 3, pitch) for bar in bars for pitch in (71, 74, 79)]
    bass = [(bar, 3, 43 + bar % 2 * 7) for bar in bars]
    data = midi(drums, chords, bass, timed(*WALTZ), channels=[9, 0, 1, 2])
    assert is_the_waltz(read(tmp_path, data))
    assert {note.pitch for note in read(tmp_path, data, part="2").voices[0]} == {43, 50}


def test_an_accompaniment_in_the_same_channel_is_left_out(tmp_path):
    strum = [(beat, 1, pitch) for beat in range(1, 34) for pitch in (48, 55)]
    assert is_the_waltz(read(tmp_path, midi(timed(*WALTZ) + strum)))


def test_an_impossible_key_signature_is_ignored(tmp_path):
    data = midi(timed(*WALTZ), meta=[(0, mido.MetaMessage("key_signature", key="C"))])
    broken = data.replace(b"\xff\x59\x02\x00\x00", b"\xff\x59\x02\x0f\x00")
    assert broken != data
    assert read(tmp_path, broken).key == Key.parse("G")


def test_bar_lines_follow_a_pause_between_verses(tmp_path):
    rows = timed(*WALTZ) + timed(*WALTZ, start=sum(LENGTHS) + 2.5)
    piece = read(tmp_path, midi(rows, meta=[time_signature(3, 4)]))
    beats = [piece.place(note.start)[1] for note in piece.voices[0]]
    assert is_the_waltz(piece, times=2)
    assert beats[: len(PITCHES)] == beats[len(PITCHES) :]


def test_declared_changes_of_metre_and_a_short_first_bar(tmp_path):
    meta = [time_signature(1, 4), time_signature(4, 4, at=1), time_signature(3, 4, at=5)]
    piece = read(tmp_path, midi(timed([67, 72, 74, 72], [1, 4, 3, 3]), meta=meta))
    assert [str(bar.metre) for bar in piece.bars] == ["4/4", "4/4", "3/4", "3/4"]
    assert piece.pickup == 24


def test_a_verse_in_a_new_key_gets_its_own_signature(tmp_path):
    verses = PITCHES * 2 + [pitch + 1 for pitch in PITCHES] * 2
    piece = read(tmp_path, midi(timed(verses, [*LENGTHS[:-1], 2] * 4)))
    assert (piece.bars[0].signature, piece.bars[-1].signature) == (1, -4)
    assert (piece.key, piece.voices[0][-1].name) == (Key.parse("Ab"), "A♭4")


def test_words_and_title(tmp_path):
    words = [(at, mido.MetaMessage("lyrics", text=text)) for at, text in ((0, "A"), (1, "way "))]
    piece = read_melody(saved(tmp_path, midi(timed(*WALTZ), meta=words, names=["Waltz"]))).piece
    assert [n.lyrics for n in piece.voices[0][:2]] == [
        (Lyric("A", 1, "begin"),),
        (Lyric("way", 1, "end"),),
    ]
    assert piece.title == "Waltz"


@pytest.mark.parametrize("pickup", [0, 1, 2])
def test_accents_show_an_upbeat_that_has_no_rest_before_it(tmp_path, pickup):
    rows = timed([60, 62, 64, 65, 67, 65, 64, 62] * 3, [1] * 24)
    data = midi(rows, meta=[time_signature(3, 4)], loud={0, *range(pickup, 24, 3)})
    assert read(tmp_path, data).pickup == 24 * pickup


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_text_keeps_its_accents(tmp_path, encoding):
    def as_bytes(text):
        return text.encode(encoding).decode("latin-1")

    words = [(0, mido.MetaMessage("lyrics", text=as_bytes("cœur")))]
    piece = read(tmp_path, midi(timed(*WALTZ), meta=words, names=[as_bytes("Noël – Grüß")]))
    assert (piece.title, piece.voices[0][0].lyrics) == ("Noël – Grüß", (Lyric("cœur"),))


def test_a_karaoke_file_has_its_title_and_words_in_text_events(tmp_path):
    rows = timed(*WALTZ)
    header = [(0, text) for text in ("@KMIDI KARAOKE FILE", "@TAir", "@TAnon")]
    sung = zip((start for start, _, _ in rows), ["\\A", "way", *[" la"] * 20], strict=True)
    texts = [(at, mido.MetaMessage("text", text=text)) for at, text in [*header, *sung]]
    piece = read(tmp_path, midi([], rows, meta=texts, names=["Soft Karaoke", "Melody"]))
    assert piece.title == "Air"
    assert [note.lyrics for note in piece.voices[0][:3]] == [
        (Lyric("A", 1, "begin"),),
        (Lyric("way", 1, "end"),),
        (Lyric("la"),),
    ]
