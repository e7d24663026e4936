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
from graphbuilder.network.quantiles import Ramps
from graphbuilder.network.words import Tags, Words
from graphbuilder.project.schema import Value

YEAR, WEEK, DAY = 365.2425, 7.0, 1.0
FARTHEST = 1e15
"""A scaled number's square must still fit a float32."""


class Number(Value):
    column: str
    fill: float
    mean: float
    factor: float
    """One over the standard deviation. Zero for a constant, whose weights learn nothing."""
    cycles: tuple[float, ...] = ()
    """For a date: the periods, in days, that each add a sine and a cosine."""
    flags_gaps: bool = False
    """Whether it adds a 1 where it is missing."""

    @classmethod
    def fit_robustly(cls, column: Column, training: Array) -> Number:
        """By the median and the quartiles, which outliers do not move."""
        number, gaps = cls.fit(column, training), column.missing[training]
        values = column.values[training][~gaps]
        ends = values.min(), values.max()
        low, high = ends if np.isin(values, ends).all() else np.quantile(values, (0.25, 0.75))
        factor = 1.3 / (high - low) if high - low > 1e-30 else number.factor
        return number.changed(mean=number.fill, factor=factor, flags_gaps=bool(gaps.any()))

    def scaled(self, values: Array) -> Array:
        return np.clip((values - self.mean) * self.factor, -FARTHEST, FARTHEST)

    @classmethod
    def fit(cls, column: Column, training: Array) -> Number:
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
    def fit(cls, column: Column, training: Array) -> Category:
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
    """One float vector: numbers and dates' trends, ramps, cycles and gaps, then categories."""

    encoding: Literal["features", "quantiles"] = "features"
    numbers: tuple[Number, ...]
    categories: tuple[Category, ...]
    ramps: Ramps | None = None
    dtype: str = "float32"

    @classmethod
    def fit(cls, columns: list[Column], training: Array) -> Features:
        return cls(
            numbers=tuple(Number.fit(c, training) for c in columns if c.is_numeric),
            categories=tuple(Category.fit(c, training) for c in columns if not c.is_numeric),
        )

    @classmethod
    def fit_quantiles(cls, columns: list[Column], training: Array, bins: int) -> Features:
        numbers = {c: Number.fit_robustly(c, training) for c in columns if c.is_numeric}
        scaled = [n.scaled(c.values[training & ~c.missing]) for c, n in numbers.items()]
        return cls.fit([c for c in columns if c not in numbers], training).changed(
            encoding="quantiles", numbers=tuple(numbers.values()), ramps=Ramps.fit(scaled, bins)
        )

    @staticmethod
    def check(column: Column) -> None:
        if column.kind == "array":
            raise GraphbuilderError(f"`{column.name}` is an array. Use `raw` or `pixels`.")
        if column.kind == "text":
            raise GraphbuilderError(
                f"`{column.name}` is free text, which this encoding cannot take. Give it an Input "
                "with the `text` encoding, or set its kind to category if it holds names."
            )

    @property
    def shape(self) -> tuple[int, ...]:
        numbers = sum(1 + 2 * len(number.cycles) + number.flags_gaps for number in self.numbers)
        ramps = len(self.ramps.columns) if self.ramps else 0
        return (numbers + ramps + sum(category.width for category in self.categories),)

    @property
    def meaning(self) -> object:
        """What stands at each place, so that earlier weights are never used on other names."""
        return [
            [(n.column, n.cycles) for n in self.numbers],
            [(c.column, c.names) for c in self.categories],
            self.ramps and self.ramps.bins,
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
        known = ops.isfinite(values)
        values = ops.where(known, values, fill)
        scaled = ops.multiply(ops.subtract(values, mean), factor)
        parts = [ops.clip(scaled, -FARTHEST, FARTHEST) if self.ramps else scaled]
        for place, number in enumerate(self.numbers):
            if number.cycles:
                date = ops.take(values, np.array([place]), axis=1)
                angles = ops.multiply(date, tau / np.array(number.cycles))
                parts += [ops.sin(angles), ops.cos(angles)]
        if flagged := [place for place, number in enumerate(self.numbers) if number.flags_gaps]:
            parts.append(1 - ops.take(ops.cast(known, "float64"), np.array(flagged), axis=1))
        return ops.cast(_joined(parts), "float32")

    def widen(self, compact: list[Tensor]) -> Tensor:
        numbers, indices = (compact[:1], compact[1:]) if self.numbers else ([], compact)
        if self.ramps and (count := len(self.numbers)):
            numbers = [*self.ramps.widen(compact[0][:, :count]), compact[0][:, count:]]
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
    def fit(cls, columns: list[Column], dtype: str, as_image: bool) -> Raw:
        """With `as_image`, grey images get the channel axis that layers for images need."""
        arrays = [column for column in columns if column.kind == "array"]
        if arrays and len(columns) > 1:
            raise GraphbuilderError(f"`{arrays[0].name}` is an array, and needs its own Input.")
        shape = arrays[0].values.shape[1:] if arrays else (len(columns),)
        adds_channel = as_image and len(shape) == 2
        return cls(
            columns=tuple(column.name for column in columns),
            shape=(*shape, 1) if adds_channel else shape,
            adds_channel=adds_channel,
            is_array=bool(arrays),
            dtype=dtype,
        )

    @classmethod
    def fit_pixels(cls, columns: list[Column], training: Array, as_image: bool) -> Raw:
        raw, values = cls.fit(columns, "float32", as_image), stacked(columns)
        if values.min() < 0:
            raise GraphbuilderError(
                f"`{columns[0].name}` has negative values, so it does not hold pixels. "
                "Use the `raw` encoding."
            )
        brightest = max(1, float(values[training].max()))
        is_bytes = values.dtype == np.uint8 or 127 < brightest < 255
        return raw.changed(encoding="pixels", brightest=255 if is_bytes else brightest)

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
    "quantiles": Features,
    "ids": Ids,
    "text": Words,
    "tags": Tags,
    "pixels": Raw,
    "raw": Raw,
}


def _joined(parts: list[Tensor]) -> Tensor:
    return ops.concatenate(parts, axis=1) if len(parts) > 1 else parts[0]
