"""What new rows hold that training never saw. The model answers anyway, but with less to go on."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from graphbuilder.data.table import Array, Column, Table, date_name, fold
from graphbuilder.data.tags import split_tags
from graphbuilder.errors import counted, listed
from graphbuilder.network.encodings import Features, Ids
from graphbuilder.network.plan import Fitted
from graphbuilder.network.words import Tags

FAR = 0.2
"""A value is far outside the training rows' range if it is beyond it by this share of its width."""


def surprises(table: Table, fitted: Fitted) -> Iterator[str]:
    known = known_names(fitted)
    for source in fitted.sources:
        column = table[source.column]
        if source.span:
            yield from _far_values(column, source.span)
        elif source.column in known:
            yield from _new_names(column, known[source.column], source.separator)
        if not source.has_gaps and (gaps := _rows(column.missing)):
            yield f"`{column.name}` is empty in {gaps}, and never was in training."


def known_names(fitted: Fitted) -> dict[str, set[str]]:
    """By column, the names or tags that the network can tell from an unknown one."""
    known: dict[str, set[str]] = defaultdict(set)
    for encoding in fitted.encodings.values():
        if isinstance(encoding, Features):
            for category in encoding.categories:
                known[category.column].update(category.names)
        elif isinstance(encoding, Ids):
            for column, ids in zip(encoding.columns, encoding.ranges, strict=True):
                known[column].update(ids)
        elif isinstance(encoding, Tags):
            known[encoding.column].update(encoding.names)
    return dict(known)


def _new_names(column: Column, known: set[str], separator: str | None) -> Iterator[str]:
    codes, names = column.labels
    new: dict[int, list[str]] = {}
    for code, name in enumerate(names):
        parts = map(fold, split_tags(name, separator)) if separator else [name]
        if unknown := [part for part in parts if part not in known]:
            new[code] = unknown
    if new:
        spelling = column.usual_spelling
        spelt = dict.fromkeys(spelling.get(name, name) for parts in new.values() for name in parts)
        yield (
            f"`{column.name}` has names that training never or seldom saw, in "
            f"{_rows(np.isin(codes, list(new)))}: {listed(spelt, most=4)}. They count as unknown."
        )


def _far_values(column: Column, span: tuple[float, float]) -> Iterator[str]:
    def written(value: float) -> str:
        return date_name(value) if column.kind == "date" else f"{value:,.7g}"

    low, high = span
    beyond = np.fmax(low - column.values, column.values - high)
    if far := _rows(beyond > FAR * (high - low)):
        row = int(np.nanargmax(beyond))
        yield (
            f"`{column.name}` is far outside its training range of {written(low)} to "
            f"{written(high)} in {far}, as far as {written(column.values[row])}"
            + (f" in row {row + 1:,}." if len(beyond) > 1 else ".")
        )


def _rows(chosen: Array) -> str:
    return counted(count, "row") if (count := int(chosen.sum())) else ""
