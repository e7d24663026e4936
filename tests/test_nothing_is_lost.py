"""Kills, full disks, and files that move, change or come from the future."""

import errno
import json
import os
import random
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

import graphbuilder
from graphbuilder import processes
from graphbuilder.errors import GraphbuilderError
from graphbuilder.project.edits import change_training, rename_project
from graphbuilder.project.files import save_project
from graphbuilder.project.workspace import Workspace
from graphbuilder.training import loop, recording
from graphbuilder.training.claiming import claim
from graphbuilder.training.continuing import set_threshold
from graphbuilder.training.headlines import last_result
from graphbuilder.training.progress import Progress, checkpoint_facts
from graphbuilder.training.run import Run
from tests.network.graphs import dense, head, layer, project, reads
from tests.properties.strategies import weights

OFTEN = """
from graphbuilder.network.backend import load_keras
load_keras()
from graphbuilder import cli
from graphbuilder.training import loop, recording
loop.SLICE_SECONDS, recording.CHECKPOINT_SECONDS = 0.005, 0.05
cli.main()
"""
"""The command line, with many slices to an epoch and a checkpoint after most of them."""


@pytest.fixture
def drawn(tmp_path):
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(1500, 3)), columns=list("abc"))
    rows.eval("y = a * b + c").to_csv(tmp_path / "rows.csv", index=False)
    return project(
        *(reads("x", "a", "b", "c"), dense("h", "x", 16, "relu")),
        *(layer("BatchNormalization", "n", "h"), layer("Dropout", "d", "n", rate=0.2)),
        *(dense("y", "d"), head("y", "y", metrics=["r2"])),
        data={"file": str(tmp_path / "rows.csv")},
        epochs=8,
        batch_size=8,
        schedule="cosine",
    )


def assert_same(run, uncut):
    assert run.status.state == "finished"
    assert weights(run) == weights(uncut)
    pd.testing.assert_frame_equal(
        *(r.history.drop(columns="seconds") for r in (run, uncut)), rtol=1e-5
    )
    assert sorted(f.name for f in run.folder.iterdir()) == sorted(
        f.name for f in uncut.folder.iterdir()
    )


def start(*words, **options):
    command = [sys.executable, "-c", OFTEN, *map(str, words)]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, **options)


def kill_when(process, is_time, delay=0):
    with process:
        while not is_time() and process.poll() is None:
            time.sleep(0.002)
        time.sleep(delay)
        process.kill()


def test_a_killed_run_resumes_to_the_weights_of_an_uncut_one(drawn, train, tmp_path):
    save_project(drawn, file := tmp_path / "project.json")
    uncut, run = train(drawn), Run(tmp_path / "cut")
    kill_when(start("train", file, "--out", run.folder), run.checkpoint_file.exists, delay=0.1)
    assert "interrupted" in run.status.message
    Path(drawn.data.file).unlink()
    assert_same(graphbuilder.resume(run), uncut)


@pytest.mark.long
@pytest.mark.parametrize("seed", range(6))
def test_kills_at_any_moment_lose_nothing(drawn, train, tmp_path, seed):
    drawn = change_training(drawn, epochs=12 if seed % 2 else 120, patience=None)
    save_project(drawn, file := tmp_path / "project.json")
    uncut, run, chance = train(drawn), Run(tmp_path / "cut"), random.Random(seed)
    words, kills = ("train", file, "--out", run.folder), 0
    for _ in range(5):
        state = chance.choice(["preparing", "training", "training", "saving"])
        delay = chance.random() * (
            0.05 if state == "saving" else uncut.history.seconds[1:].sum() / 3
        )
        kill_when(start(*words), lambda state=state: run.status.state == state, delay)
        if run.status.state == "finished":
            break
        kills += 1
        print("killed while", json.loads((run.folder / "status.json").read_bytes())["state"])
        assert "interrupted" in run.status.message
        words = "resume", run.folder
    assert kills
    assert_same(run if run.status.state == "finished" else graphbuilder.resume(run), uncut)


