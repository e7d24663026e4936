"""Made-up meal deliveries. Only the total is timed: the kitchen's minutes plus the road's."""

import numpy as np
import pandas as pd

ROWS = 2500
MINUTES_PER_DISH = {"salad": 1.5, "noodles": 2.5, "pizza": 3.5, "grill": 5}
MINUTES_PER_KM = {"bicycle": 4, "scooter": 2.6, "car": 2}


def make_rows() -> pd.DataFrame:
    random = np.random.default_rng(1889)
    orders = pd.DataFrame(
        {
            "menu": random.choice(list(MINUTES_PER_DISH), ROWS),
            "dishes": 1 + random.poisson(2, ROWS),
            "orders_ahead": random.poisson(4, ROWS),
            "cooks": random.integers(1, 5, ROWS),
            "distance_km": (0.3 + random.gamma(3, 1.1, ROWS)).round(1),
            "vehicle": random.choice(list(MINUTES_PER_KM), ROWS),
            "traffic": random.choice(["light", "heavy"], ROWS, p=[0.65, 0.35]),
        }
    )
    work = orders.dishes * orders.menu.map(MINUTES_PER_DISH) + 3 * orders.orders_ahead
    jammed = (orders.traffic == "heavy") & (orders.vehicle == "car")
    road = orders.distance_km * orders.vehicle.map(MINUTES_PER_KM) * np.where(jammed, 2.4, 1)
    minutes = 8 + work / orders.cooks + road + random.gamma(2, 1.2, ROWS)
    return orders.assign(minutes=minutes.round().astype(int))
