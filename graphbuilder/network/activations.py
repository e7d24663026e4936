"""The activations on offer, and the range of values that each can give."""

from math import inf

ACTIVATIONS: dict[str, tuple[float, float]] = {
    "linear": (-inf, inf),
    "relu": (0, inf),
    "sigmoid": (0, 1),
    "softmax": (0, 1),
    "tanh": (-1, 1),
    "gelu": (-0.17, inf),
    "silu": (-0.28, inf),
    "swish": (-0.28, inf),
    "mish": (-0.31, inf),
    "elu": (-1, inf),
    "selu": (-1.76, inf),
    "leaky_relu": (-inf, inf),
    "relu6": (0, 6),
    "softplus": (0, inf),
    "softsign": (-1, 1),
    "exponential": (0, inf),
    "hard_sigmoid": (0, 1),
    "hard_tanh": (-1, 1),
    "hard_silu": (-0.375, inf),
    "hard_swish": (-0.375, inf),
    "celu": (-1, inf),
    "log_sigmoid": (-inf, 0),
    "log_softmax": (-inf, 0),
}
RANGES = ACTIVATIONS | {"absolute": (0, inf)}
"""Also of the layers that amount to an activation."""
