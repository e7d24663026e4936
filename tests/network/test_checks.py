"""Each fault is blamed on the node where the user would mend it, and says what is wrong."""

from types import SimpleNamespace

import keras
import numpy as np
import pandas as pd
import psutil
import pytest

from graphbuilder.exchange.viewing import portray
from graphbuilder.network.checks import check_project
from graphbuilder.project.schema import Node
from tests.network.graphs import dense, derived, head, ids, layer, project, reads, shaped, sharing

COUNT = np.arange(60)
ROWS = pd.DataFrame(
    {
        "size": COUNT / 7,
        "rooms": COUNT % 5,
        "price": 100 + COUNT * 1.5,
        "change": COUNT - 30.5,
        "town": np.array(["Ash", "Elm", "Oak"])[COUNT % 3],
        "sold": np.array(["no", "yes"])[COUNT % 2],
        "serial": COUNT,
        "same": "always",
        "empty": np.nan,
        "gappy": np.where(COUNT % 4, COUNT, np.nan),
        "seldom": np.where(COUNT == 0, 1, np.nan),
        "vast": COUNT * 1e200,
        "a/b": COUNT % 7,
        "a_b": COUNT % 11,
    }
)
DERIVED = [
    derived("per_room", "price", "/", "rooms"),
    derived("dear", "price", ">", 150),
    derived("twice", "a/b", "*", 2),
]
SPARSE = "sparse_categorical_crossentropy"
X, SIZE = shaped("x", 3), reads("x", "size")
Y = [dense("y", "x", 1), head("y")]
PRICE = [dense("y", "x"), head("y", "price")]


def checked(*parts, **training):
    """With the rows above if any Input reads columns, and otherwise with no data."""
    if any(isinstance(part, Node) and part.columns for part in parts):
        return check_project(project(*parts, data={"derived": DERIVED}, **training), ROWS)
    return check_project(project(*parts, **training))


def looked_up(source, **params):
    return [
        layer("Embedding", "table", source, output_dim=2, **params),
        layer("Flatten", "flat", "table"),
        dense("y", "flat"),
        head("y", "price"),
    ]


def ending(target, loss, activation=None, units=None, **keys):
    return [SIZE, dense("y", "x", units, activation), head("y", target, loss, **keys)]


def merged(kind, **params):
    inputs = [shaped("a", 3), shaped("b", 5)]
    return [*inputs, layer(kind, "x", "a", "b", **params), *Y]


