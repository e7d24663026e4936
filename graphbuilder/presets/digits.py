"""Made-up handwriting: each digit is a few strokes, drawn a little differently every time."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from graphbuilder.presets.pen import arc, as_bytes, handwritten

ROWS, SIZE = 2500, 16
STROKES: tuple[list[ArrayLike], ...] = (
    [arc(0, 0, 0.45, 0.7)],
    [[(-0.25, -0.4), (0.05, -0.7), (0.05, 0.7)]],
    [arc(0, -0.35, 0.4, 0.35, 180, 390), [(0.35, -0.18), (-0.45, 0.7), (0.45, 0.7)]],
    [arc(0, -0.35, 0.4, 0.35, 210, 450), arc(0, 0.35, 0.45, 0.35, 270, 510)],
    [[(0.25, 0.7), (0.25, -0.7), (-0.5, 0.3), (0.5, 0.3)]],
    [[(0.4, -0.7), (-0.3, -0.7), (-0.3, -0.05)], arc(0, 0.28, 0.45, 0.42, 230, 510)],
    [arc(0.3, 0.3, 0.7, 1, 180, 270), arc(0, 0.32, 0.4, 0.38)],
    [[(-0.45, -0.7), (0.45, -0.7), (-0.15, 0.7)]],
    [arc(0, -0.37, 0.35, 0.33), arc(0, 0.33, 0.42, 0.37)],
    [arc(0, -0.32, 0.4, 0.38), arc(-0.3, -0.3, 0.7, 1, 0, 90)],
)


def make_arrays() -> dict[str, NDArray[Any]]:
    random = np.random.default_rng(1989)
    digits = random.integers(10, size=ROWS)
    images = np.array([handwritten(STROKES[digit], SIZE, random, 1.3) for digit in digits])
    return {"image": as_bytes(images + random.normal(0, 0.1, images.shape)), "digit": digits}
