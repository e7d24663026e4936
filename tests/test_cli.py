"""Each command's output and exit status: 0 done, 1 the user's fault, 2 wrong usage."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

import graphbuilder
from graphbuilder.project.files import project_json
from graphbuilder.training.run import Run
from tests.network.graphs import dense, head, project, reads

CSV = "x,colour,y\n" + "".join(f"{n},{['red', '[blue]'][n % 2]},{2 * n}\n" for n in range(20))


def line(column="x", file="rows.csv", **training):
    parts = [reads("x", column), dense("y", "x"), head("y", "y")]
    return project_json(project(*parts, data={"file": file}, **{"epochs": 2, **training}))


FILES = {
    "rows.csv": CSV,
    "renamed.csv": CSV.replace("x,", "size,", 1),
    "empty.csv": "",
    "picture.csv": "\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1",
    "line.json": line(),
    "sized.json": line("size"),
    "lost.json": line(file="gone.csv"),
    "blank.json": line(file="empty.csv"),
    "long.json": line(file="long" * 100),
    "null.json": line(file="a\0b"),
    "cut.json": line()[:50],
    "list.json": "[1, 2]",
    "newer.json": '{"format": 99}',
    "typed.json": '{"nodes": [{"id": "x", "inputs": 3}]}',
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cli")
    for name, text in FILES.items():
        (folder / name).write_bytes(text.encode("latin-1"))
    return folder


@pytest.fixture
def command(folder, monkeypatch, invoke):
    monkeypatch.chdir(folder)
    return lambda line: invoke(*line.split())


@pytest.fixture
def run(command):
    if not Path("run").exists():
        assert command("train line.json --out run").status == 0


def test_inspect_lists_the_columns_with_cells_as_they_are(command):
    status, out, _ = command("inspect rows.csv")
    assert status == 0
    assert "20 rows, 3 columns" in out
    assert "[blue]" in out
    found = json.loads(command("inspect rows.csv --json").out)
    assert found["rows"] == 20
    assert [(c["name"], c["kind"], c["missing"]) for c in found["columns"]] == [
        ("x", "number", 0),
        ("colour", "category", 0),
        ("y", "number", 0),
    ]


def test_check_gives_shapes_and_the_parameter_count(command):
    status, out, _ = command("check line.json --json")
    shapes = {"x": [None, 1], "y": [None, 1]}
    assert (status, json.loads(out)) == (0, {"problems": [], "parameters": 2, "shapes": shapes})
    assert "No problems. 2 parameters." in command("check line.json").out


def test_the_data_option_replaces_the_projects_file(command):
    assert command("check sized.json").status == 1
    assert command("check sized.json --data renamed.csv").status == 0


FAULTY_PROJECTS = {
    "sized.json": "no column `size`",
    "lost.json": "`gone.csv`",
    "blank.json": "`empty.csv`",
    "long.json": "Cannot read",
    "null.json": "Cannot read",
    "cut.json": "not valid JSON",
    "picture.csv": "not a project file",
    "list.json": "not a project file",
    "newer.json": "newer graphbuilder",
    "typed.json": "`nodes.x.inputs`",
    "absent.json": "Cannot read the project",
    ".": "Cannot read the project",
}


@pytest.mark.parametrize(("file", "cause"), FAULTY_PROJECTS.items())
def test_check_answers_in_one_form_whatever_is_wrong(command, file, cause):
    status, out, _ = command(f"check {file} --json")
    answer = json.loads(out)
    assert (status, answer.keys()) == (1, {"problems", "parameters", "shapes"})
    (problem,) = answer["problems"]
    assert problem.keys() == {"node", "message", "remedy"}
    assert cause in problem["message"]


@pytest.mark.parametrize(("file", "cause"), FAULTY_PROJECTS.items())
def test_train_refuses_a_faulty_project_and_leaves_no_folder(command, file, cause):
    status, out, err = command(f"train {file} --out refused")
    assert (status, out.strip()) == (1, "")
    assert cause in err
    assert not Path("refused").exists()


@pytest.mark.usefixtures("run")
def test_predict_writes_each_row_as_it_was_with_its_prediction(command):
    assert command("predict run rows.csv --out new/out.csv")[:2] == (
        0,
        f"Wrote 20 rows to {Path('new/out.csv')}\n",
    )
    written = Path("new/out.csv").read_text().splitlines()
    assert [row.rpartition(",")[0] for row in written] == CSV.splitlines()
    assert pd.read_csv("new/out.csv").predicted_y.dtype == float


def test_presets_are_listed_name_first_and_written_ready_to_train(command):
    status, out, _ = command("presets")
    assert (status, [row.split()[0] for row in out.splitlines()]) == (
        0,
        list(graphbuilder.presets()),
    )
    assert command("presets league --out demo").status == 0
    assert command("check demo/project.json").status == 0
    assert command("presets passengers --out demo").status == 1


@pytest.mark.usefixtures("run")
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("inspect absent.csv", "Cannot read `absent.csv`"),
        ("inspect empty.csv", "Cannot read `empty.csv`"),
        ("inspect picture.csv", "Cannot read `picture.csv`"),
        ("train line.json --out run", "overwrites nothing"),
        ("train line.json --out rows.csv", "overwrites nothing"),
        ("train line.json --out rows.csv/run", "Cannot write"),
        (f"train line.json --out {'long' * 100}", "Cannot write"),
        ("predict . rows.csv --out out.csv", "not a run folder"),
        ("predict run/model.keras rows.csv --out out.csv", "not a run folder"),
        ("predict run renamed.csv --out out.csv", "needs `x`"),
        ("predict run absent.csv --out out.csv", "Cannot read `absent.csv`"),
        ("predict run rows.csv --out rows.csv", "is the file to read"),
        ("predict run rows.csv --out renamed.csv", "does not hold earlier predictions"),
        ("predict run rows.csv --out run/history.csv", "nothing overwrites a run"),
        ("predict run rows.csv --out rows.csv/out.csv", "Cannot write"),
        ("predict run rows.csv --out .", "Cannot write"),
        (f"predict run rows.csv --out {'long' * 100}", "Cannot write"),
        (f"predict {'long' * 100} rows.csv --out out.csv", "not a run folder"),
        (f"presets league --out {'long' * 100}", "Cannot write"),
        ("presets leage --out demo2", "Did you mean `league`?"),
        ("presets league --out rows.csv", "Cannot write"),
        ("app cut.json --workspace place --no-browser", "not valid JSON"),
    ],
    ids=lambda text: text[:45],
)
def test_bad_input_exits_1_with_a_sentence_that_names_the_cause(command, monkeypatch, line, cause):
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    status, out, err = command(line)
    assert (status, out.strip()) == (1, "")
    assert cause in err
    assert Path("rows.csv").read_text() == CSV


@pytest.mark.parametrize(
    "line",
    [
        "trian",
        "inspect",
        "check",
        "train line.json",
        "predict run rows.csv",
        "presets league",
        "app --port 0",
    ],
)
def test_wrong_usage_exits_2(command, line):
    status, out, err = command(line)
    assert (status, out) == (2, "")
    assert "Usage: graphbuilder" in err


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl+C to one process")
def test_ctrl_c_keeps_the_best_epoch_and_prints_only_results(folder):
    (folder / "endless.json").write_text(line(epochs=10**6, patience=None))
    run = Run(folder / "endless")
    arguments = ["-m", "graphbuilder", "train", folder / "endless.json", "--out", run.folder]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, *arguments], **pipes) as process:
        try:
            while process.poll() is None and len(run.history) < 2:
                time.sleep(0.1)
            process.send_signal(signal.SIGINT)
            out, err = process.communicate(timeout=300)
        finally:
            process.kill()
    assert (process.returncode, err.strip()) == (0, "")
    assert out.startswith("Stopped during epoch")
    assert "baseline" in out
    assert run.model_file.is_file()


def test_starter_writes_a_project_that_remembers_how_to_read_its_file(command, folder):
    rows = "".join(f"0{1 + n % 9}/04/2025,{n},{n % 7}.5\n" for n in range(30))
    (folder / "dated.csv").write_text("day,no,y\n" + rows)
    status, _, error = command("starter dated.csv --target day --out sub/first.json")
    assert (status, "--read-as 'day=day first'" in error) == (1, True)
    status, said, _ = command(
        "starter dated.csv --target y --read-as day=category --out sub/a.json"
    )
    assert (status, "Left out `no`" in said) == (0, True)
    data = json.loads((folder / "sub/a.json").read_text())["data"]
    assert (data["file"], data["kinds"]) == ("../dated.csv", {"day": "category"})
    assert command("check sub/a.json")[0] == 0
    assert "already exists" in command("starter dated.csv --target y --out sub/a.json")[2]
