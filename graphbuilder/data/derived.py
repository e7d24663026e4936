"""Derived columns. One formula serves the table, in NumPy, and `model.keras`, in Keras ops."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from types import ModuleType
from typing import Any

import numpy as np

from graphbuilder.data.table import Column, ColumnKind, Table, fold
from graphbuilder.errors import GraphbuilderError, suggestion
from graphbuilder.project.graph import reached
from graphbuilder.project.schema import Derived, Operand, Text

ARITHMETIC = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide"}
COMPARISONS = {
    ">": "greater",
    ">=": "greater_equal",
    "<": "less",
    "<=": "less_equal",
    "==": "equal",
}
KIND_WITH_DATES: dict[tuple[str, str, str], ColumnKind] = {
    ("date", "-", "date"): "number",
    ("date", "-", "number"): "date",
    ("date", "+", "number"): "date",
    ("number", "+", "date"): "date",
    **{("date", op, "date"): "number" for op in COMPARISONS},
}
MISSING = np.array([np.nan])


def compute(
    column: Derived,
    ops: ModuleType,
    numbers: Callable[[str], Any],
    matches: Callable[[str, str], Any],
) -> Any:
    """The column's values, with `ops` being `numpy` or `keras.ops`.

    `numbers(column)` gives a column's numbers. `matches(column, name)` gives 1 where a category
    is that name, 0 where it is another, and NaN where it is missing.
    """
    sides = (column.left, column.right)
    if text := _text(column):
        return matches(column.columns[0], fold(text.text))
    # Constants are arrays because Keras rounds a bare Python number to float32.
    left, right = (numbers(s) if isinstance(s, str) else np.array([s]) for s in sides)
    if column.op in ARITHMETIC:
        result = getattr(ops, ARITHMETIC[column.op])(left, right)
        return ops.where(ops.isfinite(result), result, MISSING)
    left, right = _unrounded(ops, left, column.right), _unrounded(ops, right, column.left)
    holds = getattr(ops, COMPARISONS[column.op])(left, right)
    result = ops.where(holds, np.ones(1), np.zeros(1))
    return ops.where(ops.isfinite(ops.add(left, right)), result, MISSING)


def _unrounded(ops: ModuleType, values: Any, other: Operand) -> Any:
    """Keras's `predict` rounds its inputs to float32, which must not make 0.1 exceed 0.1."""
    if not isinstance(other, float) or other.is_integer():
        return values
    exact = np.array([other])
    return ops.where(ops.equal(values, exact.astype("float32").astype("float64")), exact, values)


def derive(table: Table, column: Derived) -> Table:
    """The table with one more column."""
    if column.name in table.columns:
        raise GraphbuilderError("The data already has a column of that name. Choose another.")
    if not column.columns:
        raise GraphbuilderError("Neither side of it is a column.")
    if text := _text(column):
        _check_match(table[column.columns[0]], column.op, text.text)
    return table.with_column(derived_column(table, column))


def derived_column(table: Table, column: Derived) -> Column:
    kind = "number" if _text(column) else _kind(table, column)

    def matches(name: str, wanted: str) -> Any:
        return np.where(table[name].missing, np.nan, table[name].values == wanted)

    with np.errstate(all="ignore"):
        values = compute(column, np, lambda name: table[name].values, matches)
    return Column(column.name, kind, values)


def _text(column: Derived) -> Text | None:
    return next((side for side in (column.left, column.right) if isinstance(side, Text)), None)


def _kind(table: Table, column: Derived) -> ColumnKind:
    for operand in map(table.__getitem__, column.columns):
        if not operand.is_numeric:
            raise GraphbuilderError(
                f"`{operand.name}` is a {operand.kind} column, which cannot be calculated with. "
                "A category can be compared with a text, by `==`."
            )
    left, right = (
        table[side].kind if isinstance(side, str) else "number"
        for side in (column.left, column.right)
    )
    if left == right == "number":
        return "number"
    if (left, column.op, right) not in KIND_WITH_DATES:
        raise GraphbuilderError(
            f"A {left} `{column.op}` a {right} has no meaning. Dates can be subtracted, "
            "compared with each other, or moved by a number of days."
        )
    return KIND_WITH_DATES[left, column.op, right]


def _check_match(column: Column, op: str, text: str) -> None:
    if op != "==":
        raise GraphbuilderError(f"A text can be compared by `==` only, not by `{op}`.")
    if column.kind not in ("category", "text"):
        raise GraphbuilderError(
            f"`{column.name}` is a {column.kind} column, so it never equals the text `{text}`."
        )
    names = column.labels[1]
    if fold(text) not in names:
        spellings = (column.usual_spelling[name] for name in names)
        raise GraphbuilderError(
            f"No row of `{column.name}` says `{text}`. {suggestion(text, spellings)}"
        )


def lineage(names: Iterable[str], derived: Iterable[Derived]) -> set[str]:
    """These columns, and every column that they are derived from."""
    operands = {column.name: column.columns for column in derived}
    return reached(list(names), lambda name: operands.get(name, ()))


def right_side(table: Table, left: str, typed: str) -> Operand:
    """What a person means by `typed`, next to the column `left`."""
    if typed in table.columns:
        return typed
    with suppress(ValueError):
        if table[left].is_numeric:
            return float(typed)
    return Text(text=typed)


def formula(column: Derived) -> str:
    def written(side: Operand) -> str:
        if isinstance(side, Text):
            return f'"{side.text}"'
        return side if isinstance(side, str) else f"{side:.15g}"

    return f"{written(column.left)} {column.op} {written(column.right)}"
