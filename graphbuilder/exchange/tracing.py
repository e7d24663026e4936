"""A Keras model's graph as nodes. Nested models become groups, and a layer called again shares."""

import re
from dataclasses import dataclass
from typing import Any

import keras

from graphbuilder.errors import GraphbuilderError
from graphbuilder.exchange.translating import as_rescaling, lacking, translated
from graphbuilder.network.layers import INPUT
from graphbuilder.project.edits import free_name
from graphbuilder.project.schema import Node

MASKS = ("mask", "query_mask", "value_mask", "key_mask")
"""Masks are not drawn. A layer that got one will get one again, and one that did not, none."""


@dataclass(frozen=True)
class _Refused:
    """The result of an operation that cannot be drawn. It does no harm if only masks use it."""

    error: GraphbuilderError


class Trace:
    def __init__(self, model: keras.Model) -> None:
        self.nodes: dict[str, Node] = {}
        self.layers: dict[str, keras.Layer] = {}
        """The layer that each node owns."""
        self.notes: list[str] = []
        self._owners: dict[int, str] = {}
        self.inputs = [self._input(tensor) for tensor in _graph(model).inputs]
        self.outputs = [_drawn(output) for output in self._model(model, list(self.inputs), None)]

    def _input(self, tensor: keras.KerasTensor) -> str:
        if len(tensor.shape) < 2:
            raise lacking(tensor, "is an Input of the shape `()` in place of `(1,)`")
        whole = {"dtype": tensor.dtype} if tensor.dtype in ("int32", "int64") else {}
        params = {"shape": list(tensor.shape[1:]), **whole}
        # The model expects its numbers as they are, and may standardise them itself.
        return self._add(tensor.name, type=INPUT.name, params=params, encoding="raw")

    def _model(
        self, model: keras.Model, inputs: list[str | _Refused], group: str | None
    ) -> list[str | _Refused]:
        graph = _graph(model)
        known = dict(zip(map(id, graph.inputs), inputs, strict=True))
        # Keras has no public list of a model's calls. Its own `plot_model` reads this one.
        for depth in sorted(graph._nodes_by_depth, reverse=True):
            for call in graph._nodes_by_depth[depth]:
                if call.is_input or id(call.outputs[0]) in known:
                    continue
                try:
                    outputs = self._call(call, known, group)
                except GraphbuilderError as error:
                    outputs = [_Refused(error)] * len(call.outputs)
                known |= zip(map(id, call.outputs), outputs, strict=True)
        return [known[id(tensor)] for tensor in graph.outputs]

    def _call(
        self, call: Any, known: dict[int, str | _Refused], group: str | None
    ) -> list[str | _Refused]:
        operation, options = call.operation, dict(call.arguments.kwargs)
        given = list(call.arguments.args)
        given += [options.pop(name) for name in _INPUT_NAMES if options.get(name) is not None]
        tensors = [part for part in keras.tree.flatten(given) if part is not None]
        if isinstance(operation, keras.Model):
            before, inputs = set(self.nodes), [known[id(tensor)] for tensor in tensors]
            outputs = self._model(operation, inputs, group or operation.name)
            if options.get("training") is False:
                self._hold_statistics(self.nodes.keys() - before, operation.name)
            return outputs
        if isinstance(operation, keras.layers.Identity):
            return [known[id(tensor)] for tensor in tensors]
        if all(isinstance(tensor, keras.KerasTensor) for tensor in tensors):
            kind, params = translated(operation, self.notes)
        else:
            kind, params = as_rescaling(operation, given)
            tensors = [tensor for tensor in tensors if isinstance(tensor, keras.KerasTensor)]
        for name, value in options.items():
            if kind.setting(name):
                params |= {name: value} if value else {}
            elif name not in (*MASKS, "training") and value is not None and value is not False:
                raise lacking(operation, f"is called with `{name}`")
        masks = keras.tree.flatten([options.get(name) for name in MASKS])
        if kind.masks and all(mask is None for mask in masks):
            params |= {"restore_mask": False}
        wired = [_drawn(known[id(tensor)]) for tensor in tensors]
        if owner := self._owners.get(id(operation)):
            return [self._add(owner, shares=owner, inputs=wired, group=group)]
        name = self._add(operation.name, type=kind.name, params=params, inputs=wired, group=group)
        self._owners[id(operation)] = name
        if isinstance(operation, keras.Layer):
            self.layers[name] = operation
        return [name]

    def _hold_statistics(self, names: set[str], model: str) -> None:
        """A frozen BatchNormalization behaves as it does under `training=False`."""
        self.notes.append(
            f"`{model}` was called with `training=False`. Its BatchNormalizations are frozen "
            "to match, but any Dropout in it is active in training."
        )
        for name in names:
            if isinstance(self.layers.get(name), keras.layers.BatchNormalization):
                node = self.nodes[name]
                self.nodes[name] = node.changed(params=node.params | {"trainable": False})

    def _add(self, wanted: str, **keys: Any) -> str:
        name = free_name(re.sub(r"[^A-Za-z0-9_]", "_", wanted) or "layer", self.nodes)
        self.nodes[name] = Node(id=name, **keys)
        return name


_INPUT_NAMES = ("inputs", "sequences", "x", "query", "value", "key")


def _graph(model: keras.Model) -> keras.Model:
    if not isinstance(model, keras.Sequential):
        return model
    if model._functional is None:
        raise GraphbuilderError(
            f"`{model.name}` was saved before it knew its input's shape. Begin it with a "
            "`keras.Input`, and save it again."
        )
    return model._functional


def _drawn(output: str | _Refused) -> str:
    if isinstance(output, _Refused):
        raise output.error
    return output
