"""The table within a grid: titles, totals and empty rows are set aside, each with a note."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphbuilder.data.cells import among, shortened
from graphbuilder.data.delimited import Grid
from graphbuilder.data.header import HEADER_DEPTH, REMARK, Opening, Row, column_names
from graphbuilder.data.numbers import read_numbers
from graphbuilder.data.sheet import Sheet
from graphbuilder.data.table import Array, Reading
from graphbuilder.errors import GraphbuilderError, counted

OPENING_CELLS = 5000
TOTAL = re.compile(
    r"(grand |sub ?)?(totals?|totale|totaal|sum|summe|gesamt|average|mean|合计|合計|итого):?",
    re.IGNORECASE,
)


def find_table(grid: Grid, like: Reading | None) -> Sheet:
    empty = _rows_like(grid, [""] * len(grid.columns))
    rows = np.setdiff1d(np.arange(len(grid.widths)), empty, assume_unique=True)
    if not len(rows):
        raise GraphbuilderError("it is empty. Save or export it again.")
    opening = Opening(grid.rows(rows[: max(2 * HEADER_DEPTH, OPENING_CELLS // len(grid.columns))]))
    header = opening.header(like)
    titles, start = _top(grid, opening, rows, header)
    notes = [_set_aside(grid, row, "above the table") for row in titles]
    if header is None:
        notes.append("No row names the columns, so they are called `column_1` and so on.")
    elif start > header + 1:
        notes.append(_set_aside(grid, rows[header + 1], "as a row of units"))
    cells = [""] * len(grid.columns) if header is None else opening.rows[header]
    body = rows[start:]
    if header is not None and len(again := np.intersect1d(_rows_like(grid, cells), body)):
        if len(cells) > 1:
            notes.append(f"Left out {counted(len(again), 'row')} that repeated the header.")
            body = np.setdiff1d(body, again, assume_unique=True)
    if not len(body):
        raise GraphbuilderError("it has a header but no rows. Export it again with its rows.")
    end = _bottom(grid, opening, body, start)
    notes += [_set_aside(grid, row, "below the table") for row in body[end:]]
    body = body[:end]
    notes += _check_widths(grid, body, None if header is None else rows[header])
    if len(grid.columns) == 1:
        body = np.arange(body[0] if header is None else rows[start - 1] + 1, body[-1] + 1)
    elif gaps := np.count_nonzero((empty > body[0]) & (empty < body[-1])):
        notes.append(f"Left out {counted(int(gaps), 'empty row')}.")
    names, renamed = column_names(cells, like)
    columns = {
        name: values
        for name, cell, column in zip(names, cells, grid.columns, strict=True)
        for values in [_take(column, body)]
        if cell or (like and name in like.columns) or not _is_empty(values).all()
    }
    if unused := len(names) - len(columns):
        notes.append(f"Left out {counted(unused, 'column')} with no name and no values.")
    return Sheet(columns, notes + renamed, header is not None, grid.separator)


def _top(grid: Grid, opening: Opening, rows: Array, header: int | None) -> tuple[Array, int]:
    """The rows above the table, and how many rows come before its data."""
    if header is not None:
        has_units = header + 2 < len(opening.rows) and opening.has_units(header + 1)
        return rows[:header], header + 1 + has_units
    start = 0
    while start + 1 < len(opening.rows) and _is_remark(grid, opening, rows[start], rows[start + 1]):
        start += 1
    return rows[:start], start


def _bottom(grid: Grid, opening: Opening, body: Array, start: int) -> int:
    """How many of these rows are data."""
    end = len(body)
    while end > max(1, len(body) - HEADER_DEPTH) and (
        _is_remark(grid, opening, body[end - 1], body[end - 2]) or _is_total(grid, body[:end])
    ):
        end -= 1
    return end


def _is_remark(grid: Grid, opening: Opening, row: int, neighbour: int) -> bool:
    """Whether a row at the table's edge is prose, and could not be data with missing cells."""
    first, *others = grid.rows(np.array([row]))[0]
    if first.startswith("```"):
        return True
    is_uneven = grid.widths[row] != np.median(grid.widths[:100])
    if not others or not re.search(r"[^\W\d]{3}", first):
        return False
    if REMARK.match(first):
        return bool(is_uneven) or not any(others)
    if any(others) or Opening([[first]]).sort(first) != "word":
        return False
    if opening.holds_values(0, 0):
        return True
    usual_words = np.median([len(cell.split()) for cell in opening.below(0, 0)] or [0])
    stands_apart = is_uneven or abs(row - neighbour) > 1
    return bool(stands_apart and len(first.split()) > 2 * usual_words)


def _is_total(grid: Grid, rows: Array) -> bool:
    """Whether the last row says that it sums up the others, and does."""
    last = grid.rows(rows[-1:])[0]
    if not TOTAL.fullmatch(next(filter(None, last), "")):
        return False
    for cell, column in zip(last, grid.columns, strict=True):
        if not re.search(r"\d", cell):
            continue
        for values in read_numbers(pc.utf8_trim_whitespace(column.take(rows))).values():
            above = values[:-1][np.isfinite(values[:-1])]
            if len(above) > 1 and above.min() != above.max() or above.sum() > 0:
                if np.isclose(values[-1], [above.sum(), above.mean()], rtol=0.005).any():
                    return True
    return False


def _check_widths(grid: Grid, body: Array, header: int | None) -> list[str]:
    widths = grid.widths[body]
    usual = int(np.bincount(widths).argmax())
    allowed = usual if header is None else int(grid.widths[header])
    if all(_is_empty(_take(column, body)).all() for column in grid.columns[allowed:]):
        too_long = widths > max(allowed, usual if 2 * np.sum(widths == usual) > len(body) else 0)
    else:
        too_long = widths > allowed
    if too_long.any():
        row = body[too_long.argmax()]
        raise GraphbuilderError(
            f"line {grid.line(row):,} has {grid.widths[row]:,} cells, but the table has "
            f"{counted(allowed, 'column')}. Put quotes around any cell that contains the "
            "separator, or give every column a name."
        )
    if not (short := body[widths < min(allowed, usual if usual > allowed else allowed)]).size:
        return []
    return [
        f"Cells are lacking at the end of {counted(len(short), 'row')}, first on line "
        f"{grid.line(short[0]):,}. They count as missing."
    ]


def _rows_like(grid: Grid, cells: Row) -> Array:
    rows = np.arange(len(grid.widths))
    for cell, column in zip(cells, grid.columns, strict=True):
        rows = rows[among(pc.utf8_trim_whitespace(_take(column, rows)), frozenset({cell}))]
    return rows


def _take(column: pa.Array, rows: Array) -> pa.Array:
    is_run = len(rows) and rows[-1] - rows[0] + 1 == len(rows)
    return column[rows[0] : rows[-1] + 1] if is_run else column.take(rows)


def _is_empty(column: pa.Array) -> Array:
    return among(pc.utf8_trim_whitespace(column), frozenset({""}))


def _set_aside(grid: Grid, row: int, where: str) -> str:
    text = shortened(", ".join(filter(None, grid.rows(np.array([row]))[0])).replace("`", "'"))
    return f"Set aside line {grid.line(row):,} {where}: `{text}`."
