"""Made-up photos of melons. A small one near the camera looks like a large one far away."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphbuilder.presets.pen import as_bytes, grid

ROWS, SIZE = 2000, 16
RINDS = np.array([(0.25, 0.6, 0.25), (0.9, 0.8, 0.3), (0.7, 0.8, 0.5)])
BENCH = np.array([0.25, 0.17, 0.12])


def make_arrays() -> dict[str, NDArray[Any]]:
    random = np.random.default_rng(1615)
    distance = random.uniform(40, 80, ROWS).round()
    seen_radius, stretch = random.uniform(0.36, 0.62, ROWS), random.uniform(1, 1.3, ROWS)
    days_stored = random.integers(0, 22, ROWS)
    litres = 4 / 3 * np.pi * stretch * (0.27 * distance * seen_radius) ** 3 / 1000
    kilograms = litres * (0.95 - 0.006 * days_stored) * random.lognormal(0, 0.04, ROWS)

    x, y = grid(SIZE)[..., None] - random.uniform(-0.18, 0.18, (2, 1, 1, ROWS))
    reach = np.moveaxis(np.hypot(x / stretch, y) / seen_radius, -1, 0)[..., None]
    covered = (0.5 + 4 * (1 - reach)).clip(0, 1)
    rind = random.choice(RINDS, ROWS)[:, None, None] * (1 - 0.25 * reach**2)
    photos = random.normal(covered * rind + (1 - covered) * BENCH, 0.03)
    return {
        "photo": as_bytes(photos),
        "distance_cm": distance.astype(int),
        "days_stored": days_stored,
        "weight_kg": kilograms.round(2),
    }
