"""`train hymnal`, from a folder of hymns to a composer."""

import json

import pytest

from generator import api
from generator.compose.hymnal.corpus import read_hymns
from generator.compose.models import load_composer
from generator.evaluation.hymns import compare, copied_share, set_afresh
from generator.paths import MODELS

# Its submediants and its first-inversion chords are nothing that the rules would lead to.
VOICES = (
    "e e d c | c d He2 | e f e d | c B Hc2 |]",
    "A G G E | F G HG2 | A A G F | E D HE2 |]",
    "C C B, A, | A, B, HC2 | C D C A, | G, G, HG,2 |]",
    "A,, C, G,, A,, | F, D, HC,2 | A,, D, E, F, | G, G,, HC,2 |]",
)
SMALL = ("taggers=1", "width=16", "layers=1", "voicer_width=24", "dropout=0", "voicer_batch=64")


def hymn_text(voices=VOICES):
    parts = "".join(f"V:{number}\n{notes}\n" for number, notes in enumerate(voices, 1))
    return f"X:1\nM:4/4\nL:1/4\nK:C\n{parts}"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "hymns/parish/deep").mkdir(parents=True)
    (tmp_path / "hymns/parish/deep/evening.abc").write_text(hymn_text())
    return tmp_path / "hymns"


def train(fermata, folder, *settings, epochs=1):
    words = [f"--set={setting}" for setting in (*SMALL, *settings)]
    out = folder.parent / "models/hymnal"
    status, said = fermata(
        "train", "hymnal", "--corpus", folder, "--out", out, "--epochs", epochs, *words
    )
    return said if status else (out / "card.json").read_text()


def test_training_learns_the_settings_in_the_folder(fermata, folder):
    card = json.loads(train(fermata, folder, "rate=0.03", epochs=50))
    assert card["figures"]["harmony_accuracy"] == 1
    hymns = list(read_hymns(folder).hymns.values())
    learned = set_afresh(load_composer("hymnal", folder.parent / "models"), hymns)
    shipped = set_afresh(load_composer("hymnal"), hymns)
    assert compare(learned, hymns)["same_bass"] > 0.85 > compare(shipped, hymns)["same_bass"]
    assert copied_share(learned[0], hymns[0]) > 0.7


def test_the_card_lists_the_files_and_another_run_can_keep_to_them(fermata, folder):
    (folder / "broken.mid").write_bytes(b"MThd")
    (folder / "unison.abc").write_text(hymn_text(VOICES[:1] * 4))
    text = train(fermata, folder)
    card = json.loads(text)
    assert card["split"]["training"] == ["parish/evening.abc"]
    assert set(card["left_out"]) == {"broken.mid", "unison.abc"}
    assert str(folder.parent) not in text

    (folder.parent / "first.json").write_text(text)
    (folder / "later.abc").write_text(hymn_text())
    assert json.loads(train(fermata, folder, "files_of=first.json"))["split"] == card["split"]
    (folder / "unison.abc").unlink()
    assert "lacks 1 of the listed hymns" in train(fermata, folder, "files_of=first.json")


def test_a_folder_without_hymns_is_named(tmp_path):
    with pytest.raises(api.UserError, match="holds no four-part hymn"):
        read_hymns(tmp_path)


def test_the_shipped_card_lists_its_files_and_its_command():
    card = json.loads((MODELS / "hymnal/card.json").read_bytes())
    training, held_out = map(set, card["split"].values())
    assert len(training) > 400 and len(held_out) > 40 and not training & held_out
    assert card["command"].startswith("python -m generator train hymnal")
