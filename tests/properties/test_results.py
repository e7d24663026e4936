"""What must not change a result, and which ways to a result must agree."""

import json
import runpy

import keras
import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import graphbuilder
from graphbuilder.network.planning import make_plan
from graphbuilder.training.loop import Loop
from tests.properties.strategies import share, table_graphs, tables, weights


@share(0.05)
@given(table_graphs(), tables(), st.data())
def test_the_order_of_nodes_heads_and_columns_changes_no_result(train, drawn, rows, data):
    def mixed(items):
        return data.draw(st.permutations(list(items)))

    run = train(drawn, rows)
    other = train(
        drawn.changed(nodes=mixed(drawn.nodes), heads=mixed(drawn.heads)), rows[mixed(rows.columns)]
    )
    assert weights(other) == weights(run)
    assert other.report == run.report


@share(0.05)
@given(table_graphs(), tables(), tables())
def test_the_test_rows_inputs_change_no_weight_statistic_or_index(train, drawn, rows, others):
    changed, inputs = rows.copy(), ["size", "age", "town", "team", "say"]
    changed.loc[51:, inputs] = others.loc[51:, inputs]
    runs = train(drawn, rows), train(drawn, changed)
    assert list(runs[0].parts[50:52]) == [1, 2]
    assert weights(runs[0]) == weights(runs[1])
    before, after = (json.loads(run.encodings_file.read_bytes()) for run in runs)
    assert (before["encodings"], before["targets"]) == (after["encodings"], after["targets"])


@share(0.05)
@given(table_graphs(), tables())
def test_model_keras_predict_and_the_exported_code_agree(train, tmp_path_factory, drawn, rows):
    run = train(drawn, rows)
    test, model = rows[run.parts == 2], keras.models.load_model(run.model_file)
    columns = {
        name: tf.constant(
            test[name].fillna("").tolist() if tensor.dtype == "string" else test[name]
        )
        for name, tensor in model.input.items()
    }
    answers, predicted = model(columns), graphbuilder.predict(run, test)

    script = runpy.run_path(
        str(graphbuilder.code(drawn, rows, out=tmp_path_factory.mktemp("code") / "m.py"))
    )
    built, network = script["build_model"](), keras.models.load_model(run.network_file)
    for layer in built.layers:
        layer.set_weights(network.get_layer(layer.name).get_weights())
    outputs = built(script["load"](built, "test")[0], training=False)
    for name, facts in run.report["heads"].items():
        if name == "price":
            theirs = outputs[name][:, 0] * facts["scale"] + facts["shift"]
            assert_allclose(answers["predicted_price"], predicted.predicted_price)
            assert_allclose(theirs, predicted.predicted_price, rtol=1e-5)
        else:
            theirs = (
                tf.sigmoid(outputs[name][:, 0])
                if name == "sold"
                else tf.reduce_max(tf.nn.softmax(outputs[name]), 1)
            )
            spelt = [cell.decode() for cell in answers[f"predicted_{name}"].numpy()]
            assert spelt == predicted[f"predicted_{name}"].tolist()
            assert_allclose(theirs, predicted[f"probability_{name}"], atol=1e-5)


@share(0.06)
@given(table_graphs(), tables(), st.booleans())
def test_the_loop_agrees_with_fit(drawn, rows, xla):
    # Adam and RMSprop blow the rounding in a gradient of 0 up to a whole step.
    plan = make_plan(
        drawn.changed(training=drawn.training.changed(optimizer="sgd", momentum=0.5)), rows
    )
    ours, theirs = plan.build(), plan.build()
    for network in (ours, theirs):
        plan.compile(network, plan.optimizer())
    loop = Loop(plan, ours, xla)
    for epoch in (1, 2):
        list(loop.train(epoch))
        x, y, *more = loop.examples.for_fit(loop.order(epoch))
        options = {"batch_size": drawn.training.batch_size, "shuffle": False, "verbose": 0}
        history = theirs.fit(x, y, sample_weight=more[0] if more else None, **options).history
        assert loop.scores()[0] == pytest.approx(history["loss"][0], rel=1e-3)
    for own, other in zip(ours.get_weights(), theirs.get_weights(), strict=True):
        assert np.abs(own - other).max() < 1e-4
