"""The epoch loop against `model.fit` on the same model, written by hand."""

from functools import cache

import keras
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from graphbuilder.data.split import VALIDATION
from graphbuilder.network.planning import make_plan
from graphbuilder.project.edits import change_training
from graphbuilder.training import loop as looping
from graphbuilder.training.loop import Loop
from graphbuilder.training.trainer import Trainer
from graphbuilder.training.xla import XLA_STEPS, operations
from tests.network.graphs import dense, head, layer, project, reads, shaped, sharing

TRAINING_ROWS, BATCH, EPOCHS = 70, 16, 3
"""Four full batches, and a last one of 6 rows."""


def games(gaps):
    random = np.random.default_rng(0)
    rows = pd.DataFrame(
        {
            "when": range(100),
            "home": random.integers(6, size=100),
            "away": random.integers(6, size=100),
            "wind": random.normal(size=100),
            "margin": random.normal(size=100),
            "won": random.integers(2, size=100).astype(float),
        }
    )
    if gaps:
        # So few are known that some batches have none.
        rows["margin"] = rows.margin.where(rows.when % 10 == 0)
        rows["won"] = rows.won.where(rows.when % 3 > 0)
    return rows


def planned(rows, **training):
    drawn = project(
        *(reads(name, name, encoding="raw") for name in ("home", "away", "wind")),
        layer("Embedding", "strength", "home", output_dim=2),
        sharing("away_strength", "strength", "away"),
        layer("Subtract", "gap", "strength", "away_strength"),
        layer("Flatten", "flat", "gap"),
        layer("Concatenate", "joined", "flat", "wind"),
        dense("body", "joined", 4, "tanh", kernel_regularizer="l2"),
        dense("won", "body", 1, "sigmoid"),
        dense("margin", "body", 1),
        head("won", "won", "bce"),
        head("margin", "margin", "mse", weight=0.3, scale=False),
        data={"split": {"time": "when"}},
        **{"batch_size": BATCH, "learning_rate": 0.02, **training},
    )
    return make_plan(drawn, rows)


def started(plan, xla):
    network = plan.build()
    plan.compile(network, plan.optimizer())
    return network, Loop(plan, network, xla)


def by_hand():
    inputs = {name: keras.Input((1,), name=name) for name in ("home", "away", "wind")}
    strength = keras.layers.Embedding(6, 2, name="strength")
    gap = keras.layers.Subtract()([strength(inputs["home"]), strength(inputs["away"])])
    joined = keras.layers.Concatenate()([keras.layers.Flatten()(gap), inputs["wind"]])
    body = keras.layers.Dense(4, "tanh", kernel_regularizer="l2", name="body")(joined)
    won = keras.layers.Dense(1, "sigmoid", name="won")(body)
    margin = keras.layers.Dense(1, name="margin")(body)
    return keras.Model(inputs, {"margin": margin, "won": won})


def arrays(rows):
    x = {name: rows[[name]].to_numpy() for name in ("home", "away", "wind")}
    y = {name: rows[[name]].fillna(0).to_numpy() for name in ("margin", "won")}
    known = {name: rows[name].notna().to_numpy() for name in y}
    return x, y, {name: mask / mask.mean() for name, mask in known.items()}


def weights(model):
    return {
        name: model.get_layer(name).get_weights() for name in ("strength", "body", "won", "margin")
    }


@cache
def fitted(gaps, optimizer):
    """The weights and each epoch's logs that `fit` reaches, from the loop's start and order."""
    rows, model = games(gaps), by_hand()
    network, loop = started(planned(rows), xla=False)
    for name, values in weights(network).items():
        model.get_layer(name).set_weights(values)
    model.compile(
        keras.optimizers.get({"class_name": optimizer, "config": {"learning_rate": 0.02}}),
        {"margin": "mse", "won": "binary_crossentropy"},
        loss_weights={"margin": 0.3, "won": 1.0},
        weighted_metrics={"margin": ["mae"], "won": ["accuracy"]},
    )
    options = {"batch_size": BATCH, "shuffle": False, "verbose": 0}
    options["validation_data"] = arrays(rows[TRAINING_ROWS:85])
    logs = [
        model.fit(x, y, sample_weight=known, **options).history
        for x, y, known in (arrays(rows.iloc[loop.order(epoch + 1)]) for epoch in range(EPOCHS))
    ]
    return weights(model), logs


def assert_same_weights(network, expected):
    for name, values in weights(network).items():
        for ours, theirs in zip(values, expected[name], strict=True):
            assert_allclose(ours, theirs, atol=2e-6, err_msg=name)


