import pickle

import numpy as np
import pandas as pd
import pytest

import graphbuilder
from graphbuilder.network.layers import LAYERS
from graphbuilder.network.manual import API, layer_page
from tests.network.graphs import dense, head, ids, layer, project, reads, shaped

N = np.arange(120)
ROWS = pd.DataFrame(
    {"size": N / 7, "price": N - 60.5, "sold": N % 2, "town": np.array(list("abc"))[N % 3]}
)
X, TOWN = reads("x", "size"), ids("t", "town")
WORDS = layer("Embedding", "e", "t", output_dim=4)
BCE, CLASSES = "binary_crossentropy", "sparse_categorical_crossentropy"


def ending(source):
    return dense("y", source, 1), head("y")


def priced(source):
    return dense("y", source), head("y", ["price"])


WITH_DATA = [
    (
        "Insert Flatten",
        TOWN,
        WORDS,
        dense("h", "e", 4),
        layer("Dropout", "d", "h", rate=0.1),
        *priced("d"),
    ),
    ("Insert Flatten", X, TOWN, WORDS, layer("Concatenate", "c", "x", "e"), *priced("c")),
    ("Insert Flatten", TOWN, layer("Embedding", "y", "t", output_dim=1), head("y", ["price"])),
    ("Use sigmoid", X, dense("y", "x", activation="relu"), head("y", ["sold"], BCE)),
    ("Use sigmoid", X, dense("h", "x", 1), layer("Softmax", "y", "h"), head("y", ["sold"], BCE)),
    ("Use softmax", X, dense("y", "x", activation="sigmoid"), head("y", ["town"], CLASSES)),
    ("Remove the activation", X, dense("y", "x", activation="relu"), head("y", ["price"])),
    ("Use softplus", X, dense("y", "x"), head("y", ["sold"], "poisson")),
    (f"Use {CLASSES}", X, dense("y", "x"), head("y", ["town"])),
    ("Give it 3 units", X, dense("y", "x", 5), head("y", ["town"], CLASSES)),
    ("Insert Dense", X, dense("h", "x", 4), layer("Add", "y", "h", "h"), head("y", ["price"])),
    ("Remove `price`", reads("x", "size", "price"), *priced("x")),
    ("Use `size`", reads("x", "Sise"), *priced("x")),
    ("Use `price`", X, dense("y", "x"), head("y", ["prize"])),
    ("Use the `ids` encoding", reads("t", "town"), WORDS, layer("Flatten", "f", "e"), *priced("f")),
    ("Insert Embedding", TOWN, layer("Flatten", "f", "t"), *priced("f")),
    (
        "Fit `input_dim` to the data",
        TOWN,
        layer("Embedding", "e", "t", input_dim=2, output_dim=2),
        layer("Flatten", "f", "e"),
        *priced("f"),
    ),
]
V, STEPS = shaped("x", 6), shaped("x", None, 3)
WITHOUT = [
    (
        "Match the widths at 3",
        *(V, dense("a", "x", 3), dense("b", "x", 5), layer("ReLU", "r", "b")),
        *(layer("Subtract", "s", "a", "r"), *ending("s")),
    ),
    (
        "Match the widths at 4",
        *(V, dense("a", "x", 4), dense("b", "a", 9), layer("Add", "s", "b", "a"), *ending("s")),
    ),
    (
        "Match the widths at 6",
        V,
        dense("a", "x", 2),
        layer("Dot", "s", "a", "x", axes=-1),
        *ending("s"),
    ),
    (
        "Return sequences",
        STEPS,
        layer("GRU", "a", "x", units=2),
        layer("GRU", "b", "a", units=2),
        *ending("b"),
    ),
    ("Insert Reshape", shaped("x", 8, 8), layer("MaxPooling2D", "p", "x"), *ending("p")),
    ("Insert GlobalAveragePooling1D", STEPS, layer("RepeatVector", "r", "x", n=2), *ending("r")),
    ("Use Dense", V, layer("dense", "y", "x", units=1), head("y")),
]


@pytest.mark.parametrize(
    ("rows", "case"),
    [(ROWS, case) for case in WITH_DATA] + [(None, case) for case in WITHOUT],
    ids=lambda value: value[0] if isinstance(value, tuple) else "",
)
def test_a_remedy_leaves_a_graph_with_no_problem(rows, case):
    label, *parts = case
    drawn = project(*parts, data=None if rows is None else {})
    [problem] = pickle.loads(pickle.dumps(graphbuilder.check(drawn, rows).problems))
    assert problem.remedy.label == label
    assert graphbuilder.check(problem.remedy.apply(drawn), rows).problems == []


@pytest.mark.parametrize(
    "parts",
    [
        (V, shaped("z", 3), layer("Add", "s", "x", "z"), *ending("s")),
        (V, layer("Add", "s", "x"), *ending("s")),
    ],
)
def test_where_no_edit_is_obvious_none_is_offered(parts):
    [problem] = graphbuilder.check(project(*parts)).problems
    assert problem.remedy is None


@pytest.mark.parametrize(
    ("name", "page"),
    [
        ("Conv2DTranspose", "convolution_layers/convolution2d_transpose"),
        ("SeparableConv1D", "convolution_layers/separable_convolution1d"),
        ("GlobalAveragePooling2D", "pooling_layers/global_average_pooling2d"),
        ("UpSampling2D", "reshaping_layers/up_sampling2d"),
        ("SimpleRNN", "recurrent_layers/simple_rnn"),
        ("LeakyReLU", "activation_layers/leaky_relu"),
        ("PReLU", "activation_layers/prelu"),
        ("MultiHeadAttention", "attention_layers/multi_head_attention"),
        ("RandomZoom", "preprocessing_layers/image_augmentation/random_zoom"),
    ],
)
def test_a_layer_links_to_the_page_that_keras_io_has_for_it(name, page):
    assert layer_page(LAYERS[name]) == f"{API}/layers/{page}/"


TRUNK = dense("h", "x", 64, "relu")


@pytest.mark.parametrize(
    "parts",
    [
        (TRUNK, dense("y", "h"), head("y", ["price"]), head("h", ["size_2"])),
        (TRUNK, layer("LayerNormalization", "y", "h"), head("y", ["price"])),
        (TRUNK, layer("Dropout", "d", "h", rate=0.1), *priced("d"), head("d", ["sold"], BCE)),
        (
            TRUNK,
            dense("g", "x", 2, "relu"),
            layer("Concatenate", "y", "h", "g"),
            head("y", ["town"], CLASSES),
        ),
        (
            TRUNK,
            dense("g", "x", 3),
            layer("Add", "s", "h", "g"),
            *priced("s"),
            head("g", ["town"], CLASSES),
        ),
    ],
)
def test_remedies_end_and_leave_the_activation_of_a_layer_that_serves_others(parts):
    drawn, rows = project(X, *parts, data={}), ROWS.assign(size_2=N % 11 + 0.5)
    for _ in range(3):
        if problems := graphbuilder.check(drawn, rows).problems:
            drawn = problems[0].remedy.apply(drawn)
    assert graphbuilder.check(drawn, rows).problems == []
    is_matched = "s" in {node.id for node in drawn.nodes}
    assert drawn.node("h").params == {"units": 3 if is_matched else 64, "activation": "relu"}


def test_an_unused_add_gives_no_width_to_a_layer_of_the_model():
    drawn = project(V, dense("h", "x"), layer("Add", "spare", "x", "h"), *ending("h"))
    assert "needs `units`" in graphbuilder.check(drawn).problems[0].message
