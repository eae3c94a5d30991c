import json
import stat
from pathlib import Path

import pytest

from generator.build.output import BUILD_ID, MANIFEST, claim_output
from generator.errors import UserError
from tests.folders import contents, size_of

SITE = {"index.html": b"1", "pieces.json": b"2", "quiz/questions.json": b"3", "a/old": b"4"}
NEXT = {"index.html": b"1", "pieces.json": b"5", "quiz/questions.json": b"3", "b/c/new": b"6"}


@pytest.fixture
def out(tmp_path):
    publish(tmp_path / "out", SITE)
    return tmp_path / "out"


def publish(folder, files, summary=None):
    with claim_output(folder, summary) as output:
        site = output.stage(files.items())
        output.publish(site, "stamp", {}, [])
    return site


def pages(folder):
    return {
        name: data for name, data in contents(folder).items() if name not in (MANIFEST, BUILD_ID)
    }


def test_the_next_site_shares_only_unchanged_files_with_the_last(out):
    same = (out / "index.html").stat().st_ino
    site = publish(out, NEXT)
    assert pages(out) == NEXT and (out / "index.html").stat().st_ino == same
    assert site.size > size_of(out) and not list(out.parent.glob("out-*"))


def test_the_build_id_follows_the_sites_contents(out):
    def build_id(files):
        publish(out, files)
        return (out / BUILD_ID).read_bytes()

    assert build_id(SITE) == build_id(SITE) != build_id(SITE | {"a/old": b"0"})


def test_a_file_that_was_edited_is_saved_before_it_is_replaced(out):
    for name in ("index.html", "a/old"):
        (out / name).write_bytes(b"mine")
    publish(out, NEXT)
    assert pages(out) == NEXT
    assert contents(out.with_name("out-replaced-1")) == {"index.html": b"mine", "a/old": b"mine"}


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_text('{"version":1,"st')])
def test_a_lost_manifest_blocks_nothing_and_loses_nothing(out, damage):
    damage(out / MANIFEST)
    (out / "mine.txt").write_bytes(b"mine")
    publish(out, NEXT)
    saved = contents(out.with_name("out-replaced-1"))
    assert pages(out) == NEXT and saved["mine.txt"] == b"mine" and "index.html" not in saved


def test_a_site_from_a_newer_version_is_left_alone(out):
    (out / MANIFEST).write_text(json.dumps({"version": 2}))
    with pytest.raises(UserError, match="newer Fermata"):
        publish(out, NEXT)


def test_the_folder_keeps_its_permissions(out):
    out.chmod(0o2750)
    publish(out, NEXT)
    assert stat.S_IMODE(out.stat().st_mode) == 0o2750


def test_a_summary_inside_the_site_is_carried_from_build_to_build(out):
    publish(out, SITE, summary=out / "night.md")
    (out / "night.md").write_bytes(b"report")
    publish(out, NEXT)
    assert pages(out) == NEXT | {"night.md": b"report"}
    with pytest.raises(UserError, match=r"its own index\.html"):
        publish(out, NEXT, summary=out / "index.html")
