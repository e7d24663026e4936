"""Made-up photos of tiles at the end of a kiln. A flaw is small, and may be anywhere."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphbuilder.presets.pen import Floats, arc, as_bytes, grid, ink

ROWS, SIZE = 1600, 16
FLAWS = ("sound", "crack", "blister", "pinholes")


def make_arrays() -> dict[str, NDArray[Any]]:
    random = np.random.default_rng(2015)
    flaws = random.choice(FLAWS, ROWS)
    photos = [_glaze(random) - random.uniform(0.3, 0.5) * _marks(flaw, random) for flaw in flaws]
    return {"photo": as_bytes(photos), "flaw": flaws}


def _glaze(random: np.random.Generator) -> Floats:
    lighting = np.tensordot(random.normal(0, 0.06, 2), grid(SIZE), 1)
    return random.normal(random.uniform(0.6, 0.8) + lighting, 0.05)


def _marks(flaw: str, random: np.random.Generator) -> Floats:
    x, y = random.uniform(-0.5, 0.5, 2)
    if flaw == "crack":
        angles = random.uniform(0, np.pi) + random.normal(0, 0.5, 5)
        path = 0.25 * np.column_stack([np.cos(angles), np.sin(angles)]).cumsum(axis=0)
        return ink(path - path.mean(axis=0) + (x, y), SIZE, 1)
    if flaw == "blister":
        return ink(arc(x, y, *random.uniform(0.2, 0.35, 2)), SIZE, 1)
    if flaw == "pinholes":
        spots = random.uniform(-0.85, 0.85, (random.integers(3, 7), 2))
        return np.stack([ink([spot, spot], SIZE, 1.6) for spot in spots]).max(axis=0)
    return np.zeros((SIZE, SIZE))
