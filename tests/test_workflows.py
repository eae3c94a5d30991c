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
from tests.folders import contents

CHECKOUT = Path(__file__).parents[1]
ADDRESS = "https://example.org/chorales"
SHIPPED = ("generator", "site_templates", "models", "examples")


def workflow(name):
    return yaml.safe_load((CHECKOUT / ".github" / "workflows" / f"{name}.yml").read_bytes())


def git(folder, *words):
    who = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "core.compression=0"]
    return subprocess.check_output(["git", *who, *words], cwd=folder, text=True)


class GitHub:
    """A repository, and runners that start from nothing but a clone of it and a cache."""

    def __init__(self, folder, cache):
        self.folder, self.cache, self.runs = folder, cache, 0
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
        """Run a job's commands. `values` stand for the expressions in its `env`."""
        job = workflow(name)["jobs"][job]
        for step in filter(only, (step for step in job["steps"] if "run" in step)):
            assert "${{" not in step["run"], "text from outside belongs in env"
            declared = job.get("env", {}) | step.get("env", {})
            environment = os.environ | {key: str(values[key]) for key in declared}
            environment |= {
                "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
                "GIT_CONFIG_GLOBAL": os.devnull,
                "GITHUB_REF_NAME": "main",
                "GITHUB_RUN_NUMBER": str(self.runs),
                "GITHUB_STEP_SUMMARY": str(clone / "summary.md"),
                CACHE_VARIABLE: str(self.cache),
            }
            subprocess.run(["bash", "-ec", step["run"]], cwd=clone, env=environment, check=True)

    def night(self, seed, clone=None, parts=""):
        """The pieces that the night would deploy, all of which must be on the branch by then."""
        clone = clone or self.runner()
        self.play(clone, "nightly", "build", COUNT=1, SEED=seed, PARTS=parts, BASE_URL=ADDRESS)
        git(clone, "clone", "-q", "--branch=archive", self.remote, "pushed")
        assert contents(clone / "pushed" / "nights") == contents(clone / "archive" / "nights")
        entries = Archive(clone / "pushed").entries()
        published = json.loads((clone / "output" / "pieces.json").read_bytes())
        assert [piece["id"] for piece in published] == [entry.id for entry in entries]
        assert entries[0].id in (clone / "summary.md").read_text()
        assert f"{ADDRESS}/{published[0]['page']}" in (clone / "output" / "sitemap.xml").read_text()
        return entries


def test_three_nights_and_a_promotion(tmp_path, product_cache):
    github = GitHub(tmp_path, product_cache)
    old = load_weights(MODELS / "cantor", "cantor").fingerprint
    first = github.night("2020-01-01")
    assert github.night("2020-01-01") == first

    clone = github.runner()
    github.play(clone, "batch", "shard", COUNT=1, SEED="2020-01-02", SHARD="1/8")
    second = github.night("2020-01-02", clone, parts="parts")
    assert second[1:] == first and second[0].weights == old

    # The smallest model shows that the training step leaves a candidate. No test has time to train
    # a good one, so the shipped weights stand in: stored as 32-bit numbers, they have a new
    # fingerprint and compose exactly as before.
    clone = github.runner()
    training = {"MODEL": "crbm", "CORPUS": "examples", "EPOCHS": 1, "PIECES": 4}
    github.play(clone, "train", "train", lambda step: " train " in step["run"], **training)
    assert load_weights(clone / "candidate" / "crbm", "crbm").card["training"]["epochs"] == 1
    shipped = load_weights(MODELS / "cantor", "cantor")
    new = save_weights(clone / "candidate" / "cantor", "cantor", shipped.arrays, shipped.card)
    training |= {"MODEL": "cantor", "CORPUS": ""}
    github.play(clone, "train", "train", lambda step: " train " not in step["run"], **training)
    assert (
        git(github.remote, "log", "-1", "--format=%s", "main") == f"Promote cantor weights {new}\n"
    )

    third = github.night("")
    assert third[1:] == second and third[0].weights == new != old
    assert len(git(github.remote, "log", "--oneline", "archive").splitlines()) == 3


def test_the_site_is_deployed_only_after_the_archive_is_pushed():
    build, deploy = workflow("nightly")["jobs"].values()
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
    for wanted in map(Requirement, project["dependencies"]):
        if wanted.name != "torch":  # the Makefile pins it
            assert pins[canonicalize_name(wanted.name)] in wanted.specifier
