"""Made-up days of a home's electricity use, in 48 half-hours that four hidden habits explain."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

ROWS = 2500


def make_arrays() -> dict[str, NDArray[Any]]:
    random = np.random.default_rng(1882)
    hours = np.arange(48) / 2
    rising, supper = random.uniform(5.5, 9.5, (ROWS, 1)), random.uniform(17, 21, (ROWS, 1))
    household, at_home = random.uniform(0.6, 2, (ROWS, 1)), random.random((ROWS, 1))
    morning = np.exp(-(((hours - rising) / 1.2) ** 2))
    daytime = np.exp(-(((hours - 13) / 3.5) ** 2))
    evening = np.exp(-(((hours - supper) / 1.8) ** 2))
    kilowatts = household * (0.15 + 0.8 * morning + 0.6 * at_home * daytime + 1.2 * evening)
    readings = kilowatts * random.lognormal(0, 0.06, kilowatts.shape)
    return {"kilowatts": readings.round(2).astype(np.float32)}
