"""The columns that `model.keras` takes, and what is read from them before any encoding."""

from collections.abc import Iterable, Mapping
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import ops
from pydantic import Field

from graphbuilder.data.derived import compute
from graphbuilder.data.table import Array, Column, Table, first_spellings, fold
from graphbuilder.data.tags import split_tags
from graphbuilder.errors import GraphbuilderError
from graphbuilder.project.schema import Derived, Value

Tensor = Any
"""Symbolic while `model.keras` is built, and real when rows are encoded for training."""

ALL = slice(None)
NO_ID = -(2**62)
LARGEST_FLOAT = float(np.finfo("float32").max)


class Source(Value):
    """A column of the user's file, as the model takes it."""

    column: str
    dtype: str
    shape: tuple[int | None, ...] = ()
    spellings: dict[str, str] = Field(default_factory=dict)
    """For names: the name behind each spelling in the training file. Texts have none."""
    separator: str | None = None
    """For tags, which are split before the model sees them."""
    span: tuple[float, float] | None = None
    """For amounts and dates: the least and the greatest in the training rows."""
    has_gaps: bool = False
    """Whether it was missing in any training row."""

    @classmethod
    def of(cls, column: Column, as_names: bool, borrowed: dict[str, str]) -> Source:
        """`borrowed` has the spellings of the columns with which it shares a vocabulary."""
        if column.kind == "array":
            shape = column.values.shape[1:]
            return cls(column=column.name, dtype=column.values.dtype.name, shape=shape)
        if as_names or not column.is_numeric:
            return cls(column=column.name, dtype="string", spellings=borrowed | column.spellings)
        return cls(column=column.name, dtype="float64")

    @property
    def key(self) -> str:
        return key_of(self.column)

    def tensor(self, column: Column, rows: slice | Array = ALL) -> Tensor:
        """The column's rows. A known name in a new spelling gets one that the lookups know."""
        if self.dtype != "string":
            return tf.cast(column.values[rows], self.dtype)
        if self.separator:
            codes, names = column.labels
            tags = [[], *(split_tags(name, self.separator) for name in names)]
            width = max(1, *map(len, tags))
            padded = [[*map(fold, row), *[""] * (width - len(row))] for row in tags]
            return tf.gather(tf.constant(padded), codes[rows] + 1)
        if not self.spellings:
            return tf.constant(column.cells.iloc[rows].tolist())
        known = first_spellings(self.spellings)
        codes, names = column.labels
        spellings = [known.get(name, column.usual_spelling[name]) for name in names]
        return tf.gather(tf.constant(["", *spellings]), codes[rows] + 1)


class Feed:
    """Numbers and lookups by column name. A derived column is computed when first asked for."""

    def __init__(
        self, sources: Iterable[Source], derived: Iterable[Derived], tensors: Mapping[str, Tensor]
    ) -> None:
        self._sources = {source.column: source for source in sources}
        self._derived = {column.name: column for column in derived}
        self._tensors = {name: tensors[source.key] for name, source in self._sources.items()}

    def numbers(self, column: str) -> Tensor:
        if column not in self._tensors:
            self._tensors[column] = compute(self._derived[column], ops, self.numbers, self._matches)
        return self._tensors[column]

    def strings(self, column: str) -> Tensor:
        return self._tensors[column]

    def indices(self, column: str, index: Mapping[str, int]) -> Tensor:
        """Each row's name as its entry in `index`, or 0."""
        source = self._sources.get(column)
        if source and source.dtype == "string":
            known = {s: index[name] for s, name in source.spellings.items() if name in index}
            return self.look_up(column, known, np.int32(0))
        values = self.numbers(column)
        whole = ops.equal(values, ops.floor(values))
        ids = ops.cast(ops.where(whole, values, np.array([float(NO_ID)])), "int64")
        lookup = keras.layers.IntegerLookup(vocabulary=list(map(int, index)), oov_token=NO_ID)
        return ops.take(np.array([0, *index.values()], "int32"), lookup(ids))

    def _matches(self, column: str, wanted: str) -> Tensor:
        spellings = {"": "", **self._sources[column].spellings}
        answers = {"": np.nan, wanted: 1.0}
        known = {s: answers[name] for s, name in spellings.items() if name in answers}
        return self.look_up(column, known, np.float64(0))

    def look_up(self, column: str, known: Mapping[str, float], other: np.generic) -> Tensor:
        lookup = string_lookup(list(known))
        answers = np.array([other, *known.values()], other.dtype)
        return ops.take(answers, lookup(self._tensors[column]))


def key_of(column: str) -> str:
    return column.replace("/", "_")


def check_magnitude(column: Column) -> None:
    if column.values.dtype == np.float64:
        largest = np.abs(column.values[~column.missing]).max(initial=0)
        if largest > LARGEST_FLOAT:
            raise GraphbuilderError(
                f"`{column.name}` reaches {largest:.3g}, but Keras computes with numbers up to "
                f"{LARGEST_FLOAT:.2g}. Correct such cells, or leave them empty."
            )


def string_lookup(vocabulary: list[str], **options: Any) -> keras.layers.StringLookup:
    unknown = "[UNK]"
    while unknown in vocabulary:
        unknown += "?"
    return keras.layers.StringLookup(vocabulary=vocabulary, oov_token=unknown, **options)


def source_tensors(
    sources: Iterable[Source], table: Table, rows: slice | Array = ALL
) -> dict[str, Tensor]:
    return {source.key: source.tensor(table[source.column], rows) for source in sources}


def stacked(columns: list[Column]) -> Array:
    """Number columns side by side, or the one array."""
    if columns[0].kind == "array":
        return columns[0].values
    return np.stack([column.values for column in columns], axis=1)
