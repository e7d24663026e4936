"""Models made in plain Keras, and what they answer once imported."""

import json
from itertools import combinations
from zipfile import ZipFile

import keras
import numpy as np
import pandas as pd
import pytest
from keras import layers
from numpy.testing import assert_allclose, assert_array_equal

import graphbuilder
from graphbuilder import GraphbuilderError
from graphbuilder.editing.cards import Cards
from graphbuilder.network import drawing
from graphbuilder.network.plan import build_network
from graphbuilder.network.pretrained import load_weights
from graphbuilder.project import edits
from graphbuilder.project.files import load_project
from graphbuilder.project.graph import Graph
from tests.network.graphs import dense, head

RANDOM = np.random.default_rng(1)


@pytest.fixture
def imported(tmp_path):
    def imported(model):
        model.save(tmp_path / "theirs.keras")
        file = graphbuilder.import_model(tmp_path / "theirs.keras", out=tmp_path / "project.json")
        return load_project(file)

    return imported


def rebuilt(project):
    verdict, graph = graphbuilder.check(project), Graph(project)
    assert verdict.problems == []
    assert all(start.kept for start in verdict.starts.values())
    network = build_network(graph, {name: graph.owner(name).params for name in graph.order}, 0)
    load_weights(project, network, list(verdict.starts))
    return network


def answer(network, *inputs):
    [output] = network(dict(zip(network.input, inputs, strict=True)), training=False).values()
    return output


@pytest.mark.parametrize(
    "name",
    [
        "MobileNetV2",
        "ResNet50",
        "EfficientNetB0",
        *(
            pytest.param(name, marks=pytest.mark.long)
            for name in ("Xception", "DenseNet121", "VGG16", "InceptionV3")
        ),
    ],
)
def test_an_application_gives_the_same_answers(name, imported):
    size = {"Xception": 71, "InceptionV3": 75}.get(name, 32)
    model = getattr(keras.applications, name)(weights=None, input_shape=(size, size, 3), classes=7)
    images = RANDOM.uniform(0, 255, (4, size, size, 3)).astype("float32")
    # Untrained, some of these answer 1/7 whatever they see. Measured statistics cure that.
    for layer in model.layers:
        if isinstance(layer, layers.BatchNormalization):
            layer.momentum = 0.0
    model(images, training=True)
    expected = model(images, training=False).numpy()
    assert expected.std(axis=0).max() > 1e-4
    network = rebuilt(imported(model))
    assert network.count_params() == model.count_params()
    assert_allclose(answer(network, images), expected, atol=1e-6)


def test_a_nested_tower_that_is_called_twice_becomes_a_shared_group(imported):
    tower = keras.Sequential(
        [keras.Input((5,)), layers.Dense(4, "tanh", name="code"), layers.Dropout(0.1)], name="tower"
    )
    a, b = keras.Input((5,), name="a"), keras.Input((5,), name="b")
    model = keras.Model([a, b], layers.Dense(1, "sigmoid")(keras.ops.abs(tower(a) - tower(b))))
    project = imported(model)
    calls = [node for node in project.nodes if "code" in (node.id, node.shares)]
    assert [(node.group, node.shares) for node in calls] == [("tower", None), ("tower", "code")]
    boxes = Cards(project).boxes.values()
    assert len(boxes) <= 90
    assert not any(a.touches(b) for a, b in combinations(boxes, 2))
    rows = RANDOM.normal(size=(2, 3, 5))
    assert_allclose(answer(rebuilt(project), *rows), model(list(rows)), atol=1e-6)


def test_masks_attention_and_both_directions_come_across(imported):
    words = keras.Input((None,), dtype="int32", name="the words")
    x = layers.Embedding(9, 4, mask_zero=True, embeddings_regularizer="l2")(words)
    x = layers.Bidirectional(layers.GRU(3, return_sequences=True), merge_mode="sum")(x)
    x = x + layers.MultiHeadAttention(2, 2)(query=x, value=x, use_causal_mask=True)
    x = layers.TimeDistributed(layers.Dense(3))(layers.LayerNormalization()(x))
    model = keras.Model(words, layers.Dense(2)(layers.LSTM(2)(x)))
    ids = np.array([[3, 1, 8, 0, 0], [2, 2, 5, 7, 1]])
    assert_allclose(answer(rebuilt(imported(model)), ids), model(ids), atol=1e-6)


@pytest.mark.parametrize("form", [list, dict])
def test_each_output_keeps_its_loss_and_weight(imported, form):
    x = keras.Input((3,))
    outputs = {"zone": layers.Dense(4, name="zone")(x), "age": layers.Dense(1, name="age")(x)}
    losses = {"zone": keras.losses.CategoricalCrossentropy(from_logits=True), "age": "mae"}
    shaped = dict if form is dict else lambda parts: list(parts.values())
    model = keras.Model(x, shaped(outputs))
    optimizer = keras.optimizers.SGD(0.03, momentum=0.9)
    model.compile(optimizer, shaped(losses), shaped({"zone": 0.2, "age": 3.0}))
    project = imported(model)
    assert {head.node: (head.loss, head.weight) for head in project.heads} == {
        "zone": ("categorical_crossentropy", 0.2),
        "age": ("mean_absolute_error", 3),
    }
    training = project.training
    assert (training.optimizer, training.learning_rate, training.momentum) == ("sgd", 0.03, 0.9)


