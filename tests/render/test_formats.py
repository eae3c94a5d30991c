import subprocess
import sys

import pytest

from generator.errors import UserError
from generator.render.formats import FORMATS, Sound, parse_formats, render, warm_up
from tests.render.scores import HYMN


def test_a_piece_always_gives_the_same_files():
    files = render(HYMN, sound=Sound(tempo=200))
    starts = {name: data[:2] for name, data in files.items()}
    assert starts == {"mid": b"MT", "musicxml": b"<?", "svg": b"<s", "mp3": b"\xff\xfb"}
    warm_up(FORMATS)
    assert render(HYMN, FORMATS, Sound(tempo=200)) == files


def test_formats_are_read_as_people_type_them():
    assert parse_formats("MIDI, .svg,mid,") == ("mid", "svg")
    for wrong in ("mid,wav", " "):
        with pytest.raises(UserError, match="choose from"):
            parse_formats(wrong)


def test_no_heavy_library_loads_before_it_is_needed():
    code = "import sys, generator.render.formats; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"numpy", "verovio", "mido", "music21", "torch"} & set(loaded.stdout.split())