@pytest.mark.parametrize("moment", ["first epoch", "later epoch", "saving", "before its rows"])
def test_a_run_resumes_from_within_an_epoch(drawn, train, tmp_path, monkeypatch, moment):
    uncut, cut = train(drawn := change_training(drawn, epochs=3)), Run(tmp_path / "cut")
    monkeypatch.setattr(loop, "SLICE_SECONDS", 0)
    monkeypatch.setattr(recording, "ANNOUNCE_SECONDS", 0)

    def watch(run, status):
        due = {"later epoch": 0.5, "saving": 1}.get(moment, 0.1)
        if status.done >= due and status.state == ("saving" if due == 1 else "training"):
            if run.checkpoint_file.exists():
                raise MemoryError
            monkeypatch.setattr(recording, "CHECKPOINT_SECONDS", 0)
        if due == 1 and status.done > 0.99:
            monkeypatch.setattr(recording, "CHECKPOINT_SECONDS", 0)

    with pytest.raises(MemoryError):
        graphbuilder.train(drawn, out=cut.folder, watch=watch)
    monkeypatch.undo()
    assert checkpoint_facts(cut.checkpoint_file)["last"][2] > 0
    if moment == "before its rows":
        cut.checkpoint_file.unlink()
        cut.split_file.unlink()
    assert_same(graphbuilder.resume(cut), uncut)


def test_a_disk_that_takes_no_more_ends_the_run_with_a_message_and_it_resumes(
    drawn, train, tmp_path
):
    drawn = drawn.changed(
        nodes=[n.changed(params={"units": 4000}) if n.id == "h" else n for n in drawn.nodes]
    )
    save_project(drawn := change_training(drawn, epochs=1), file := tmp_path / "project.json")
    run = Run(tmp_path / "cut")

    def cap():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    with start("train", file, "--out", run.folder, preexec_fn=cap) as process:
        told = process.stderr.read().decode()
    assert (process.returncode, "Traceback" in told) == (1, False)
    assert run.status.message in told
    assert "Cannot write" in run.status.message
    assert_same(graphbuilder.resume(run), train(drawn))


def test_a_data_file_that_moved_or_changed_is_named_and_its_runs_still_work(drawn, train):
    run, file = train(change_training(drawn, epochs=1)), Path(drawn.data.file)
    rows = pd.read_csv(file)
    rows.rename(columns={"b": "bee"}).to_csv(file, index=False)
    assert "no column `b`" in graphbuilder.check(drawn).problems[0].message
    file.rename(file.with_name("elsewhere.csv"))
    assert "`rows.csv`: there is no such file" in graphbuilder.check(drawn).problems[0].message
    assert len(graphbuilder.resume(run, epochs=2).history) == 2
    assert len(graphbuilder.predict(run, rows)) == len(rows)


def test_a_newer_format_is_refused_by_name_and_left_untouched(drawn, train, tmp_path):
    workspace, run = Workspace(tmp_path / "space"), train(change_training(drawn, epochs=1))
    key = workspace.add(drawn)
    editor, future = workspace.edit(key), json.dumps({"format": 2, "nodes": [], "new": 1})
    files = workspace.project_file(key), run.folder / "project.json"
    for file in files:
        file.write_text(future)
    for attempt in (
        lambda: editor.apply(lambda project: rename_project(project, "Mine")),
        lambda: graphbuilder.resume(run, epochs=5),
        lambda: graphbuilder.predict(run, drawn.data.file),
    ):
        with pytest.raises(GraphbuilderError, match=r"`project\.json` has format 2"):
            attempt()
    assert [file.read_text() for file in files] == [future] * 2


@pytest.mark.parametrize("content", [b"", b"{}", b"[1]", b"\xff\x00"])
def test_a_run_with_any_file_damaged_gets_a_message(drawn, train, tmp_path, content):
    whole, rows = train(change_training(drawn, epochs=1)), pd.read_csv(drawn.data.file)[:9]
    refused = set()
    for name in (
        "report.json",
        "findings.json",
        "history.csv",
        "plan.json",
        "checkpoint.npz",
        "split.npy",
        "table.parquet",
        "baselines.npz",
        "model.keras",
        "status.json",
    ):
        run = Run(shutil.copytree(whole.folder, tmp_path / name))
        (run.folder / name).write_bytes(content)
        assert last_result(run)
        try:
            graphbuilder.report(run, out=run.folder / "report.html", rows=True)
            graphbuilder.evaluate(run, rows)
            graphbuilder.resume(run, epochs=2)
        except GraphbuilderError:
            refused.add(name)
    assert len(refused) == 10


