"""Questions about how a project's nodes are connected. They hold for faulty graphs too."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from heapq import heappop, heappush

from graphbuilder.project.schema import Node, Project


class Graph:
    def __init__(self, project: Project) -> None:
        self.nodes = {node.id: node for node in sorted(project.nodes, key=lambda node: node.id)}
        self.heads = sorted({head.node for head in project.heads} & self.nodes.keys())
        self.sources = {
            name: [source for source in node.inputs if source in self.nodes]
            for name, node in self.nodes.items()
        }
        self.consumers: dict[str, list[str]] = {name: [] for name in self.nodes}
        self._calls: dict[str, list[str]] = defaultdict(list)
        for name, sources in self.sources.items():
            self._calls[self.owner(name).id].append(name)
            for source in sources:
                self.consumers[source].append(name)

    def owner(self, name: str) -> Node:
        """The node whose layer `name` calls: itself, unless it shares.

        Where the sharing leads nowhere, the answer still has `shares` set.
        """
        node, seen = self.nodes[name], {name}
        while node.shares in self.nodes and node.shares not in seen:
            seen.add(node.shares)
            node = self.nodes[node.shares]
        return node

    def calls(self, name: str) -> list[str]:
        """Every node that calls the same layer as `name`, itself included."""
        return self._calls[self.owner(name).id]

    def upstream(self, names: Iterable[str]) -> set[str]:
        """`names` and everything that feeds them."""
        return reached(names, self.sources.__getitem__)

    def downstream(self, names: Iterable[str]) -> set[str]:
        """`names` and everything that is computed from them."""
        return reached(names, self.consumers.__getitem__)

    @cached_property
    def live(self) -> set[str]:
        """The nodes that belong to the model. While there is no head, all do."""
        return self.upstream(self.heads or self.nodes)

    @cached_property
    def order(self) -> list[str]:
        """Each node after its sources, whatever the file's order; none on or after a cycle.

        Live nodes go first, and owners before sharers, as a layer's first call fixes its weights.
        """
        unmet = {name: len(sources) for name, sources in self.sources.items()}
        ready: list[tuple[bool, bool, str]] = []

        def offer(name: str) -> None:
            if not unmet[name]:
                heappush(ready, (name not in self.live, bool(self.nodes[name].shares), name))

        for name in self.nodes:
            offer(name)
        order = []
        while ready:
            order.append(heappop(ready)[-1])
            for consumer in self.consumers[order[-1]]:
                unmet[consumer] -= 1
                offer(consumer)
        return order

    def cycles(self) -> list[list[str]]:
        """The nodes of each loop."""
        tangled = sorted(self.nodes.keys() - set(self.order))
        feeding = {name: self.upstream(self.sources[name]) for name in tangled}
        loops = {
            tuple(other for other in tangled if other in feeding[name] and name in feeding[other])
            for name in tangled
        }
        return [list(loop) for loop in sorted(loops) if loop]


def reached[Name](starts: Iterable[Name], following: Callable[[Name], Iterable[Name]]) -> set[Name]:
    """`starts`, and every name that `following` leads to from them."""
    pending = list(starts)
    found = set(pending)
    while pending:
        new = set(following(pending.pop())) - found
        found |= new
        pending.extend(new)
    return found


def overlapping(keys: dict[str, set[str]]) -> list[list[str]]:
    """The names in groups: two names that have a key in common are in the same group."""
    groups: list[list[str]] = []
    left = set(keys)

    def neighbours(name: str) -> list[str]:
        return [other for other in left if keys[other] & keys[name]]

    while left:
        group = reached([min(left)], neighbours)
        left -= group
        groups.append(sorted(group))
    return groups
