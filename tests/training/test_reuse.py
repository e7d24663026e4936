"""A second run does no work on the data that the first has done, and is no different for that."""

import gc
import weakref

import numpy as np
import pandas as pd
import pytest

from graphbuilder.data import dataset
from graphbuilder.network import survey
from graphbuilder.network.planning import make_plan
from graphbuilder.project.edits import change_data, change_node, change_training, set_param
from graphbuilder.training import examples
from tests.network.graphs import dense, head, project, reads


@pytest.fixture
def drawn(tmp_path):
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3)), columns=list("aby"))
    rows.to_csv(tmp_path / "rows.csv", index=False)
    parts = reads("x", "a", "b"), dense("body", "x", 4), dense("y", "body"), head("y", "y")
    return change_data(project(*parts, epochs=2), file=str(tmp_path / "rows.csv"))


@pytest.fixture
def work(monkeypatch):
    done = []

    def noting(own):
        return lambda *arguments: done.append(own.__name__) or own(*arguments)

    for module, name in (
        (dataset, "open_sheet"),
        (survey, "fit_encodings"),
        (examples, "_compact"),
    ):
        monkeypatch.setattr(module, name, noting(getattr(module, name)))
    return done


def test_another_learning_rate_or_more_epochs_reads_and_encodes_nothing(drawn, train, work):
    first = train(drawn)
    assert work == ["open_sheet", "fit_encodings", "_compact"]
    second = train(change_training(drawn, learning_rate=0.1, epochs=3))
    assert len(work) == 3
    assert len(second.history) == 3
    assert second.history.loss[1] != first.history.loss[1]


def test_other_layers_use_the_same_encoded_rows_and_other_columns_do_not(drawn, train, work):
    train(drawn)
    train(set_param(drawn, "body", "units", 9))
    assert work.count("_compact") == 1
    train(change_node(drawn, "x", columns=["a"]))
    assert (work.count("open_sheet"), work.count("_compact")) == (1, 2)


def test_a_file_that_has_changed_is_read_again(drawn, train):
    train(drawn)
    pd.read_csv(drawn.data.file).head(40).to_csv(drawn.data.file, index=False)
    assert sum(train(drawn).report["rows"].values()) == 40


def test_the_tables_of_earlier_plans_are_let_go(drawn):
    rows = pd.read_csv(drawn.data.file)
    datasets = [weakref.ref(make_plan(drawn, rows + turn).dataset) for turn in range(4)]
    gc.collect()
    assert [dataset() for dataset in datasets[:-1]] == [None] * 3
