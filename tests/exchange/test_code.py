"""Exported scripts, run as plain Python."""

import re
import runpy
import subprocess
import sys

import keras
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import graphbuilder
from graphbuilder.exchange.viewing import portray
from graphbuilder.network.planning import make_plan
from graphbuilder.project.edits import change_training
from graphbuilder.project.files import load_project
from tests.network.graphs import dense, head, layer, project, reads, shaped, sharing
from tests.presets import training_each_preset


@training_each_preset
def test_a_presets_script_trains_and_is_the_same_network(name, tmp_path):
    preset = change_training(load_project(graphbuilder.presets(name, out=tmp_path)), epochs=1)
    file = graphbuilder.code(preset, out=tmp_path / "model.py")
    assert "graphbuilder" not in file.read_text()
    script = runpy.run_path(str(file), run_name="__main__")

    trained = keras.models.load_model(tmp_path / "model_trained.keras")
    assert int(trained.optimizer.iterations) > 0
    network, built = make_plan(preset).build(), script["build_model"]()
    assert {layer.name for layer in built.layers} == {layer.name for layer in network.layers}
    for model in (network, built):
        for own in model.layers:
            own.set_weights(trained.get_layer(own.name).get_weights())
    rows = {key: values[:16] for key, values in script["load"](built, "test")[0].items()}
    ours, theirs = network(rows, training=False), built(rows, training=False)
    assert ours.keys() == theirs.keys()
    for output in ours:
        assert_allclose(theirs[output], ours[output], atol=1e-6)


def test_a_shared_layer_is_made_once_and_called_twice():
    drawn = project(
        shaped("a", 3),
        shaped("b", 3),
        dense("rate", "a", 2, "relu"),
        sharing("rate_b", "rate", "b"),
        layer("Subtract", "gap", "rate", "rate_b"),
    )
    lines = [line.strip() for line in portray(drawn, "Code").splitlines()]
    start = lines.index('rate_layer = layers.Dense(2, activation="relu", name="rate")')
    assert lines[start + 1 : start + 4] == [
        "rate = rate_layer(a)",
        "rate_b = rate_layer(b)",
        'gap = layers.Subtract(name="gap")([rate, rate_b])',
    ]


def test_awkward_names_and_every_option_run_where_graphbuilder_is_absent(tmp_path):
    random, odd = np.random.default_rng(0), 'x"""\nprint("ran")\n#'
    rows = pd.DataFrame({"size": random.normal(1000, 5, 300), "flat": 7.0})
    rows["big"] = np.where(rows["size"] > 1003, odd, "no")
    rows["twice"] = (2 * rows["size"]).where(rows.index % 3 > 0)
    drawn = project(
        reads("lambda", "size", "flat", encoding="raw"),
        layer("Normalization", "layers", "lambda"),
        dense("1st", "layers", 8, "tanh", kernel_regularizer={"l2": 1e-4}),
        dense("keras", "1st"),
        dense("x", "1st"),
        head("keras", "big", "bce", class_weight="balanced"),
        head("x", "twice", "huber", weight=0.5),
        epochs=15,
        learning_rate=0.03,
        schedule="cosine",
        clipnorm=1,
    ).changed(name=odd)
    file = graphbuilder.code(drawn, rows, out=tmp_path / "my model.py")
    alone = "import runpy, sys; sys.modules['graphbuilder'] = None; "
    alone += "runpy.run_path(sys.argv[1], run_name='__main__')"
    done = subprocess.run([sys.executable, "-c", alone, file], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "ran\n" not in done.stdout
    # Without the measured mean, inputs near 1000 would saturate the tanh, and nothing be learned.
    assert float(re.search(r"Test:.*'keras_accuracy': ([\d.]+)", done.stdout)[1]) > 0.9


def test_a_script_is_never_overwritten(tmp_path):
    (tmp_path / "model.py").write_text("my edits")
    drawn = project(shaped("x", 2), dense("y", "x", 1), head("y"))
    with pytest.raises(graphbuilder.GraphbuilderError, match="already exists"):
        graphbuilder.code(drawn, out=tmp_path / "model.py")
    assert (tmp_path / "model.py").read_text() == "my edits"
