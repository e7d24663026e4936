"""DataFrames and `.npz` files."""

import numpy as np
import pandas as pd
import pytest

from graphbuilder.data.overview import overview
from graphbuilder.data.reading import read_table
from graphbuilder.errors import GraphbuilderError


def test_a_dataframe_gives_the_same_table_as_its_csv(tmp_path):
    moments = pd.to_datetime(["2024-01-31 06:00", None, "2024-02-01 00:00"])
    frame = pd.DataFrame(
        {
            "flag": [True, False, True],
            "maybe": pd.array([True, None, False], dtype="boolean"),
            "count": pd.array([1, None, 3], dtype="Int64"),
            "small": np.array([1, 2, 3], dtype="uint8"),
            "card": [2**60, 2**60 + 1, 5],
            "single": np.array([0.1, np.inf, np.nan], dtype="float32"),
            "share": pd.array([0.5, None, 1.25], dtype="double[pyarrow]"),
            "size": pd.Categorical(["S", None, "L"]),
            "grade": pd.Categorical([1, 2, 1]),
            "moment": moments,
            "zoned": moments.tz_localize("Asia/Kolkata"),
            "mixed": [1, "2.5", None],
            "nothing": [None] * 3,
            7: ["a", "b ", ""],
        }
    ).set_axis([9, 4, 4])
    frame.to_csv(tmp_path / "frame.csv", index=False)
    direct, saved = read_table(frame), read_table(tmp_path / "frame.csv")
    assert list(direct.columns) == list(saved.columns) == [str(name) for name in frame]
    for name in saved.columns:
        assert direct[name].kind == saved[name].kind
        np.testing.assert_array_equal(direct[name].values, saved[name].values)
    assert direct["7"].spelt.to_dict() == {0: "a", 1: "b ", 2: ""}


def test_an_empty_dataframe_is_refused():
    with pytest.raises(GraphbuilderError, match="the DataFrame: it is empty"):
        read_table(pd.DataFrame({"x": []}))


def test_each_array_of_an_npz_file_is_a_column(tmp_path):
    images = np.arange(8, dtype="uint8").reshape(2, 2, 2)
    np.savez(tmp_path / "a.npz", x=images, y=np.array([3, 4], ">i4"), pet=[b"Cat", b"Dog"])
    table = read_table(tmp_path / "a.npz")
    assert [column.kind for column in table.columns.values()] == ["array", "number", "category"]
    np.testing.assert_array_equal(table["x"].values, images, strict=True)
    assert (table["y"].values.tolist(), table["pet"].values.tolist()) == ([3, 4], ["cat", "dog"])
    assert overview(table)["columns"][0]["examples"] == ["2×2 uint8"]


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"x": [1, 2], "y": [1]}, "`x` has 2 rows, `y` has 1 row"),
        ({"x": np.array([{}], dtype=object)}, "Python objects"),
        ({"x": [["a"], ["b"]]}, "`x` cannot be used"),
        ({}, "no values"),
    ],
)
def test_arrays_that_make_no_table_are_refused(tmp_path, arrays, cause):
    np.savez(tmp_path / "a.npz", **arrays)
    with pytest.raises(GraphbuilderError, match=cause):
        read_table(tmp_path / "a.npz")
