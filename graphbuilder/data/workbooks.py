"""Excel and OpenDocument workbooks. A worksheet becomes a grid, as delimited text does."""

import io
from dataclasses import replace
from datetime import datetime

import numpy as np
import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    PasswordError,
)

from graphbuilder.data.cells import shortened
from graphbuilder.data.delimited import NO_SEPARATOR, Grid
from graphbuilder.data.layout import find_table
from graphbuilder.data.limits import check_size
from graphbuilder.data.sheet import Sheet
from graphbuilder.data.table import Reading
from graphbuilder.errors import GraphbuilderError, listed, suggestion


def workbook_sheet(content: bytes, wanted: str | None, like: Reading | None) -> Sheet:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        tables = _tables(book, wanted, like)
    except PasswordError as error:
        raise GraphbuilderError("it has a password. Save a copy without one.") from error
    except CalamineError as error:
        raise GraphbuilderError(
            f"it does not open as a workbook ({shortened(str(error), 100)}). Copy the table into "
            "a new workbook, or save it as a CSV file."
        ) from error

    def merit(name: str) -> tuple[bool, bool, int]:
        columns = tables[name].columns
        # New rows need no target, so their sheet may lack a column or two.
        fits = like is not None and len(columns.keys() & like.columns) > len(like.columns) / 2
        return fits, like is not None and like.sheet == name, tables[name].cells

    name, names = max(tables, key=merit), tuple(book.sheet_names)
    notes = tables[name].notes
    if others := [other for other in tables if other != name]:
        reason = ", which has the largest table," if like is None else ","
        notes = [f"Read the sheet `{name}`{reason} and not {listed(others, 'or')}.", *notes]
    return replace(tables[name], notes=notes, name=name, sheets=names)


def _tables(book: CalamineWorkbook, wanted: str | None, like: Reading | None) -> dict[str, Sheet]:
    """The table on the wanted sheet, or else on every sheet that has one."""
    if wanted is not None and wanted not in book.sheet_names:
        raise GraphbuilderError(
            f"it has no sheet `{wanted}`. {suggestion(wanted, book.sheet_names)}"
        )
    tables, refusals = {}, []
    for name in book.sheet_names if wanted is None else [wanted]:
        if (worksheet := _worksheet(book, name)).height:
            grid = _grid(worksheet)
            try:
                tables[name] = find_table(grid, like)
            except GraphbuilderError as error:
                refusals.append(f"as for its sheet `{name}`, {error}")
    if not tables:
        empty = "it is empty." if wanted is None else f"its sheet `{wanted}` is empty."
        raise GraphbuilderError(refusals[0] if refusals else empty)
    return tables


def _worksheet(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _grid(worksheet: CalamineSheet) -> Grid:
    top, left = worksheet.start or (0, 0)
    check_size(worksheet.width, top + worksheet.height)
    # The empty rows at the top stay, so that a note's line is the row number that the user sees.
    columns = [[""] * top + list(cells) for cells in zip(*worksheet.to_python(), strict=True)]
    for (first, column), (last, _) in worksheet.merged_cell_ranges or ():
        if 0 <= column - left < len(columns) and first < len(cells := columns[column - left]):
            cells[first : last + 1] = [cells[first]] * len(cells[first : last + 1])
    return Grid(
        [pa.array(map(_text, cells), pa.large_string()) for cells in columns],
        np.full(len(columns[0]), len(columns)),
        NO_SEPARATOR,
        has_tall_cells=False,
        typed=[np.array([type(cell) is float for cell in cells]) for cells in columns],
    )


def _text(cell: object) -> str:
    if isinstance(cell, float):
        # Spreadsheets show 15 digits, which makes 0.3 of 0.1 + 0.2.
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e16 else f"{cell:.15g}"
    if isinstance(cell, bool):
        return str(cell).upper()
    return cell.isoformat(" ", "seconds") if isinstance(cell, datetime) else str(cell)
