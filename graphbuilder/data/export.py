"""Writing rows for a spreadsheet."""

import codecs
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from graphbuilder.errors import GraphbuilderError
from graphbuilder.project.files import replacing, writing

# A spreadsheet would run such a cell. Signed numbers, with their marks, and a lone sign are safe.
FORMULA = r"(?s)^[\pZ\pC]*(?:[=@].|[+-].*[A-DF-Za-df-z(=|])"


def write_csv(rows: pd.DataFrame, path: Path, like: str | None = None) -> None:
    """A cell or a name that would be taken for a formula gets a `'` in front, and stays text.

    `like` is the separator of a file that the user's spreadsheet saved, and is to open this one.
    """
    with writing(path):
        if path.is_dir():
            raise GraphbuilderError(f"Cannot write `{path}`: it is a folder. Name a file.")
    separator, decimal = (";", ",") if like == ";" else (",", ".")
    series = [rows.columns.to_series().astype("str"), *(cells for _, cells in rows.items())]
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        names, *columns = pool.map(partial(_written, decimal=decimal), series)
        # Arrow quotes every text or none.
        header, *cells = pool.map(partial(_needs_quotes, separator=separator), [names, *columns])
    options = csv.WriteOptions(
        delimiter=separator,
        quoting_header="needed" if header else "none",
        quoting_style="needed" if any(cells) else "none",
    )
    with replacing(path) as draft, draft.open("wb") as file:
        # Without the mark at its start, Excel takes UTF-8 for an older encoding.
        file.write(codecs.BOM_UTF8 if like else b"")
        csv.write_csv(pa.table(columns, names.fill_null("").to_pylist()), file, options)


def csv_bytes(rows: pd.DataFrame) -> bytes:
    """For a download."""
    with TemporaryDirectory() as folder:
        write_csv(rows, file := Path(folder, "rows.csv"), like=",")
        return file.read_bytes()


def _written(cells: pd.Series, decimal: str) -> pa.Array:
    if cells.dtype.kind in "iuf":
        numbers = pa.array(cells, from_pandas=True)
        if decimal == ".":
            return numbers
        return pc.replace_substring(numbers.cast(pa.string()), ".", decimal)
    text = pa.array(cells.astype("str"), pa.large_string(), from_pandas=True)
    return pc.replace_substring_regex(text, FORMULA, r"'\0", max_replacements=1)


def _needs_quotes(cells: pa.Array, separator: str) -> bool:
    is_text = cells.type in (pa.string(), pa.large_string())
    return is_text and pc.any(pc.match_substring_regex(cells, f'["\r\n{separator}]')).as_py()
