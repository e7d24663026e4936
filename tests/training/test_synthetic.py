"""With no data, the graph gets data that it can learn."""

import keras
import numpy as np
import pandas as pd
import pytest

from graphbuilder.network.planning import make_plan
from graphbuilder.training.headlines import headlines
from tests.network.graphs import beats_baseline, dense, head, layer, project, shaped, sharing

GRAPHS = {
    "every kind of head on one body": [
        shaped("x", 4, 5),
        layer("Flatten", "flat", "x"),
        dense("body", "flat", 32, "relu"),
        dense("amount", "body", 2),
        dense("flag", "amount", 1, "sigmoid"),
        dense("kind", "body", 4, "softmax"),
        dense("logits", "body", 3),
        dense("tags", "body", 3, "sigmoid"),
        dense("count", "body", 1, "softplus"),
        dense("copy", "body", 20, "sigmoid"),
        head("amount", loss="mae"),
        head("flag", loss="bce"),
        head("kind", loss="sparse_categorical_crossentropy"),
        head("logits", loss="cce"),
        head("tags", loss="bce"),
        head("count", loss="poisson"),
        head("copy", loss="bce", reconstructs="x"),
    ],
    "a shared table far larger than the data": [
        shaped("a", 1),
        shaped("b", 1, dtype="int32"),
        layer("Embedding", "table", "a", input_dim=20_000, output_dim=1),
        sharing("again", "table", "b"),
        layer("Subtract", "gap", "table", "again"),
        head("gap"),
    ],
}


@pytest.mark.parametrize("parts", GRAPHS.values(), ids=GRAPHS)
def test_every_head_beats_its_baseline(train, parts):
    run = train(project(*parts, epochs=20, learning_rate=0.01, batch_size=64))
    found = headlines(run.report)
    assert {line.head for line in found} == {head.node for head in run.project.heads}
    assert [line for line in found if not beats_baseline(line)] == []
    assert run.report["synthetic"]
    inputs = {node.id for node in run.project.nodes if node.type == "Input"}
    assert keras.models.load_model(run.model_file).input.keys() == inputs


def test_ids_fit_the_smallest_table_that_they_feed():
    tables = [layer("Embedding", f"t{n}", "x", input_dim=n, output_dim=1) for n in (3, 9)]
    plan = make_plan(project(shaped("x", 2), *tables, head("t3"), head("t9")))
    assert np.unique(plan.dataset.table["x"].values).tolist() == [0, 1, 2]


def test_the_data_does_not_depend_on_the_training_seed():
    parts = [shaped("x", 2), dense("y", "x", 1), head("y")]
    first, second = (make_plan(project(*parts, seed=seed)).dataset for seed in (0, 1))
    assert (first.table["y target"].values == second.table["y target"].values).all()
    assert (first.parts == second.parts).all()


def test_a_null_dimension_gets_32_values_and_stays_open_in_both_models(train):
    run = train(project(shaped("x", None, 3), dense("y", "x", 1), head("y"), epochs=1))
    assert keras.models.load_model(run.model_file)({"x": np.ones((2, 5, 3))})[
        "predicted_y"
    ].shape == (2, 5, 1)
    assert pd.read_parquet(run.table_file).x[0].size == 32 * 3
    assert keras.models.load_model(run.network_file).input["x"].shape == (None, None, 3)
