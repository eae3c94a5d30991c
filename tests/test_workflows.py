"""The workflows' own commands, played on fresh clones of a local bare repository."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from generator.build.archive import Archive
from generator.compose.weights import load_weights, save_weights
from generator.paths import CACHE_VARIABLE, MODELS
from tests.build.servers import served
from tests.folders import contents

CHECKOUT = Path(__file__).parents[1]
SHIPPED = ("generator", "site_templates", "models", "examples")


def workflow(name):
    return yaml.safe_load((CHECKOUT / ".github" / "workflows" / f"{name}.yml").read_bytes())


def git(folder, *words):
    who = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "core.compression=0"]
    return subprocess.check_output(["git", *who, *words], cwd=folder, text=True)


def play(folder, name, job, only=lambda step: True, values=None, runner=None):
    """Run a job's commands in `folder`. `values` stand for the expressions in its `env`."""
    job = workflow(name)["jobs"][job]
    for step in filter(only, (step for step in job["steps"] if "run" in step)):
        assert "${{" not in step["run"], "text from outside belongs in env"
        declared = job.get("env", {}) | step.get("env", {})
        environment = os.environ | {key: str(values[key]) for key in declared} | (runner or {})
        path = (folder, Path(sys.executable).parent, os.environ["PATH"])
        environment |= {
            "PATH": os.pathsep.join(map(str, path)),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GITHUB_OUTPUT": str(folder / "outputs"),
            "GITHUB_REF_NAME": "main",
            "GITHUB_REPOSITORY": "owner/fork",
            "GITHUB_STEP_SUMMARY": str(folder / "summary.md"),
            "no_proxy": "127.0.0.1",
        }
        subprocess.run(["bash", "-ec", step["run"]], cwd=folder, env=environment, check=True)


class GitHub:
    """A repository, and runners that start from nothing but a clone of it and a cache."""

    def __init__(self, folder, cache, address):
        self.folder, self.cache, self.address, self.runs = folder, cache, address, 0
        self.remote, fork = folder / "remote.git", folder / "fork"
        for name in SHIPPED:
            shutil.copytree(CHECKOUT / name, fork / name, ignore=shutil.ignore_patterns("*.pyc"))
        git(folder, "init", "-q", "--bare", "--initial-branch=main", self.remote)
        git(self.remote, "config", "core.compression", "0")
        git(fork, "init", "-q", "--initial-branch=main")
        git(fork, "add", ".")
        git(fork, "commit", "-qm", "Fork")
        git(fork, "push", "-q", self.remote, "main")

    def runner(self):
        self.runs += 1
        clone = self.folder / f"run-{self.runs}"
        git(self.folder, "clone", "-q", "--depth=1", self.remote.as_uri(), clone)
        return clone

    def play(self, clone, name, job, only=lambda step: True, **values):
        runner = {"GITHUB_RUN_NUMBER": str(self.runs), CACHE_VARIABLE: str(self.cache)}
        play(clone, name, job, only, values, runner)

    def build(self, clone, seed, parts=""):
        values = {"COUNT": 1, "SEED": seed, "PARTS": parts, "BASE_URL": self.address, "AFRESH": ""}
        self.play(clone, "nightly", "build", lambda step: " studio" not in step["run"], **values)

    def night(self, seed, clone=None, parts=""):
        """Deploy a night and return its pieces, all of which must be on the branch by then."""
        clone = clone or self.runner()
        self.build(clone, seed, parts)
        git(clone, "clone", "-q", "--branch=archive", self.remote, "pushed")
        assert contents(clone / "pushed" / "nights") == contents(clone / "archive" / "nights")
        entries = Archive(clone / "pushed").entries()
        published = json.loads((clone / "output" / "pieces.json").read_bytes())
        assert [piece["id"] for piece in published] == [entry.id for entry in entries]
        assert entries[0].id in (clone / "summary.md").read_text()
        sitemap = (clone / "output" / "sitemap.xml").read_text()
        assert f"{self.address}/{published[0]['page']}" in sitemap
        shutil.rmtree(self.folder / "live", ignore_errors=True)
        (clone / "output").rename(self.folder / "live")
        build_id = (clone / "outputs").read_text().removeprefix("build-id=").strip()
        self.play(clone, "nightly", "deploy", ADDRESS=f"{self.address}/", BUILD_ID=build_id)
        return entries


@pytest.fixture
def github(tmp_path, product_cache):
    with served(tmp_path / "live", "/chorales/") as address:
        yield GitHub(tmp_path, product_cache, address.removesuffix("/"))