def test_the_transfer_learning_recipe_comes_across_and_says_what_it_leaves_out(imported):
    inner = [layers.Conv1D(2, 128), layers.BatchNormalization(name="norm")]
    base = keras.Sequential([keras.Input((None, 3)), *inner], name="base")
    base.compile(
        keras.optimizers.Adam(keras.optimizers.schedules.CosineDecay(0.1, 9)), keras.losses.huber
    )
    x = keras.Input((None, 3))
    pooled = layers.GlobalMaxPooling1D()(base(x / 127.5 - 1, training=False))
    model = keras.Model(x, layers.Dense(1)(keras.ops.concatenate([pooled, 1 - pooled], axis=1)))
    model.compile(keras.optimizers.SGD(nesterov=True), keras.losses.Huber(delta=3.0))
    project = imported(model)
    rows = RANDOM.uniform(0, 255, (2, 130, 3))
    assert_allclose(answer(rebuilt(project), rows), model(rows), atol=1e-4)
    assert project.node("norm").params == {"trainable": False}
    assert "`nesterov` of SGD was left out" in project.description
    assert "`delta` of Huber was left out" in project.description


def after_input(make, *shape):
    x = keras.Input(shape or (4, 3))
    return keras.Model(x, make(x))


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda x: layers.GroupNormalization(1)(x), "uses `GroupNormalization`"),
        (lambda x: layers.LSTM(2, return_state=True)(x)[1], "return_state"),
        (lambda x: keras.ops.exp(x), "the operation `Exp`"),
        (lambda x: 2 / x, "a constant"),
        (lambda x: layers.LSTM(2)(x, mask=keras.ops.greater(x[:, :, 0], 0.5)), "other answers"),
    ],
)
def test_what_cannot_be_drawn_is_named_and_nothing_is_written(imported, tmp_path, make, words):
    with pytest.raises(GraphbuilderError, match=words):
        imported(after_input(make))
    assert [file.name for file in tmp_path.iterdir()] == ["theirs.keras"]


def with_activation(tmp_path, activation):
    after_input(layers.Dense(1)).save(tmp_path / "plain.keras")
    with ZipFile(tmp_path / "plain.keras") as plain, ZipFile(tmp_path / "odd.keras", "w") as odd:
        config = json.loads(plain.read("config.json"))
        config["config"]["layers"][1]["config"]["activation"] = activation
        odd.writestr("config.json", json.dumps(config))
        odd.writestr("model.weights.h5", plain.read("model.weights.h5"))
    return tmp_path / "odd.keras"


def test_a_file_that_carries_code_never_reaches_keras(tmp_path, monkeypatch):
    after_input(layers.Lambda(lambda x: x + 1)).save(tmp_path / "lambda.keras")
    loaded = []
    monkeypatch.setattr(keras.models, "load_model", lambda *given, **_: loaded.append(given))

    def refusal(file):
        with pytest.raises(GraphbuilderError) as caught:
            graphbuilder.import_model(file, out=tmp_path / "project.json")
        return str(caught.value)

    assert "carries code" in refusal(tmp_path / "lambda.keras")
    function = {"module": "math", "class_name": "function", "config": "sqrt"}
    assert "carries code" in refusal(with_activation(tmp_path, function))
    stranger = {"module": "theirs", "class_name": "Dense", "config": {}}
    assert "does not offer" in refusal(with_activation(tmp_path, stranger))
    not_a_class = {"module": "keras.initializers", "class_name": "get", "config": {}}
    assert "does not offer" in refusal(with_activation(tmp_path, not_a_class))
    (tmp_path / "text.keras").write_text("not a zip")
    assert "is not a `.keras` file" in refusal(tmp_path / "text.keras")
    assert loaded == []


def test_a_frozen_base_keeps_its_weights_under_a_new_head(imported, train):
    base = [layers.Dense(8, "relu", name="base"), layers.BatchNormalization(name="norm")]
    model = keras.Sequential([keras.Input((2,), name="x"), *base, layers.Dense(5, name="top")])
    project = drawing.freeze(drawing.cut_below(imported(model), "norm"), ["base", "norm"], True)
    project = edits.rename_node(project, "base", "features")
    project = edits.add_node(project, dense("top", "norm").changed(pretrained=""))
    project = edits.set_head(project, head("top", "sum"))
    project = edits.change_node(project, "x", columns=["a", "b"])
    rows = pd.DataFrame(RANDOM.normal(size=(200, 2)), columns=["a", "b"]).eval("sum = a + b")

    run = train(edits.change_training(project, epochs=2), rows)
    assert {name: s.kept for name, s in run.starts.items()} == {
        "features": True,
        "norm": True,
        "top": False,
    }
    network = keras.models.load_model(run.network_file)
    for ours, theirs in zip(("features", "norm"), base, strict=True):
        for after, before in zip(network.get_layer(ours).weights, theirs.weights, strict=True):
            assert_array_equal(after, before)
