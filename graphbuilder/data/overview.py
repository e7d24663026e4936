"""A table at a glance, as plain data."""

from typing import TypedDict

import numpy as np

from graphbuilder.data.spoilers import Spoiler, spoilers
from graphbuilder.data.table import Array, Column, ColumnKind, Table, date_name

EXAMPLES = 3
BARS = 16


class ColumnOverview(TypedDict):
    name: str
    kind: ColumnKind
    missing: int
    distinct: int
    examples: list[str]
    doubt: str | None
    warning: str | None


class Overview(TypedDict):
    rows: int
    columns: list[ColumnOverview]
    notes: list[str]


def overview(table: Table) -> Overview:
    warnings = spoilers(table)
    columns = [_column_overview(c, warnings.get(c.name)) for c in table.columns.values()]
    return {"rows": table.rows, "columns": columns, "notes": list(table.notes)}


def distribution(column: Column) -> list[tuple[str, int]]:
    """A label and a count for each bar: ranges of values, the commonest names, or text lengths."""
    if column.kind == "array" or column.missing.all():
        return []
    if column.kind == "category":
        codes = column.labels[0]
        counts = np.bincount(codes[codes >= 0])
        commonest = np.argsort(-counts, kind="stable")[:BARS]
        rows = [int((codes == code).argmax()) for code in commonest]
        return list(zip(column.cells_at(np.array(rows)), counts[commonest].tolist(), strict=True))
    values = column.values[~column.missing]
    if column.kind == "text":
        values = np.array([cell.count(" ") + 1 for cell in values])

    def label(value: float) -> str:
        if column.kind == "date":
            return date_name(value)[:10]
        number = f"{value:,.0f}" if 1e4 <= abs(value) < 1e15 else f"{value:.4g}"
        return f"{number} words" if column.kind == "text" else number

    low, high = values.min(), values.max()
    if column.distinct <= BARS or low == high:
        places, counts = np.unique(values, return_counts=True)
    else:
        # Halved, as the distance between two huge numbers may itself overflow.
        shares = (values / 2 - low / 2) / (high / 2 - low / 2)
        places = np.linspace(low, high, BARS)
        counts = np.bincount(np.minimum((shares * BARS).astype("int8"), BARS - 1))
    return list(zip(map(label, places), counts.tolist(), strict=True))


def _first_of_each(values: Array, count: int) -> list[int]:
    """Where the first few distinct values first appear."""
    firsts: dict[object, int] = {}
    for row, value in enumerate(values):
        if len(firsts) == count:
            break
        firsts.setdefault(value, row)
    return list(firsts.values())


def examples(column: Column) -> list[str]:
    if column.kind == "array":
        return [f"{'×'.join(map(str, column.values.shape[1:]))} {column.values.dtype}"]
    present = np.flatnonzero(~column.missing)
    rows = present[_first_of_each(column.values[present], min(column.distinct, EXAMPLES))]
    return column.cells_at(rows)


def _column_overview(column: Column, warning: Spoiler | None) -> ColumnOverview:
    return {
        "name": column.name,
        "kind": column.kind,
        "missing": int(column.missing.sum()),
        "distinct": column.distinct,
        "examples": examples(column),
        "doubt": column.doubt.sentence if column.doubt else None,
        "warning": str(warning) if warning else None,
    }
