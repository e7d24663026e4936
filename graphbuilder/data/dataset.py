"""A project's data, ready to learn from: read, with its derived columns, and split."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from graphbuilder.data.derived import derive
from graphbuilder.data.reading import clean_sheet, open_sheet, read_table
from graphbuilder.data.sheet import Sheet
from graphbuilder.data.split import TRAIN, split_rows
from graphbuilder.data.table import Array, Table
from graphbuilder.errors import GraphbuilderError, suggestion
from graphbuilder.project.schema import Choices, Data, Derived, Split


@dataclass(frozen=True, eq=False)
class Dataset:
    table: Table
    parts: Array
    """Each row's part: TRAIN, VALIDATION or TEST."""
    derived: tuple[Derived, ...] = ()
    faults: tuple[str, ...] = ()
    unmade: frozenset[str] = frozenset()
    """Derived columns that a fault kept from being made."""

    @property
    def training(self) -> Array:
        return self.parts == TRAIN


def load_dataset(data: Data, frame: pd.DataFrame | None = None) -> Dataset:
    """The data in `frame`, or else in the project's file. Only an unreadable file raises."""
    if frame is not None:
        return _prepared(read_table(frame, data), data)
    if not data.file:
        raise GraphbuilderError("The project's `data` names no `file`.")
    return _loaded(data.model_dump_json(), file_version(Path(data.file)))


def file_version(file: Path) -> object:
    try:
        status = file.stat()
    except FileNotFoundError:
        return None  # The reader says so, in the same words as for any other file.
    except (OSError, ValueError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise GraphbuilderError(f"Cannot read `{file.name}`: {reason}.") from None
    return status.st_mtime_ns, status.st_size


# An editor asks about the same data after every edit, so the last answers are kept.
@lru_cache(maxsize=2)
def _loaded(settings: str, version: object) -> Dataset:
    data = Data.model_validate_json(settings)
    choices = data.model_dump_json(include=set(Choices.model_fields))
    return _prepared(_read(data.file, choices, version), data)


@lru_cache(maxsize=2)
def _read(file: str, settings: str, version: object) -> Table:
    choices = Choices.model_validate_json(settings)
    return clean_sheet(_opened(file, choices.sheet, choices.image_size, version), choices, None)


@lru_cache(maxsize=1)
def _opened(file: str, sheet: str | None, size: tuple[int, int] | None, version: object) -> Sheet:
    return open_sheet(Path(file), Choices(sheet=sheet, image_size=size), None)


def _prepared(table: Table, data: Data) -> Dataset:
    faults = [
        f"A kind or format is set for `{name}`, but the file has no such column. "
        + suggestion(name, table.columns)
        for name in {**data.kinds, **data.formats}
        if name not in table.columns
    ]
    made: list[Derived] = []
    unmade: set[str] = set()
    for column in data.derived:
        try:
            if unmade.isdisjoint(column.columns):
                table = derive(table, column)
                made.append(column)
        except GraphbuilderError as error:
            faults.append(f"The derived column `{column.name}` cannot be made. {error}")
        if column.name not in table.columns:
            unmade.add(column.name)
    try:
        parts = split_rows(table, data.split or Split())
    except GraphbuilderError as error:
        faults.append(f"The rows cannot be split. {error}")
        parts = np.full(table.rows, TRAIN, "int8")
    return Dataset(table, parts, tuple(made), tuple(faults), frozenset(unmade))
