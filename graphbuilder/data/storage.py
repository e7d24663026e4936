"""The table as trained, in a form that any Parquet reader opens."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from graphbuilder.data.table import Array, Column, Table


def write_table(table: Table, path: Path) -> None:
    """Numbers and dates (days since 1970) as they were read, and names as they were spelt."""
    arrays = {name: _arrow(column) for name, column in table.columns.items()}
    parquet.write_table(pa.table(arrays), path)


def _arrow(column: Column) -> pa.Array:
    if column.kind == "array":
        return pa.FixedShapeTensorArray.from_numpy_ndarray(np.ascontiguousarray(column.values))
    return pa.array(column.values if column.is_numeric else column.cells, from_pandas=True)


def stored_rows(path: Path, rows: Array) -> list[dict[str, Any]]:
    """Some of its rows, with None for a missing number."""
    table, columns = parquet.read_table(path).take(rows), {}
    for name, chunks in zip(table.column_names, table.columns, strict=True):
        cells = chunks.combine_chunks()
        is_array = isinstance(cells, pa.FixedShapeTensorArray)
        columns[name] = cells.to_numpy_ndarray() if is_array else cells.to_pylist()
    return [{name: cells[row] for name, cells in columns.items()} for row in range(len(rows))]
