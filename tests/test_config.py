import pytest

from generator.config import Config, Counts, load_config
from generator.errors import UserError

WHOLE = """
title = "Chöre"
base_url = "https://example.org/chorales"
instrument = 19
tempo = 60
melodies = "tunes"
static = "static"
articles = "pages"
recordings = 10
budget_mb = 250

[counts]
chorales = 5
melodies = 0
"""


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "site.toml").write_bytes(text.encode(encoding))
        return load_config(tmp_path / "site.toml")

    return load


@pytest.mark.parametrize(
    "saved", [WHOLE, "\ufeff" + WHOLE.replace("\n", "\r\n")], ids=["lf", "bom"]
)
def test_every_key_is_read_and_paths_start_at_the_file(load, tmp_path, saved):
    url, tunes = "https://example.org/chorales/", tmp_path / "tunes"
    own = tmp_path / "static", tmp_path / "pages"  # no folder has to exist
    assert load(saved) == Config(
        "Chöre", url, "19", None, 60, tunes, 250, Counts(5, 12, 0), *own, 10
    )


def test_the_working_folders_file_is_optional(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert load_config().counts.total == 48
    (tmp_path / "fermata.toml").write_text(r'title = "St\u00a0Anne"')
    assert load_config().title == "St\u00a0Anne"
    with pytest.raises(UserError, match=r"absent\.toml"):
        load_config(tmp_path / "absent.toml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('titel = "x"', "unknown key 'titel'; did you mean title"),
        ("[counts]\nfugues = 1", "unknown key 'counts.fugues'"),
        ("[counts]\ntempo = 60", "move it above"),
        ("[counts]\nchorales = -1", "counts.chorales = -1"),
        ("[counts]\nchorales = true", "counts.chorales = True"),
        ("counts = 3", "counts is a table"),
        ('tempo = "60"', "tempo = '60'.*without quotes"),
        ("tempo = nan", "tempo = nan"),
        ("tempo = 1000", "from 20 to 240"),
        ('title = ""', "title"),
        (r'title = "a\nb"', "one line"),
        ('base_url = "example.org"', "base_url"),
        ('base_url = "javascript:alert(1)"', "base_url"),
        ('instrument = "kazoo"', "instrument = 'kazoo'"),
        ('soundfont = "absent.sf2"', "soundfont.*no file"),
        ("static = 3", "static = 3"),
        ("recordings = 0.5", "recordings = 0.5"),
        ("title = Mine", "not valid TOML.*line 1"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ("#" * 70_000, "over 64 KB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_named(load, text, message):
    with pytest.raises(UserError, match=message):
        load(text)


def test_another_encoding_is_named(load):
    with pytest.raises(UserError, match="save it as UTF-8"):
        load('title = "x"', "utf-16")
