"""Loading Keras, which takes seconds, and so happens only when some work needs it."""

import os
import sys

from graphbuilder.errors import GraphbuilderError
from graphbuilder.network.silence import silence
from graphbuilder.project.schema import MOST_NODES


def load_keras() -> None:
    """Call this before importing pandas: on macOS, the other order can hang TensorFlow."""
    if (backend := os.environ.setdefault("KERAS_BACKEND", "tensorflow")) == "tensorflow":
        os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
        # TensorFlow announces itself before it has read its log level.
        with silence():
            import keras
        backend = keras.backend.backend()
    # Keras walks a graph by recursion.
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 1000 + 4 * MOST_NODES))
    if backend != "tensorflow":
        raise GraphbuilderError(
            f"Keras is set to its `{backend}` backend, but graphbuilder trains on TensorFlow. "
            "Set the environment variable KERAS_BACKEND to `tensorflow`."
        )
