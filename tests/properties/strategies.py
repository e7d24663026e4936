"""Random graphs, tables and edits."""

import numpy as np
import pandas as pd
from hypothesis import settings
from hypothesis import strategies as st

import graphbuilder
from graphbuilder.network.layers import INPUT, LAYERS
from graphbuilder.project.schema import Node
from tests.network.graphs import dense, head, ids, layer, project, reads, shaped, sharing

SMALL = st.integers(1, 4)
FORMS = {
    "flag": st.booleans(),
    "count": SMALL,
    "window": SMALL,
    "integer": st.integers(-2, 2),
    "number": st.sampled_from([0.1, 0.5]),
    "numbers": st.sampled_from([0.1, 0.5]),
    "integers": st.sampled_from([1, -1, 2, [2, 1], [-1, 2], [1, 2]]),
    "shape": st.sampled_from([[None, 1], [1]]),
    "penalty": st.just("l2"),
}
SHAPES = [(4,), (4,), (6, 4), (6, 4), (None, 4), (6, 6, 2)]


def share(of):
    """Settings for a test whose cases take long: this share of the profile's number."""
    return settings(max_examples=max(round(settings().max_examples * of), 1))


@st.composite
def arguments(draw, kind):
    params = {**kind.start, **kind.start_without_data}
    params = {
        name: min(v, 4) if type(v) is int and name != "input_dim" else v
        for name, v in params.items()
    }
    for setting in (
        draw(st.lists(st.sampled_from(kind.settings), max_size=2)) if kind.settings else ()
    ):
        form = st.sampled_from(setting.choices) if setting.choices else FORMS[setting.form]
        params[setting.name] = draw(form)
    return params


@st.composite
def any_graphs(draw):
    """Layers of the whole catalogue, wired with little care. About half cannot be built."""
    shapes = draw(st.lists(st.sampled_from(SHAPES), min_size=1, max_size=2))
    nodes = [shaped(f"x{n}", *shape) for n, shape in enumerate(shapes)]
    fitting = [k for k in LAYERS.values() if k is not INPUT and k.axes in (None, len(shapes[-1]))]
    for n in range(draw(SMALL)):
        kind = draw(st.sampled_from(fitting))
        earlier = st.sampled_from([node.id for node in nodes])
        count = 2 if kind.many else len(kind.ports) - kind.optional_ports
        inputs = [nodes[-1].id, *(draw(earlier) for _ in range(count - 1))]
        nodes.append(Node(id=f"n{n}", type=kind.name, params=draw(arguments(kind)), inputs=inputs))
    return project(*nodes, dense("y", nodes[-1].id, 2), head("y"), epochs=1, batch_size=1024)


@st.composite
def tables(draw):
    """In time order: of 60 rows, the last 9 are the test rows."""
    random, count = np.random.default_rng(draw(st.integers(0, 999))), 60
    names = draw(
        st.lists(st.text("abcéß<'_/", min_size=1, max_size=4), min_size=3, max_size=3, unique=True)
    )
    names = np.array([f"v{n}{name}" for n, name in enumerate(names)])
    gaps = draw(st.sampled_from([0, 0.2]))

    def holed(values):
        return pd.Series(values).mask(random.random(count) < gaps)

    return pd.DataFrame(
        {
            "when": range(count),
            "size": holed(random.normal(size=count) * draw(st.sampled_from([1e-3, 1, 1e6]))),
            "age": random.integers(90, size=count) + 0.5,
            "town": holed(random.choice(names, count)),
            "team": random.choice(names, count),
            "say": [" ".join(random.choice(names, 3)) for _ in range(count)],
            "price": holed(random.normal(50, 9, count)),
            "sold": random.choice(["no", "yes"], count),
            "band": names[np.arange(count) % 3],
        }
    )


@st.composite
def table_graphs(draw):
    """Sound graphs for `tables`, with no random layers."""
    encoding = draw(st.sampled_from(["features", "quantiles"]))
    nodes, ends = [reads("facts", "size", "age", "town", encoding=encoding)], ["facts"]
    if draw(st.booleans()):
        nodes += [ids("team", "team"), layer("Embedding", "form", "team", output_dim=2)]
        nodes, ends = [*nodes, layer("Flatten", "flat", "form")], [*ends, "flat"]
    if draw(st.booleans()):
        nodes += [
            reads("say", "say", encoding="text"),
            layer("Embedding", "words", "say", output_dim=2),
        ]
        nodes, ends = [*nodes, layer("GlobalAveragePooling1D", "gist", "words")], [*ends, "gist"]
    if ends[1:]:
        nodes.append(layer("Concatenate", "all", *ends))
    nodes.append(
        dense("one", "all" if ends[1:] else "facts", 3, draw(st.sampled_from(["tanh", "elu"])))
    )
    nodes.append(dense("two", "one", 3, "tanh"))
    if draw(st.booleans()):
        nodes.append(sharing("again", "two", "two"))
    if draw(st.booleans()):
        nodes.append(layer("BatchNormalization", "level", nodes[-1].id))
    losses, body = {"price": "mse", "sold": "bce", "band": "scce"}, nodes[-1].id
    for name in draw(st.lists(st.sampled_from(list(losses)), min_size=1, unique=True)):
        nodes += [
            dense(name, body),
            head(name, name, losses[name], weight=draw(st.sampled_from([1, 0.3]))),
        ]
    training = {
        "batch_size": draw(st.sampled_from([7, 16, 64])),
        "optimizer": draw(st.sampled_from(["adam", "sgd", "rmsprop"])),
        "seed": draw(SMALL),
    }
    data = {"split": {"time": "when"}, "kinds": {"say": "text"}}
    return project(*nodes, data=data, epochs=2, patience=None, learning_rate=0.01, **training)


def weights(run):
    with np.load(run.weights_file) as arrays:
        return {name: arrays[name].tolist() for name in arrays if name != "index"}


def is_sound(drawn, rows=None):
    return not graphbuilder.check(drawn, rows).problems
