"""A file or a DataFrame becomes a `Table`."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import MappingProxyType

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphbuilder.data.cells import Cells
from graphbuilder.data.columns import Cleaned, Settings, clean_names, clean_numbers, clean_values
from graphbuilder.data.files import file_sheet
from graphbuilder.data.formats import choose_formats
from graphbuilder.data.kinds import read_as
from graphbuilder.data.sheet import Sheet, frame_sheet
from graphbuilder.data.table import Column, ColumnReading, Reading, Table
from graphbuilder.errors import GraphbuilderError
from graphbuilder.project.schema import CellFormat, Kind

Source = Path | pd.DataFrame


def read_table(
    source: Source,
    kinds: Mapping[str, Kind] = MappingProxyType({}),
    formats: Mapping[str, CellFormat] = MappingProxyType({}),
    like: Reading | None = None,
) -> Table:
    """`kinds` and `formats` overrule detection. `like` is how the training file was read."""
    sheet = _open(source, like)
    trained = like.columns if like else {}
    settings = {
        name: Settings(kinds.get(name), formats.get(name), trained.get(name))
        for name in sheet.columns
    }
    cleaned = _clean(sheet, settings)
    return Table(
        {one.column.name: one.column for one in cleaned},
        Reading(header=sheet.has_header, columns={one.column.name: one.reading for one in cleaned}),
        (*sheet.notes, *(note for one in cleaned for note in one.notes)),
    )


def _open(source: Source, like: Reading | None) -> Sheet:
    try:
        if isinstance(source, pd.DataFrame):
            return frame_sheet(source, like)
        return file_sheet(Path(source), like)
    except GraphbuilderError as error:
        name = "the DataFrame" if isinstance(source, pd.DataFrame) else f"`{Path(source).name}`"
        raise GraphbuilderError(f"Cannot read {name}: {error}") from error


def _clean(sheet: Sheet, settings: Mapping[str, Settings]) -> list[Cleaned]:
    spelt = {
        name: _as_text(cells)
        for name, cells in sheet.columns.items()
        if isinstance(cells, pa.Array)
        and (
            cells.type == pa.large_string() or settings[name].expected_kind not in (None, "number")
        )
    }

    def clean(name: str) -> Cleaned:
        cells = sheet.columns[name]
        if isinstance(cells, np.ndarray):
            return Cleaned(Column(name, "array", cells), ColumnReading(kind="array"))
        if name not in spelt:
            return clean_numbers(name, cells.to_numpy(zero_copy_only=False).astype(np.float64))
        if found[name].values:
            return clean_values(name, spelt[name], found[name], settings[name], formats[name])
        return clean_names(name, spelt[name], found[name], settings[name])

    # Arrow and NumPy release the interpreter lock, so columns are read side by side.
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        kinds = pool.map(lambda n: read_as(Cells.of(spelt[n]), settings[n].expected_kind), spelt)
        found = dict(zip(spelt, kinds, strict=True))
        formats = choose_formats(found, settings, sheet.separator)
        return list(pool.map(clean, sheet.columns))


def _as_text(cells: pa.Array) -> pa.Array:
    if pa.types.is_floating(cells.type):
        cells = pc.if_else(pc.is_nan(cells), None, cells)
    return cells.cast(pa.large_string()).fill_null("")
