"""Going on with runs, comparing them, and their reports."""

import json

import numpy as np
import pandas as pd
import pytest

import graphbuilder
from graphbuilder.errors import GraphbuilderError
from graphbuilder.project.edits import change_split, change_training, set_param
from graphbuilder.results.comparing import changes, entries, unfairness
from tests.network.graphs import dense, head, layer, project, reads

DRAWN = project(
    reads("x", "size", "shop"),
    layer("Normalization", "level", "x"),
    dense("h", "level", 8, "relu"),
    layer("Dropout", "d", "h", rate=0.3),
    dense("y", "d"),
    head("y", "paid"),
    data={},
    epochs=6,
    learning_rate=0.02,
)


def weights(run):
    with np.load(run.weights_file) as arrays:
        return {name: arrays[name].tolist() for name in arrays if name != "index"}


@pytest.mark.parametrize(
    "settings", [{}, {"schedule": "plateau", "ema_momentum": 0.9, "learning_rate": 0.5}]
)
def test_more_epochs_reach_the_weights_of_a_run_that_had_them_all(train, shops, settings):
    drawn = change_training(DRAWN, **settings, patience=None)
    whole, part = train(change_training(drawn, epochs=14), shops), train(drawn, shops)
    graphbuilder.resume(part, epochs=14)
    pd.testing.assert_frame_equal(*(run.history.drop(columns="seconds") for run in (part, whole)))
    assert weights(part) == weights(whole)
    assert part.report == whole.report
    with pytest.raises(GraphbuilderError, match="14 epochs already"):
        graphbuilder.resume(part)


def test_a_run_that_ran_out_of_patience_gets_it_anew(train, shops):
    run = train(change_training(DRAWN, epochs=99, patience=2, learning_rate=1e-30), shops)
    assert len(run.history) == 3
    assert len(graphbuilder.resume(run, epochs=99).history) == 5


def test_runs_are_ranked_by_validation_and_told_apart(train, shops):
    slow = change_training(set_param(DRAWN, "h", "units", 4), learning_rate=1e-5)
    runs = [train(drawn, shops) for drawn in (slow, DRAWN, change_split(DRAWN, seed=5))]
    [ranked] = entries(runs[:2]).values()
    assert [entry.run for entry in ranked] == [runs[1], runs[0]]
    assert ranked[0].validation.score == runs[1].report["heads"]["y"]["validation"]["mae"]
    assert changes(slow, DRAWN) == [
        "`h`: units `4` → `8`.",
        "Training: learning_rate `1e-05` → `0.02`.",
    ]
    assert unfairness(runs[:2]) == []
    assert "another split" in unfairness(runs)[0]
    assert "other data" in unfairness([runs[1], train(DRAWN, shops[1:])])[0]


def test_a_report_shows_rows_only_when_asked(shops_run, shops, tmp_path):
    plain = graphbuilder.report(shops_run, out=tmp_path / "a.html").read_text(encoding="utf-8")
    full = graphbuilder.report(shops_run, out=tmp_path / "b.html", rows=True).read_text(
        encoding="utf-8"
    )
    worst = shops.iloc[shops_run.findings.test["gain"].mistakes[0].row - 1]
    for cell in (repr(float(worst["size"])), "&lt;i&gt;Shop", repr(float(worst.paid - worst.cost))):
        assert (cell in plain, cell in full) == (False, True)
    assert "<i>Shop" not in full
    assert f"keras {shops_run.report['versions']['keras']}" in plain


def test_the_commands_evaluate_a_file_and_write_an_embedding(
    shops_run, new_shops, tmp_path, invoke
):
    def run(*words):
        answer = invoke(*words)
        assert answer.status == 0
        return answer.out

    new_shops.to_csv(file := tmp_path / "new.csv", index=False)
    found = json.loads(run("evaluate", shops_run.folder, file, "--json"))["heads"]
    assert found["gain"]["r2"] == pytest.approx(
        graphbuilder.evaluate(shops_run, new_shops)["heads"]["gain"]["r2"]
    )
    assert "95% range" in run("evaluate", shops_run.folder, file)
    assert "Wrote 12 names" in run(
        "embedding", shops_run.folder, "style", "--out", tmp_path / "e.csv"
    )


def test_a_cosine_schedule_is_never_shortened(train, shops):
    slow = change_training(DRAWN, epochs=30, patience=1, learning_rate=1e-30, schedule="cosine")
    with pytest.raises(GraphbuilderError, match="runs to epoch 30"):
        graphbuilder.resume(train(slow, shops), epochs=20)


def test_a_table_with_an_array_of_booleans_is_kept(train, tmp_path):
    mask = np.random.default_rng(0).random((60, 2, 3)) < 0.5
    np.savez(file := tmp_path / "masks.npz", mask=mask, y=mask.mean(axis=(1, 2)))
    parts = (
        reads("x", "mask", encoding="raw"),
        layer("Flatten", "f", "x"),
        dense("y", "f"),
        head("y", "y"),
    )
    run = train(project(*parts, data={"file": str(file)}, epochs=1))
    assert (run.table()["mask"].values == mask).all()
    assert len(graphbuilder.resume(run, epochs=2).history) == 2
