"""Derived columns, in the table and in Keras ops."""

import numpy as np
import pandas as pd
import pytest
from numpy import nan
from numpy.testing import assert_array_equal

from graphbuilder.data.dataset import load_dataset
from graphbuilder.data.derived import formula, lineage, right_side
from graphbuilder.data.reading import read_table
from graphbuilder.project.schema import Choices, Data, Derived, Text
from tests.network.graphs import derived

ROWS = pd.DataFrame(
    {
        "a": [6, 1, 2, nan],
        "b": [3, 0, 2, 1],
        "state": ["Churned", "churned ", "Active", None],
        "joined": pd.to_datetime(["2024-01-01", "2024-02-28", "2023-12-31", None]),
        "left": pd.to_datetime(["2024-01-31", "2024-03-01", "2023-12-30", "2024-01-01"]),
    }
)


def loaded(*columns):
    return load_dataset(Data(derived=columns), ROWS)


@pytest.mark.parametrize(
    ("left", "op", "right", "expected"),
    [
        ("a", "+", "b", [9, 1, 4, nan]),
        ("a", "-", "b", [3, 1, 0, nan]),
        ("a", "*", "b", [18, 0, 4, nan]),
        ("a", "/", "b", [2, nan, 1, nan]),
        ("a", ">", "b", [1, 1, 0, nan]),
        ("a", ">=", "b", [1, 1, 1, nan]),
        ("a", "<", 2, [0, 1, 0, nan]),
        ("a", "<=", 2, [0, 1, 1, nan]),
        ("a", "==", "b", [0, 0, 1, nan]),
        (12, "/", "b", [4, nan, 6, 12]),
        ("state", "==", {"text": "CHURNED"}, [1, 1, 0, nan]),
        ({"text": "Active"}, "==", "state", [0, 0, 1, nan]),
        ("left", "-", "joined", [30, 2, -1, nan]),
        ("left", ">", "joined", [1, 1, 0, nan]),
    ],
)
def test_a_formula_gives_numbers_and_leaves_gaps_as_gaps(left, op, right, expected):
    column = loaded(derived("new", left, op, right)).table["new"]
    assert column.kind == "number"
    assert_array_equal(column.values, expected)


def test_a_date_moved_by_days_is_a_date():
    column = loaded(derived("due", "left", "+", 1)).table["due"]
    assert column.kind == "date"
    assert column.values[0] == np.datetime64("2024-02-01").astype(int)


def test_a_derived_column_may_use_an_earlier_one():
    dataset = loaded(derived("gap", "a", "-", "b"), derived("won", "gap", ">", 0))
    assert_array_equal(dataset.table["won"].values, [1, 1, 0, nan])
    assert lineage(["won"], dataset.derived) == {"won", "gap", "a", "b"}


@pytest.mark.parametrize(
    ("column", "cause"),
    [
        (derived("a", "b", "+", 1), "already has a column of that name"),
        (derived("new", 1, "+", 2), "Neither side of it is a column"),
        (derived("new", "stat", "+", 1), "no column `stat`. Did you mean `state`?"),
        (derived("new", "new", "+", 1), "no column `new`"),
        (derived("new", "state", "+", 1), "`state` is a category column"),
        (derived("new", "left", "*", "joined"), "A date `*` a date has no meaning"),
        (derived("new", "state", ">", {"text": "Active"}), "by `==` only"),
        (derived("new", "a", "==", {"text": "6"}), "`a` is a number column"),
        (derived("new", "state", "==", {"text": "Churn"}), "Did you mean `Churned`?"),
    ],
)
def test_a_formula_that_cannot_be_computed_says_why(column, cause):
    (fault,) = loaded(column).faults
    assert f"`{column['name']}` cannot be made" in fault
    assert cause in fault


def test_columns_that_wait_for_a_faulty_one_are_not_blamed():
    dataset = loaded(
        derived("bad", "nope", "+", 1), derived("next", "bad", "*", 2), derived("fine", "b", "*", 2)
    )
    assert len(dataset.faults) == 1
    assert dataset.unmade == {"bad", "next"}
    assert_array_equal(dataset.table["fine"].values, [6, 0, 4, 2])


def test_a_formula_is_written_as_one_would_type_it():
    assert formula(Derived(**derived("n", "a", ">", 2))) == "a > 2"
    assert formula(Derived(**derived("n", "state", "==", {"text": "x"}))) == 'state == "x"'


def test_a_file_that_changed_on_disk_is_read_again(tmp_path):
    file = tmp_path / "rows.csv"
    data = Data(file=str(file), derived=[derived("twice", "a", "*", 2)])
    file.write_text("a,b\n1,1\n2,1\n3,1\n")
    assert_array_equal(load_dataset(data).table["twice"].values, [2, 4, 6])
    file.write_text("a,b\n1,1\n2,1\n30,1\n")
    assert_array_equal(load_dataset(data).table["twice"].values, [2, 4, 60])


def test_a_typed_number_is_a_name_beside_a_category():
    table = read_table(
        pd.DataFrame({"deck": [1, 2, 3], "fare": [7.5, 8, 9]}), Choices(kinds={"deck": "category"})
    )
    sides = [right_side(table, left, "3") for left in ("deck", "fare")]
    assert [*sides, right_side(table, "fare", "deck")] == [Text(text="3"), 3.0, "deck"]
