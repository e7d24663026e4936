"""Loading Keras, which takes seconds, and so happens only when some work needs it."""

import os
import platform
import sys

from graphbuilder.errors import GraphbuilderError
from graphbuilder.network.silence import silence
from graphbuilder.project.schema import MOST_NODES

SETTINGS = {
    "TF_CPP_MIN_LOG_LEVEL": "3",
    # TensorFlow would otherwise take all of a GPU's memory at once.
    "TF_FORCE_GPU_ALLOW_GROWTH": "true",
    # oneDNN's convolutions are over twice as fast, but are the default on the newest CPUs only.
    **({"TF_ENABLE_ONEDNN_OPTS": "1"} if platform.machine() in ("x86_64", "AMD64") else {}),
}


def load_keras() -> None:
    """Call this before importing pandas: on macOS, the other order can hang TensorFlow."""
    if (backend := os.environ.setdefault("KERAS_BACKEND", "tensorflow")) == "tensorflow":
        for name, value in SETTINGS.items():
            os.environ.setdefault(name, value)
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
