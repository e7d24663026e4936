"""Asking Keras for shapes and counts without paying for the weights."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import keras


def weightless[Answer](work: Callable[[], Answer]) -> Answer:
    """Run `work` with layers that know their weights' shapes, but never allocate them.

    Keras lists such weights per thread, and would allocate them all at its next real call.
    So they get a thread that ends here.
    """

    def scoped() -> Answer:
        with keras.StatelessScope(initialize_variables=False):
            return work()

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(scoped).result()
