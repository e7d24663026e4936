"""A file as people save it gives the same table as a clean one."""

import gzip

import numpy as np
import pytest

from graphbuilder.data.reading import read_table
from graphbuilder.errors import GraphbuilderError
from graphbuilder.project.schema import Choices

HEADER = "city,visits,price\n"
ROWS = "Oslo,3,1.5\nLima,4,2.25\nPune,5,10\nOslo,6,0.5\n"
CLEAN = HEADER + ROWS
VALUES = {
    "city": ["oslo", "lima", "pune", "oslo"],
    "visits": [3, 4, 5, 6],
    "price": [1.5, 2.25, 10, 0.5],
}


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "data [1].csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, Choices(**options))

    return read


def values(table):
    return {name: table[name].values.tolist() for name in table.columns}


SAVED_FORMS = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned with spaces": CLEAN.replace(",", "   "),
    "a declared separator": "sep=;\n" + CLEAN.replace(",", ";"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "spaces before quotes": CLEAN.replace(",3", ', "3"').replace("Lima", ' "Lima" '),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "a byte order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 without its mark": CLEAN.encode("utf-16-le"),
    "empty rows": "\n" + CLEAN.replace("Lima", "\n,,\n  \nLima") + ",,\n\n",
    "empty columns": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "a separator after each data row": HEADER + ROWS.replace("\n", ",\n"),
    "a title": "Visits in 2024\n\n" + CLEAN,
    "a padded title": "Visits in 2024,,\n,,\n" + CLEAN,
    "comments": "# Exported: 2024-01-02\n# Source: the till, mostly\n" + CLEAN,
    "export details": "Exported,2024-01-02\nAuthor,Ann\n\n" + CLEAN,
    "group names above": "Place,Figures,\n" + CLEAN,
    "repeated group names above": "Place,Figures,Figures\n" + CLEAN,
    "two full header rows": "Where,How often,How dear\n" + CLEAN,
    "units below the header": HEADER + ",per day,EUR\n" + ROWS,
    "a repeated header": CLEAN.replace("Pune", HEADER + "Pune"),
    "joined files with marks": "\ufeff" + CLEAN.replace("Pune", "\ufeff" + HEADER + "Pune"),
    "a total": CLEAN + "Total,18,14.25\n",
    "a total and notes": CLEAN + "Total,18,\n\nSource: the till, 2024\nPrices include all taxes\n",
    "a total and a mean": CLEAN + "Total,18,14.25\nAverage,4.5,3.56\n",
    "a total without a label": CLEAN + ",18,14.25\n",
    "a total with a longer label": CLEAN + "Total (4 rows),18,14.25\n",
    "subtotals": CLEAN.replace("Pune", "West Total,7,3.75\nPune")
    + "East Total,11,10.5\nGrand Total,18,14.25\n",
    "a sign-off": CLEAN + "\nPrepared by,Ann\nDate,2024-01-02\nEnd of report\n",
    "a Markdown table": f"{HEADER}---,:---:,---\n{ROWS}".replace(",", " | "),
    "each row saved as one cell": "".join(f'"{line}"\n' for line in CLEAN.splitlines()),
    "a code fence": f"```csv\n{CLEAN}```\n",
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_a_saved_form_gives_the_clean_table(read, form):
    assert values(read(SAVED_FORMS[form])) == VALUES


def test_a_gzipped_file_is_unpacked_unless_it_is_cut_short(tmp_path):
    (path := tmp_path / "data.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    assert values(read_table(path)) == VALUES
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(GraphbuilderError, match="damaged or cut short"):
        read_table(path)


@pytest.mark.parametrize("padding", ["\x1a", "\0\0"])
def test_padding_at_the_end_is_not_a_row(read, padding):
    assert read(HEADER + ROWS * 10 + padding).rows == 40


def test_a_clean_file_has_no_notes(read):
    assert read(CLEAN).notes == ()


def test_whatever_is_set_aside_is_named_with_its_line(read):
    assert read("Visits\n" + CLEAN.replace("Lima", "\nLima") + "Total,18,14.25\n").notes == (
        "Set aside line 1 above the table: `Visits`.",
        "Set aside line 8 below the table: `Total, 18, 14.25`.",
        "Left out 1 empty row.",
    )


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("utf-8", ["São Paulo", "Łódź", "東京 👩‍🎨"]),
        ("utf-8", ["$5", "€6", "£7"]),
        ("utf-8", ["Faë Fôrâ-Tuçmürä", "Oslo"] * 20),
        ("utf-8", ["Oslo"] * 50_000 + ["Zürich"]),
        ("utf-8", ["\x1b[32mOslo\x1b[0m"] * 20 + ["Lima"] * 900),
        ("cp1252", ["Oslo"] * 50_000 + ["Zürich"]),
        ("cp1252", ["São Paulo", "Zürich", "A Coruña"]),
        ("cp1251", ["Москва", "Казань", "Новосибирск"]),
    ],
)
def test_letters_survive_the_encoding(read, encoding, names):
    text = "city,visits\n" + "".join(f"{name},1\n" for name in names)
    assert read(text.encode(encoding))["city"].spelt.tolist() == names


