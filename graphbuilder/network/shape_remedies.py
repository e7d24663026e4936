"""The remedies for shapes that do not fit. They read the shapes that Keras has given so far."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from math import prod

from graphbuilder.errors import counted
from graphbuilder.network import remedies
from graphbuilder.network.drawing import Place
from graphbuilder.network.flow import layer_type, serves_only
from graphbuilder.network.layers import DENSE
from graphbuilder.network.verdict import Remedy, Shape
from graphbuilder.project.edits import set_param
from graphbuilder.project.graph import Graph
from graphbuilder.project.schema import Project


@dataclass(frozen=True)
class ShapeRemedies:
    graph: Graph
    shapes: Mapping[str, Shape]
    """Of one row, for each node that is built."""

    def for_layer(self, name: str) -> Remedy | None:
        """For a layer that refuses its inputs."""
        layer, sources = layer_type(self.graph, name), self.graph.sources[name]
        if layer is None or not sources:
            return None
        shapes = [self.shapes[source] for source in sources]
        if layer.axes and len(sources) == 1:
            return self._for_axes(name, layer.axes, shapes[0])
        if layer.family != "Merge":
            return None
        if len({shape[:-1] for shape in shapes}) > 1:
            deep = [(name, at) for at, shape in enumerate(shapes) if len(shape) > 1]
            is_for_vectors = layer.does == "moves" or len(deep) < len(shapes)
            return self._flattening(deep) if is_for_vectors else None
        return self._matching(sources) if layer.does != "moves" else None

    def for_head(self, name: str, wanted: Shape) -> Remedy | None:
        found = self.shapes[name]
        if len(found) > len(wanted) == 1:
            first = self._first_dense(name)
            if first is None and None not in found and prod(filter(None, found)) == wanted[0]:
                return remedies.appending("Flatten", name)
            return self._flattening([(first, 0)]) if first else None
        if found[:-1] != wanted[:-1] or found == wanted or not (width := wanted[-1]):
            return None
        maker = self._maker(name)
        if maker is None or not serves_only(self.graph, maker[0], name):
            return remedies.appending(DENSE.name, name, units=width, activation=None)
        return remedies.setting(f"Give it {counted(width, 'unit')}", *maker, width)

    def _for_axes(self, name: str, axes: int, shape: Shape) -> Remedy | None:
        source = self.graph.sources[name][0]
        if axes == 1 < len(shape):
            return self._flattening([(name, 0)])
        if (axes, len(shape)) == (2, 1) and self._is_recurrent(source):
            return remedies.setting("Return sequences", source, "return_sequences", True)
        if len(shape) == axes - 1 and None not in shape:
            return remedies.inserting("Reshape", [(name, 0)], target_shape=[*shape, 1])
        return None

    def _flattening(self, places: list[Place]) -> Remedy | None:
        sources = [self.graph.sources[name][at] for name, at in places]
        only = sources[0] if len(sources) == 1 else None
        if only and self._is_recurrent(only) and len(self.graph.consumers[only]) == 1:
            return remedies.setting("Return the last step", only, "return_sequences", None)
        shapes = [self.shapes[source] for source in sources]
        if not any(None in shape for shape in shapes):
            return remedies.inserting("Flatten", places)
        axes = {len(shape) - 1 for shape in shapes}
        if axes in ({1}, {2}):
            return remedies.inserting(f"GlobalAveragePooling{axes.pop()}D", places)
        return None

    def _matching(self, sources: list[str]) -> Remedy | None:
        """Give all inputs the width of one that cannot change, or else of the first."""
        makers = {source: self._maker(source) for source in sources}
        # To change a layer that also feeds another of the inputs would change both, and a
        # head's width is its target's.
        for source, maker in makers.items():
            others = self.graph.upstream(set(sources) - {source})
            calls = self.graph.calls(maker[0]) if maker else []
            is_aimed = any(head in self.graph.heads for head in (source, *calls))
            if is_aimed or not others.isdisjoint(calls):
                makers[source] = None
        fixed = [source for source, maker in makers.items() if maker is None] or sources[:1]
        widths = {self.shapes[source][-1] for source in fixed}
        if len(widths) > 1 or not (width := widths.pop()):
            return None
        odd = [m for source, m in makers.items() if m and self.shapes[source][-1] != width]
        edit = partial(_set_widths, makers=odd, width=width)
        return Remedy(f"Match the widths at {width:,}", edit) if odd else None

    def _maker(self, name: str) -> tuple[str, str] | None:
        """The node and the argument that set the width of `name`."""
        width = self.shapes[name][-1]
        while (layer := layer_type(self.graph, name)) and self.shapes[name][-1] == width:
            if layer.width:
                is_stated = self.graph.owner(name).params.get(layer.width) == width
                return (name, layer.width) if is_stated else None
            if len(self.graph.sources[name]) != 1:
                break
            name = self.graph.sources[name][0]
        return None

    def _first_dense(self, name: str) -> str | None:
        """Where the stack of Dense layers begins that ends in `name`."""
        first, axes = None, self.shapes[name][:-1]
        while (layer := layer_type(self.graph, name)) and self.shapes[name][:-1] == axes:
            if not (layer is DENSE or (layer.keeps_shape and not layer.axes)):
                break
            first, name = name if layer is DENSE else first, self.graph.sources[name][0]
        return first

    def _is_recurrent(self, name: str) -> bool:
        layer = layer_type(self.graph, name)
        return layer is not None and layer.setting("return_sequences") is not None


def _set_widths(project: Project, makers: list[tuple[str, str]], width: int) -> Project:
    for name, param in makers:
        project = set_param(project, name, param, width)
    return project
