"""Collecting faults, so that a check can go on and report them all."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from graphbuilder.errors import GraphbuilderError


class Faults:
    def __init__(self) -> None:
        self.by_node: dict[str | None, list[str]] = defaultdict(list)

    def add(self, node: str | None, *messages: str) -> None:
        self.by_node[node] += [m for m in messages if m not in self.by_node[node]]

    def on(self, node: str | None) -> list[str]:
        return self.by_node.get(node, [])

    @contextmanager
    def blaming(self, node: str | None, preface: str = "") -> Iterator[None]:
        """Record an error raised within, and carry on after the block."""
        try:
            yield
        except GraphbuilderError as error:
            self.add(node, preface + str(error))
