"""How an Input's columns become a tensor. The same ops feed training and front `model.keras`.

An encoding has two stages. `compact` runs once, before the first epoch, and gives small arrays.
`widen` makes the Input's tensor from those, and runs on one slice of the rows at a time.
"""

from math import tau
from typing import Literal

import numpy as np
from keras import ops

from graphbuilder.data.table import Array, Column, Table
from graphbuilder.errors import GraphbuilderError, counted
from graphbuilder.network.feed import Feed, Tensor, stacked
from graphbuilder.network.words import Tags, Words
from graphbuilder.project.schema import Value

YEAR, WEEK, DAY = 365.2425, 7.0, 1.0


class Number(Value):
    column: str
    fill: float
    mean: float
    factor: float
    """One over the standard deviation. Zero for a constant, whose weights learn nothing."""
    cycles: tuple[float, ...] = ()
    """For a date: the periods, in days, that each add a sine and a cosine."""

    @classmethod
    def fit(cls, column: Column, training: Array) -> "Number":
        values = column.values[training]
        fill = float(np.nanmedian(values))
        values = np.where(np.isnan(values), fill, values)
        varies = values.min() < values.max()
        cycles: tuple[float, ...] = ()
        if column.kind == "date" and varies:
            cycles = (YEAR, WEEK, DAY) if (values % 1).any() else (YEAR, WEEK)
        factor = 1 / values.std() if varies else 0
        return cls(column=column.name, fill=fill, mean=values.mean(), factor=factor, cycles=cycles)


class Category(Value):
    column: str
    names: tuple[str, ...]

    @classmethod
    def fit(cls, column: Column, training: Array) -> "Category":
        codes, names = column.labels
        seen = np.unique(codes[training])
        return cls(column=column.name, names=tuple(names[code] for code in seen[seen >= 0]))

    @property
    def width(self) -> int:
        return 1 if len(self.names) == 2 else len(self.names)

    def widen(self, index: Tensor) -> Tensor:
        if len(self.names) == 2:
            return ops.take(np.array([[0.5], [0], [1]], "float32"), index, axis=0)
        return ops.one_hot(index - 1, len(self.names), dtype="float32")


class Features(Value):
    """One float vector: the numbers and dates' trends, the dates' cycles, then the categories."""

    encoding: Literal["features"] = "features"
    numbers: tuple[Number, ...]
    categories: tuple[Category, ...]
    dtype: str = "float32"

    @classmethod
    def fit(cls, columns: list[Column], training: Array) -> "Features":
        return cls(
            numbers=tuple(Number.fit(c, training) for c in columns if c.is_numeric),
            categories=tuple(Category.fit(c, training) for c in columns if not c.is_numeric),
        )

    @staticmethod
    def check(column: Column) -> None:
        if column.kind == "array":
            raise GraphbuilderError(f"`{column.name}` is an array. Use `raw` or `pixels`.")
        if column.kind == "text":
            raise GraphbuilderError(
                f"`{column.name}` is free text, which `features` cannot encode. Give it an Input "
                "with the `text` encoding, or set its kind to category if it holds names."
            )

    @property
    def shape(self) -> tuple[int, ...]:
        numbers = sum(1 + 2 * len(number.cycles) for number in self.numbers)
        return (numbers + sum(category.width for category in self.categories),)

    @property
    def meaning(self) -> object:
        """What stands at each place, so that earlier weights are never used on other names."""
        return [
            [(n.column, n.cycles) for n in self.numbers],
            [(c.column, c.names) for c in self.categories],
        ]

    def compact(self, feed: Feed) -> list[Tensor]:
        indices = [
            feed.indices(c.column, {name: i for i, name in enumerate(c.names, start=1)})
            for c in self.categories
        ]
        return [self._standardised(feed), *indices] if self.numbers else indices

    def _standardised(self, feed: Feed) -> Tensor:
        # All in float64, or a column such as 1,700,000,123 would lose its detail.
        fill, mean, factor = np.array([(n.fill, n.mean, n.factor) for n in self.numbers]).T
        values = ops.stack([feed.numbers(number.column) for number in self.numbers], axis=1)
        values = ops.where(ops.isfinite(values), values, fill)
        parts = [ops.multiply(ops.subtract(values, mean), factor)]
        for place, number in enumerate(self.numbers):
            if number.cycles:
                date = ops.take(values, np.array([place]), axis=1)
                angles = ops.multiply(date, tau / np.array(number.cycles))
                parts += [ops.sin(angles), ops.cos(angles)]
        return ops.cast(_joined(parts), "float32")

    def widen(self, compact: list[Tensor]) -> Tensor:
        numbers, indices = (compact[:1], compact[1:]) if self.numbers else ([], compact)
        return _joined(
            numbers + [c.widen(i) for c, i in zip(self.categories, indices, strict=True)]
        )


