"""Made-up flats to let. Each street has its own hidden price level, and its own traffic noise."""

from itertools import product

import numpy as np
import pandas as pd

ROWS = 4000
NAMES = (
    *("Alder", "Barley", "Canal", "Dock", "Ferry", "Foundry", "Granary", "Heron", "Kiln", "Linden"),
    *(
        "Market",
        "Mill",
        "Orchard",
        "Pottery",
        "Quarry",
        "Rope",
        "Station",
        "Tannery",
        "Well",
        "Yew",
    ),
)
WAYS = ("Street", "Lane", "Road", "Row", "Close", "Walk")


def make_rows() -> pd.DataFrame:
    random = np.random.default_rng(1919)
    streets = np.array([f"{name} {way}" for name, way in product(NAMES, WAYS)])
    level, noise = random.lognormal(0, 0.3, len(streets)), random.random(len(streets))
    street = random.integers(len(streets), size=ROWS)
    area = random.lognormal(4.1, 0.3, ROWS)
    floor = random.integers(0, 7, ROWS)
    built = random.integers(1900, 2021, ROWS)
    comfort = (1 - 0.3 * noise[street] / (1 + floor)) * (1 + ((built - 1965) / 130) ** 2)
    rent = 35 * area**0.8 * level[street] * comfort * random.lognormal(0, 0.05, ROWS)
    return pd.DataFrame(
        {
            "street": streets[street],
            "area_m2": area.round().astype(int),
            "floor": floor,
            "built": built,
            "rent": rent.round(-1).astype(int),
        }
    )
