"""Every entry of the catalogue, against Keras itself."""

import inspect

import keras
import numpy as np
import pytest

from graphbuilder.errors import GraphbuilderError
from graphbuilder.network import drawing
from graphbuilder.network.checks import check_project
from graphbuilder.network.layers import ABSOLUTE, INPUT, LAYERS
from graphbuilder.network.planning import make_plan
from tests.network.graphs import dense, head, layer, project, shaped

CLASSES = [kind for kind in LAYERS.values() if kind not in (INPUT, ABSOLUTE)]


def flat(value):
    return set(keras.tree.flatten(value)) if isinstance(value, tuple) else {value}


@pytest.mark.parametrize("kind", CLASSES, ids=lambda kind: kind.name)
def test_a_setting_has_the_name_and_default_of_keras(kind):
    keras_class = getattr(keras.layers, kind.name)
    signatures = {"layer": keras_class, "call": keras_class.call}
    own = list(inspect.signature(keras_class).parameters)
    for setting in kind.settings:
        if setting.name in ("trainable", "bidirectional", "restore_mask"):
            continue
        holder = signatures.get(setting.goes_to, keras.layers.Bidirectional)
        default = inspect.signature(holder).parameters[setting.name].default
        if setting.required:
            assert default is inspect.Parameter.empty, setting.name
        elif setting.name == "activation":
            assert (default or "linear") == setting.default
        else:
            default = default.lower() if isinstance(default, str) else default
            assert flat(default) == {setting.default}, setting.name
    required = [setting.name for setting in kind.settings if setting.required]
    assert required == own[: len(required)], "they are passed by position"


def around(kind, **params):
    """A small model with one such layer, fresh from the palette."""
    shape = {1: (4,), 2: (6, 4), 3: (6, 6, 4)}[kind.axes or 2]
    drawn = project(
        shaped("x", *shape),
        layer("Flatten", "flat", "it"),
        dense("y", "flat", 1),
        head("y"),
        epochs=1,
        batch_size=1024,
    )
    drawn = drawing.add_layer(drawn, "it", kind.name)
    for port in range(2 if kind.many else len(kind.ports) - kind.optional_ports):
        drawn = drawing.connect(drawn, "x", "it", port)
    nodes = [n.changed(params=n.params | params) if n.id == "it" else n for n in drawn.nodes]
    return drawn.changed(nodes=nodes)


@pytest.mark.parametrize("kind", [*CLASSES, ABSOLUTE], ids=lambda kind: kind.name)
def test_a_layer_from_the_palette_learns_and_survives_saving(kind, tmp_path):
    plan = make_plan(around(kind))
    network, x = plan.build(), {"x": plan.dataset.table["x"].values[:8]}
    plan.compile(network, plan.optimizer())
    network.run_eagerly = True
    assert np.isfinite(network.train_on_batch(x, {"y": np.ones((8, 1))})).all()
    network.save(tmp_path / "network.keras")
    again = keras.models.load_model(tmp_path / "network.keras")
    assert again.get_layer("it").count_params() == network.get_layer("it").count_params()
    answers = [model(x, training=False)["y"] for model in (again, network)]
    np.testing.assert_allclose(*answers, rtol=1e-5)


def test_a_bidirectional_layer_has_the_weights_of_two():
    verdict = check_project(around(LAYERS["LSTM"], units=3, bidirectional=True))
    assert verdict.shapes["it"] == (None, 6)
    assert verdict.nodes["it"].parameters == 2 * 4 * 3 * (4 + 3 + 1)


