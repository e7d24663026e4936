"""A made-up league, in which each team has a hidden strength and the home team an edge."""

from itertools import product

import numpy as np
import pandas as pd

GAMES = 6000
TOWNS = ("Ashby", "Brookmere", "Calder", "Dunmoor", "Elmstead", "Fairhaven", "Glenrock", "Harwick")
CLUBS = ("Athletic", "Rovers", "United", "Wanderers")


def make_rows() -> pd.DataFrame:
    random = np.random.default_rng(1888)
    teams = np.array([f"{town} {club}" for town, club in product(TOWNS, CLUBS)])
    strength = random.normal(0, 7, len(teams))
    home = random.integers(len(teams), size=GAMES)
    away = (home + random.integers(1, len(teams), GAMES)) % len(teams)
    edge = (strength[home] - strength[away] + 3) / 2
    return pd.DataFrame(
        {
            "home_team": teams[home],
            "away_team": teams[away],
            "home_points": random.normal(75 + edge, 5).round().astype(int),
            "away_points": random.normal(75 - edge, 5).round().astype(int),
        }
    )
