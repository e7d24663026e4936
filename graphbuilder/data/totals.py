"""Rows that sum up other rows. A label alone never decides: the numbers must add up."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from graphbuilder.data.cells import among, matches
from graphbuilder.data.delimited import Grid, take
from graphbuilder.data.numbers import read_numbers
from graphbuilder.data.table import Array

SUBTOTAL = r"(?i)^\s*(sub[ -]?total.*|.+ total:?|total .+)\s*$"
GRAND_TOTAL = r"(?i)^\s*grand total"
MEAN = re.compile(r"(average|mean):?", re.IGNORECASE)
SUM = re.compile(r"(grand )?(totals?|totale|totaal|sum|summe|gesamt|合计|合計|итого):?", re.I)
LABEL_COLUMNS = 2
FEWEST_SUMMED = 3
ROUNDING = 0.005
"""A spreadsheet adds up the full numbers, and saves the rounded ones."""


def subtotals(grid: Grid, rows: Array) -> Array:
    """Which rows close a group. If one does not add up, all are data, as `Total Recall` is."""
    labelled = np.zeros(len(rows), bool)
    for column in grid.columns[:LABEL_COLUMNS]:
        if (found := matches(cells := take(column, rows), SUBTOTAL)).any():
            labelled |= found & ~matches(cells, GRAND_TOTAL)
    ends = np.flatnonzero(labelled)
    if not 0 < len(ends) < len(rows) / 2 or ends[-1] < FEWEST_SUMMED:
        return np.zeros_like(labelled)

    def adds_up(values: Array) -> bool:
        sums = np.diff(np.nancumsum(np.where(labelled, 0, values))[ends], prepend=0)
        return bool(np.isclose(values[ends], sums, rtol=ROUNDING).all())

    columns = _numbers(grid, rows, filled_in=rows[ends[0]])
    return labelled & any(any(map(adds_up, readings)) for readings in columns)


def has_summary_label(grid: Grid, row: int) -> bool:
    cells = list(filter(None, grid.row(row)))
    return len(cells) > 1 and bool(SUM.fullmatch(cells[0]) or MEAN.fullmatch(cells[0]))


def is_summary(grid: Grid, row: int, above: Array) -> bool:
    """Whether a labelled row has a sum or a mean of those above, or a bare row only sums."""
    at, label = next(((at, cell) for at, cell in enumerate(grid.row(row)) if cell), (0, ""))
    is_labelled = has_summary_label(grid, row)
    if not is_labelled:
        if at == 0 or len(above) < FEWEST_SUMMED:
            return False
        at, label = 0, ""
    # A label that other rows have too is one of the column's values, like an `average` rating.
    if among(pc.utf8_trim_whitespace(take(grid.columns[at], above)), frozenset({label})).any():
        return False
    summary = np.nanmean if MEAN.fullmatch(label) else np.nansum
    fits = (
        any(np.isclose(v[-1], summary(v[:-1]), rtol=ROUNDING) for v in readings)
        for readings in _numbers(grid, np.append(above, row), filled_in=row)
    )
    if is_labelled:
        return any(fits)
    return not re.search(r"[^\W\d]{4}", " ".join(grid.row(row))) and set(fits) == {True}


def _numbers(grid: Grid, rows: Array, filled_in: int) -> Iterator[list[Array]]:
    """For each column that has a figure in the given row, its values in each format that fits."""
    for cell, column in zip(grid.row(filled_in), grid.columns, strict=True):
        if re.search(r"[1-9]", cell):
            readings = read_numbers(pc.utf8_trim_whitespace(take(column, rows))).values()
            yield [values for values in readings if np.isfinite(values).sum() > 1]