@pytest.mark.parametrize("number", [errno.EROFS, errno.ENOSPC])
def test_an_edit_that_cannot_be_saved_is_not_made(drawn, tmp_path, monkeypatch, number):
    workspace = Workspace(tmp_path / "space")
    editor = workspace.edit(key := workspace.add(drawn))
    before, files = editor.project, sorted(workspace.folder.rglob("*"))

    def refuse(*_):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(os, "replace", refuse)
    with pytest.raises(GraphbuilderError, match=os.strerror(number)):
        editor.apply(lambda project: rename_project(project, "Mine"))
    assert editor.project == workspace.load(key) == before
    assert sorted(workspace.folder.rglob("*")) == files


def test_a_write_that_fails_leaves_a_finished_run_as_it_was(drawn, train, tmp_path, monkeypatch):
    rows = pd.read_csv(drawn.data.file).eval("y = y > 0")
    drawn = change_training(drawn.changed(heads=[head("y", "y", "bce")]), epochs=1)
    workspace = Workspace(tmp_path / "space")
    folder = workspace.new_run(key := workspace.add(drawn))
    run = graphbuilder.train(drawn, rows, out=folder)
    before = {file.name: file.read_bytes() for file in folder.iterdir()}

    def failing(write):
        def attempt(source, target):
            if str(source).endswith("project.json"):
                raise OSError(errno.ENOSPC, "No space left")
            return write(source, target)

        return attempt

    monkeypatch.setattr(os, "replace", failing(os.replace))
    monkeypatch.setattr(shutil, "copy", failing(shutil.copy))
    for attempt in (
        lambda: set_threshold(run, "y", 0.9),
        lambda: workspace.copy_run(key, folder),
        lambda: graphbuilder.resume(run, epochs=3),
        lambda: graphbuilder.train(drawn, rows, out=tmp_path / "new"),
    ):
        with pytest.raises(GraphbuilderError, match="No space left"):
            attempt()
        assert {name: (folder / name).read_bytes() for name in before} == before
        assert workspace.runs(key) == [folder]
    assert list((tmp_path / "new").iterdir()) == []


def test_more_epochs_are_remembered_through_a_kill_and_claimed_only_once(drawn, train):
    claim(run := train(change_training(drawn, epochs=1)), 3)
    with pytest.raises(GraphbuilderError, match="still under way"):
        claim(run, 5)
    run.fail("Killed.")
    assert len(graphbuilder.resume(run).history) == 3


def test_a_hand_edit_with_a_typo_is_not_overwritten(drawn, tmp_path):
    workspace = Workspace(tmp_path / "space")
    editor = workspace.edit(key := workspace.add(drawn))
    workspace.project_file(key).write_text("{,")
    with pytest.raises(GraphbuilderError, match=r"project\.json"):
        editor.apply(lambda project: rename_project(project, "Mine"))
    assert workspace.project_file(key).read_text() == "{,"


def test_no_checkpoint_is_ever_30_seconds_old(drawn, train, monkeypatch):
    """By a clock on which each slice, of training or of validation, takes 2 s."""
    now, taken, pause = [0], [0], recording.Recorder._pause
    writer = Progress.writer

    def slowly(self, done):
        now[0] += 2
        pause(self, done)

    monkeypatch.setattr(loop, "SLICE_SECONDS", 0)
    monkeypatch.setattr(recording, "perf_counter", lambda: now[0])
    monkeypatch.setattr(recording.Recorder, "_pause", slowly)
    monkeypatch.setattr(Progress, "writer", lambda *a, **k: taken.append(now[0]) or writer(*a, **k))
    train(change_training(drawn, epochs=3, batch_size=32))
    assert len(taken) > 5
    assert 20 < np.diff(taken).max() <= 30


@pytest.mark.skipif(not psutil.LINUX, reason="Elsewhere a process keeps its starting time.")
def test_setting_the_clock_does_not_make_a_process_another(monkeypatch):
    before, later = processes.identity(), psutil.boot_time() + 7
    monkeypatch.setattr(psutil._pslinux, "boot_time", lambda: later)
    assert processes.identity() == before
