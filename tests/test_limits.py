"""What is past a limit is refused quickly and in little memory, and what is within it works."""

import json
import resource
import subprocess
import sys
from zipfile import ZIP_DEFLATED, ZipFile

import keras
import pytest

import graphbuilder
from graphbuilder.editing.layout import tidied
from graphbuilder.project.schema import MOST_NODES
from tests.network.graphs import dense, head, layer, project, shaped

MEMORY, CPU_SECONDS = 2 * 2**30, 60


def capped(*words):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))

    command = [sys.executable, "-m", "graphbuilder", *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False), done.stderr
    return done.stdout + done.stderr


@pytest.mark.parametrize(
    ("write", "words"),
    [
        (
            lambda: json.dumps({"nodes": [{"id": f"n{n}"} for n in range(300_000)]}),
            "limit is 2,000",
        ),
        (
            lambda: '{"nodes": [{"id": "a", "params": {"p": ' + "[" * 50 + "]" * 50 + "}}]}",
            "nested",
        ),
        (lambda: '{"nodes": ' + "[" * 10**6, "not a project file"),
        (lambda: '{"nodes": [], "name": "' + "a" * 30 * 10**6 + '"}', "20 MB"),
    ],
)
def test_a_project_past_a_limit(tmp_path, write, words):
    (tmp_path / "p.json").write_text(write())
    assert words in capped("check", tmp_path / "p.json")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"units": 7', '"units": 2000000000', "holds only"),
        ("[null, 5, 3]", "[null, 2000000000, 3]", "values for each row"),
        ('"units": 7', '"units": 7' + " " * 30 * 10**6, "20 MB"),
    ],
    ids=["weights", "values", "bytes"],
)
def test_a_small_file_that_describes_a_vast_model(tmp_path, old, new, words):
    keras.Sequential([keras.Input((5, 3)), keras.layers.Dense(7)]).save(tmp_path / "a.keras")
    with (
        ZipFile(tmp_path / "a.keras") as small,
        ZipFile(tmp_path / "b.keras", "w", ZIP_DEFLATED) as vast,
    ):
        vast.writestr("config.json", small.read("config.json").decode().replace(old, new))
        vast.writestr("model.weights.h5", small.read("model.weights.h5"))
    assert words in capped("import", tmp_path / "b.keras", "--out", tmp_path / "p.json")


def test_a_chain_of_as_many_nodes_as_allowed_is_laid_out_and_checked():
    chain = [layer("ReLU", f"n{n}", f"n{n - 1}") for n in range(1, MOST_NODES - 1)]
    drawn = project(shaped("n0", 3), *chain, dense("y", chain[-1].id, 1), head("y"))
    verdict = graphbuilder.check(tidied(drawn))
    assert (verdict.problems, verdict.parameters) == ([], 4)
