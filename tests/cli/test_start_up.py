"""What each command loads, which decides how soon it answers and how much memory it takes."""

import ast
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
HEAVY = {"torch", "music21", "numpy", "scipy", "verovio", "jinja2", "tqdm"}


def loaded_by(*words):
    command = [sys.executable, "-X", "importtime", "-m", "generator", *map(str, words)]
    done = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True, check=True)
    return HEAVY & set(re.findall(r"\| +(\w+)$", done.stderr, re.MULTILINE))


def test_help_loads_no_library():
    assert loaded_by("--help") == set()


def test_a_python_without_the_libraries_is_told_to_activate_the_environment():
    command = [sys.executable, "-S", "-m", "generator", "--help"]
    done = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True)
    (message,) = done.stderr.splitlines()
    assert done.returncode == 2 and "source .venv/bin/activate" in message


def test_a_rebuild_loads_no_torch_and_one_with_nothing_to_do_no_library(tmp_path, product_cache):
    places = [
        "--out",
        tmp_path / "out",
        "--archive",
        tmp_path / "archive",
        "--cache",
        product_cache,
    ]
    first = loaded_by("build", "--count", 0, "--jobs", 1, *places)
    assert "jinja2" in first and not first & {"torch", "music21"}
    assert loaded_by("build", "--count", 0, *places) == set()


def test_every_library_that_the_product_imports_is_declared():
    def plain(name):
        return re.match(r"[\w-]+", name)[0].lower().replace("_", "-")

    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    required = [*project["dependencies"], *project["optional-dependencies"]["train"]]
    declared, providers = set(map(plain, required)), packages_distributions()
    imported = set()
    for source in (CHECKOUT / "generator").rglob("*.py"):
        for node in ast.walk(ast.parse(source.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                imported.add((getattr(node, "module", None) or node.names[0].name).split(".")[0])
    libraries = imported - sys.stdlib_module_names - {"generator"}
    assert {name for name in libraries if not declared & set(map(plain, providers[name]))} == set()


def test_a_reader_that_has_had_enough_is_no_error():
    command = [sys.executable, "-m", "generator", "experiment"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=CHECKOUT, **pipes) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
