"""What a column holds: the first rule that does not decline it decides."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphbuilder.data.cells import MISSING_MARKS, Cells, among, matches
from graphbuilder.data.dates import read_dates
from graphbuilder.data.numbers import read_numbers
from graphbuilder.data.table import Array
from graphbuilder.project.schema import CellFormat, Kind

READERS: dict[Kind, Callable[[pa.Array], dict[CellFormat, Array]]] = {
    "number": read_numbers,
    "date": read_dates,
}
UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
TYPO_SHARE = 0.1


@dataclass(frozen=True)
class Candidate:
    """A column's kind, before the rest of the file has had its say on the format."""

    cells: Cells
    kind: Kind
    values: dict[CellFormat, Array] = field(default_factory=dict)
    """For numbers and dates, what each spelling means in each format."""

    @cached_property
    def proven_format(self) -> CellFormat | None:
        """The format that fits more cells than the other."""
        fitting = {form: self.cells.count(~np.isnan(v)) for form, v in self.values.items()}
        return max(fitting, key=fitting.__getitem__) if len(set(fitting.values())) > 1 else None

    def with_typed(self, rows: Array) -> Candidate:
        """A workbook's numbers mean the same in either format, and say nothing about its texts."""
        if self.kind != "number":
            return self
        point, comma = self.values["decimal point"], self.values["decimal comma"].copy()
        comma[self.cells.codes[rows]] = point[self.cells.codes[rows]]
        return replace(self, values={"decimal point": point, "decimal comma": comma})


def read_as(cells: Cells, kind: Kind | None) -> Candidate:
    if kind is None:
        return next(candidate for rule in RULES if (candidate := rule(cells)))
    return Candidate(cells, kind, READERS[kind](cells.spellings) if kind in READERS else {})


def fits_any(values: dict[CellFormat, Array]) -> Array:
    return ~np.isnan(np.fmax(*values.values()))


def _nothing(cells: Cells) -> Candidate | None:
    """An empty column counts as numbers, as it does in pandas."""
    return read_as(cells, "number") if among(cells.spellings, MISSING_MARKS).all() else None


def _digit_codes(cells: Cells) -> Candidate | None:
    """Postcodes and card numbers: as numbers, they would lose leading zeros or last digits."""
    if len(cells.sample) and matches(cells.sample, r"^\d+$").mean() > 0.5:
        is_code = matches(cells.spellings, r"^(0\d+|\d{17,})$")
        return read_as(cells, "category") if is_code.any() else None
    return None


def _numbers(cells: Cells) -> Candidate | None:
    if not len(cells.sample) or fits_any(read_numbers(cells.sample)).mean() <= 0.5:
        return None
    numbers = read_as(cells, "number")
    return numbers if _nearly_all(cells, fits_any(numbers.values)) else None


def _dates(cells: Cells) -> Candidate | None:
    """Serial numbers among dates are not read as dates, but neither do they make names of them."""
    if not fits_any(read_dates(cells.sample)).any():
        return None
    dates = read_as(cells, "date")
    is_serial = matches(cells.spellings, r"^\d{5}(\.\d+)?$")
    return dates if _nearly_all(cells, fits_any(dates.values) | is_serial) else None


def _nearly_all(cells: Cells, fitting: Array) -> bool:
    odd, filled = cells.count(cells.filled & ~fitting), cells.count(cells.filled)
    return odd < filled / 2 and odd <= max(1, TYPO_SHARE * filled)


def _sentences(cells: Cells) -> Candidate | None:
    if not len(sample := cells.sample):
        return None
    word = rf"[{UNSPACED_SCRIPTS}]{{1,2}}|[^\s{UNSPACED_SCRIPTS}]+"
    words = pc.mean(pc.count_substring_regex(sample, word)).as_py()
    distinct = len(sample.unique())
    is_text = (words >= 3 and distinct > len(sample) / 2) or (words >= 5 and distinct > 100)
    return read_as(cells, "text") if is_text else None


def _names(cells: Cells) -> Candidate:
    return read_as(cells, "category")


RULES = (_nothing, _digit_codes, _numbers, _dates, _sentences, _names)


def marks_that_are_names(cells: Cells) -> tuple[str, ...]:
    """`NA` among country codes is Namibia, and `-` beside `+` is a sign."""
    names = cells.sample
    are_codes = len(names) > 0 and matches(names, r"^[A-Z]{2}$").mean() >= 0.5
    is_name = {"NA": are_codes, "-": "+" in names.to_pylist()}
    return tuple(mark for mark in is_name if is_name[mark])
