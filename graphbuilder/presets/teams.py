"""The league's games as each team saw them: who played, and by how much it won or lost."""

import pandas as pd

from graphbuilder.presets import league

GAMES = 3000


def make_rows() -> pd.DataFrame:
    games = league.make_rows().head(GAMES)
    margin = games.home_points - games.away_points
    # One side of each game, or a test row's mirror image would be among the training rows.
    at_home = games.index % 2 == 0
    return pd.DataFrame(
        {
            "team": games.home_team.where(at_home, games.away_team),
            "margin": margin.where(at_home, -margin),
        }
    )
