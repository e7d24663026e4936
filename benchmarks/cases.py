"""The built-in cases. Each makes up its own data, from a seed."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from graphbuilder.network.plan import Plan
from graphbuilder.network.planning import make_plan
from graphbuilder.presets import find_preset
from graphbuilder.project.files import load_project

FOLDER = Path(__file__).parent
GAMES, TEAMS = 50_000, 330


def games() -> pd.DataFrame:
    """About as many games and teams as international football has had. Some teams play seldom."""
    random = np.random.default_rng(0)
    keenness = random.exponential(size=TEAMS)
    home, away = random.choice(TEAMS, (2, GAMES), p=keenness / keenness.sum())
    neutral = random.random(GAMES) < 0.25
    strength = random.normal(0, 0.4, TEAMS)
    edge = strength[home] - strength[away] + 0.2 * ~neutral
    return pd.DataFrame(
        {
            "home_team": [f"team {number}" for number in home],
            "away_team": [f"team {number}" for number in away],
            "neutral": neutral,
            "home_goals": random.poisson(1.3 * np.exp(edge)),
            "away_goals": random.poisson(1.3 * np.exp(-edge)),
        }
    )


def preset(name: str) -> Plan:
    with TemporaryDirectory() as folder:
        return make_plan(load_project(find_preset(name).write(Path(folder))))


CASES: dict[str, Callable[[], Plan]] = {
    "league": lambda: make_plan(load_project(FOLDER / "league.json"), games()),
    "classifier": lambda: make_plan(load_project(FOLDER / "classifier.json")),
    "catalogue": lambda: make_plan(load_project(FOLDER / "catalogue.json")),
    **{name: partial(preset, name) for name in ("passengers", "tickets", "tiles")},
}


def find_plan(case: str) -> Plan:
    """A built-in case, or else the project in the file of that name."""
    return CASES[case]() if case in CASES else make_plan(load_project(Path(case)))
