"""The rows that a head got most wrong, as the user's own cells."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from graphbuilder.data.showing import PICTURES, shown_rows
from graphbuilder.judging.evaluation import Evaluation
from graphbuilder.project.edits import free_name
from graphbuilder.training.run import Run


def worst_rows(run: Run, evaluation: Evaluation) -> pd.DataFrame:
    mistakes = evaluation.mistakes
    if not mistakes:
        return pd.DataFrame()
    cells = shown_rows(run.table(np.array([m.row - 1 for m in mistakes])), len(mistakes))
    is_chance = evaluation.main == "accuracy" and bool(mistakes[0].actual)
    facts: dict[str, Sequence[object]] = {
        "row": [m.row for m in mistakes],
        "actual": [m.actual for m in mistakes],
        "predicted": [m.predicted for m in mistakes],
        "chance given to the truth" if is_chance else "error": [
            f"{1 - m.error:.1%}" if is_chance else f"{m.error:,.4g}" for m in mistakes
        ],
    }
    told = {free_name(name, cells.columns): column for name, column in facts.items() if any(column)}
    pictures = cells.attrs[PICTURES]
    rows = pd.concat([cells[pictures], pd.DataFrame(told), cells.drop(columns=pictures)], axis=1)
    rows.attrs[PICTURES] = pictures
    return rows