def test_a_penalty_has_the_strength_that_was_given():
    penalty = {"l1": 0.5, "l2": 0.25}
    network = make_plan(around(LAYERS["Dense"], kernel_regularizer=penalty)).build()
    kernel = network.get_layer("it").kernel.numpy()
    expected = 0.5 * np.abs(kernel).sum() + 0.25 * np.square(kernel).sum()
    assert float(sum(network.losses)) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("node", "words"),
    [
        (layer("LSTM", "it", "flat", units=2), "takes a sequence"),
        (layer("Conv2D", "it", "steps", filters=2, kernel_size=3), "takes an image"),
        (layer("Conv1D", "it", "steps", filters=2, kernel_size=9), "`steps` (6 × 4 values)"),
        (layer("Cropping1D", "it", "steps", cropping=3), "`steps` (6 × 4 values)"),
        (layer("Reshape", "it", "flat", target_shape=[2, 2]), "`flat` (5 values)"),
        (layer("Dropout", "it", "flat", rate=1.5), "below 1"),
        (layer("Attention", "it", "steps", "wide"), "as wide as the key"),
        (layer("Dropout", "it", "flat", rate=0.1, noise_shape=[3]), "`flat` (5 values)"),
        (layer("Dropout", "it", "steps", rate=0.1, noise_shape=[None, 1]), "`steps` (6 × 4"),
        (layer("RandomFlip", "it", "steps"), "takes an image"),
        (layer("MultiHeadAttention", "it", "steps", "flat", num_heads=1, key_dim=2), "`flat`"),
        (layer("Softmax", "it", "steps", axis=[-1, 2]), "one axis twice"),
        (layer("Rescaling", "it", "flat", scale=[1, 2, 3]), "`flat` (5 values)"),
        (layer("Masking", "it", "steps", mask_value=[0, 0, 0]), "`steps` (6 × 4 values)"),
        (layer("Attention", "it", "steps"), "has no value yet"),
        (layer("Dot", "it", "steps", "wide", axes=-1), "same size along"),
        (layer("BatchNormalization", "it", "flat", axis=0), "axis 0 counts the rows"),
        (layer("Dense", "it", "flat", units=1, kernel_regularizer="os.system"), '"l1" or "l2"'),
    ],
)
def test_a_layer_that_cannot_take_its_input_says_why(node, words):
    drawn = project(shaped("flat", 5), shaped("steps", 6, 4), shaped("wide", 6, 7), node)
    [message] = (problem.message for problem in check_project(drawn).nodes["it"].problems)
    assert words in message


@pytest.mark.parametrize(
    ("kind", "name", "typed", "value"),
    [
        ("Input", "shape", "28 x 28", [28, 28]),
        ("Input", "shape", "(None, 3)", [None, 3]),
        ("Input", "shape", "4", [4]),
        ("Conv2D", "kernel_size", "3", 3),
        ("ZeroPadding2D", "padding", "(0, 1), (0, 1)", [[0, 1], [0, 1]]),
        ("Reshape", "target_shape", "-1", [-1]),
        ("Dense", "kernel_regularizer", "L2 = 1e-3", {"l2": 0.001}),
        ("Dropout", "rate", "", None),
    ],
)
def test_a_typed_setting_is_read_and_can_be_shown_again(kind, name, typed, value):
    setting = LAYERS[kind].setting(name)
    assert setting.read(typed) == value
    assert setting.read(setting.written(value)) == value


@pytest.mark.parametrize("typed", ["many", "3.5", "0", "{1: 2}", "__import__('os')"])
def test_a_typed_setting_that_will_not_do_is_refused(typed):
    with pytest.raises(GraphbuilderError, match="whole number"):
        LAYERS["Dense"].setting("units").read(typed)


def test_a_mask_or_an_open_size_that_would_fail_in_training_is_a_problem():
    masked = shaped("x", 6, 4), layer("Masking", "m", "x"), layer("Softmax", "it", "m")
    uneven = shaped("x", 6, 4), shaped("any", None, 4), layer("Add", "it", "x", "any")
    for parts, words in ((masked, "masked steps"), (uneven, "an open size is 32")):
        [problem] = check_project(project(*parts, dense("y", "it", 1), head("y"))).problems
        assert (problem.node, words in problem.message) == ("it", True)
