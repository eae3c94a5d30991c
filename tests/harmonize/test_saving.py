import errno

import pytest

from generator.errors import UserError
from generator.files import write_atomically
from generator.harmonize.saving import save_set

FILES = {".mid": b"notes", ".svg": b"score"}


def test_the_same_set_again_adds_nothing(tmp_path):
    assert save_set(tmp_path, "air", FILES) == save_set(tmp_path, "air", FILES)
    assert len(list(tmp_path.iterdir())) == 2


def test_a_name_in_use_moves_the_whole_set(tmp_path):
    (tmp_path / "air.svg").write_bytes(b"edited")
    assert [path.name for path in save_set(tmp_path, "air", FILES)] == ["air-2.mid", "air-2.svg"]
    assert (tmp_path / "air.svg").read_bytes() == b"edited"


def test_a_full_disk_leaves_no_part_of_the_set(tmp_path, monkeypatch):
    def write(path, data):
        if path.suffix == ".svg":
            raise OSError(errno.ENOSPC, "No space left on device")
        write_atomically(path, data)

    monkeypatch.setattr("generator.harmonize.saving.write_atomically", write)
    with pytest.raises(UserError, match=r"No space.*--out"):
        save_set(tmp_path, "air", FILES)
    assert not list(tmp_path.iterdir())
