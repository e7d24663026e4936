"""Short ways to write a project in a test."""

from graphbuilder.project.schema import Data, Head, Node, Project, Training


def reads(name, *columns, **keys):
    return Node(id=name, type="Input", columns=columns, **keys)


def ids(name, *columns, **keys):
    return reads(name, *columns, encoding="ids", **keys)


def shaped(name, *shape, **params):
    return Node(id=name, type="Input", params={"shape": list(shape), **params})


def layer(kind, name, *inputs, **params):
    return Node(id=name, type=kind, inputs=inputs, params=params)


def dense(name, source, units=None, activation=None, **params):
    return layer("Dense", name, source, units=units, activation=activation, **params)


def sharing(name, owner, *inputs):
    return Node(id=name, shares=owner, inputs=inputs)


def head(node, target=(), loss="mse", **keys):
    return Head(node=node, target=target, loss=loss, **keys)


def project(*parts, data=None, **training):
    """Nodes and heads in any order. `data` holds the keys of the project's `data`."""
    return Project(
        nodes=[part for part in parts if isinstance(part, Node)],
        heads=[part for part in parts if isinstance(part, Head)],
        data=None if data is None else Data(**data),
        training=Training(**training),
    )


def derived(name, left, op, right):
    return {"name": name, "left": left, "op": op, "right": right}


def beats_baseline(line):
    return line.score != line.baseline and (line.score > line.baseline) == (
        line.metric.higher_is_better
    )