class Ids(Value):
    """One integer per column, with 0 for a name that is missing, rare or new."""

    encoding: Literal["ids"] = "ids"
    columns: tuple[str, ...]
    ranges: tuple[dict[str, int], ...]
    """For each column, the id of each name."""
    dtype: str = "int32"

    @staticmethod
    def check(column: Column) -> None:
        if column.kind == "array":
            raise GraphbuilderError(f"`{column.name}` is an array. Use `raw` or `pixels`.")
        if column.is_numeric and (odd := column.values[column.values % 1 > 0]).size:
            raise GraphbuilderError(
                f"`{column.name}` has fractions, such as {odd[0]:g}, but ids are names or whole "
                "numbers. Use the `features` encoding, or set its kind to category."
            )

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.columns),)

    @property
    def size(self) -> int:
        return 1 + sum(map(len, self.ranges))

    @property
    def meaning(self) -> object:
        return self.ranges

    def compact(self, feed: Feed) -> list[Tensor]:
        pairs = zip(self.columns, self.ranges, strict=True)
        return [ops.stack([feed.indices(column, ids) for column, ids in pairs], axis=1)]

    def widen(self, compact: list[Tensor]) -> Tensor:
        return compact[0]


class Raw(Value):
    """Number columns or one array: unchanged, or as pixels from 0 to 1."""

    encoding: Literal["raw", "pixels"] = "raw"
    columns: tuple[str, ...]
    shape: tuple[int, ...]
    is_array: bool
    dtype: str = "float32"
    ids_below: int | None = None
    """Where the values are looked up in an Embedding: the size of its table."""
    brightest: float = 1
    adds_channel: bool = False
    padding: float | None = None
    """Where steps of this value are masked and the rest averaged, no row may be all padding."""

    @property
    def meaning(self) -> object:
        if self.dtype == "int32":
            return None
        return [self.encoding, () if self.is_array else self.columns]

    @classmethod
    def fit(cls, columns: list[Column], dtype: str) -> "Raw":
        arrays = [column for column in columns if column.kind == "array"]
        if arrays and len(columns) > 1:
            raise GraphbuilderError(f"`{arrays[0].name}` is an array, and needs its own Input.")
        return cls(
            columns=tuple(column.name for column in columns),
            shape=arrays[0].values.shape[1:] if arrays else (len(columns),),
            is_array=bool(arrays),
            dtype=dtype,
        )

    @classmethod
    def fit_pixels(cls, columns: list[Column], training: Array, as_image: bool) -> "Raw":
        """With `as_image`, grey images get the channel axis that layers for images need."""
        raw, values = cls.fit(columns, "float32"), stacked(columns)
        if values.min() < 0:
            raise GraphbuilderError(
                f"`{columns[0].name}` has negative values, so it does not hold pixels. "
                "Use the `raw` encoding."
            )
        brightest = max(1, float(values[training].max()))
        is_bytes = values.dtype == np.uint8 or 127 < brightest < 255
        adds_channel = as_image and len(raw.shape) == 2
        return raw.changed(
            encoding="pixels",
            brightest=255 if is_bytes else brightest,
            adds_channel=adds_channel,
            shape=(*raw.shape, 1) if adds_channel else raw.shape,
        )

    @staticmethod
    def check(column: Column) -> None:
        if column.kind in ("category", "text"):
            raise GraphbuilderError(
                f"`{column.name}` is a {column.kind} column, but this encoding takes numbers. "
                "Use the `features` or `ids` encoding."
            )
        if missing := int(column.missing.sum()):
            raise GraphbuilderError(
                f"`{column.name}` is missing in {counted(missing, 'row')}, which would be passed "
                "on as NaN. Fill those cells, or use the `features` encoding, which does."
            )

    def check_ids(self, column: Column) -> None:
        """An Embedding reads id −1 from its last row, and under XLA clamps any id, silently."""
        if self.ids_below is None:
            return
        values = column.values
        if (odd := values[(values < 0) | (values >= self.ids_below) | (values % 1 > 0)]).size:
            raise GraphbuilderError(
                f"`{column.name}` holds {odd[0]:g}, but the Embedding takes whole numbers from 0 "
                f"to {self.ids_below - 1:,}. The `ids` encoding takes any ids."
            )

    def check_steps(self, table: Table) -> None:
        if self.padding is not None:
            values = stacked([table[column] for column in self.columns]).reshape(table.rows, -1)
            if empty := int((values == self.padding).all(axis=1).sum()):
                raise GraphbuilderError(
                    f"`{self.columns[0]}` is all padding in {counted(empty, 'row')}, and a mean "
                    "over no steps is not a number. Remove those rows, or do not mask."
                )

    def compact(self, feed: Feed) -> list[Tensor]:
        values = [feed.numbers(column) for column in self.columns]
        return values if self.is_array else [ops.cast(ops.stack(values, axis=1), self.dtype)]

    def widen(self, compact: list[Tensor]) -> Tensor:
        values = ops.cast(compact[0], self.dtype)
        if self.adds_channel:
            values = ops.expand_dims(values, -1)
        return values if self.brightest == 1 else ops.divide(values, self.brightest)


Encoding = Features | Ids | Words | Tags | Raw
ENCODINGS: dict[str, type[Encoding]] = {
    "features": Features,
    "ids": Ids,
    "text": Words,
    "tags": Tags,
    "pixels": Raw,
    "raw": Raw,
}


def _joined(parts: list[Tensor]) -> Tensor:
    return ops.concatenate(parts, axis=1) if len(parts) > 1 else parts[0]
