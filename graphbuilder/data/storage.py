"""The table as trained, in a form that any Parquet reader opens."""

from collections.abc import Collection
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from graphbuilder.data.reading import DETECTED, clean_sheet
from graphbuilder.data.sheet import Sheet
from graphbuilder.data.table import Array, Column, Reading, Table


def write_table(table: Table, path: Path) -> None:
    """Numbers and dates (days since 1970) as they were read, and names as they were spelt."""
    path.write_bytes(_packed(table))


# Each run keeps its table, and most have the same as the last one.
@lru_cache(maxsize=1)
def _packed(table: Table) -> pa.Buffer:
    arrays = {name: _arrow(column) for name, column in table.columns.items()}
    parquet.write_table(pa.table(arrays), packed := pa.BufferOutputStream())
    return packed.getvalue()


def _arrow(column: Column) -> pa.Array:
    if column.kind == "array":
        return pa.FixedShapeTensorArray.from_numpy_ndarray(np.ascontiguousarray(column.values))
    return pa.array(column.values if column.is_numeric else column.cells, from_pandas=True)


def read_stored(
    path: Path, reading: Reading, rows: Array | None = None, names: Collection[str] | None = None
) -> Table:
    """The table again, or these rows and columns of it."""
    stored = _stored(path, rows, names)
    columns, spelt = {}, {}
    for name, cells in stored.items():
        if isinstance(cells, pa.FixedShapeTensorArray):
            columns[name] = Column(name, "array", _tensors(cells))
        elif pa.types.is_floating(cells.type):
            is_date = name in reading.columns and reading.columns[name].kind == "date"
            values = cells.to_numpy(zero_copy_only=False).astype("float64")
            columns[name] = Column(name, "date" if is_date else "number", values)
        else:
            spelt[name] = cells.cast(pa.large_string())
    columns |= clean_sheet(Sheet(spelt), DETECTED, reading).columns
    return Table({name: columns[name] for name in stored}, reading)


def stored_rows(path: Path, rows: Array) -> list[dict[str, Any]]:
    """Some of its rows, with None for a missing number."""
    columns = {
        name: _tensors(cells) if isinstance(cells, pa.FixedShapeTensorArray) else cells.to_pylist()
        for name, cells in _stored(path, rows, None).items()
    }
    return [{name: cells[row] for name, cells in columns.items()} for row in range(len(rows))]


def _tensors(cells: pa.FixedShapeTensorArray) -> Array:
    # `to_numpy_ndarray` refuses booleans.
    values = cells.storage.flatten().to_numpy(zero_copy_only=False)
    return values.reshape(len(cells), *cells.type.shape)


def _stored(path: Path, rows: Array | None, names: Collection[str] | None) -> dict[str, pa.Array]:
    with parquet.ParquetFile(path) as file:
        table = file.read([n for n in file.schema_arrow.names if names is None or n in names])
    table = table if rows is None else table.take(rows)
    return {name: table[name].combine_chunks() for name in table.column_names}
