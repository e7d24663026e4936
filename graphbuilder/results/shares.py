"""How the total loss divides among the heads."""

from collections.abc import Iterable

import pandas as pd

from graphbuilder.project.schema import Head


def loss_shares(history: pd.DataFrame, heads: Iterable[Head]) -> pd.DataFrame:
    """For each epoch, each head's weighted part of the heads' training loss. Some are negative."""
    parts = pd.DataFrame({h.node: h.weight * history[f"{h.node}_loss"].abs() for h in heads})
    return parts.div(parts.sum(axis=1), axis=0).fillna(0)
