"""Which rows train, which validate, and which test."""

import numpy as np

from graphbuilder.data.table import Array, Column, Table
from graphbuilder.errors import GraphbuilderError, counted
from graphbuilder.project.schema import Split

PARTS = ("train", "validation", "test")
TRAIN, VALIDATION, TEST = range(3)


def split_rows(table: Table, split: Split) -> Array:
    """Each row's part. It depends on the split's own seed and column, and on nothing else."""
    generator = np.random.default_rng(split.seed)
    places, unit = generator.permutation(table.rows), "row"
    if split.stratify is not None:
        places = _stratified(_labels(table[split.stratify]), places, generator)
    elif split.time is not None:
        places, unit = _by_time(table[split.time]), f"`{split.time}` value"
    elif split.group is not None:
        groups = _labels(table[split.group]).copy()
        alone = groups < 0
        groups[alone] = groups.max() + 1 + np.arange(alone.sum())
        places, unit = generator.permutation(groups.max() + 1)[groups], f"`{split.group}` value"
    return _cut(places, split, unit)


def likely_column(table: Table, way: str | None, otherwise: str) -> str:
    """The column that someone who splits in this way most likely means."""
    for kind in ("date", "number") if way == "time" else ("category",):
        fitting = [column for column in table.columns.values() if column.kind == kind]
        if way == "group":
            fitting.sort(key=lambda column: (column.distinct == table.rows, -column.distinct))
        elif way == "stratify":
            fitting.sort(key=lambda column: column.distinct)
        if fitting:
            return fitting[0].name
    return otherwise


def _labels(column: Column) -> Array:
    if column.kind == "array":
        raise GraphbuilderError(f"`{column.name}` is an array, which cannot sort rows into parts.")
    return column.labels[0]


def _stratified(classes: Array, shuffled: Array, generator: np.random.Generator) -> Array:
    """An order in which every class is spread evenly."""
    by_class = np.lexsort((shuffled, classes))
    _, starts, sizes = np.unique(classes[by_class], return_index=True, return_counts=True)
    # Each class starts at random. If all started first, no small class would reach the test rows.
    ranks = np.arange(len(classes)) - (starts - generator.random(len(sizes))).repeat(sizes)
    share = np.empty(len(classes))
    share[by_class] = ranks / sizes.repeat(sizes)
    return np.argsort(np.argsort(share))


def _by_time(column: Column) -> Array:
    if not column.is_numeric:
        raise GraphbuilderError(
            f"`{column.name}` is a {column.kind} column, and has no order in time. "
            "Choose a date or a number."
        )
    # Rows with no time join the earliest, so that the test rows are known to be the latest.
    return np.maximum(column.labels[0], 0)


def _cut(places: Array, split: Split, unit: str) -> Array:
    """Cut the ordered rows in three. Rows with the same place stay together."""
    sizes = np.bincount(places)
    if len(sizes) < len(PARTS):
        raise GraphbuilderError(
            f"The data has {counted(len(sizes), unit)}, but training, validation and test "
            "need at least one each."
        )
    before = np.cumsum(sizes) - sizes

    def nearest(share: float) -> int:
        return int(np.abs(before - (1 - share) * len(places)).argmin())

    test = max(nearest(split.test), 2)
    validation = min(max(nearest(split.test + split.validation), 1), test - 1)
    return np.searchsorted([validation, test], places, side="right").astype("int8")
