"""A table at a glance."""

import json

import numpy as np
import pandas as pd

from graphbuilder.data.overview import overview
from graphbuilder.data.reading import read_table


def test_the_overview_counts_clean_values_and_shows_cells_as_spelt():
    frame = pd.DataFrame({"sex": ["Male ", "male", "?", "F"], "age": [4, 4, np.nan, 2.5]})
    common = {"missing": 1, "distinct": 2, "doubt": None, "warning": None}
    assert json.loads(json.dumps(overview(read_table(frame)))) == {
        "rows": 4,
        "columns": [
            {"name": "sex", "kind": "category", "examples": ["Male ", "F"], **common},
            {"name": "age", "kind": "number", "examples": ["4", "2.5"], **common},
        ],
        "notes": ["In `sex`, a cell with `?` counts as missing."],
    }


def test_examples_are_the_first_distinct_values_however_late_they_come():
    frame = pd.DataFrame({"x": [np.nan, *[7] * 5000, 2, 7, 9, 1], "nothing": np.nan})
    x, nothing = overview(read_table(frame))["columns"]
    assert (x["distinct"], x["examples"]) == (4, ["7", "2", "9"])
    assert (nothing["distinct"], nothing["examples"]) == (0, [])
