"""A table at a glance, as plain data."""

from typing import TypedDict

import numpy as np
import pandas as pd

from graphbuilder.data.table import Array, Column, ColumnKind, Table, number_name

EXAMPLES = 3


class ColumnOverview(TypedDict):
    name: str
    kind: ColumnKind
    missing: int
    distinct: int
    examples: list[str]
    doubt: str | None


class Overview(TypedDict):
    rows: int
    columns: list[ColumnOverview]
    notes: list[str]


def overview(table: Table) -> Overview:
    columns = [_column_overview(column) for column in table.columns.values()]
    return {"rows": table.rows, "columns": columns, "notes": list(table.notes)}


def _first_of_each(values: Array, count: int) -> list[int]:
    """Where the first few distinct values first appear."""
    firsts: dict[object, int] = {}
    for row, value in enumerate(values):
        if len(firsts) == count:
            break
        firsts.setdefault(value, row)
    return list(firsts.values())


def _column_overview(column: Column) -> ColumnOverview:
    present = np.flatnonzero(~column.missing)
    if column.kind == "array":
        distinct = len({hash(column.values[row].tobytes()) for row in present})
        examples = [f"{'×'.join(map(str, column.values.shape[1:]))} {column.values.dtype}"]
    else:
        values = column.values[present]
        # Sorting is the faster way to count numbers, and hashing to count names.
        distinct = len(np.unique(values) if column.is_numeric else pd.unique(values))
        rows = present[_first_of_each(values, min(distinct, EXAMPLES))]
        if column.spelt is None and column.is_numeric:
            examples = [number_name(value) for value in column.values[rows]]
        else:
            examples = column.cells.iloc[rows].tolist()
    return {
        "name": column.name,
        "kind": column.kind,
        "missing": len(column.values) - len(present),
        "distinct": distinct,
        "examples": examples,
        "doubt": column.doubt,
    }
