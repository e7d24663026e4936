"""`import graphbuilder`."""

import subprocess
import sys

import pandas as pd
import pytest

import graphbuilder
from graphbuilder import GraphbuilderError

ROWS = pd.DataFrame({"x": range(20), "y": range(0, 40, 2)}, index=range(100, 120))
LINE = {
    "nodes": [
        {"id": "x", "type": "Input", "columns": ["x"]},
        {"id": "y", "type": "Dense", "inputs": ["x"]},
    ],
    "heads": [{"node": "y", "target": ["y"], "loss": "mse"}],
    "training": {"epochs": 30, "optimizer": "sgd", "learning_rate": 0.3},
}


def test_importing_inspecting_and_listing_load_no_tensorflow(tmp_path):
    ROWS.to_csv(tmp_path / "rows.csv")
    script = """
import sys, graphbuilder
from graphbuilder.cli import commands
for arguments in (["inspect", sys.argv[1]], ["presets"], ["--help"]):
    commands(arguments, standalone_mode=False)
sys.exit(" ".join({"keras", "tensorflow", "streamlit"} & sys.modules.keys()) or 0)
"""
    command = [sys.executable, "-c", script, tmp_path / "rows.csv"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "20 rows" in done.stdout


def test_a_dict_and_dataframes_serve_in_place_of_files(train):
    assert graphbuilder.inspect(ROWS)["rows"] == 20
    assert graphbuilder.check(LINE, ROWS).parameters == 2
    rows = graphbuilder.predict(train(LINE, ROWS), pd.DataFrame({"x": [3, 50]}, index=["a", "b"]))
    assert rows.predicted_y.to_dict() == pytest.approx({"a": 6, "b": 100}, abs=0.01)


def test_a_dict_that_is_no_project_is_a_problem_with_the_key_named():
    (problem,) = graphbuilder.check({**LINE, "training": {"epochs": 0}}, ROWS).problems
    assert "`training.epochs` is 0" in problem.message


@pytest.mark.parametrize("data", [{"x": [1, 2]}, [1, 2], 3])
def test_data_that_is_neither_a_path_nor_a_dataframe_is_refused(data):
    with pytest.raises(GraphbuilderError, match="a file's path or a DataFrame"):
        graphbuilder.inspect(data)