# The graph, the one node to blame, and what the message must say.
STRUCTURE = {
    "no nodes": ([], None, ["empty"]),
    "no head": ([X, dense("y", "x", 1)], None, ["Attach a head"]),
    "a head on no node": ([X, *Y, head("gone")], None, ["`gone`", "no such node"]),
    "two heads on a node": ([X, *Y, head("y")], "y", ["2 heads"]),
    "every weight 0": ([X, dense("y", "x", 1), head("y", weight=0)], None, ["weight 0"]),
    "a head called val": ([X, dense("val", "x", 1), head("val")], "val", ["`val_loss`"]),
    "a space in a name": ([X, dense("a b", "x", 1), head("a b")], "a b", ["ASCII"]),
    "a layer with code": ([X, layer("Lambda", "y", "x"), head("y")], "y", ["`Lambda`"]),
    "a misspelt argument": ([X, dense("y", "x", 1, unit=2), head("y")], "y", ["mean `units`"]),
    "negative units": ([X, dense("y", "x", -2), head("y")], "y", ["-2", "whole number"]),
    "no units": ([X, dense("y", "x"), head("y")], "y", ["needs `units`"]),
    "no shape": ([layer("Input", "x"), *Y], "x", ["needs `shape`"]),
    "no wire": ([layer("Dense", "y", units=1), head("y")], "y", ["no input"]),
    "a wire from nowhere": ([dense("y", "gone", 1), head("y")], "y", ["`gone`"]),
    "two wires into a Dense": (
        [X, layer("Dense", "y", "x", "x", units=1), head("y")],
        "y",
        ["2 inputs", "Concatenate"],
    ),
    "three into a Subtract": (
        [shaped("a", 3), layer("Subtract", "x", "a", "a", "a"), *Y],
        "x",
        ["3 inputs", "exactly 2"],
    ),
    "a loop": (
        [shaped("a", 3), layer("Add", "x", "a", "back"), dense("back", "x", 3), *Y],
        "x",
        ["loop", "`back`"],
    ),
    "sharing with nobody": ([X, sharing("y", "gone", "x"), head("y")], "y", ["no such node"]),
    "sharing with itself": ([X, sharing("y", "y", "x"), head("y")], "y", ["circle"]),
    "sharing an Input": ([shaped("a", 3), sharing("x", "a"), *Y], "x", ["no weights to share"]),
    "no weights": ([X, layer("Flatten", "y", "x"), head("y")], "y", ["weights to learn"]),
}
SHAPES = {
    "unequal Subtract": (merged("Subtract"), "x", ["`b` (5 values) from `a` (3 values)"]),
    "unequal Add": (merged("Add"), "x", ["`a` (3 values)", "`b` (5 values)"]),
    "joining along the rows": (merged("Concatenate", axis=0), "x", ["axis 0"]),
    "sharing across widths": (
        [X, shaped("b", 5), *Y, sharing("z", "y", "b"), head("z")],
        "z",
        ["5 values", "3 values", "shares"],
    ),
    "a width that is unknown": ([shaped("x", None), *Y], "y", ["fixed shape"]),
    "a head too wide": (ending("price", "mse", units=3), "y", ["3 values", "`price` needs 1"]),
    "a head too narrow": (ending(["price", "change"], "mse", units=1), "y", ["needs 2 values"]),
    "a head with an extra axis": (
        [ids("town", "town"), layer("Embedding", "x", "town", output_dim=2), *PRICE],
        "y",
        ["1 × 1 values", "Flatten"],
    ),
    "too few units for the classes": (ending("town", SPARSE, units=2), "y", ["3 values", "class"]),
    "a reconstruction of another size": (
        [X, dense("y", "x", 2), head("y", reconstructs="x")],
        "y",
        ["2 values", "3 units"],
    ),
}
HEADS = {
    "softmax for two classes": (ending("sold", "bce", "softmax"), "y", ["needs sigmoid"]),
    "relu for classes": (ending("town", SPARSE, "relu"), "y", ["relu", "needs softmax"]),
    "softmax over one unit": ([X, dense("y", "x", 1, "softmax"), head("y")], "y", ["one unit"]),
    "sigmoid for prices": (ending("price", "mse", "sigmoid"), "y", ["100 to 188.5", "0 to 1"]),
    "relu for negatives": (ending("change", "mse", "relu"), "y", ["nothing below 0"]),
    "poisson with no floor": (ending("rooms", "poisson"), "y", ["NaN", "softplus"]),
    "poisson for negatives": (ending("change", "poisson", "softplus"), "y", ["no negative"]),
    "percent of zero": (ending("rooms", "mape"), "y", ["`rooms` has zeros"]),
    "names as numbers": (ending("town", "mse"), "y", ["3 names", SPARSE]),
    "fractions as classes": (ending("price", SPARSE), "y", ["fractions", "mean_squared_error"]),
    "three classes as two": (ending("town", "bce"), "y", ["3 classes", "for two"]),
    "one class": (ending("same", SPARSE), "y", ["same in every row"]),
    "no target": (ending([], "mse"), "y", ["no target"]),
    "a misspelt target": (ending("prize", "mse"), "y", ["Did you mean `price`?"]),
    "hardly a label": (ending("seldom", "mse"), "y", ["known in 1 row"]),
    "a target beyond float32": (ending("vast", "mse"), "y", ["`vast` reaches 5.9e+201"]),
    "a misspelt loss": (ending("price", "hubber"), "y", ["Did you mean `huber`?"]),
    "accuracy of a number": (ending("price", "mse", metrics="accuracy"), "y", ["`accuracy`"]),
    "a positive class never seen": (ending("sold", "bce", positive="maybe"), "y", ["`maybe`"]),
    "a head named like another's target": (
        [*ending(["price", "change"], "mse"), dense("y_price", "x"), head("y_price", "rooms")],
        "y_price",
        ["`y` for `price`", "Rename"],
    ),
    "a head named like another's class": (
        [*ending("town", SPARSE), dense("y_Oak", "x"), head("y_Oak", "sold", "bce")],
        "y_Oak",
        ["`y` for `Oak`", "Rename"],
    ),
    "reconstructing a layer": (
        [X, dense("y", "x", 3), head("y", reconstructs="y")],
        "y",
        ["no Input"],
    ),
    "sigmoid to copy scaled numbers": (
        ending([], "mse", "sigmoid", reconstructs="x"),
        "y",
        ["once encoded", "0 to 1"],
    ),
}
INPUTS = {
    "the target itself": ([reads("x", "price"), *PRICE], "x", ["`price`", "target of `y`"]),
    "a column made from the target": (
        [reads("x", "per_room"), *PRICE],
        "x",
        ["`per_room`", "derived from `price`"],
    ),
    "a column that the target is made from": (
        [reads("x", "price"), dense("y", "x"), head("y", "dear", "bce")],
        "x",
        ["goes into `dear`"],
    ),
    "a sibling of the target": (
        [reads("x", "per_room"), dense("y", "x"), head("y", "dear", "bce")],
        "x",
        ["derived from `price`, and so is `dear`"],
    ),
    "a misspelt column": ([reads("x", "sise"), *PRICE], "x", ["Did you mean `size`?"]),
    "an empty column": ([reads("x", "empty"), *PRICE], "x", ["`empty` is empty"]),
    "a column beyond float32": ([reads("x", "vast"), *PRICE], "x", ["`vast` reaches"]),
    "a misspelt encoding": ([reads("x", "size", encoding="id"), *PRICE], "x", ["`ids`"]),
    "raw gaps": ([reads("x", "gappy", encoding="raw"), *PRICE], "x", ["15 rows", "NaN"]),
    "raw names": ([reads("x", "town", encoding="raw"), *PRICE], "x", ["takes numbers"]),
    "columns with one key": ([reads("x", "a/b", "a_b"), *PRICE], "x", ["`a/b` and `a_b`"]),
    "one key through a derived column": (
        [reads("x", "twice", "a_b"), *PRICE],
        "x",
        ["`a/b` and `a_b`"],
    ),
    "more ids than input_dim": (
        [ids("x", "town"), *looked_up("x", input_dim=3)],
        "table",
        ["`input_dim` 3", "4 different ids"],
    ),
    "scaled numbers as ids": ([SIZE, *looked_up("x")], "table", ["scaled numbers", "`ids`"]),
    "computed numbers as ids": (
        [SIZE, dense("h", "x", 2), *looked_up("h", input_dim=9)],
        "table",
        ["`h` gives computed numbers"],
    ),
    "negative raw ids": ([reads("x", "change", encoding="raw"), *looked_up("x")], "x", ["-30.5"]),
    "fractions as ids": ([ids("x", "size"), *looked_up("x")], "x", ["fractions"]),
    "ids that never repeat": ([ids("x", "serial"), *looked_up("x")], "x", ["`min_count`"]),
    "ids as amounts": ([ids("x", "town"), *PRICE], "x", ["Embedding"]),
}
MEMORY = {
    "too many weights": (
        [shaped("a", 10**7), dense("x", "a", 10**7), *Y],
        "x",
        ["100,000,010,000,000 weights", "GB"],
    ),
    "too many values": (
        [shaped("a", 10**6, 10**6, 1), dense("x", "a", 2), *Y],
        "x",
        ["2,000,000,000,000 values", "GB"],
    ),
}
FAULTY = STRUCTURE | SHAPES | HEADS | INPUTS | MEMORY


