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


def messages() -> pd.DataFrame:
    """Short texts whose words are as unevenly used as a language's, on 60 topics."""
    random = np.random.default_rng(0)
    topics = random.integers(60, size=10_000)
    lengths = random.integers(4, 30, size=len(topics))
    texts = [
        " ".join(f"w{(word + 7 * topic * (word > 20)) % 3000}" for word in random.zipf(1.3, length))
        for topic, length in zip(topics, lengths, strict=True)
    ]
    return pd.DataFrame({"message": texts, "topic": [f"topic {topic}" for topic in topics]})


def preset(name: str) -> Plan:
    with TemporaryDirectory() as folder:
        return make_plan(load_project(find_preset(name).write(Path(folder))))


def drawn(name: str, rows: Callable[[], pd.DataFrame] | None = None) -> Plan:
    return make_plan(load_project(FOLDER / f"{name}.json"), rows() if rows else None)


CASES: dict[str, Callable[[], Plan]] = {
    "league": partial(drawn, "league", games),
    "passengers": partial(preset, "passengers"),
    "catalogue": partial(drawn, "catalogue"),
    "words": partial(drawn, "words", messages),
    "tickets": partial(preset, "tickets"),
    "classifier": partial(drawn, "classifier"),
    "autoencoder": partial(drawn, "autoencoder"),
    "tiles": partial(preset, "tiles"),
    "convolutions": partial(drawn, "convolutions"),
}


def find_plan(case: str) -> Plan:
    """A built-in case, or else the project in the file of that name."""
    return CASES[case]() if case in CASES else make_plan(load_project(Path(case)))
