"""Cells become clean values, with a note on what was done or a doubt about what could not be."""

import unicodedata
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from graphbuilder.data.cells import MISSING_MARKS, Cells, among, matches
from graphbuilder.data.doubts import Doubt
from graphbuilder.data.kinds import Candidate, fits_any, marks_that_are_names
from graphbuilder.data.table import Array, Column, ColumnReading, fold
from graphbuilder.errors import counted, listed
from graphbuilder.project.schema import CellFormat, Kind

REMEMBERED_MARKS = 100
NO, YES = ("0", "false", "n", "no"), ("1", "true", "y", "yes")


@dataclass(frozen=True)
class Settings:
    """What is known of a column before its cells are seen."""

    kind: Kind | None = None
    format: CellFormat | None = None
    trained: ColumnReading | None = None

    @property
    def expected_kind(self) -> Kind | None:
        if self.kind or not self.trained or self.trained.kind == "array":
            return self.kind
        return self.trained.kind


@dataclass(frozen=True)
class Cleaned:
    column: Column
    reading: ColumnReading
    notes: list[str] = field(default_factory=list)


def clean_names(name: str, spelt: pa.Array, found: Candidate, settings: Settings) -> Cleaned:
    cells, trained = found.cells, settings.trained
    kept = trained.marks_that_are_names if trained else marks_that_are_names(cells)
    missing = among(cells.spellings, MISSING_MARKS - set(kept))
    distinct = cells.spellings.dictionary_encode()
    folded = (_as_trained(fold(cell), trained) for cell in distinct.dictionary.to_pylist())
    names = np.array(list(folded), dtype=object)[distinct.indices.to_numpy()]
    names[missing] = ""
    codes, sorted_names = pd.factorize(np.where(names == "", np.array(None), names), sort=True)
    coded = codes.astype("int32")[cells.codes], list(sorted_names)
    return Cleaned(
        Column(name, found.kind, names[cells.codes], pd.Series(spelt, dtype="str"), coded=coded),
        ColumnReading(kind=found.kind, marks_that_are_names=kept, **_habits(coded[1])),
        _missing_note(name, cells, missing),
    )


def _habits(names: list[str]) -> dict[str, Any]:
    if len(names) == 2 and names[0] in NO and names[1] in YES:
        return {"no_yes": names}
    are_codes = names and names[0][0] == "0" and all(map(str.isdecimal, names))
    return {"digits": len(names[0])} if are_codes and len(set(map(len, names))) == 1 else {}


def _as_trained(name: str, trained: ColumnReading | None) -> str:
    """A spreadsheet that saves a file again drops leading zeros, and may write 0 for FALSE."""
    if trained and trained.no_yes and name in NO + YES:
        return trained.no_yes[name in YES]
    return name.zfill(trained.digits) if trained and name.isdecimal() else name


def clean_values(
    name: str, spelt: pa.Array, found: Candidate, settings: Settings, form: CellFormat | None
) -> Cleaned:
    """Numbers or dates. `form` is None where nothing tells the two formats apart."""
    cells, kind, trained = found.cells, found.kind, settings.trained
    values = found.values[form or next(iter(found.values))]
    marks = trained.missing_marks if trained else ()
    missing = ~cells.filled | among(cells.spellings, frozenset(marks))
    odd = np.isnan(values) & ~missing
    notes = _missing_note(name, cells, missing)
    doubt = None if form else _format_doubt(name, found)
    if odd.any():
        what = f"{counted(cells.count(odd), 'cell')} that cannot be read as a {kind}"
        what += f" with the format `{form}`" if (odd & fits_any(found.values)).any() else ""
        what += f", such as {cells.first(odd)}"
        is_most = cells.count(odd) > cells.count(~missing) / 2
        if odd_doubt := _odd_cells_doubt(name, kind, what, settings, is_most):
            doubt = odd_doubt
        else:
            notes.append(f"`{name}` has {what}. Such cells count as missing.")
            marks = tuple(cells.spellings.filter(odd).unique()[:REMEMBERED_MARKS].to_pylist())
    in_percent = kind == "number" and bool(matches(cells.sample, "%").any())
    if in_percent and trained and not trained.in_percent and 0 < trained.largest <= 1:
        values = np.where(matches(cells.spellings, "%"), values / 100, values)
        notes.append(f"`{name}` held shares in training, so 12% is 0.12.")
    elif in_percent:
        notes.append(f"`{name}` is read in percent, so 12% is 12.")
    if kind == "number" and len(signs := _currency_signs(cells)) > 1:
        notes.append(f"`{name}` mixes {listed(signs)}. The amounts are read as they stand.")
    if form in ("decimal comma", "day first", "month first") and _two_way(found).any():
        notes.append(f"`{name}` is read with the format `{form}`.")
    plain = clean_numbers(name, values[cells.codes], settings, in_percent)
    spellings = pd.Series(spelt, dtype="str")
    return Cleaned(
        Column(name, kind, plain.column.values, spellings, doubt or plain.column.doubt),
        plain.reading.changed(kind=kind, format=form, missing_marks=marks),
        notes + plain.notes,
    )


