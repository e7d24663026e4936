"""Collecting faults, so that a check can go on and report them all."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from graphbuilder.errors import GraphbuilderError
from graphbuilder.network.verdict import MendableError, Problem, Remedy


class Faults:
    def __init__(self) -> None:
        self.by_node: dict[str | None, list[Problem]] = defaultdict(list)

    def add(self, node: str | None, *messages: str, remedy: Remedy | None = None) -> None:
        known = {problem.message for problem in self.on(node)}
        self.by_node[node] += [Problem(node, m, remedy) for m in messages if m not in known]

    def on(self, node: str | None) -> list[Problem]:
        return self.by_node.get(node, [])

    @contextmanager
    def blaming(
        self, node: str | None, remedy: Callable[[], Remedy | None] = lambda: None
    ) -> Iterator[None]:
        """Record an error raised within, and carry on after the block.

        `remedy` is asked for one if the error brings none.
        """
        try:
            yield
        except GraphbuilderError as error:
            own = error.remedy if isinstance(error, MendableError) else None
            self.add(node, str(error), remedy=own or remedy())
