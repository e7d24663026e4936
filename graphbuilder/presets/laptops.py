"""A made-up survey. Each shopper saw two laptops, and chose the one that appealed more."""

import numpy as np
import pandas as pd

ROWS = 3000


def make_rows() -> pd.DataFrame:
    random = np.random.default_rng(1981)
    left, right = _laptops(random), _laptops(random)
    chose_left = _appeal(left) - _appeal(right) + random.logistic(size=ROWS) > 0
    shown = left.add_prefix("left_").join(right.add_prefix("right_"))
    return shown.assign(chosen=np.where(chose_left, "left", "right"))


def _laptops(random: np.random.Generator) -> pd.DataFrame:
    screen = random.integers(11, 18, ROWS)
    memory = random.choice([8, 16, 32], ROWS)
    return pd.DataFrame(
        {
            "price": (random.uniform(350, 1200, ROWS) + 15 * memory).round(-1).astype(int),
            "screen_in": screen,
            "memory_gb": memory,
            "battery_h": random.integers(4, 21, ROWS),
        }
    )


def _appeal(laptops: pd.DataFrame) -> pd.Series[float]:
    worth = 2 * np.log2(laptops.memory_gb) + 4 * np.log(laptops.battery_h)
    return -laptops.price / 140 - 0.6 * (laptops.screen_in - 14) ** 2 + worth
