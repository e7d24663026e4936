"""Made-up doodles of six things. Most have no label, as labels are dearer than pictures."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from graphbuilder.presets.pen import arc, as_bytes, handwritten

ROWS, SIZE, LABELLED = 2400, 16, 0.3
STROKES: dict[str, list[ArrayLike]] = {
    "house": [[(-0.6, 0.7), (-0.6, -0.1), (0, -0.7), (0.6, -0.1), (0.6, 0.7), (-0.6, 0.7)]],
    "fish": [arc(-0.2, 0, 0.55, 0.35), [(0.35, 0), (0.75, -0.4), (0.75, 0.4), (0.35, 0)]],
    "moon": [arc(0.2, 0, 0.75, 0.7, 80, 280), arc(0.35, 0, 0.35, 0.68, 90, 270)],
    "tree": [arc(0, -0.3, 0.5, 0.42), [(0, 0.1), (0, 0.75)]],
    "umbrella": [arc(0, 0, 0.7, 0.65, 180, 360), [(-0.7, 0), (0.7, 0)], [(0, 0), (0, 0.75)]],
    "cup": [[(-0.6, -0.5), (-0.5, 0.6), (0.2, 0.6), (0.3, -0.5)], arc(0.3, 0, 0.4, 0.3, -90, 90)],
}


def make_arrays() -> dict[str, NDArray[Any]]:
    random = np.random.default_rng(1937)
    things = random.choice(list(STROKES), ROWS)
    return {
        "doodle": as_bytes([handwritten(STROKES[thing], SIZE, random) for thing in things]),
        "thing": np.where(random.random(ROWS) < LABELLED, things, ""),
    }