def test_two_nights_a_promotion_and_a_lost_branch(github):
    old = load_weights(MODELS / "cantor", "cantor").fingerprint
    clone = github.runner()
    github.play(clone, "batch", "shard", COUNT=1, SEED="2020-01-02", SHARD="1/8")
    first = github.night("2020-01-02", clone, parts="parts")
    assert first[0].weights == old

    # The smallest model shows that the training step leaves a candidate. No test has time to train
    # a good one, so the shipped weights stand in: stored as 32-bit numbers, they have a new
    # fingerprint and compose exactly as before.
    clone = github.runner()
    training = {"MODEL": "crbm", "CORPUS": "examples", "SETTING": "", "EPOCHS": 1, "PIECES": 4}
    github.play(clone, "train", "train", lambda step: " train " in step["run"], **training)
    assert load_weights(clone / "candidate" / "crbm", "crbm").card["training"]["epochs"] == 1
    shipped = load_weights(MODELS / "cantor", "cantor")
    new = save_weights(clone / "candidate" / "cantor", "cantor", shipped.arrays, shipped.card)
    training |= {"MODEL": "cantor", "CORPUS": ""}
    github.play(clone, "train", "train", lambda step: " train " not in step["run"], **training)
    assert (
        git(github.remote, "log", "-1", "--format=%s", "main") == f"Promote cantor weights {new}\n"
    )

    second = github.night("")
    assert second[1:] == first and second[0].weights == new != old
    assert len(git(github.remote, "log", "--oneline", "archive").splitlines()) == 2

    git(github.remote, "branch", "-qD", "archive")
    clone = github.runner()
    with pytest.raises(subprocess.CalledProcessError):
        github.build(clone, "")
    assert "shows 2 pieces" in (clone / "summary.md").read_text()


def stand_in(folder, name, script):
    """Put a command on the path of the jobs that are played in `folder`."""
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)


def test_a_deployment_that_leaves_the_old_site_up_fails(tmp_path):
    stand_in(tmp_path, "sleep", "")
    (tmp_path / "build.txt").write_text("old")
    with served(tmp_path) as address:
        play(tmp_path, "nightly", "deploy", values={"ADDRESS": address, "BUILD_ID": "old"})
        with pytest.raises(subprocess.CalledProcessError):
            play(tmp_path, "nightly", "deploy", values={"ADDRESS": address, "BUILD_ID": "new"})


@pytest.mark.parametrize(
    ("state", "enabled"),
    [("active", 2), ("disabled_inactivity", 2), ("disabled_manually", 0), ("disabled_fork", 0)],
)
def test_schedules_are_kept_alive_unless_their_owner_turned_them_off(tmp_path, state, enabled):
    stand_in(tmp_path, "gh", f'echo "$*" >> calls; echo {state}')
    play(tmp_path, "nightly", "keep-alive", values={"GH_TOKEN": ""})
    calls = (tmp_path / "calls").read_text()
    assert calls.count("PUT repos/owner/fork/actions/workflows/") == enabled


def test_a_called_workflow_gets_the_permissions_that_its_jobs_ask_for():
    asked = {name for job in workflow("nightly")["jobs"].values() for name in job["permissions"]}
    assert workflow("batch")["jobs"]["publish"]["permissions"] == dict.fromkeys(asked, "write")


@pytest.mark.parametrize("name", ["nightly", "train", "batch", "grid"])
def test_only_training_installs_torch(name):
    steps = [step for job in workflow(name)["jobs"].values() for step in job.get("steps", ())]
    wanted = {s.get("with", {}).get("torch", False) for s in steps if "set-up" in s.get("uses", "")}
    assert wanted == {name in ("train", "grid")}


def test_the_site_is_deployed_only_after_the_archive_is_pushed():
    build, deploy = (workflow("nightly")["jobs"][name] for name in ("build", "deploy"))
    steps = [step.get("run") or step["uses"] for step in build["steps"]]
    order = ("archive restore", "generator build", "archive push", "upload-pages-artifact")
    places = [next(i for i, step in enumerate(steps) if words in step) for words in order]
    assert places == sorted(places) and deploy["needs"] == "build"
    for part in (build, deploy, *(build["steps"][place] for place in places)):
        assert not part.keys() & {"if", "continue-on-error"}


@pytest.mark.parametrize("name", ["ci", "nightly", "train", "batch", "grid"])
def test_a_workflow_may_write_only_where_a_job_asks(name):
    assert set(workflow(name)["permissions"].values()) <= {"read"}


def test_every_library_is_pinned_to_a_version_that_the_project_allows():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"]
    lines = (CHECKOUT / ".github" / "constraints.txt").read_text().split()
    pins = {canonicalize_name(name): pin for name, pin in (line.split("==") for line in lines)}
    for wanted in map(
        Requirement, project["dependencies"] + project["optional-dependencies"]["train"]
    ):
        if wanted.name != "torch":  # the Makefile pins it
            assert pins[canonicalize_name(wanted.name)] in wanted.specifier
