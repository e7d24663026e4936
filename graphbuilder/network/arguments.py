"""A layer's arguments, with the blanks filled from the data: shapes, table sizes and units."""

from dataclasses import dataclass
from math import prod

from graphbuilder.data.dataset import Dataset
from graphbuilder.errors import GraphbuilderError
from graphbuilder.network import remedies
from graphbuilder.network.calls import Arguments
from graphbuilder.network.encodings import Encoding, Ids, Raw
from graphbuilder.network.flow import KEEPING, layer_type, origins, readers
from graphbuilder.network.heads import AnyTarget
from graphbuilder.network.layers import DENSE, EMBEDDING, INPUT, LAYERS
from graphbuilder.network.setting import LARGEST
from graphbuilder.network.splicing import places_fed
from graphbuilder.network.verdict import MendableError, Shape
from graphbuilder.network.words import Words
from graphbuilder.project.graph import Graph, reached
from graphbuilder.project.schema import UNWIRED, Head


class WaitingError(Exception):
    """The answer depends on a fault that is reported elsewhere."""


@dataclass
class Blanks:
    graph: Graph
    heads: dict[str, Head]
    has_data: bool
    dataset: Dataset | None
    encodings: dict[str, Encoding]
    targets: dict[str, AnyTarget]
    shapes: dict[str, Shape]

    def filled(self, name: str) -> Arguments:
        owner = self.graph.owner(name)
        kind = LAYERS[str(owner.type)]
        arguments: Arguments = {key: v for key, v in owner.params.items() if v is not None}
        if kind is INPUT and self.has_data:
            encoding = self._encoding(name)
            return {"shape": encoding.shape, "dtype": encoding.dtype}
        if kind is EMBEDDING and self.has_data:
            arguments["input_dim"] = self._table_size(name, arguments.get("input_dim"))
        if kind is DENSE and "units" not in arguments and (units := self._units(name)):
            arguments["units"] = units
        if kind.width and kind.width not in arguments and (width := self._shortcut_width(name)):
            arguments[kind.width] = width
        for setting in kind.settings:
            if setting.required and setting.name not in arguments:
                from_data = kind in (INPUT, DENSE) or setting.name == "input_dim"
                why = (
                    ""
                    if self.has_data or not from_data
                    else " With no data, the graph must state it."
                )
                raise GraphbuilderError(f"`{owner.id}` needs `{setting.name}`.{why}")
        return arguments

    def _encoding(self, name: str) -> Encoding:
        if name not in self.encodings:
            raise WaitingError
        return self.encodings[name]

    def _units(self, name: str) -> int | None:
        head = next((self.heads[n] for n in self.graph.calls(name) if n in self.heads), None)
        if head is None or not self.has_data:
            return None
        if head.reconstructs:
            return prod(self._encoding(head.reconstructs).shape)
        if head.node not in self.targets:
            raise WaitingError
        return self.targets[head.node].shape[-1]

    def _shortcut_width(self, name: str) -> int | None:
        """In a residual block, a branch must end as wide as the shortcut that it is added to."""
        after = reached([name], self._keeping_width)
        above = self.graph.upstream([name]) - {name}
        for merge in sorted({c for node in after for c in self.graph.consumers[node]}):
            is_alike = (merge in self.graph.live) == (name in self.graph.live)
            if is_alike and self.graph.owner(merge).type == "Add":
                for shortcut in sorted(above.intersection(self.graph.sources[merge])):
                    if shortcut not in self.shapes:
                        raise WaitingError
                    return self.shapes[shortcut][-1]
                if UNWIRED in self.graph.nodes[merge].inputs or not self.graph.sources[merge][1:]:
                    raise WaitingError
        return None

    def _keeping_width(self, name: str) -> list[str]:
        kinds = {c: layer_type(self.graph, c) for c in self.graph.consumers[name]}
        return [c for c, kind in kinds.items() if kind and kind.keeps_shape]

    def _table_size(self, name: str, stated: int | None) -> int:
        live = self.graph.live
        calls = [call for call in self.graph.calls(name) if (call in live) == (name in live)]
        needs = {
            origin: self._ids_in(origin)
            for call in calls
            for origin in self.id_origins(call)
            if origin in self.encodings
        }
        if not needs:
            raise WaitingError
        origin = max(needs, key=needs.__getitem__)
        if stated is not None and stated < needs[origin]:
            raise MendableError(
                f"`{self.graph.owner(name).id}` has `input_dim` {stated:,}, but `{origin}` gives "
                f"{needs[origin]:,} different ids. Raise `input_dim`, or leave it empty to fit.",
                remedies.setting("Fit `input_dim` to the data", name, "input_dim", None),
            )
        return stated or needs[origin]

    def _ids_in(self, name: str) -> int:
        encoding = self.encodings[name]
        if isinstance(encoding, Raw) and self.dataset:
            largest = max(self.dataset.table[column].values.max() for column in encoding.columns)
            return min(max(int(largest), 0) + 1, LARGEST)
        return encoding.size if isinstance(encoding, Ids | Words) else 0

    def id_origins(self, embedding: str) -> list[str]:
        sources = self.graph.sources[embedding]
        return sorted({origin for source in sources for origin in origins(self.graph, source)})

    def check_ids_reach(self, embedding: str) -> None:
        """Keras would round any numbers to ids, and say nothing."""
        for origin in self.id_origins(embedding):
            if layer_type(self.graph, origin) is not INPUT:
                raise GraphbuilderError(
                    f"`{embedding}` looks up ids, but `{origin}` gives computed numbers. "
                    "Wire an Input into it."
                )
            if origin in self.encodings and self.encodings[origin].dtype != "int32":
                raise MendableError(
                    f"`{embedding}` looks up ids, but `{origin}` gives scaled numbers. Set the "
                    f"encoding of `{origin}` to `ids` or `text`, or use a Dense instead.",
                    remedies.encoding(origin, "ids") if self._holds_names(origin) else None,
                )

    def _only_looks_up(self, name: str) -> bool:
        layer = layer_type(self.graph, name)
        onward = {layer_type(self.graph, r) is EMBEDDING for r in readers(self.graph, name)}
        return layer is not None and layer.does == "moves" and onward == {True}

    def _holds_names(self, name: str) -> bool:
        columns = self.graph.nodes[name].columns
        table = self.dataset.table if self.dataset else None
        return table is not None and all(table[c].kind == "category" for c in columns)

    def check_ids_are_looked_up(self, name: str) -> None:
        """Ids only number the names, so arithmetic on them learns from an accident."""
        if not isinstance(self.encodings.get(name), Ids | Words):
            return
        for reader in sorted(readers(self.graph, name)):
            if layer_type(self.graph, reader) not in (EMBEDDING, None):
                places = [
                    (target, at)
                    for target, at in places_fed(self.graph, [name])
                    if layer_type(self.graph, target) is not EMBEDDING
                    and not self._only_looks_up(target)
                ]
                raise MendableError(
                    f"`{name}` gives ids, which `{reader}` would take for amounts. Put an "
                    f"Embedding after `{name}`, or choose another encoding.",
                    remedies.inserting(EMBEDDING.name, places),
                )

    def check_pixels_are_scaled_once(self, name: str) -> None:
        encoding = self.encodings.get(name)
        if not isinstance(encoding, Raw) or encoding.brightest != 255:
            return
        for reader in sorted(readers(self.graph, name, KEEPING)):
            scale = self.graph.owner(reader).params.get("scale")
            if isinstance(scale, float) and 0 < scale < 0.01:
                raise MendableError(
                    f"`{name}` gives pixels from 0 to 1, which `{reader}` would scale down again. "
                    f"Set the encoding of `{name}` to `raw`.",
                    remedies.encoding(name, "raw"),
                )
