"""A table: columns that know their kind, their clean values and how the file spelt them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field

from graphbuilder.data.doubts import Doubt, DoubtError
from graphbuilder.errors import GraphbuilderError, suggestion
from graphbuilder.project.schema import CellFormat, Kind, Value

Array = NDArray[Any]
ColumnKind = Kind | Literal["array"]
PLAIN_MARKS = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014", "''\"\"--")
"""The quotes and dashes that a word processor puts in, and those that were typed."""


class ColumnReading(Value):
    kind: ColumnKind
    format: CellFormat | None = None
    marks_that_are_names: tuple[str, ...] = ()
    """Cells such as `NA` that are names in this column, rather than missing values."""
    missing_marks: tuple[str, ...] = ()
    """The odd cells that were read as missing because the user set the kind."""
    digits: int = 0
    """The length of its codes, if all have the same and some begin with 0."""
    no_yes: tuple[str, str] | None = None
    """Its two names, if they say no and yes."""
    in_percent: bool = False
    """Whether its numbers had a percent sign."""
    largest: float = 0
    """The size of its largest number, which tells shares from percentages."""
    shape: tuple[int, ...] | None = None
    """For image files: the height, width and channels that they were brought to."""


class Reading(Value):
    """How a file was read, so that next week's file can be read the same way."""

    header: bool = True
    sheet: str | None = None
    """The sheet that the user chose, if any."""
    columns: dict[str, ColumnReading] = Field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: ColumnKind
    values: Array
    """Numbers and dates: float64 (days since 1970), with NaN for missing.
    Categories and text: objects, each the `fold` of its cell, with "" for missing.
    Arrays: numbers of any type, with two or more dimensions."""
    spelt: pd.Series[str] | None = None
    """The cells as the file has them, with "" for an empty one. None where no text was read."""
    doubt: Doubt | None = None
    """It stops only work that uses this column."""
    class_count: int = 0
    """For a column of class numbers from 0: how many there are, though some may be in no row."""
    coded: tuple[Array, list[str]] | None = None
    """Its `labels`, where the reader had them at hand."""

    @property
    def is_numeric(self) -> bool:
        return self.kind in ("number", "date")

    @property
    def has_stray_cells(self) -> bool:
        """Whether its doubt is only about a few cells that are not of its kind."""
        return self.doubt is not None and self.kind in self.doubt.answers

    @cached_property
    def is_one_hot(self) -> bool:
        if self.class_count or self.values.ndim != 2 or self.values.shape[1] < 2:
            return False
        return bool(np.isin(self.values, (0, 1)).all() and (self.values.sum(axis=1) == 1).all())

    @cached_property
    def missing(self) -> Array:
        if self.kind == "array":
            return np.asarray(~np.isfinite(self.values).reshape(len(self.values), -1).all(axis=1))
        if self.coded:
            return self.coded[0] < 0
        return np.isnan(self.values) if self.is_numeric else self.values == ""

    @cached_property
    def distinct(self) -> int:
        if self.kind == "array":
            return len({hash(row.tobytes()) for row in self.values[~self.missing]})
        return len(np.unique(self.values[~self.missing]) if self.is_numeric else self.labels[1])

    @cached_property
    def labels(self) -> tuple[Array, list[str]]:
        """The column seen as names: each row's index (-1 if missing) into the sorted names.

        An array must be one-hot.
        """
        if self.class_count:
            return self.values.astype(int), list(map(str, range(self.class_count)))
        if self.kind == "array":
            return self.values.argmax(axis=1), list(map(str, range(self.values.shape[1])))
        if self.coded:
            return self.coded
        codes = np.full(len(self.values), -1)
        codes[~self.missing], distinct = pd.factorize(self.values[~self.missing], sort=True)
        return codes, [number_name(v) for v in distinct] if self.is_numeric else list(distinct)

    @cached_property
    def cells(self) -> pd.Series[str]:
        if self.spelt is not None:
            return self.spelt
        codes, names = self.labels
        return pd.Series(np.array([*names, ""], dtype=object)[codes], dtype="str")

    def cells_at(self, rows: Array) -> list[str]:
        """A few of `cells`, without the cost of spelling out all the others."""
        if self.spelt is not None or not self.is_numeric:
            return self.cells.iloc[rows].tolist()
        name = date_name if self.kind == "date" else number_name
        return ["" if np.isnan(value) else name(value) for value in self.values[rows]]

    @cached_property
    def spellings(self) -> dict[str, str]:
        """The name behind each spelling ("" if it marks a missing cell), commonest first."""
        codes, names = self.labels
        which, spellings = pd.factorize(self.cells)
        name_of = np.empty(len(spellings), dtype=object)
        name_of[which] = np.array([*names, ""], dtype=object)[codes]
        order = np.argsort(-np.bincount(which), kind="stable")
        return dict(zip(spellings[order], name_of[order], strict=True))

    @cached_property
    def usual_spelling(self) -> dict[str, str]:
        return {name: name for name in self.labels[1]} | first_spellings(self.spellings)


@dataclass(frozen=True, eq=False)
class Table:
    columns: dict[str, Column]
    reading: Reading = field(default_factory=Reading)
    notes: tuple[str, ...] = ()
    """What was done to the file to get here, a sentence each."""
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    """The sheets of a workbook or the tables in a zip, of which `sheet` was read."""
    separator: str = ","

    @property
    def rows(self) -> int:
        return len(next(iter(self.columns.values())).values)

    def __getitem__(self, name: str) -> Column:
        """A column that can be relied on."""
        if name not in self.columns:
            raise GraphbuilderError(
                f"The data has no column `{name}`. {suggestion(name, self.columns)}"
            )
        if doubt := self.columns[name].doubt:
            raise DoubtError(doubt)
        return self.columns[name]

    def with_column(self, column: Column) -> Table:
        return replace(self, columns={**self.columns, column.name: column})


def fold(cell: str) -> str:
    """What spellings of one name have in common: `male`, `Male.` and `MALE ` are one."""
    if not cell.isascii():
        cell = normalize("NFKC", cell).translate(PLAIN_MARKS)
    name = " ".join(cell.split()).casefold()
    return name[:-1] if name.endswith(".") and name[-2:-1].isalpha() else name


def first_spellings(spellings: dict[str, str]) -> dict[str, str]:
    """For each name, the first of the spellings that stand for it."""
    return {name: spelling for spelling, name in reversed(spellings.items())}


def number_name(number: float) -> str:
    return str(int(number)) if float(number).is_integer() else repr(float(number))


def date_name(days: float) -> str:
    return str(np.datetime64(round(days * 86400), "s")).replace("T", " ").removesuffix(" 00:00:00")
