import pytest

from generator.errors import UserError
from generator.harmonize.options import HarmonizeOptions
from generator.harmonize.tasks import prepare
from generator.music.key import Key
from generator.music.piece import Span
from tests.readers.samples import HYMNAL, abc, saved, written

CHOIR = "V:S\n{}\nV:A\n{}\nV:T\n{}\nV:B\n{}"


def job(folder, body, **options):
    return prepare(saved(folder, abc(body)), HarmonizeOptions(**options))


@pytest.mark.parametrize(
    ("body", "voice", "place", "notes", "said"),
    [
        ("E2 C2", "soprano", 0, "E4:48 C4:48", None),
        ("E,2 C,2", "soprano", 0, "E5:48 C5:48", "up 2 octaves"),
        ("e2 c2", "tenor", 2, "E4:48 C4:48", "down an octave"),
        ("E,2 C,2", "bass", 3, "E3:48 C3:48", None),
    ],
)
def test_a_tune_moves_only_by_octaves_and_only_if_it_must(
    tmp_path, body, voice, place, notes, said
):
    made = job(tmp_path, body, voice=voice)
    moves = [line for line in made.summary if "moved" in line]
    assert written(made.task.given, place) == notes
    assert made.made == "SATB".replace("SATB"[place], "")
    assert said in moves[0] if said else not moves


def test_a_tune_that_no_octave_fits_stays_whole_with_advice(tmp_path):
    made = job(tmp_path, "E2 c'2")
    assert written(made.task.given) == "E4:48 C6:48"
    assert "--transpose -3" in " ".join(" ".join(made.summary).split())


def test_transposing_respells_notes_and_key(tmp_path):
    given = job(tmp_path, "E G ^F G | C4", transpose=3).task.given
    assert (written(given), str(given.key)) == ("G4:24 Bb4:24 A4:24 Bb4:24 Eb4:96", "E♭ major")


@pytest.mark.parametrize(
    ("key", "notes"),
    [
        ("Eb", "G4:24 Eb4:72"),
        ("A", "C#5:24 A4:72"),
        ("F#", "A#4:24 F#4:72"),
        ("Gb", "Bb4:24 Gb4:72"),
        ("G#m", "C5:24 Ab4:72"),  # the tune stays major, and G sharp major has no signature
    ],
)
def test_transposing_to_a_key(tmp_path, key, notes):
    made = job(tmp_path, "E C3", transpose=Key.parse(key), key=Key.parse("C"))
    assert written(made.task.given) == notes


@pytest.mark.parametrize(("key", "doubted"), [("F", True), ("C", False)])
def test_a_key_that_was_meant_as_a_transposition_is_doubted(tmp_path, key, doubted):
    summary = job(tmp_path, "E G F D | C4", key=Key.parse(key)).summary
    assert any("--key moves no note" in line for line in summary) == doubted


def test_the_choir_sings_through_short_rests_and_breathes_in_others(tmp_path):
    task = job(tmp_path, "C z E F | HG2 z2 | z4 | z/ E/ D HC z |").task
    assert task.open[1:] == ((Span(0, 144), Span(288, 360)),) * 3


def test_keep_opens_what_a_sketch_leaves_empty(tmp_path):
    body = CHOIR.format(
        "e2 d z | z4 | c4", "G2 z2 | z4 | z4", "z4 | z4 | z4", "C,2 G, z | z4 | C,4"
    )
    made = job(tmp_path, body, keep=True)
    assert made.task.open == ((Span(72, 192),), (Span(48, 288),), (Span(0, 288),), (Span(72, 192),))


def test_a_rest_that_all_share_is_kept_and_empty_last_bars_get_the_cadence(tmp_path):
    task = job(tmp_path, CHOIR.format("e2 z e | d4 | z4", "z4", "z4", "z4"), keep=True).task
    assert task.open[3] == (Span(0, 48), Span(72, 288))
    assert task.given.phrase_ends[-1][:2] == (192, 288)


def test_keep_refuses_new_chords_for_a_finished_score_and_a_choice_of_voice(tmp_path):
    with pytest.raises(UserError, match="--chords needs --redo"):
        job(tmp_path, "[C,G,Ec]4", keep=True, chords="1=Am")
    with pytest.raises(UserError, match="leave out --part and --voice"):
        HarmonizeOptions(keep=True, voice="bass")


def test_an_unknown_part_lists_those_there_are(tmp_path):
    with pytest.raises(UserError, match=r"--part one of 1 \(Upper\), 2 \(Lower\)"):
        prepare(saved(tmp_path, HYMNAL), HarmonizeOptions(part="viola"))


def test_asked_chords_are_printed_only_if_every_bar_has_one(tmp_path):
    def printed(chords):
        return [label.text for label in job(tmp_path, "G A B c | d4 | c4", chords=chords).labels]

    assert printed("2=V7") == printed("1=C 2=G") == []
    assert printed("1=I 2=V7 3=I") == ["I", "V7", "I"]
