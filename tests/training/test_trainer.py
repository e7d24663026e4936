"""How a run ends, and which epoch it keeps."""

import subprocess
import sys

import keras
import numpy as np
import pandas as pd
import pytest

import graphbuilder
from graphbuilder import GraphbuilderError
from graphbuilder.project.edits import change_training
from graphbuilder.project.schema import Training
from graphbuilder.training import recording
from graphbuilder.training.run import Run
from graphbuilder.training.status import Status
from tests.network.graphs import dense, head, project, reads
from tests.properties.strategies import weights as weights_of

# One weight starts at 0, and each epoch takes it a tenth of the way to the training rows' 1.
# The later rows want 0.27, so validation is best after epoch 3, at 1 - 0.9**3.
ROWS = pd.DataFrame({"when": range(20), "one": 1.0, "y": [1.0] * 14 + [0.27] * 6})


def overfitting(**training):
    return project(
        reads("x", "one", encoding="raw"),
        dense("y", "x", use_bias=False, kernel_initializer="zeros"),
        head("y", "y", scale=False),
        data={"split": {"time": "when"}},
        **{"optimizer": "sgd", "learning_rate": 0.05, **training},
    )


def assert_kept(run, epoch):
    weight = 1 - 0.9**epoch
    network = keras.models.load_model(run.network_file)
    assert run.report["best_epoch"] == int(network.optimizer.iterations) == epoch
    assert network.get_weights()[0].item() == pytest.approx(weight)
    assert graphbuilder.predict(run, ROWS).predicted_y[0] == pytest.approx(weight)
    assert run.report["heads"]["y"]["validation"]["mae"] == pytest.approx(
        abs(weight - 0.27), abs=1e-6
    )


@pytest.fixture
def every_pause(monkeypatch):
    monkeypatch.setattr(recording, "ANNOUNCE_SECONDS", 0)


def test_patience_ends_the_run_and_keeps_the_best_epoch(train):
    run = train(overfitting(patience=4), ROWS)
    weights = 1 - 0.9 ** np.arange(1, 8)
    assert run.history.val_y_loss.tolist() == pytest.approx((weights - 0.27) ** 2, abs=1e-6)
    assert "had not improved for 4 epochs" in run.status.message
    assert_kept(run, 3)


def test_the_best_epoch_is_kept_when_the_epochs_end_before_patience_does(train):
    assert_kept(train(overfitting(epochs=5), ROWS), 3)


def test_no_patience_trains_every_epoch_and_keeps_the_last(train):
    run = train(overfitting(epochs=15, patience=None), ROWS)
    assert_kept(run, 15)
    checkpoint = np.load(run.checkpoint_file)
    assert checkpoint["last_0"].item() == pytest.approx(1 - 0.9**15)
    assert checkpoint["best_0"].item() == pytest.approx(1 - 0.9**3)


@pytest.mark.usefixtures("every_pause")
def test_stop_keeps_the_best_epoch_so_far_and_the_history_grows_until_then(train):
    seen = []

    def watch(run, status):
        seen.append((status.epoch, len(run.history), status.done))
        if status.epoch == 6 and status.state == "training":
            run.stop()

    run = train(overfitting(epochs=1000, patience=None), ROWS, watch=watch)
    assert run.status.state == "finished"
    assert run.status.message.startswith("Stopped during epoch 7")
    assert not run.stopping
    assert {(epoch, rows) for epoch, rows, _ in seen} == {(n, n) for n in range(7)}
    assert seen == sorted(seen)
    assert_kept(run, 3)


@pytest.mark.usefixtures("every_pause")
def test_stop_before_any_epoch_has_ended_leaves_no_model_and_says_so(tmp_path):
    with pytest.raises(GraphbuilderError, match="No epoch ended"):
        graphbuilder.train(overfitting(), ROWS, out=tmp_path, watch=lambda run, _: run.stop())
    assert Run(tmp_path).status.state == "failed"
    with pytest.raises(GraphbuilderError, match=r"has no model\. Stopped"):
        graphbuilder.predict(tmp_path, ROWS)


def test_a_loss_that_explodes_ends_the_run_with_the_best_epoch_before_it(train):
    run = train(overfitting(learning_rate=1e4, patience=None), ROWS)
    assert "Lower the learning rate" in run.status.message
    assert run.report["best_epoch"] == 1
    assert np.isfinite(run.history).all(axis=None)


def test_the_same_seed_gives_the_same_run_and_another_seed_another(train):
    def losses(seed):
        parts = [reads("x", "when"), dense("y", "x"), head("y", "y")]
        return train(project(*parts, seed=seed, epochs=2, batch_size=4), ROWS).history.loss.tolist()

    assert losses(1) == losses(1) != losses(2)


def test_a_run_whose_process_has_gone_reads_as_interrupted(tmp_path):
    script = "import sys, pathlib, graphbuilder; from graphbuilder.training.run import Run; "
    script += "Run.create(pathlib.Path(sys.argv[1]), graphbuilder.Project())"
    subprocess.run([sys.executable, "-c", script, tmp_path / "gone"], check=True)
    assert "interrupted" in Run(tmp_path / "gone").status.message
    assert Run.create(tmp_path / "here", overfitting()).status.active


@pytest.mark.parametrize(
    ("left", "patience", "expected"),
    [
        (None, 10, "Epoch 4 of 50"),
        (12.2, 10, "Epoch 4 of 50, at most 12 s left"),
        (3900, None, "Epoch 4 of 50, about 1 h 5 min left"),
    ],
)
def test_time_left_is_a_bound_where_patience_may_end_the_run(left, patience, expected):
    status = Status(state="training", epoch=3, seconds_left=left)
    assert status.sentence(Training(patience=patience)) == expected


def test_towers_with_a_penalty_get_the_same_weights_every_time(train):
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 4)), columns=list("abcy"))
    drawn = change_training(graphbuilder.starter(rows, target="y"), epochs=2, batch_size=2)
    first, *others = (weights_of(train(drawn, rows)) for _ in range(4))
    assert others == [first] * 3
