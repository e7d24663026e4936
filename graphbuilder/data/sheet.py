"""Named columns whose kinds are not yet known: what every sort of source is first made into."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphbuilder.data.header import column_names
from graphbuilder.data.limits import check_size
from graphbuilder.data.table import Array, Reading
from graphbuilder.data.tags import SEPARATORS
from graphbuilder.errors import GraphbuilderError, counted, listed


@dataclass(frozen=True)
class Sheet:
    columns: dict[str, pa.Array | Array]
    """Text or numbers in Arrow, or a NumPy array of two or more dimensions."""
    notes: list[str] = field(default_factory=list)
    has_header: bool = True
    separator: str = ","
    typed: dict[str, Array] = field(default_factory=dict)
    """Which cells of text were numbers in a workbook or in JSON, and so have a decimal point."""
    names: frozenset[str] = frozenset()
    """The columns that name files or folders, whatever they look like."""
    images: tuple[str, ...] = ()
    """The arrays that were decoded from image files."""
    name: str | None = None
    sheets: tuple[str, ...] = ()
    """All that the file offers: a workbook's sheets, or the tables in a zip."""

    @property
    def cells(self) -> int:
        return sum(map(len, self.columns.values()))


def frame_sheet(frame: pd.DataFrame, like: Reading | None) -> Sheet:
    if frame.empty:
        raise GraphbuilderError("it is empty. It needs at least one row and one column.")
    wanted, parts = zip(*_flattened(frame, ""), strict=True)
    check_size(len(parts))
    names, notes = column_names(wanted, like)
    columns, typed = {}, {}
    for name, series in zip(names, parts, strict=True):
        sorts, trained = _sorts(series), like.columns.get(name) if like else None
        if bytes in sorts:
            notes.append(f"Set aside `{name}`, which holds binary data.")
        elif sorts and sorts <= {list, tuple, np.ndarray}:
            columns[name] = _lists(series, trained is None or trained.kind == "array")
        elif float in sorts and sorts <= {float, int}:
            columns[name] = _cells(series.astype("float64"))
        else:
            columns[name] = _cells(series)
            if float in sorts:
                typed[name] = np.array([isinstance(cell, float) for cell in series])
    if not columns:
        raise GraphbuilderError("it holds only binary data.")
    return Sheet(columns, notes, typed=typed)


def objects_frame(objects: list[dict[str, object]]) -> pd.DataFrame:
    """A column for every key that any of them has."""
    check_size(len({key for row in objects for key in row}), len(objects))
    return pd.DataFrame(objects, dtype=object)


def _sorts(series: pd.Series) -> set[type]:
    return set(map(type, series.dropna())) if series.dtype == object else set()


def _flattened(frame: pd.DataFrame, prefix: str) -> Iterator[tuple[str, pd.Series]]:
    """Each column. One of objects gives a column for each of their keys."""
    for at, name in enumerate(frame.columns.get_level_values(-1)):
        series = frame.iloc[:, at]
        if _sorts(series) == {dict} and any(series.dropna()):
            objects = [cell if isinstance(cell, dict) else {} for cell in series]
            yield from _flattened(objects_frame(objects), f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", series


def _lists(series: pd.Series, may_be_array: bool) -> pa.Array | Array:
    """Lists of as many numbers each are an array. Other lists are tags."""
    with suppress(ValueError):
        array, gaps = np.array(series.dropna().tolist()), series.isna().to_numpy()
        if may_be_array and array.dtype.kind in "biuf" and array.size:
            if not gaps.any():
                return array
            whole = np.full((len(series), *array.shape[1:]), np.nan)
            whole[~gaps] = array
            return whole
    return _cells(series.map(lambda cell: SEPARATORS[0].join(map(str, cell)), na_action="ignore"))


def arrays_sheet(arrays: dict[str, Array], like: Reading | None) -> Sheet:
    notes = [f"Set aside `{name}`, a single value." for name, a in arrays.items() if not a.ndim]
    arrays = {name: array for name, array in arrays.items() if array.ndim}
    if len({len(array) for array in arrays.values()}) > 1:
        sizes = ", ".join(f"`{name}` has {counted(len(a), 'row')}" for name, a in arrays.items())
        raise GraphbuilderError(
            f"its arrays differ in length ({sizes}). Save arrays that have one entry for each row."
        )
    if not arrays or not all(array.size for array in arrays.values()):
        raise GraphbuilderError("it has no values, or an array without any. Save it again.")
    if odd := [
        name
        for name, a in arrays.items()
        if a.dtype.kind not in ("biuf" if a.ndim > 1 else "biufSUM")
    ]:
        raise GraphbuilderError(
            f"the values of {listed(odd)} cannot be used. Save arrays of real numbers, or of "
            "one name or date for each row."
        )
    names, renamed = column_names(arrays, like)
    columns = [array if array.ndim > 1 else _cells(pd.Series(array)) for array in arrays.values()]
    return Sheet(dict(zip(names, columns, strict=True)), notes + renamed)


def _cells(series: pd.Series[float]) -> pa.Array:
    """Numbers stay numbers, and all else is written as `to_csv` would write it."""
    if series.dtype.kind == "f":
        # A float32 is widened through its digits, so that 0.1 does not become 0.10000000149.
        width = getattr(series.dtype, "itemsize", 8)
        floats = pa.array(series.to_numpy("f8" if width >= 8 else "f4", na_value=float("nan")))
        return floats if width >= 8 else floats.cast(pa.string()).cast(pa.float64())
    if series.dtype.kind in "iu":
        numbers = pa.array(series.array.astype("UInt64" if series.dtype.kind == "u" else "Int64"))
        is_code = series.abs().ge(10**16).any()
        return numbers.cast(pa.large_string()).fill_null("") if is_code else numbers
    text = pa.array(series.astype("str").fillna(""), pa.large_string())
    return text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text


def as_text(cells: pa.Array) -> pa.Array:
    if pa.types.is_floating(cells.type):
        cells = pc.if_else(pc.is_nan(cells), None, cells)
    return cells.cast(pa.large_string()).fill_null("")
