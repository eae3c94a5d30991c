from generator.build.draft import write_draft
from tests.folders import contents, size_of


def test_a_draft_shares_only_unchanged_files_and_leaves_the_last_site_alone(tmp_path):
    old = {"a/same": b"1", "a/changed": b"2", "gone": b"3"}
    new = {"a/same": b"1", "a/changed": b"4", "b/c/added": b"5"}
    last = write_draft(tmp_path / "last", old.items(), tmp_path / "none").folder
    draft = write_draft(tmp_path / "next", new.items(), last)
    assert contents(last) == old and contents(draft.folder) == new
    assert (last / "a/same").samefile(draft.folder / "a/same")
    assert draft.checksums.keys() == new.keys() and draft.size > size_of(draft.folder)
