"""Calling Graphviz, which runs inside this process."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

import pygraphviz

from graphbuilder.network.silence import silence

POINTS_PER_INCH = 72
_in_use = Lock()


@contextmanager
def using_graphviz() -> Iterator[None]:
    """It keeps global state, so the app's threads take turns."""
    # The wheel's Fontconfig complains about the system's.
    with _in_use, silence():
        yield


def new_graph(**options: object) -> pygraphviz.AGraph:
    return pygraphviz.AGraph(directed=True, strict=False, **options)
