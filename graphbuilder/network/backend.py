"""Loading Keras, which takes seconds, and so happens only when some work needs it."""

import os

from graphbuilder.errors import GraphbuilderError
from graphbuilder.network.silence import silence


def load_keras() -> None:
    """Call this before importing pandas: on macOS, the other order can hang TensorFlow."""
    os.environ.setdefault("KERAS_BACKEND", "tensorflow")
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    # TensorFlow announces itself before it has read its log level.
    with silence():
        import keras

    if keras.backend.backend() != "tensorflow":
        raise GraphbuilderError(
            f"Keras is set to its `{keras.backend.backend()}` backend, but graphbuilder trains "
            "on TensorFlow. Set the environment variable KERAS_BACKEND to `tensorflow`."
        )
