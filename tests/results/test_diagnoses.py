"""Each diagnosis is provoked by a real run, and its edit is tried."""

import numpy as np
import pandas as pd
import pytest

import graphbuilder
from graphbuilder.errors import GraphbuilderError
from graphbuilder.results.diagnoses import diagnose
from graphbuilder.training.run import Run
from tests.network.graphs import dense, head, layer, project, reads

RANDOM = np.random.default_rng(0)
ROWS = pd.DataFrame(RANDOM.normal(size=(800, 24)), columns=[f"c{n}" for n in range(24)])
ROWS = ROWS.assign(
    y=ROWS.c0 + ROWS.c1 + ROWS.c2,
    ring=np.hypot(ROWS.c0, ROWS.c1),
    rare=np.where(ROWS.c0 / 3 + ROWS.c3 > 1.6, "fraud", "fine"),
    far=1000 + 100 * ROWS.c0,
)
ROWS = ROWS.assign(billed=ROWS.y * 1.2 + RANDOM.normal(0, 0.05, 800))
X = reads("x", "c0", "c1")
LINE = (dense("y", "x"), head("y", "y"))


@pytest.fixture
def provoke(train):
    def provoke(kind, *parts, rows=ROWS, **training):
        run = train(project(*parts, data={}, **training), rows)
        [found] = [diagnosis for diagnosis in diagnose(run) if diagnosis.kind == kind]
        return run, found

    return provoke


@pytest.fixture
def cured(train):
    """Whether its edit makes the diagnosis go away."""

    def cured(run, found):
        again = diagnose(train(found.remedy.apply(run.project), ROWS))
        return found.kind not in {diagnosis.kind for diagnosis in again}

    return cured


def test_no_better_than_the_baseline(provoke, cured):
    run, found = provoke("baseline", X, dense("y", "x"), head("y", "ring"), learning_rate=0.01)
    assert "straight lines" in found.evidence
    assert cured(run, found)


def test_overfitting(provoke):
    wide = reads("x", *(f"c{n}" for n in range(24) if n != 2))
    parts = wide, dense("h", "x", 256, "relu"), dense("y", "h"), head("y", "y")
    run, found = provoke("overfitting", *parts, epochs=40, learning_rate=0.01, patience=None)
    assert found.remedy.apply(run.project).training.patience == 10
    run, found = provoke("overfitting", *parts, rows=ROWS[:300], epochs=40, learning_rate=0.01)
    assert found.remedy.apply(run.project).node("y").inputs == ("dropout",)


def test_still_improving(provoke):
    run, found = provoke("improving", X, *LINE, epochs=3, learning_rate=0.01)
    graphbuilder.resume(run, epochs=3 * found.epochs)
    assert diagnose(run) == []


def test_still_improving_slowly(provoke):
    _, found = provoke("improving", X, *LINE, epochs=5)
    assert found.epochs == 15


def test_diverged(provoke, cured, tmp_path):
    run, found = provoke("diverged", X, *LINE, optimizer="sgd", learning_rate=1.05, batch_size=600)
    assert "rose from" in found.evidence
    assert cured(run, found)

    raw = project(reads("x", "far", encoding="raw"), *LINE, data={}, optimizer="sgd")
    with pytest.raises(GraphbuilderError, match=r"stopped being a number.*`far` on unscaled"):
        graphbuilder.train(raw, ROWS, out=tmp_path / "run")
    [found] = diagnose(Run(tmp_path / "run"))
    assert found.remedy.apply(raw).training.clipnorm == 1


def test_one_head_drowned_by_another(provoke, cured):
    body = X, dense("h", "x", 8, "tanh"), dense("y", "h"), dense("ring", "h")
    run, found = provoke(
        "drowned", *body, head("y", "y", weight=500), head("ring", "ring"), epochs=8
    )
    assert found.title == "`ring` is drowned by `y`"
    assert cured(run, found)


def test_a_class_that_is_never_predicted(provoke, cured):
    run, found = provoke(
        "unpredicted", X, dense("y", "x"), head("y", "rare", "bce"), learning_rate=0.05
    )
    assert found.title == "`y` never predicts `fraud`"
    assert cured(run, found)


def test_dead_relu_units(provoke, cured):
    sunk = layer("Rescaling", "sunk", "wide", scale=0.1, offset=-5)
    parts = (
        X,
        dense("wide", "x", 8),
        sunk,
        layer("ReLU", "h", "sunk"),
        dense("y", "h"),
        head("y", "y"),
    )
    run, found = provoke("dead", *parts, epochs=2)
    assert "8 of the 8 units of `h`" in found.evidence
    assert cured(run, found)


def test_a_column_that_leaks_the_answer(provoke, cured):
    run, found = provoke("leak", reads("x", "c0", "billed"), *LINE, learning_rate=0.03)
    assert found.remedy.label == "Leave `billed` out"
    assert cured(run, found)
    _, found = provoke("leak", reads("x", "c0", "c1", "c2"), *LINE, learning_rate=0.03)
    assert "which column matters most" in found.evidence


def test_a_threshold_that_silences_a_class_is_named(provoke, cured):
    parts = X, dense("y", "x"), head("y", "rare", "bce", threshold=0.001)
    run, found = provoke("unpredicted", *parts, epochs=2)
    assert found.title == "`y` never predicts `fine`"
    assert found.remedy.apply(run.project).head("y").threshold == 0.5


def test_labels_of_pure_noise_are_no_better_whatever_their_rates(provoke):
    rows = ROWS.assign(p=ROWS.c5 > 1.3, q=ROWS.c6 > -0.8, r=ROWS.c7 > 0.5)
    parts = X, dense("y", "x", 3), head("y", ["p", "q", "r"], "bce")
    run, _ = provoke("baseline", *parts, rows=rows, learning_rate=0.03)
    assert run.findings.test["y"].scores["auc"].baseline == 0.5
    with pytest.raises(GraphbuilderError, match="`p` holds `maybe`"):
        graphbuilder.evaluate(run, rows.assign(p="maybe"))
