"""Which of a file's first rows names the columns, and what those names are."""

import re
import unicodedata
from collections.abc import Iterable
from statistics import median

import numpy as np
import pyarrow as pa

from graphbuilder.data.cells import NO_VALUE_MARKS
from graphbuilder.data.kinds import READERS, fits_any
from graphbuilder.data.table import Reading, fold

Row = list[str]
HEADER_DEPTH = 30
NAMES_VALUES = 3
"""The weightiest sign of a header: a word above numbers or dates."""
REMARK = re.compile(
    r"```|# |#\w+:|\*+ ?\w|©|\(\d+ rows?|[^:]{1,30}:$"
    r"|(data )?(sources?|notes?|exported|generated|created|printed)\b.*(:|\d{4})"
    r"|(exported|generated|created|printed|prepared) (by|on|at)\b|end of (report|file|data)$",
    re.IGNORECASE,
)


class Opening:
    """The first rows that are not empty, with what each cell and each column seems to hold."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        cells = pa.array({cell for row in rows for cell in row} - NO_VALUE_MARKS, pa.string())
        self._sorts = dict.fromkeys(cells.to_pylist(), "word")
        for kind, read in reversed(READERS.items()):
            self._sorts |= dict.fromkeys(cells.filter(fits_any(read(cells))).to_pylist(), kind)
        self.used = sum(any(column) for column in zip(*rows[len(rows) // 2 :], strict=True))
        self._wide_rows = list(filter(self._is_wide, rows))

    def sort(self, cell: str) -> str:
        """`number`, `date`, `word`, or "" for a missing value."""
        return self._sorts.get(cell, "")

    def below(self, row: int, column: int) -> list[str]:
        # Files that were joined end to end repeat their header.
        cells = (other[column] for other in self.rows[row + 1 :] if other != self.rows[row])
        return [cell for cell in cells if self.sort(cell)]

    def typical(self, column: int) -> list[str]:
        """Cells from rows that are full enough to be neither titles nor notes."""
        cells = [row[column] for row in self._wide_rows if self.sort(row[column])]
        return cells[len(cells) // 3 + 1 : -1] or cells[1:2]

    def holds_values(self, row: int, column: int) -> bool:
        sorts = [self.sort(cell) for cell in self.below(row, column)]
        return bool(sorts) and sorts.count("word") <= len(sorts) / 2

    def header(self, like: Reading | None) -> int | None:
        depth = range(min(HEADER_DEPTH, len(self.rows)))
        known = {_key(name) for name in like.columns} if like else set()
        shared = [len(known & {_key(cell) for cell in self.rows[row] if cell}) for row in depth]
        best = shared.index(max(shared))
        if shared[best] > sum(map(bool, self.rows[best])) / 2:
            return best
        row = next((row for row in depth if self._is_wide(self.rows[row])), 0)
        if self._evidence(row) < (0 if not like or like.header else 1):
            return None
        for lower in range(row + 1, len(depth) - 1):
            if self._takes_over(lower, row):
                row = lower
            elif all(self.rows[row][1:]) or min(self._votes(lower)) < 0:
                break
        return row

    def has_units(self, row: int) -> bool:
        """Whether this row has words or dashes above the numbers, and nothing else."""
        filled = {column: cell for column, cell in enumerate(self.rows[row]) if cell}
        return len(filled) > 1 and all(
            (cell == "-" or self.sort(cell) == "word")
            and not re.match(r"\d", cell)
            and (self.holds_values(row, column) or cell[0] in "([")
            and cell not in (other[column] for other in self.rows[row + 1 :])
            for column, cell in filled.items()
        )

    def _is_wide(self, row: Row) -> bool:
        filled = sum(map(bool, row))
        if REMARK.match(row[0]) and filled < max(self.used, 2):
            return False
        # pandas and R leave the cell above their row numbers empty.
        return filled + (not row[0]) > self.used / 2

    def _evidence(self, row: int) -> int:
        """Above zero where the row seems to hold names, and below where it seems to be data."""
        if self._is_series(row) and not self._is_series(row + 1):
            return 1
        return sum(self._votes(row))

    def _votes(self, row: int) -> list[int]:
        return [self._vote(row, column) for column in range(len(self.rows[row]))]

    def _vote(self, row: int, column: int) -> int:
        cell, below = self.rows[row][column], self.below(row, column)
        if not (sort := self.sort(cell)):
            return 0
        if self.holds_values(row, column):
            return -2 if sort != "word" and sort in map(self.sort, below) else NAMES_VALUES
        if sort != "word" or cell in below:
            return -2
        if below and median(len(other.split()) for other in below) >= 5:
            return 2 if len(cell.split()) < 4 else -1
        return 1 if len(set(below)) < len(below) / 2 else 0

    def _is_series(self, row: int) -> bool:
        """Columns may be named 2019, 2020, 2021, or 0, 1, 2."""
        cells = [c for other in self.rows[row : row + 1] for c in other if self.sort(c) == "number"]
        if len(cells) < 2 or not all(cell.isdecimal() and len(cell) < 9 for cell in cells):
            return False
        steps = set(np.diff([int(cell) for cell in cells]))
        are_years = all(1900 <= int(cell) <= 2100 for cell in cells)
        below = self.below(row, self.rows[row].index(cells[-1]))
        if are_years:
            return min(steps) > 0 and not all(re.fullmatch(r"(19|20)\d\d", c) for c in below)
        return len(steps) == 1 and min(steps) > 0 and len(cells) >= (3 if cells[0] == "0" else 5)

    def _takes_over(self, lower: int, upper: int) -> bool:
        """Whether the names are in the lower row. One typo in a first data row must not do it."""
        votes = self._votes(lower)
        gain = len(set(self.rows[lower]) - {""}) - len(set(self.rows[upper]) - {""})
        if gain < 0 or min(votes) < 0 or self.has_units(lower):
            return False
        if gain and not all(self.rows[upper][1:]):
            return sum(votes) > 0
        cells = zip(votes, self.rows[lower], strict=True)
        words = sum(vote == NAMES_VALUES and not cell[0].isdigit() for vote, cell in cells)
        return words >= (1 if gain and self.rows[upper][0] else 2)


def column_names(cells: Iterable[object], like: Reading | None) -> tuple[list[str], list[str]]:
    """A distinct name for each column, as training spelt it, and notes on the renamed ones."""
    wanted = [" ".join(unicodedata.normalize("NFC", str(cell)).split()) for cell in cells]
    taken = set(wanted)
    names: dict[str, None] = {}
    notes = []
    for position, cell in enumerate(wanted, 1):
        name = stem = cell or f"column_{position}"
        copy = 1
        while name in names or (name != cell and name in taken):
            copy += 1
            name = f"{stem}_{copy}"
        if cell and name != cell:
            notes.append(f"Column {position} repeats the name `{cell}`, so it is called `{name}`.")
        names[name] = None
    known = like.columns if like else {}
    absent = {_key(name): name for name in known if name not in names}
    return [name if name in known else absent.pop(_key(name), name) for name in names], notes


def _key(name: str) -> str:
    return re.sub(r"[ _]", "", fold(name))
