"""What a column is taken to hold, and the values that its cells give."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from graphbuilder.data.reading import read_table
from graphbuilder.project.schema import Choices

NAN = np.nan


def table(cells, **options):
    return read_table(pd.DataFrame({"x": cells}), Choices(**options))


def column(cells, **options):
    return table(cells, **options).columns["x"]


def days(year, month, day):
    return (date(year, month, day) - date(1970, 1, 1)).days


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["0", "1"], [0, 1]),
        ([" 1.5 ", "-.5", "+2", "1e3", "3."], [1.5, -0.5, 2, 1000, 3]),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["1,234.5", "1,234", "12,34,567"], [1234.5, 1234, 1234567]),
        (["1.234,5", "1.234", "0,125"], [1234.5, 1234, 0.125]),
        (["1 234,5", "1\u202f000", "1'000"], [1234.5, 1000, 1000]),
        (["$1,200", "-$3", "($4)", "£5", "6 €", "EUR 7"], [1200, -3, -4, 5, 6, 7]),
        (["$(5.00)", "$ -", "8.5-", "6\u200b"], [-5, 0, -8.5, 6]),
        (["\uff18\uff16", "\uff15\uff0e\uff11"], [86, 5.1]),
        (["12%", "7.5 %", "−3%"], [12, 7.5, -3]),
        (["1", "?", "N/A", "", "-", "None", "#DIV/0!"], [1, NAN, NAN, NAN, NAN, NAN, NAN]),
        (["1", "inf", "-Infinity", "1e999"], [1, NAN, NAN, NAN]),
        (["45292", "45293"], [45292, 45293]),
    ],
)
def test_numbers_are_read_however_they_are_written(cells, expected):
    read = column(cells)
    assert (read.kind, read.doubt) == ("number", None)
    np.testing.assert_equal(read.values, expected)


@pytest.mark.parametrize(
    ("cell", "hours"),
    [
        *((cell, 0) for cell in ["2024-01-31", "2024/1/31", "31/01/2024", "1/31/24", "31.01.2024"]),
        *((cell, 0) for cell in ["31 Jan 2024", "31-JAN-24", "Wednesday, January 31st, 2024"]),
        ("2024年1月31日", 0),
        ("2024-01-31 06:00", 6),
        ("1/31/2024 6:30:00 PM", 18.5),
        ("1/31/2024 12:00 AM", 0),
        ("2024-01-31T06:00:00.000Z", 6),
        ("2024-01-31T06:00:00-03:30", 9.5),
    ],
)
def test_dates_are_days_since_1970_however_they_are_written(cell, hours):
    read = column([cell, "?"])
    assert (read.kind, read.doubt) == ("date", None)
    np.testing.assert_allclose(read.values, [days(2024, 1, 31) + hours / 24, NAN], rtol=1e-12)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["male ", "MALE", "Female", "?", ""], ["male", "male", "female", "", ""]),
        (["TRUE", "false"], ["true", "false"]),
        (["yes", "no", "NA"], ["yes", "no", ""]),
        (["DE", "NA", "FR", "?"], ["de", "na", "fr", ""]),
        (["DE", "DE", "NA", "other", "Other"], ["de", "de", "na", "other", "other"]),
        (["+", "-", "+"], ["+", "-", "+"]),
        (["None", "Attached"], ["none", "attached"]),
        (["00123", "10115"], ["00123", "10115"]),
        (["12345678901234567", "12345678901234568"], ["12345678901234567", "12345678901234568"]),
        (["1.2.10", "1.3.11"], ["1.2.10", "1.3.11"]),
        (["1", "2", "A5", "B7", "3"], ["1", "2", "a5", "b7", "3"]),
        (["caf\u00e9", "cafe\u0301"], ["café", "café"]),
    ],
)
def test_names_are_folded_and_keep_their_spelling(cells, expected):
    read = column(cells)
    assert (read.kind, read.values.tolist(), read.spelt.tolist()) == ("category", expected, cells)


def test_varied_sentences_are_text_and_repeated_phrases_are_names():
    assert column(["my card is late", "how do I top up", "where is the bank"]).kind == "text"
    assert column(["very much in favour", "not at all in favour"] * 5).kind == "category"


def test_a_month_is_read_as_its_first_day():
    assert column(["03/2024", "2024-03", "Mar 2024"]).values.tolist() == [days(2024, 3, 1)] * 3


def test_one_date_among_small_numbers_is_the_odd_cell():
    read = column(["3", "4", "5", "2024-01-02"])
    assert read.kind == "number"
    assert "`2024-01-02` in row 4" in read.doubt.sentence


def test_mixed_currencies_are_noted():
    assert "mixes `$` and `€`" in table(["$5", "6 €"]).notes[0]


def test_infinite_cells_are_noted():
    assert table(["1", "inf"]).notes == ("`x` has 1 infinite value, read as missing.",)


@pytest.mark.parametrize(
    ("cell", "form", "expected"),
    [
        ("03/04/2025", "day first", days(2025, 4, 3)),
        ("03/04/2025", "month first", days(2025, 3, 4)),
        ("1,234", "decimal point", 1234),
        ("1,234", "decimal comma", 1.234),
    ],
)
def test_an_ambiguous_column_is_in_doubt_until_its_format_is_set(cell, form, expected):
    doubt = column([cell, cell]).doubt.sentence
    assert all(part in doubt for part in ("`x`", cell, form, "`data.formats`"))
    settled = column([cell, cell], formats={"x": form})
    assert (settled.doubt, settled.values[0]) == (None, expected)


def test_one_plain_cell_settles_the_format_of_a_long_column():
    assert column(["03/04/2025"] * 5000 + ["13/04/2025"]).values[0] == days(2025, 4, 3)


def test_another_column_settles_the_format():
    read = read_table(pd.DataFrame({"x": ["1.234"], "y": ["0,5"]}))
    assert read["x"].values[0] == 1234


def test_three_decimals_between_semicolons_are_in_doubt(tmp_path):
    (path := tmp_path / "data.csv").write_text("x;y\n1.234;1\n2.500;2\n")
    assert "`1.234`" in read_table(path).columns["x"].doubt.sentence


def test_a_typo_among_numbers_is_in_doubt_until_the_kind_is_set():
    cells = ["10", "11", "12o", "13"]
    assert column(cells).kind == "number"
    assert "`12o` in row 3" in column(cells).doubt.sentence
    settled = table(cells, kinds={"x": "number"})
    np.testing.assert_equal(settled["x"].values, [10, 11, NAN, 13])
    assert "`12o`" in settled.notes[0]
    assert table(cells, kinds={"x": "category"})["x"].values.tolist() == cells


@pytest.mark.parametrize(
    ("cells", "odd"),
    [
        (["2024-01-31", "2024-02-30", "2024-03-01"], "2024-02-30"),
        (["2024-01-31", "2024-02-01", "45292", "45293"], "45292"),
        (["13/01/2024", "14/01/2024", "01/15/2024"], "01/15/2024"),
        (["1.5", "2.5", "3,5"], "3,5"),
    ],
)
def test_a_cell_that_breaks_the_columns_convention_is_in_doubt(cells, odd):
    assert f"`{odd}`" in column(cells).doubt.sentence


def test_a_kind_that_most_cells_do_not_fit_is_in_doubt():
    assert "most of its cells" in column(["a", "b", "1"], kinds={"x": "number"}).doubt.sentence


def test_a_set_kind_overrules_detection():
    assert column(["007", "010"], kinds={"x": "number"}).values.tolist() == [7, 10]
    assert column([20240131], kinds={"x": "date"}).values.tolist() == [days(2024, 1, 31)]
    assert column([3.0, NAN], kinds={"x": "category", "absent": "text"}).values.tolist() == [
        "3",
        "",
    ]


def test_a_name_is_the_same_however_it_was_typed():
    read = column(["O'Neil", "o\u2019neil.", "\uff2f'NEIL", "1.", "1"])
    assert read.values.tolist() == ["o'neil"] * 3 + ["1.", "1"]
