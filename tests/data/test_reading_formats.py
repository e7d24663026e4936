"""Workbooks, Parquet, JSON lines and zips give the table that a clean CSV gives."""

import datetime as dt
import gzip
import zipfile
from contextlib import suppress

import numpy as np
import openpyxl
import pandas as pd
import pytest

import graphbuilder
from graphbuilder.data import files, limits
from graphbuilder.data.reading import read_table
from graphbuilder.errors import GraphbuilderError
from graphbuilder.project.schema import Choices

ROWS = pd.DataFrame(
    {
        "country": ["NA", "DE", "FR", "DE"],
        "postcode": ["00123", "10115", "75001", "01067"],
        "price": [1.234, np.nan, 10.0, 2.125],
        "sold": pd.to_datetime(["2025-03-04", "2025-01-02", "2024-12-11", "2025-06-07"]),
        "new": [True, False, True, True],
    }
)


def zipped(rows, path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("export/rows.csv", rows.to_csv(index=False))
        archive.writestr("__MACOSX/export/._rows.csv", b"\0" * 999)


WRITERS = {
    "xlsx": lambda rows, path: rows.to_excel(path, index=False, startrow=2, startcol=1),
    "ods": lambda rows, path: rows.to_excel(path, index=False),
    "parquet": lambda rows, path: rows.set_index("country").to_parquet(path),
    "jsonl": lambda rows, path: rows.to_json(path, orient="records", lines=True, date_format="iso"),
    "json": lambda rows, path: rows.to_json(path, orient="records", date_format="iso", indent=2),
    "dat": lambda rows, path: path.write_bytes(gzip.compress(rows.to_csv(index=False).encode())),
    "zip": zipped,
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_format_gives_the_same_table(suffix, tmp_path):
    WRITERS[suffix](ROWS, path := tmp_path / f"rows.{suffix}")
    table = read_table(path)
    kinds = ["category", "category", "number", "date", "category"]
    assert {name: table[name].kind for name in table.columns} == dict(zip(ROWS, kinds, strict=True))
    assert table["country"].values.tolist() == ["na", "de", "fr", "de"]
    assert table["postcode"].values.tolist() == ["00123", "10115", "75001", "01067"]
    assert table["new"].values.tolist() == ["true", "false", "true", "true"]
    np.testing.assert_array_equal(table["price"].values, ROWS.price)
    np.testing.assert_array_equal(table["sold"].values, (ROWS.sold - pd.Timestamp(0)).dt.days)


@pytest.fixture
def workbook(tmp_path):
    def workbook(merged=(), **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
            for cells in merged:
                sheet.merge_cells(cells)
        book.save(path := tmp_path / f"{'-'.join(sheets)}.xlsx")
        return path

    return workbook


def numbered(count, *names):
    return [list(names), *([row + 0.5] * len(names) for row in range(count))]


def test_the_first_of_the_largest_tables_is_read_and_another_can_be_chosen(workbook):
    notes = [["Read me"], *[[]] * 50, [None] * 20 + ["far away"]]
    path = workbook(notes=notes, empty=[], a=numbered(6, "x", "y"), b=numbered(4, "p", "q", "r"))
    table = read_table(path)
    assert (table.sheet, table.sheets) == ("a", ("notes", "empty", "a", "b"))
    assert "Read the sheet `a`, which has the largest table" in table.notes[0]
    assert list(read_table(path, Choices(sheet="b")).columns) == ["p", "q", "r"]
    with pytest.raises(GraphbuilderError, match=r"no sheet `Notez`\. Did you mean `notes`"):
        read_table(path, Choices(sheet="Notez"))
    with pytest.raises(GraphbuilderError, match="sheet `empty` is empty"):
        read_table(path, Choices(sheet="empty"))


def test_new_rows_come_from_the_sheet_that_has_the_training_columns(workbook):
    like = read_table(workbook(old=numbered(5, "x", "y", "target"))).reading
    path = workbook(lookup=numbered(50, "p", "q"), new=numbered(2, "y", "x"))
    assert read_table(path, like=like).sheet == "new"


def test_a_cell_that_is_a_number_keeps_its_value_beside_texts_with_decimal_commas(workbook):
    rows = [["mixed", "typed", "spelt"], [1.234, 2.125, "1,5"], ["0,5", 3.375, "2,25"]]
    table = read_table(workbook(data=rows))
    values = [column.values.tolist() for column in table.columns.values()]
    assert values == [[1.234, 0.5], [2.125, 3.375], [1.5, 2.25]]


def test_a_cell_that_is_a_number_does_not_settle_how_a_text_is_read(workbook):
    table = read_table(workbook(data=[["typed", "spelt"], [0.5, "1,234"], [1.5, "2,345"]]))
    assert "two ways" in table.columns["spelt"].doubt.sentence


def test_a_report_with_merged_cells_totals_and_remarks_gives_its_rows(workbook):
    day = dt.date(2025, 3, 4)
    rows = [
        [],
        ["Sales by region"],
        ["region", "units", "day", "seller"],
        ["North", 1, day, "Ann"],
        [None, 2, day, "Bob"],
        ["South", 3, day, "Ann"],
        [None, 4, day, "Cy"],
        ["Total", 10],
        ["Checked"],
        [None, "by the", "office"],
    ]
    table = read_table(workbook(["A2:D2", "A4:A5", "A6:A7"], report=rows))
    assert table["region"].values.tolist() == ["north", "north", "south", "south"]
    assert table["units"].values.tolist() == [1, 2, 3, 4]
    assert [note.split()[3] for note in table.notes] == ["2", "8", "9", "10"]


def test_nested_values_become_columns_arrays_and_tags(tmp_path):
    (path := tmp_path / "rows.jsonl").write_text(
        '{"who": {"age": 30, "id": 12345678901234567891}, "tags": ["a", "b"], "at": [1, 2]}\n\n'
        '{"who": {"age": "?"}, "tags": [], "at": [3, 4.5], "late": "x"}\n'
    )
    table = read_table(path)
    np.testing.assert_array_equal(table["who.age"].values, [30, np.nan])
    assert table["who.id"].values.tolist() == ["12345678901234567891", ""]
    assert table["tags"].values.tolist() == ["a|b", ""]
    assert table["at"].values.tolist() == [[1, 2], [3, 4.5]]
    assert table["late"].values.tolist() == ["", "x"]


def test_percentages_and_shares_are_never_mixed_up_between_training_and_new_rows():
    shares, percentages = (pd.DataFrame({"rate": c}) for c in ([0.12, 0.5], ["12%", "50%"]))
    like = read_table(shares).reading
    assert read_table(percentages, like=like)["rate"].values.tolist() == [0.12, 0.5]
    with pytest.raises(GraphbuilderError, match="`rate` held percentages"):
        read_table(shares, like=read_table(percentages).reading)["rate"]


@pytest.mark.parametrize("suffix", ["dat", "zip", "parquet", "jsonl"])
def test_a_file_that_holds_more_than_the_limit_is_refused(suffix, tmp_path, monkeypatch):
    rows = pd.DataFrame({"text": [f"{'la' * 500}{row}" for row in range(100)]})
    WRITERS[suffix](rows.assign(country="DE"), path := tmp_path / f"rows.{suffix}")
    for module in (limits, files):
        monkeypatch.setattr(module, "MOST_BYTES", 50_000)
    with pytest.raises(GraphbuilderError, match=r"more than .* GB, the limit"):
        read_table(path)


def test_a_file_with_too_many_columns_is_refused(tmp_path):
    (path := tmp_path / "wide.csv").write_text(("1," * 30_000 + "1\n") * 3)
    with pytest.raises(GraphbuilderError, match="30,001 columns, and the limit is 25,000"):
        read_table(path)


@pytest.mark.parametrize(("trained", "new"), [(["5%", "129%"], [1.2]), ([0.3, 1.3], ["80%"])])
def test_percentages_above_a_hundred_are_not_guessed_at(trained, new):
    like = read_table(pd.DataFrame({"rate": trained})).reading
    assert read_table(pd.DataFrame({"rate": new}), like=like).columns["rate"].doubt


def test_json_is_read_by_its_own_types_whatever_the_training_file_had(tmp_path):
    like = read_table(
        pd.DataFrame({"w": ["0,5", "1"], "m": ["0,5", "1"], "t": ["1|2", "3"]})
    ).reading
    (path := tmp_path / "new.jsonl").write_text(
        '{"w": 2.125, "m": 1.234, "t": [1, 2], "at": [1, 2], "said": "cut \\ud83d"}\n'
        '{"w": 3, "m": "2,5", "t": [3, 1], "at": null}'
    )
    values = {
        n: column.values.tolist() for n, column in read_table(path, like=like).columns.items()
    }
    np.testing.assert_array_equal(values.pop("at"), [[1, 2], [np.nan, np.nan]])
    assert values == {
        "w": [2.125, 3],
        "m": [1.234, 2.5],
        "t": ["1|2", "3|1"],
        "said": ["cut ?", ""],
    }


def test_binary_cells_are_set_aside_by_name(tmp_path):
    pd.DataFrame({"photo": [{"bytes": b"\xff", "path": "a"}], "n": [1]}).to_parquet(tmp_path / "a")
    table = read_table(tmp_path / "a")
    assert (list(table.columns), "`photo.bytes`" in table.notes[0]) == (["photo.path", "n"], True)


def test_a_zipped_workbook_keeps_its_sheets_and_wins_over_a_logo(workbook, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(workbook(old=numbered(9, "x", "y"), new=numbered(2, "x", "y")), "a.xlsx")
        archive.writestr("logo.png", b"")
    table = read_table(tmp_path / "a.zip", Choices(sheet="new"))
    assert (table.rows, table.sheets) == (2, ("old", "new"))
    assert table.notes == ("Did not read `logo.png` in the zip.",)


def test_a_zip_whose_names_lead_upwards_writes_nothing(tmp_path, monkeypatch):
    (inner := tmp_path / "a" / "b").mkdir(parents=True)
    monkeypatch.chdir(inner)
    for name in ("../../rows.csv", f"{tmp_path}/rows.csv"):
        with zipfile.ZipFile(file := inner / "t.zip", "w") as archive:
            archive.writestr(name, "x,y\n1,2\n3,4\n")
        with suppress(GraphbuilderError):
            graphbuilder.inspect(file)
        assert [path for path in tmp_path.rglob("*") if path.is_file()] == [file]
