"""The table within a grid: titles, totals and empty rows are set aside, each with a note."""

import re
from itertools import compress, takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphbuilder.data.cells import NO_VALUE_MARKS, among, matches, shortened
from graphbuilder.data.delimited import Grid, take
from graphbuilder.data.header import HEADER_DEPTH, REMARK, Opening, Row, column_names
from graphbuilder.data.kinds import READERS, fits_any
from graphbuilder.data.sheet import Sheet
from graphbuilder.data.table import Array, Reading
from graphbuilder.data.totals import has_summary_label, is_summary, subtotals
from graphbuilder.errors import GraphbuilderError, counted

OPENING_CELLS = 5000
RULE = re.compile(r":?[-=]{3,}:?")


def find_table(grid: Grid, like: Reading | None) -> Sheet:
    empty = _rows_like(grid, [""] * len(grid.columns))
    rows = np.delete(np.arange(len(grid.widths)), empty)
    if not len(rows):
        raise GraphbuilderError("it is empty. Save or export it again.")
    opening = Opening(grid.rows(rows[: max(2 * HEADER_DEPTH, OPENING_CELLS // len(grid.columns))]))
    notes: list[str] = []
    header, body = _below_the_top(grid, opening, rows, like, notes)
    if not len(body):
        raise GraphbuilderError("it has a header but no rows. Export it again with its rows.")
    if (closing := subtotals(grid, body)).any():
        notes += _set_aside_subtotals(grid, body[closing])
        body = body[~closing]
    body = _above_the_bottom(grid, opening, body, notes)
    _check_quotes(grid, body, notes)
    _check_widths(grid, body, header, notes)
    if len(grid.columns) == 1:
        body = np.arange(body[0], body[-1] + 1)
    elif gaps := np.count_nonzero((empty > body[0]) & (empty < body[-1])):
        notes.append(f"Left out {counted(int(gaps), 'empty row')}.")
    cells = [""] * len(grid.columns) if header is None else grid.row(header)
    names, renamed = column_names(cells, like)
    columns = {name: take(column, body) for name, column in zip(names, grid.columns, strict=True)}
    for name, cell in zip(names, cells, strict=True):
        if not cell and not (like and name in like.columns) and _is_empty(columns[name]):
            del columns[name]
    if unused := len(names) - len(columns):
        notes.append(f"Left out {counted(unused, 'column')} with no name and no values.")
    typed = {name: cells[body] for name, cells in zip(names, grid.typed or (), strict=False)}
    return Sheet(columns, notes + renamed, header is not None, grid.separator, typed)


def _below_the_top(
    grid: Grid, opening: Opening, rows: Array, like: Reading | None, notes: list[str]
) -> tuple[int | None, Array]:
    """The header's row, if there is one, and the rows that follow titles, names and units."""
    if (at := opening.header(like)) is None:
        while len(rows) > 1 and _is_remark(grid, opening, rows[0], rows[1]):
            notes.append(_set_aside(grid, rows[0], "above the table"))
            rows = rows[1:]
        notes.append("No row names the columns, so they are called `column_1` and so on.")
        return None, rows
    notes += [_set_aside(grid, row, "above the table") for row in rows[:at]]
    header, body = rows[at], rows[at + 1 :]
    if len(grid.columns) == 1:
        return header, np.arange(header + 1, rows[-1] + 1)
    if len(body) > 1 and all(map(RULE.fullmatch, filter(None, opening.rows[at + 1]))):
        notes.append(_set_aside(grid, body[0], "as a line under the names"))
        body = body[1:]
    elif len(body) > 1 and opening.has_units(at + 1):
        notes.append(_set_aside(grid, body[0], "as a row of units"))
        body = body[1:]
    if (repeats := np.isin(body, _rows_like(grid, opening.rows[at]))).any():
        notes.append(f"Left out {counted(int(repeats.sum()), 'row')} that repeated the header.")
    return header, body[~repeats]


def _above_the_bottom(grid: Grid, opening: Opening, rows: Array, notes: list[str]) -> Array:
    """The rows that come before totals and notes."""

    def may_be_data(at: int) -> bool:
        row = rows[at]
        return not has_summary_label(grid, row) and not _is_remark(grid, opening, row, rows[at - 1])

    end = footer = min(_start_of_footer(grid, opening, rows), _start_of_notes(grid, opening, rows))
    while end > max(1, len(rows) - HEADER_DEPTH) and not may_be_data(end - 1):
        end -= 1
    if end > 1 and is_summary(grid, rows[end - 1], rows[: end - 1]):
        end -= 1
    for at in range(end, footer):
        if has_summary_label(grid, rows[at]) and not is_summary(grid, rows[at], rows[:end]):
            line = grid.line(rows[at])
            notes.append(f"Kept line {line:,} as data: it is not a total of the rest.")
            end = at + 1
    notes += [_set_aside(grid, row, "below the table") for row in rows[end:]]
    return rows[:end]


def _start_of_footer(grid: Grid, opening: Opening, rows: Array) -> int:
    """After a gap and a remark, rows that are too short for the table are remarks as well."""
    gaps = np.flatnonzero(np.diff(rows) > 1) + 1
    if not len(gaps) or (start := int(gaps[-1])) < len(rows) - HEADER_DEPTH:
        return len(rows)
    are_short = (grid.widths[rows[start:]] < grid.widths[rows[0]]).all()
    is_footer = are_short and _is_remark(grid, opening, rows[start], rows[start - 1])
    return start if is_footer else len(rows)


def _start_of_notes(grid: Grid, opening: Opening, rows: Array) -> int:
    """Closing rows with a few words and no figure are notes, if some stand where figures belong."""
    typical = (opening.typical(column) for column in range(len(grid.columns)))
    figures = [bool(cells) and "word" not in map(opening.sort, cells) for cells in typical]
    closing = Opening(grid.rows(rows[-HEADER_DEPTH:]))

    def is_wordy(row: Row) -> bool:
        sorts = {closing.sort(cell) for cell in filter(None, row)}
        return sorts == {"word"} and sum(map(bool, row)) <= opening.used / 2

    notes = list(takewhile(is_wordy, closing.rows[:0:-1]))
    intrudes = any(any(compress(row, figures)) for row in notes)
    return len(rows) - (len(notes) if intrudes and sum(figures) > 1 else 0)


def _is_remark(grid: Grid, opening: Opening, row: int, neighbour: int) -> bool:
    """Whether a row at the table's edge is prose, and could not be data with missing cells."""
    first, *others = grid.row(row)
    if first.startswith("```"):
        return True
    if not others or first in NO_VALUE_MARKS or not re.search(r"[^\W\d]{3}", first):
        return False
    is_uneven = bool(grid.widths[row] != np.median(grid.widths[:100]))
    if any(others):
        return is_uneven and bool(REMARK.match(first))
    typical = opening.typical(column=0)
    if typical and all(opening.sort(cell) != "word" for cell in typical):
        return not any(fits_any(read(pa.array([first])))[0] for read in READERS.values())
    usual_words = np.median([len(cell.split()) for cell in typical] or [0])
    stands_apart = is_uneven or abs(row - neighbour) > 1
    if REMARK.match(first):
        return bool(stands_apart or usual_words < 3)
    return bool(stands_apart and len(first.split()) > 2 * usual_words + 1)


def _check_widths(grid: Grid, body: Array, header: int | None, notes: list[str]) -> None:
    widths = grid.widths[body]
    usual = int(np.bincount(widths).argmax())
    named = usual if header is None else int(grid.widths[header])
    # Some programs end every row but the header with a separator.
    is_spare = all(_is_empty(take(column, body)) for column in grid.columns[named:])
    if len(long := body[widths > (max(named, usual) if is_spare else named)]):
        raise GraphbuilderError(
            f"line {grid.line(long[0]):,} has {grid.widths[long[0]]:,} cells, but the table has "
            f"{counted(named, 'column')}. Put quotes around any cell that contains the "
            "separator, or give every column a name."
        )
    if len(short := body[widths < named]):
        notes.append(
            f"Cells are lacking at the end of {counted(len(short), 'row')}, first on line "
            f"{grid.line(short[0]):,}. They count as missing."
        )


def _check_quotes(grid: Grid, body: Array, notes: list[str]) -> None:
    """Two stray quotes make one valid cell of the rows between them."""
    if not grid.has_tall_cells or len(grid.columns) < 3:
        return
    mark = re.escape(grid.separator)
    # Arrow's patterns count to a thousand at most. A comma in a sentence has a space after it.
    cuts = min(len(grid.columns) - 1, 1000)
    whole_row = rf"\n[^{mark}\n]*({mark}([^ {mark}\n][^{mark}\n]*)?){{{cuts}}}\n"
    for column in grid.columns:
        if (swallows := matches(take(column, body), whole_row)).any():
            notes.append(
                f"A quoted cell on line {grid.line(body[swallows.argmax()]):,} has lines that "
                "look like rows. If they are rows, remove the stray quotes around them."
            )
            return


def _rows_like(grid: Grid, cells: Row) -> Array:
    rows = np.arange(len(grid.widths))
    for cell, column in zip(cells, grid.columns, strict=True):
        rows = rows[among(pc.utf8_trim_whitespace(take(column, rows)), frozenset({cell}))]
    return rows


def _is_empty(column: pa.Array) -> bool:
    return not matches(column, r"\S").any()


def _set_aside_subtotals(grid: Grid, rows: Array) -> list[str]:
    more = [f"Set aside {counted(len(rows) - 1, 'more subtotal')}."] if len(rows) > 1 else []
    return [_set_aside(grid, rows[0], "as a total of the rows before it"), *more]


def _set_aside(grid: Grid, row: int, where: str) -> str:
    text = shortened(", ".join(filter(None, grid.row(row))).replace("`", "'"))
    return f"Set aside line {grid.line(row):,} {where}: `{text}`."