@pytest.mark.parametrize("title", ["", "Visits in the old town\n"])
def test_columns_without_a_header_are_numbered(read, title):
    table = read(title + ROWS)
    assert values(table) == {f"column_{n}": v for n, v in enumerate(VALUES.values(), 1)}
    assert not table.reading.header


def test_words_alone_have_no_header_if_the_first_row_is_like_the_rest(read):
    rows = "my card has not come yet,card\nhow do I top it up,cash\nwhere is my new card,card\n"
    assert read(rows).rows == read("text,topic\n" + rows).rows == 3


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("land,2019,2020\nPeru,5,7\nChad,6,2\n", ["land", "2019", "2020"]),
        ("0,1,2\n5,7,1\n6,2,8\n", ["0", "1", "2"]),
        ("1,2,3\n4,5,6\n", ["column_1", "column_2", "column_3"]),
        (",x\n0,5\n1,7\n", ["column_1", "x"]),
        ("#,x,y\n1,5,1\n2,7,3\n", ["#", "x", "y"]),
        ("x,x,x_2\n1,5,2\n3,7,1\n", ["x", "x_3", "x_2"]),
        ('" a/b ","two\nlines"\n1,5\n', ["a/b", "two lines"]),
        (
            "Who,,Where\nname,job,city\n" + "Ann,vet,Oslo\nBo,cook,Oslo\n" * 3,
            ["name", "job", "city"],
        ),
    ],
)
def test_odd_headers_give_distinct_names(read, text, names):
    assert list(read(text).columns) == names


@pytest.mark.parametrize(
    "last", ["Rome,,", "Rome", "\nRome,,", "Rio de Janeiro,,", "Total,2,7.5", ",7,", "?,?,?"]
)
def test_a_sparse_last_row_is_still_data(read, last):
    assert read(f"{CLEAN}{last}\n").rows == 5


@pytest.mark.parametrize("first", ["Rome,,", "Rome,few,1", "Rome,?,?", "Rome,1o,2o", ",NA,NA"])
def test_an_odd_first_row_is_still_data(read, first):
    table = read(f"{HEADER}{first}\n{ROWS}")
    assert (table.rows, list(table.columns)) == (5, list(VALUES))


@pytest.mark.parametrize(
    "rows",
    [
        "Up,2009\nJaws,1975\nAlien,1979\nTotal Recall,1990\nMean Girls,1985\n",
        "good,4\naverage,5\npoor,6\ngood,5\naverage,5\n",
        "men,4\nwomen,5\nTotal,9\nmen,1\nTotal,10\n",
        "a,1\n,2\nb,3\nc,4\n,10\n",
    ],
)
def test_rows_that_only_look_like_totals_are_data(read, rows):
    assert read("name,value\n" + rows).rows == 5


def test_rows_between_two_stray_quotes_are_pointed_out(read):
    table = read('n,size,kind\n1,small,a\n2,"5 tall,a\n3,plain,b\n4,a 5",b\n5,big,a\n6,big,b\n')
    assert "quoted cell on line 3 has lines that look like rows" in table.notes[0]


