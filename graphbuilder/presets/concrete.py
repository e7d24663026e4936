"""Made-up concrete samples. Strength grows with age, and falls steeply as water dilutes cement."""

import numpy as np
import pandas as pd

ROWS = 2000


def make_rows() -> pd.DataFrame:
    random = np.random.default_rng(1824)
    cement = random.uniform(220, 480, ROWS)
    ash = random.uniform(0, 140, ROWS) * (random.random(ROWS) < 0.6)
    water = random.uniform(140, 220, ROWS)
    days = random.choice([3, 7, 14, 28, 56, 90], ROWS)
    curing = random.choice(["air", "wet"], ROWS)
    binder = cement + ash * days / (days + 40)
    maturity = days / (4 + 0.85 * days) * np.where((curing == "air") & (days > 7), 0.8, 1)
    strength = 110 / 8 ** (water / binder) * maturity * random.lognormal(0, 0.06, ROWS)
    return pd.DataFrame(
        {
            "cement_kg": cement.round().astype(int),
            "fly_ash_kg": ash.round().astype(int),
            "water_kg": water.round().astype(int),
            "age_days": days,
            "curing": curing,
            "strength_mpa": strength.round(1),
        }
    )
