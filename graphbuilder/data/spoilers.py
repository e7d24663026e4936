"""Columns that would spoil a model: they say nothing, name each row, or give the answer away."""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from graphbuilder.data.table import Array, Column, Table

FEWEST_ROWS = 8
"""In fewer, any column may happen to look like a row number or a copy."""
NEARLY_ALL = 0.98
JUDGED_ROWS = 20_000
NEAR_COPY, COPY = 0.99, 0.9999
ID_NAME = re.compile(r"(?i:(^|[\W_])(id|key|no|nr|number|index|code)\W*)$|[a-z](Id|ID)$")


@dataclass(frozen=True)
class Spoiler:
    column: str
    reason: str
    """It follows the column's name in a sentence."""
    is_certain: bool = True
    """A near copy of the target may be fair: only the user knows when its cells are filled in."""

    def __str__(self) -> str:
        return f"`{self.column}` {self.reason}."


# A page asks about the same table after every click.
@lru_cache(maxsize=4)
def spoilers(table: Table, targets: tuple[str, ...] = ()) -> dict[str, Spoiler]:
    answers = [table.columns[name] for name in targets if name in table.columns]
    others = (c for c in table.columns.values() if c not in answers and c.kind != "array")
    found = (idleness(column) or _copy(column, answers) for column in others)
    return {spoiler.column: spoiler for spoiler in found if spoiler}


def idleness(column: Column) -> Spoiler | None:
    filled = len(column.values) - int(column.missing.sum())
    if not filled:
        return Spoiler(column.name, "is empty")
    if column.distinct == 1 and filled == len(column.values):
        return Spoiler(column.name, "is the same in every row")
    if filled < FEWEST_ROWS or column.distinct < NEARLY_ALL * filled:
        return None
    if column.kind == "category":
        return Spoiler(column.name, "only names the rows")
    return _row_number(column) if column.kind == "number" else None


def _row_number(column: Column) -> Spoiler | None:
    values = column.values[~column.missing]
    if (values % 1).any() or (values.min() >= 1800 and values.max() <= 2100):
        return None
    # Distinct measurements are seldom this crowded, unless someone has planned them so.
    step, is_sorted = np.ptp(values) / len(values), len(np.unique(np.diff(values) > 0)) == 1
    is_crowded = step < (3 if is_sorted else 1.5 if len(values) > 200 else 1)
    if ID_NAME.search(column.name) or (
        is_crowded and (values.min() in (0, 1) or len(values) > 200)
    ):
        return Spoiler(column.name, "only numbers the rows")
    return Spoiler(column.name, "may only number the rows", False) if is_crowded else None


def _copy(column: Column, targets: list[Column]) -> Spoiler | None:
    for target in targets:
        if target.kind == "array" or column.kind == "text":
            continue
        if (likeness := likeness_of(column, target)) >= COPY:
            return Spoiler(column.name, f"says the same as `{target.name}`")
        if likeness >= NEAR_COPY:
            reason = (
                f"all but gives `{target.name}` away. Leave it out if it is known only afterwards"
            )
            return Spoiler(column.name, reason, is_certain=False)
    return None


def likeness_of(column: Column, target: Column) -> float:
    """1 where one is the other in other units or words. Just below, where it tells the other."""
    rows = np.flatnonzero(~target.missing)
    rows = rows[:: 1 + len(rows) // JUDGED_ROWS]
    if column.is_numeric and target.is_numeric and target.distinct > 2:
        pair = pd.DataFrame({"column": column.values[rows], "target": target.values[rows]}).dropna()
        if len(pair) < max(FEWEST_ROWS, len(rows) / 2) or pair.nunique().min() < 2:
            return 0
        return abs(np.corrcoef(pair.rank().to_numpy().T)[0, 1])
    groups, answers = _groups(column, rows), pd.factorize(target.values[rows])[0]
    if len(rows) < 2 * FEWEST_ROWS or groups.max() > len(rows) / 4:
        return 0
    told = _told(groups, answers)
    return told if _told(answers, groups) >= COPY else min(told, NEAR_COPY)


def _groups(column: Column, rows: Array) -> Array:
    """Rows that are alike in this column. The missing ones are a group too."""
    values = column.values[rows]
    if column.is_numeric and column.distinct > (most := min(200, len(rows) // 8)):
        values = np.ceil(pd.Series(values).rank(pct=True).to_numpy() * most)
    return pd.factorize(values, use_na_sentinel=False)[0]


def _told(groups: Array, answers: Array) -> float:
    """The share of the commonest answer's mistakes that knowing the group avoids."""
    counts = pd.DataFrame({"group": groups, "answer": answers}).value_counts()
    right, guessed = counts.groupby(level="group").max().sum(), int(np.bincount(answers).max())
    return float((right - guessed) / max(len(answers) - guessed, 1))