@pytest.mark.parametrize(("parts", "node", "words"), FAULTY.values(), ids=FAULTY)
def test_a_fault_is_one_problem_on_its_own_node(parts, node, words):
    (problem,) = checked(*parts).problems
    assert problem.node == node
    assert [word for word in words if word not in problem.message] == []


def test_an_unknown_optimizer_is_a_problem_of_the_project():
    (problem,) = checked(X, *Y, optimizer="adamm").problems
    assert problem.node is None
    assert "`adamm`" in problem.message


def test_the_optimizers_state_counts_toward_memory(monkeypatch):
    # A million weights take 4 MB: SGD holds them 4 times, and Adam 10 times.
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=20e6))
    parts = [shaped("x", 1000), dense("y", "x", 1000), head("y")]
    assert checked(*parts, optimizer="sgd").problems == []
    assert [problem.node for problem in checked(*parts, optimizer="adam").problems] == ["y"]


def test_every_fault_is_told_at_once_and_nodes_downstream_only_wait():
    verdict = checked(*merged("Add"), dense("z", "a", 1, "rleu"), dense("w", "z", 1), head("w"))
    assert {name: facts.state for name, facts in verdict.nodes.items()} == {
        **dict.fromkeys("ab", "ok"),
        **dict.fromkeys("xz", "problem"),
        **dict.fromkeys("yw", "waiting"),
    }
    assert verdict.parameters is None