def clean_numbers(
    name: str, values: Array, settings: Settings, in_percent: bool = False
) -> Cleaned:
    notes = []
    if (infinite := np.isinf(values)).any():
        values = np.where(infinite, np.nan, values)
        count = counted(int(infinite.sum()), "infinite value")
        notes.append(f"`{name}` has {count}, read as missing.")
    largest = float(np.fmax.reduce(np.abs(values), initial=0))
    reading = ColumnReading(kind="number", in_percent=in_percent, largest=largest)
    doubt = _percent_doubt(name, reading, settings.trained) if settings.trained else None
    return Cleaned(Column(name, "number", values, doubt=doubt), reading, notes)


def _percent_doubt(name: str, now: ColumnReading, trained: ColumnReading) -> Doubt | None:
    """A workbook keeps 12% as 0.12, and its CSV as `12%`."""
    if trained.in_percent and not now.in_percent and 0 < 100 * now.largest <= 3 * trained.largest:
        return Doubt(
            name,
            f"`{name}` held percentages such as `12%` in training, but here it has only small "
            "numbers, which may be shares. Write them as text with a `%` sign.",
        )
    if now.in_percent and not trained.in_percent and 1 < trained.largest <= 10:
        return Doubt(
            name,
            f"`{name}` has a `%` sign, but in training it had none, and ran up to "
            f"{trained.largest:g}. So `2%` may be 2 or 0.02. Write it as the training file did.",
        )
    return None


def _odd_cells_doubt(
    name: str, kind: Kind, what: str, settings: Settings, is_most: bool
) -> Doubt | None:
    if settings.kind and not is_most:
        return None
    if settings.trained and settings.trained.kind == kind:
        sentence = f"`{name}` held {kind}s in training, but here it has {what}. Correct such cells"
        if is_most:
            return Doubt(name, f"{sentence}, or leave them empty.")
        return Doubt(name, f"{sentence}, or read it as `{kind}` to count them as missing.", (kind,))
    if is_most and (settings.kind or settings.format):
        advice = "That is most of its cells, so choose another kind or format."
        return Doubt(name, f"`{name}` has {what}. {advice}", ("category",))
    sentence = (
        f"`{name}` holds {kind}s, but has {what}. Read it as `{kind}` to count such cells as "
        "missing, or as `category` to take every cell for a name (`data.kinds` in the project)."
    )
    return Doubt(name, sentence, (kind, "category"))


def _currency_signs(cells: Cells) -> list[str]:
    letters = set("".join(cells.sample.to_pylist()))
    return sorted(sign for sign in letters if unicodedata.category(sign) == "Sc")


def _two_way(found: Candidate) -> Array:
    """The spellings whose value depends on the format."""
    one, other = found.values.values()
    return (one != other) & fits_any(found.values)


def _format_doubt(name: str, found: Candidate) -> Doubt | None:
    if not (unclear := _two_way(found)).any():
        return None
    sentence = (
        f"`{name}` has {found.kind}s that can be read in two ways, such as "
        f"{found.cells.first(unclear)}. Read it as {listed(found.values, 'or')} (`data.formats` "
        "in the project)."
    )
    return Doubt(name, sentence, tuple(found.values))


def _missing_note(name: str, cells: Cells, missing: Array) -> list[str]:
    marks = sorted(set(cells.spellings.filter(missing).unique().to_pylist()) - {""})
    return [f"In `{name}`, a cell with {listed(marks, 'or')} counts as missing."] if marks else []
