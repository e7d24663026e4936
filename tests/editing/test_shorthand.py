import keras
import pandas as pd
import pytest

import graphbuilder
from graphbuilder.data.reading import read_table
from graphbuilder.editing.palette import READY, as_block, palette
from graphbuilder.editing.shorthand import add_entry
from graphbuilder.errors import GraphbuilderError
from graphbuilder.project.schema import Choices
from tests.network.graphs import head, layer, project, reads, shaped

ENTRIES = palette({})
ROWS = pd.DataFrame({"Age": [1, 2], "home town": ["a", "b"], "raw": [3, 5], "y": [0, 1]})
TABLE = read_table(ROWS, Choices())


@pytest.mark.parametrize(
    ("name", "words", "params"),
    [
        ("Dense", "64 tanh", {"units": 64, "activation": "tanh"}),
        ("Dense", "use_bias = false", {"units": 32, "activation": "relu", "use_bias": False}),
        ("Conv2D", "8 3,5 same", {"filters": 8, "kernel_size": [3, 5], "padding": "same"}),
        ("Embedding", "16", {"output_dim": 16, "input_dim": 50}),
        ("Embedding", "1000 16", {"output_dim": 16, "input_dim": 1000}),
        ("LSTM", "8 return_sequences", {"units": 8, "return_sequences": True}),
        ("Input", "28x28x1", {"shape": [28, 28, 1]}),
        ("Input", "None, 3", {"shape": [None, 3]}),
        ("Dropout", ".5", {"rate": 0.5}),
        ("Conv2D", '(8, (3, 5), padding="same")', {"filters": 8, "kernel_size": [3, 5]}),
        ("Input", "(shape=(None, 3))", {"shape": [None, 3]}),
    ],
)
def test_words_set_a_layer_up_as_its_keras_arguments_would(name, words, params):
    assert add_entry(project(), ENTRIES[name], words).nodes[0].params.items() >= params.items()


@pytest.mark.parametrize(
    ("words", "message"),
    [("rleu", "Did you mean `relu`"), ("3 4", "no use for `4`"), ("0", "`units` cannot be `0`")],
)
def test_a_word_that_does_not_fit_is_named(words, message):
    with pytest.raises(GraphbuilderError, match=message):
        add_entry(project(), ENTRIES["Dense"], words)


@pytest.mark.parametrize(
    ("words", "columns", "encoding"),
    [
        ("age raw", ("Age", "raw"), "features"),
        ("home town ids", ("home town",), "ids"),
        ("age, home town", ("Age", "home town"), "features"),
        ("*", ("home town", "raw"), "features"),
    ],
)
def test_an_inputs_words_are_columns(words, columns, encoding):
    drawn = project(reads("first", "Age"), head("first", ["y"]), data={})
    node = add_entry(drawn, ENTRIES["Input"], words, table=TABLE).node("input")
    assert (node.columns, node.encoding) == (columns, encoding)


@pytest.mark.parametrize("entry", READY, ids=lambda entry: entry.name)
@pytest.mark.parametrize("width", [5, 12])
def test_a_ready_block_fits_any_width_also_once_it_is_saved(entry, width):
    start = project(shaped("x", 8, 8, width) if "Conv" in entry.name else shaped("x", 8, width))
    drawn = add_entry(start, entry, sources=["x"])
    saved = palette({"key": as_block(drawn, drawn.nodes[-1].group)})["saved:key"]
    for verdict in map(graphbuilder.check, (drawn, add_entry(start, saved, sources=["x"]))):
        assert [problem.message for problem in verdict.problems if problem.node] == []
        assert len(verdict.shapes) == len(drawn.nodes)


def test_two_transformer_encoders_have_the_weights_of_those_written_in_keras():
    layers, x = keras.layers, keras.Input((20, 12))
    y = x
    for _ in range(2):
        y = layers.LayerNormalization()(y + layers.MultiHeadAttention(2, 16)(y, y))
        y = layers.LayerNormalization()(y + layers.Dense(12)(layers.Dense(64, "relu")(y)))
    drawn = add_entry(project(shaped("x", 20, 12)), ENTRIES["Transformer encoder"], "x2", ["x"])
    assert graphbuilder.check(drawn).parameters == keras.Model(x, y).count_params()


def test_a_call_has_the_defaults_of_keras():
    assert add_entry(project(), ENTRIES["Dense"], "(8, use_bias=False").nodes[0].params == {
        "units": 8,
        "use_bias": False,
    }


def test_a_layer_goes_into_each_selected_tower_and_a_merge_joins_them():
    drawn = project(shaped("a", 2), shaped("b", 2), layer("Subtract", "gap", "a", "b"))
    edited = add_entry(drawn, ENTRIES["ReLU"], "", ["a", "b"], [("gap", 0), ("gap", 1)])
    assert [edited.node(name).inputs for name in edited.node("gap").inputs] == [("a",), ("b",)]
    assert add_entry(drawn, ENTRIES["Dot"], "", ["b", "a"]).node("dot").inputs == ("b", "a")