def test_a_node_that_reaches_no_head_is_left_out_and_blocks_nothing():
    verdict = checked(SIZE, *PRICE, dense("spare", "x", 9), dense("bad", "x"), reads("p", "price"))
    assert verdict.problems == []
    assert verdict.parameters == 2
    assert {verdict.nodes[name].state for name in ("spare", "bad", "p")} == {"unused"}
    assert "needs `units`" in verdict.nodes["bad"].problems[0].message


def test_an_input_may_be_its_own_target_when_the_head_reconstructs():
    verdict = checked(reads("x", "size", "town"), dense("y", "x"), head("y", reconstructs="x"))
    assert verdict.problems == []
    assert verdict.shapes["y"] == (None, 4)


def test_shapes_and_counts_are_those_of_the_model_written_by_hand():
    a, b = keras.Input((1,), dtype="int32"), keras.Input((1,), dtype="int32")
    table = keras.layers.Embedding(7, 4)
    gap = keras.layers.Subtract()([table(a), table(b)])
    by_hand = keras.Model([a, b], keras.layers.Dense(3)(keras.layers.Flatten()(gap)))
    parts = [
        shaped("a", 1),
        shaped("b", 1),
        layer("Embedding", "table", "a", input_dim=7, output_dim=4),
        sharing("again", "table", "b"),
        layer("Subtract", "gap", "table", "again"),
        layer("Flatten", "flat", "gap"),
        dense("y", "flat", 3),
        head("y"),
    ]
    for verdict in (checked(*parts), checked(*reversed(parts))):
        assert verdict.parameters == by_hand.count_params()
        assert (verdict.shapes["gap"], verdict.shapes["y"]) == (gap.shape, by_hand.output_shape)
        assert [verdict.nodes[name].parameters for name in ("table", "again")] == [28, 0]


def test_units_and_table_sizes_left_empty_come_from_the_data():
    verdict = checked(
        ids("x", "rooms"), *looked_up("x"), dense("t", "flat"), head("t", "town", SPARSE)
    )
    assert verdict.nodes["table"].parameters == (5 + 1) * 2
    assert (verdict.shapes["y"], verdict.shapes["t"]) == ((None, 1), (None, 3))


def test_with_no_head_the_end_nodes_stand_as_outputs():
    parts = [X, dense("first", "x", 2), dense("second", "x", 5)]
    assert checked(*parts).parameters == 4 * 2 + 4 * 5
    assert "Total params: 28" in portray(project(*parts), "Summary")
    diagram = portray(project(*parts), "Diagram")
    assert "<svg" in diagram
    assert "second" in diagram
    assert "(None, 5)" in diagram


def test_a_graph_whose_head_cannot_be_built_has_no_portrait():
    assert portray(project(*merged("Add")), "Diagram") is None


def test_weights_too_large_to_hold_are_not_allocated_by_a_later_model():
    checked(*MEMORY["too many weights"][0])
    with keras.StatelessScope():
        layer = keras.layers.Dense(1, kernel_initializer="ones")
        layer.build((None, 2))
    assert layer(np.ones((1, 2))).numpy().item() == 2
