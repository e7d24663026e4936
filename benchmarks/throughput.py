"""How many matrix operations an epoch needs, and how many this machine can do in a second."""

from timeit import repeat

import numpy as np
import tensorflow as tf

from graphbuilder.data.split import TRAIN, VALIDATION
from graphbuilder.network.plan import Plan
from graphbuilder.training.xla import operations

SIDE = 2048


def machine_throughput() -> float:
    """The best that NumPy or TensorFlow reaches on large square matrices of float32."""
    square = np.random.default_rng(0).random((SIDE, SIDE), "float32")
    tensor = tf.constant(square)
    products = (lambda: square @ square, lambda: tensor @ tensor)
    return 2 * SIDE**3 / min(min(repeat(product, number=1, repeat=10)) for product in products)


def epoch_operations(plan: Plan) -> float:
    answering, learning = operations(plan, plan.build())
    training, validation = ((plan.dataset.parts == part).sum() for part in (TRAIN, VALIDATION))
    return float(learning) * training + float(answering) * validation
