"""Made-up film ratings. A viewer likes a film as far as their hidden tastes match its traits."""

from itertools import product

import numpy as np
import pandas as pd

RATINGS, VIEWERS, TRAITS = 9000, 150, 3
OPENINGS = ("Last", "Silent", "Paper", "Crooked", "Winter", "Hollow", "Copper", "Distant")
ENDINGS = ("Harbour", "Orchard", "Signal", "Parade", "Lantern", "Border", "Engine", "Tide")
SEQUELS = ("", " II")
GENRES = ("comedy", "drama", "thriller", "western")
AGES = ("under 30", "30 to 55", "over 55")


def make_rows() -> pd.DataFrame:
    random = np.random.default_rng(1895)
    titles = np.array([f"{a} {b}{part}" for a, b, part in product(OPENINGS, ENDINGS, SEQUELS)])
    genre = random.integers(len(GENRES), size=len(titles))
    age = random.integers(len(AGES), size=VIEWERS)
    traits = random.normal(random.normal(0, 0.6, (len(GENRES), TRAITS))[genre], 0.8)
    tastes = random.normal(random.normal(0, 0.6, (len(AGES), TRAITS))[age], 0.8)
    pairs = random.choice(VIEWERS * len(titles), RATINGS, replace=False)
    viewer, film = np.divmod(pairs, len(titles))
    stars = random.normal(3.2 + 0.7 * (tastes[viewer] * traits[film]).sum(axis=1), 0.35)
    return pd.DataFrame(
        {
            "viewer": [f"viewer_{number + 1}" for number in viewer],
            "age_group": np.array(AGES)[age[viewer]],
            "film": titles[film],
            "genre": np.array(GENRES)[genre[film]],
            "stars": stars.round().clip(1, 5).astype(int),
        }
    )
