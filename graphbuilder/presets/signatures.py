"""Made-up pairs of scribbled signatures. No writer is in two rows, so none can be memorised."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphbuilder.presets.pen import as_bytes, handwritten

ROWS, SIZE, TURNS, SHAKE = 3000, 16, 6, 0.6


def make_arrays() -> dict[str, NDArray[Any]]:
    random = np.random.default_rng(1993)
    own, other = random.uniform(-0.8, 0.8, (2, ROWS, TURNS, 2))
    genuine = random.random(ROWS) < 0.5
    signed = np.where(genuine[:, None, None], own, other)
    return {
        "on_file": as_bytes([handwritten([path], SIZE, random, SHAKE) for path in own]),
        "on_cheque": as_bytes([handwritten([path], SIZE, random, SHAKE) for path in signed]),
        "genuine": np.where(genuine, "yes", "no"),
    }
