"""Made-up wheat fields. The rain that a sandy field needs would drown one of clay."""

import numpy as np
import pandas as pd

ROWS = 2500


def make_rows() -> pd.DataFrame:
    random = np.random.default_rng(1843)
    clay = random.uniform(5, 55, ROWS)
    nitrogen = random.uniform(40, 220, ROWS)
    drained = random.random(ROWS) < 0.4
    rain = random.uniform(150, 650, ROWS)
    warmth = random.normal(16, 2, ROWS)
    sunshine = random.normal(1100 - 0.4 * rain, 80)
    moisture = rain * (0.5 + clay / 50) - 20 * (warmth - 16)
    moisture = np.where(drained, np.minimum(moisture, 200 + 0.6 * moisture), moisture)
    thriving = np.exp(-(((moisture - 430) / 240) ** 2))
    tonnes = 2 + 10 * thriving * nitrogen / (nitrogen + 70) * sunshine / 950
    return pd.DataFrame(
        {
            "clay_percent": clay.round().astype(int),
            "nitrogen_kg": nitrogen.round().astype(int),
            "drained": np.where(drained, "yes", "no"),
            "rain_mm": rain.round().astype(int),
            "warmth_c": warmth.round(1),
            "sun_hours": sunshine.round().astype(int),
            "tonnes_per_ha": (tonnes + random.normal(0, 0.3, ROWS)).round(2),
        }
    )
