"""The presets: what they say, the files they make, and how well they learn."""

import re
import subprocess
import sys
import time

import pytest

import graphbuilder
from graphbuilder.presets import FOLDER, all_presets, find_preset
from graphbuilder.results.diagnoses import diagnose
from tests.presets import training_each_preset

PRESETS = all_presets()
each_preset = pytest.mark.parametrize("name", PRESETS)


def error(scores):
    return scores["mae"] if "mae" in scores else 1 - scores["accuracy"]


def test_every_project_file_is_listed_from_the_plain_stack_to_the_tickets():
    names = list(graphbuilder.presets())
    assert (len(names), names[0], names[-1]) == (18, "concrete", "tickets")
    assert set(names) == {file.stem for file in FOLDER.glob("*.json")}


def test_listing_the_presets_loads_neither_pandas_nor_tensorflow():
    script = """
import sys
from graphbuilder.presets import all_presets
assert all(preset.file for preset in all_presets().values())
sys.exit(" ".join({"keras", "pandas", "tensorflow"} & sys.modules.keys()) or 0)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


@each_preset
def test_a_preset_is_described_in_two_sentences_which_say_that_its_data_is_synthetic(name):
    description = PRESETS[name].project.description
    assert re.fullmatch(r"[A-Z][^.?!]+\. [A-Z][^.?!]+\.", description)
    assert "synthetic" in description


@each_preset
def test_a_presets_nodes_are_left_to_the_layout_and_their_ids_fit_on_a_card(name):
    nodes = PRESETS[name].project.nodes
    assert [node.id for node in nodes if node.position or len(node.id) > 13] == []


@each_preset
def test_a_preset_makes_the_same_files_on_another_day(name, tmp_path, monkeypatch):
    def written(folder):
        graphbuilder.presets(name, out=folder)
        return {file.name: file.read_bytes() for file in folder.iterdir()}

    files, tomorrow = written(tmp_path / "a"), time.time() + 86_400
    # A zip archive, which an .npz file is, can hold the time at which it was written.
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    assert written(tmp_path / "b") == files
    assert files.keys() == {"project.json", find_preset(name).file}


@training_each_preset
def test_every_head_of_a_preset_errs_a_tenth_less_than_its_baseline(name, tmp_path, train):
    run = train(graphbuilder.presets(name, out=tmp_path))
    assert diagnose(run) == []
    heads = run.report["heads"]
    assert heads.keys() == {head.node for head in PRESETS[name].project.heads}
    for head, scores in heads.items():
        assert error(scores["test"]) <= 0.9 * error(scores["baseline"]), head
