"""New rows are read the way the training file was."""

import numpy as np
import pandas as pd
import pytest

from graphbuilder.data.reading import read_table
from graphbuilder.project.schema import Choices

TRAINING = (
    "land;zip;day;Net price\n"
    "DE;00123;13/04/1970;1,5\nFR;10115;14/04/1970;2,5\nIT;20095;15/04/1970;3,5\n"
)


@pytest.fixture
def read(tmp_path):
    def read(new, training=TRAINING, **options):
        (tmp_path / "training.csv").write_text(training)
        (tmp_path / "new.csv").write_text(new)
        like = read_table(tmp_path / "training.csv", Choices(**options)).reading
        return read_table(tmp_path / "new.csv", like=like)

    return read


def first_row(table):
    return {name: table[name].values[0] for name in table.columns}


def test_one_row_in_another_order_keeps_kinds_formats_and_marks(read):
    table = read("Net price;day;zip;land\n1.234;02/01/1970;10115;NA\n")
    assert first_row(table) == {"Net price": 1234, "day": 1, "zip": "10115", "land": "na"}


def test_names_are_matched_whatever_their_case_and_spacing(read):
    assert first_row(read("NET_PRICE,Land\n2,DE\n")) == {"Net price": 2, "land": "de"}


def test_a_file_that_plainly_has_another_convention_is_read_in_it(read):
    assert first_row(read("day,Net price\n01/31/1970,1.5\n")) == {"day": 30, "Net price": 1.5}
    assert first_row(read("Net price,tax\n1.234,0.5\n"))["Net price"] == 1.234


def test_words_where_training_had_numbers_are_in_doubt(read):
    doubt = read("land;Net price\nDE;cheap\nFR;2\n").columns["Net price"].doubt.sentence
    assert "held numbers in training" in doubt
    assert "`cheap` in row 1" in doubt


def test_odd_cells_that_training_read_as_missing_stay_missing(read):
    table = read("x\nn.d.\n", training="x\n1\n2\nn.d.\n", kinds={"x": "number"})
    assert np.isnan(table["x"].values).all()


def test_a_lone_row_of_words_is_data_if_training_had_no_header(read):
    table = read("red,big\n", training="red,big\nred,small\nblue,big\n")
    assert first_row(table) == {"column_1": "red", "column_2": "big"}


def test_codes_and_flags_that_a_spreadsheet_saved_again_are_the_same_names():
    like = read_table(pd.DataFrame({"zip": ["04109", "10115"], "new": [False, True]})).reading
    table = read_table(pd.DataFrame({"zip": [4109, 10115], "new": ["1", "No"]}), like=like)
    assert table["zip"].values.tolist() == ["04109", "10115"]
    assert table["new"].values.tolist() == ["true", "false"]
