"""A made-up ship's passenger list. Some ages are missing, as in real ones."""

import numpy as np
import pandas as pd

ROWS = 2000


def make_rows() -> pd.DataFrame:
    random = np.random.default_rng(1912)
    deck = random.choice(3, ROWS, p=[0.25, 0.25, 0.5])
    female = random.random(ROWS) < 0.4
    child = random.random(ROWS) < np.array([0.06, 0.14, 0.22])[deck]
    adult_age = random.normal(np.array([48, 36, 27])[deck], 7).clip(18, 80)
    age = np.where(child, random.uniform(1, 15, ROWS), adult_age)
    parents = np.where(child, random.integers(1, 3, ROWS), random.random(ROWS) < 0.05)
    siblings = random.poisson(np.where(child, 1.6, 0.3))
    fare = np.array([80, 24, 10])[deck] * np.where(child, 0.6, 1) * random.lognormal(0, 0.25, ROWS)
    luck = 0.1 + 3.6 * female + 2.2 * child - 1.4 * deck - 0.35 * siblings
    survived = luck + random.logistic(size=ROWS) > 0
    return pd.DataFrame(
        {
            "ticket_class": np.array(["first", "second", "third"])[deck],
            "sex": np.where(female, "female", "male"),
            "siblings": siblings,
            "parents": parents,
            "fare": fare.round(2),
            "age": pd.Series(age.round()).mask(random.random(ROWS) < 0.15).astype("Int64"),
            "survived": np.where(survived, "yes", "no"),
        }
    )
