"""A file or a DataFrame becomes a `Table`."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from graphbuilder.data.cells import Cells
from graphbuilder.data.columns import Cleaned, Settings, clean_names, clean_numbers, clean_values
from graphbuilder.data.files import file_sheet
from graphbuilder.data.formats import choose_formats
from graphbuilder.data.kinds import Candidate, read_as
from graphbuilder.data.sheet import Sheet, as_text, frame_sheet
from graphbuilder.data.table import Column, ColumnReading, Reading, Table
from graphbuilder.errors import GraphbuilderError
from graphbuilder.project.schema import Choices, Kind

Source = Path | pd.DataFrame
DETECTED = Choices()


def read_table(source: Source, choices: Choices = DETECTED, like: Reading | None = None) -> Table:
    """`choices` overrule detection. `like` is how the training file was read."""
    return clean_sheet(open_sheet(source, choices, like), choices, like)


def open_sheet(source: Source, choices: Choices, like: Reading | None) -> Sheet:
    try:
        if isinstance(source, pd.DataFrame):
            return frame_sheet(source, like)
        return file_sheet(Path(source), choices, like)
    except (GraphbuilderError, UnicodeError) as error:
        name = "the DataFrame" if isinstance(source, pd.DataFrame) else f"`{Path(source).name}`"
        raise GraphbuilderError(f"Cannot read {name}: {error}") from error


def clean_sheet(sheet: Sheet, choices: Choices, like: Reading | None) -> Table:
    trained = like.columns if like else {}
    kinds: dict[str, Kind] = {**dict.fromkeys(sheet.names, "category"), **choices.kinds}
    settings = {
        name: Settings(kinds.get(name), choices.formats.get(name), trained.get(name))
        for name in sheet.columns
    }
    cleaned = _clean(sheet, settings)
    pa.default_memory_pool().release_unused()
    readings = {one.column.name: one.reading for one in cleaned}
    return Table(
        {one.column.name: one.column for one in cleaned},
        Reading(header=sheet.has_header, sheet=choices.sheet, columns=readings),
        (*sheet.notes, *(note for one in cleaned for note in one.notes)),
        sheet.name,
        sheet.sheets,
        sheet.separator,
    )


def _clean(sheet: Sheet, settings: Mapping[str, Settings]) -> list[Cleaned]:
    spelt = {
        name: as_text(cells)
        for name, cells in sheet.columns.items()
        if isinstance(cells, pa.Array)
        and (
            cells.type == pa.large_string() or settings[name].expected_kind not in (None, "number")
        )
    }

    def candidate(name: str) -> Candidate:
        found = read_as(Cells.of(spelt[name]), settings[name].expected_kind)
        return found.with_typed(sheet.typed[name]) if name in sheet.typed else found

    def clean(name: str) -> Cleaned:
        cells = sheet.columns[name]
        if isinstance(cells, np.ndarray):
            shape = cells.shape[1:] if name in sheet.images else None
            return Cleaned(Column(name, "array", cells), ColumnReading(kind="array", shape=shape))
        if name not in spelt:
            values = cells.to_numpy(zero_copy_only=False).astype(np.float64)
            return clean_numbers(name, values, settings[name])
        if found[name].values:
            return clean_values(name, spelt[name], found[name], settings[name], formats[name])
        return clean_names(name, spelt[name], found[name], settings[name])

    # Arrow and NumPy release the interpreter lock, so columns are read side by side.
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        found = dict(zip(spelt, pool.map(candidate, spelt), strict=True))
        formats = choose_formats(found, settings, sheet.separator)
        return list(pool.map(clean, sheet.columns))