@pytest.mark.parametrize("xla", [False, True], ids=["plain", "xla"])
@pytest.mark.parametrize(
    ("gaps", "optimizer"),
    [(False, "adam"), (True, "adam"), (True, "sgd"), (False, "adamw")],
    ids=["labelled", "missing labels", "missing labels, sgd", "adamw"],
)
def test_the_loop_reaches_the_weights_and_scores_of_fit(gaps, optimizer, xla):
    network, loop = started(planned(games(gaps), optimizer=optimizer), xla)
    expected, logs = fitted(gaps, optimizer)
    for epoch, log in enumerate(logs, start=1):
        list(loop.train(epoch))
        scores = {"": loop.scores()}
        list(loop.test(VALIDATION))
        scores["val_"] = loop.scores()
        for prefix, (total, heads) in scores.items():
            assert_allclose(total, log[f"{prefix}loss"], rtol=1e-5)
            assert_allclose(heads["margin"]["mae"], log[f"{prefix}margin_mae"], rtol=1e-5)
            assert_allclose(heads["won"]["accuracy"], log[f"{prefix}won_accuracy"], rtol=1e-5)
    assert_same_weights(network, expected)
    assert int(network.optimizer.iterations) == EPOCHS * 5


def test_an_epoch_in_several_slices_reaches_the_same_weights(monkeypatch):
    expected, _ = fitted(False, "adam")
    values_per_row = 5
    monkeypatch.setattr(looping, "SLICE_VALUES", 3 * BATCH * values_per_row)
    network, loop = started(planned(games(False)), xla=True)
    for epoch in range(EPOCHS):
        done = list(loop.train(epoch + 1))
        assert len(done) > 1
        assert done == sorted(done)
        assert done[-1] == 70
    assert_same_weights(network, expected)


def test_a_batch_larger_than_the_data_is_one_step_over_all_of_it():
    network, loop = started(planned(games(False), batch_size=10**6), xla=False)
    assert list(loop.train(1)) == [70]
    assert int(network.optimizer.iterations) == 1


def test_batch_order_depends_on_the_seed_and_the_epoch_alone():
    first, other = (started(planned(games(False), seed=seed), xla=False)[1] for seed in (0, 1))
    order = first.order(2)
    assert sorted(order) == list(range(TRAINING_ROWS))
    assert (order != first.order(1)).any()
    assert (order != other.order(2)).any()
    assert_array_equal(first.order(2), order)


def test_xla_is_kept_for_runs_with_enough_steps():
    rows = games(False)
    assert not Trainer(planned(rows, epochs=XLA_STEPS // 10, patience=None)).xla
    assert Trainer(planned(rows, epochs=XLA_STEPS // 5, patience=None)).xla


def test_xla_is_not_compiled_for_epochs_that_patience_will_cut():
    assert not Trainer(planned(games(False), epochs=100_000, patience=5)).xla


def test_xla_pays_in_fewer_steps_on_a_large_network():
    def plan(ids):
        table = layer("Embedding", "y", "x", input_dim=ids, output_dim=8)
        return make_plan(project(shaped("x", 1), table, head("y"), epochs=5))

    assert not Trainer(plan(10)).xla
    assert Trainer(plan(500_000)).xla


def convolving(filters, *more):
    return project(
        shaped("x", 12, 12, 1),
        layer("Conv2D", "first", "x", filters=filters, kernel_size=3, activation="tanh"),
        layer("Conv2D", "second", "first", filters=filters, kernel_size=3),
        layer(*more or ("ReLU", "between", "second")),
        layer("GlobalAveragePooling2D", "mean", "between"),
        dense("y", "mean", 1),
        head("y"),
    )


def test_xla_takes_light_convolutions_only():
    assert Trainer(make_plan(convolving(4))).xla
    assert not Trainer(make_plan(convolving(64))).xla
    assert not Trainer(make_plan(convolving(4, "MaxPooling2D", "between", "second"))).xla


def test_a_convolution_s_operations_are_counted_for_each_place():
    plan = make_plan(convolving(4))
    first, second, last = 2 * 9 * 4 * 10 * 10, 2 * 9 * 4 * 4 * 8 * 8, 2 * 4
    learning = 2 * first + 3 * second + 3 * last
    assert operations(plan, plan.build()) == (first + second + last, learning)


@pytest.mark.parametrize("xla", [False, True], ids=["plain", "xla"])
def test_convolutions_reach_the_weights_of_fit(xla):
    plan = make_plan(change_training(convolving(4), batch_size=300))
    theirs, (ours, loop) = plan.build(), started(plan, xla)
    plan.compile(theirs, plan.optimizer())
    theirs.fit(*loop.examples.for_fit(loop.order(1)), batch_size=300, shuffle=False, verbose=0)
    with loop.running():
        list(loop.train(1))
    for own, other in zip(ours.get_weights(), theirs.get_weights(), strict=True):
        assert_allclose(own, other, atol=2e-6)


def test_adam_is_one_kernel_for_each_weight():
    """Fusing replaces a private method of Keras, and would end silently if that were renamed."""
    network, loop = started(planned(games(gaps=False)), xla=False)
    kernels = [operation.type for operation in loop._step.graph.get_operations()]
    assert kernels.count("ResourceApplyAdam") == len(network.trainable_variables)
