import csv

import pandas as pd
import pytest

from graphbuilder.data.export import write_csv
from graphbuilder.errors import GraphbuilderError


def written(rows, tmp_path):
    write_csv(rows, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize(
    "cell", ["=1+1", "@SUM(A1)", "+SUM(A1)", "-A1", " =A1", "\xa0=A1", "=\nA1"]
)
def test_a_cell_or_name_that_a_spreadsheet_would_run_stays_text(cell, tmp_path):
    assert written(pd.DataFrame({cell: [cell]}), tmp_path) == [[f"'{cell}"], [f"'{cell}"]]


def test_other_cells_are_written_as_they_are(tmp_path):
    cells = ["-5", "+1.5e-3", "-1,5 %", "-", "a=b", "Zoë, 漢", 'say "hi"', "007"]
    assert written(pd.DataFrame({"cell": cells}), tmp_path)[1:] == [[cell] for cell in cells]


def test_a_formula_among_numbers_gaps_or_categories_stays_text(tmp_path):
    rows = pd.DataFrame({"mixed": ["=A1", -2, None], "named": pd.Categorical(["=A1", "b", None])})
    assert written(rows, tmp_path)[1:] == [["'=A1", "'=A1"], ["-2", "b"], ["", ""]]


def test_numbers_keep_every_digit(tmp_path):
    rows = pd.DataFrame({"whole": [2**60 + 1], "fraction": [1700000123.25]})
    assert written(rows, tmp_path)[1] == ["1152921504606846977", "1700000123.25"]


def test_a_place_that_cannot_be_written_is_named(tmp_path):
    with pytest.raises(GraphbuilderError, match=f"Cannot write .*{tmp_path.name}"):
        write_csv(pd.DataFrame({"a": [1]}), tmp_path)


def test_a_spreadsheet_with_semicolons_gets_decimal_commas(tmp_path):
    rows = pd.DataFrame({"größe": [1.5, None], "note": ["a,b", "c"], "sold": [True, False]})
    write_csv(rows, tmp_path / "out.csv", like=";")
    text = (tmp_path / "out.csv").read_text(encoding="utf-8")
    assert text == "\ufeffgröße;note;sold\n1,5;a,b;True\n;c;False\n"
