"""Made-up pairs of travel requests. The way back has the same words, so their order matters."""

import numpy as np
import pandas as pd

from graphbuilder.presets.league import TOWNS

ROWS = 4000
OPENINGS = ("", "", "one ticket", "a single", "next train", "I am going", "book me")
ROUTES = ("from {0} to {1}", "to {1} from {0}", "leaving {0} for {1}", "for {1} leaving {0}")
ENDINGS = ("", "", "please", "today", "tonight")


def make_rows() -> pd.DataFrame:
    random = np.random.default_rng(1825)
    return pd.DataFrame([_pair(random) for _ in range(ROWS)], columns=["first", "second", "same"])


def _pair(random: np.random.Generator) -> tuple[str, str, str]:
    start, end, other = random.permutation(TOWNS[:6])[:3]
    trips = [(start, end), (end, start), (start, other), (other, end)]
    second = random.choice(len(trips), p=[0.5, 0.25, 0.125, 0.125])
    return _request(trips[0], random), _request(trips[second], random), "no" if second else "yes"


def _request(trip: tuple[str, str], random: np.random.Generator) -> str:
    words = " ".join(random.choice(options) for options in (OPENINGS, ROUTES, ENDINGS))
    return words.format(*trip).strip()
