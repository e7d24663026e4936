"""Made-up trips with one change. The connection is missed if the delay eats up the layover."""

import numpy as np
import pandas as pd

ROWS = 3000
WEATHER_MINUTES = {"clear": 0, "rain": 8, "fog": 25, "snow": 45}


def make_rows() -> pd.DataFrame:
    random = np.random.default_rng(1903)
    trips = pd.DataFrame(
        {
            "weather": random.choice(list(WEATHER_MINUTES), ROWS, p=[0.5, 0.25, 0.15, 0.1]),
            "hour": random.integers(6, 23, ROWS),
            "planes_queued": random.poisson(5, ROWS),
            "inbound_late": random.exponential(25, ROWS).round().astype(int),
            "layover": 5 * random.integers(7, 22, ROWS),
            "terminal": random.choice(["same", "other"], ROWS),
        }
    )
    held = trips.weather.map(WEATHER_MINUTES) * (0.4 + trips.planes_queued / 8)
    inherited = (trips.inbound_late - 15).clip(lower=0)
    delay = (held + inherited + 0.8 * (trips.hour - 6) + random.normal(0, 6, ROWS)).round()
    walk = random.normal(np.where(trips.terminal == "same", 20, 40), 4)
    missed = np.where(delay + walk > trips.layover, "yes", "no")
    return trips.assign(delay=delay.astype(int), missed=missed)