@pytest.mark.parametrize("first", ["remark\n", "remark, topic\n"])
def test_sentences_below_a_header_are_not_taken_for_prose(read, first):
    rows = ["my card has not come yet", "how do I top it up", "where is my new card"]
    label = ", card" if "," in first else ""
    assert read(first + "".join(f"{row}{label}\n" for row in rows))["remark"].spelt.tolist() == rows


def test_a_sentence_without_its_label_is_still_data(read):
    rows = "my card has not come yet,card\nhow do I top it up,cash\nNote: I was charged twice,\n"
    assert read("text,topic\n" + rows).rows == 3


def test_a_short_row_keeps_its_place_and_is_noted(read):
    table = read(CLEAN.replace("Lima,4,2.25", "Lima,4"))
    np.testing.assert_equal(table["price"].values, [1.5, np.nan, 10, 0.5])
    assert "line 3" in table.notes[0]


@pytest.mark.parametrize("rows_before", [1, 500])
def test_a_row_with_too_many_cells_is_refused_by_its_line(read, rows_before):
    text = 'a,b\n"two\nlines",1\n\n' + "x,2\n" * rows_before + "Smith, Jo,3\ny,4\n"
    with pytest.raises(GraphbuilderError, match=f"line {rows_before + 5} has 3 cells"):
        read(text)


def test_an_empty_line_in_one_column_is_a_missing_cell(read):
    np.testing.assert_equal(read("x\n\n1\n\n3\n\n")["x"].values, [np.nan, 1, np.nan, 3])


def test_commas_below_a_lone_name_do_not_split_it(read):
    assert values(read("x\n1,5\n2,25\n")) == {"x": [1.5, 2.25]}
    assert values(read("x\ngood, really\nbad, sadly\n")) == {"x": ["good, really", "bad, sadly"]}


def test_a_stray_quote_in_a_tsv_swallows_no_rows(read):
    cells = ['"unclosed', "plain", 'a 5"', '"Hi" she said']
    table = read("n\tsaid\n" + "".join(f"{n}\t{cell}\n" for n, cell in enumerate(cells)))
    assert table["said"].spelt.tolist() == cells


def test_a_quoted_cell_keeps_its_separators_quotes_and_line_breaks(read):
    table = read('n,said\n1,"a, ""b""\n\nc"\n2,d\n')
    assert table["said"].spelt.tolist() == ['a, "b"\n\nc', "d"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b",,\n \n", "empty"),
        (b"a,b\n", "header but no rows"),
        (b"\x89PNG\r\n\x1a\n" + bytes(50), "an image"),
        (b"%PDF-1.7\n", "a PDF"),
        (b"PAR1\x15\x04", "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(50), "workbook"),
        (b'// exported\n{"a": 1, "b": 2}\n', "line 1 is not a whole JSON"),
        (b"[1, 2, 3]", "not a list of rows"),
        (b'{"rows": [{"a": 1}]}', "not a list of rows"),
        (b'{"a": 1}\n{"a": 2\n', "line 2 is not a whole JSON"),
        (b"<!DOCTYPE html>\n<p>Sign in</p>", "HTML"),
        (b"Dear Ann\n\nThanks for the letter.\nI will come on Monday.\n\nBob\n", "running text"),
        (b"We left at dawn, as was agreed.\nThe road was long, and it rained.\n", "running text"),
        (b"# Plans\nWe leave at dawn.\nThe road is long.\nBring a coat.\n", "running text"),
        (b"PK\x03\x04 and no more", "damaged"),
        (np.random.default_rng(0).bytes(5000), "not text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_a_table_is_refused_with_its_name_and_the_cause(read, content, cause):
    with pytest.raises(GraphbuilderError, match=rf"`data \[1\].csv`.*{cause}"):
        read(content)


def test_a_folder_and_a_missing_file_are_refused(tmp_path):
    with pytest.raises(GraphbuilderError, match="is a folder"):
        read_table(tmp_path)
    with pytest.raises(GraphbuilderError, match=r"`absent\.csv`.*no such file"):
        read_table(tmp_path / "absent.csv")
