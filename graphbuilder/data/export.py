"""Writing rows for a spreadsheet."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from graphbuilder.errors import GraphbuilderError
from graphbuilder.project.files import replacing, writing

# A spreadsheet would run such a cell. Signed numbers, with their marks, and a lone sign are safe.
FORMULA = r"(?s)^\s*(?:[=@].|[+-].*[A-DF-Za-df-z(=|])"
TEXT_KINDS = "OSU"


def write_csv(rows: pd.DataFrame, path: Path, like: str | None = None) -> None:
    """A cell or a name that would be taken for a formula gets a `'` in front, and stays text.

    `like` is the separator of a file that the user's spreadsheet saved, and is to open this one.
    """
    with writing(path):
        if path.is_dir():
            raise GraphbuilderError(f"Cannot write `{path}`: it is a folder. Name a file.")
    safe = rows.apply(lambda cells: _inert(cells) if cells.dtype.kind in TEXT_KINDS else cells)
    safe.columns = pd.Index(_inert(rows.columns.to_series()))
    with replacing(path) as draft:
        separator, decimal = (";", ",") if like == ";" else (",", ".")
        # Without the mark at its start, Excel takes UTF-8 for an older encoding.
        encoding = "utf-8-sig" if like else "utf-8"
        safe.to_csv(
            draft, sep=separator, decimal=decimal, index=False, encoding=encoding, compression=None
        )


def csv_bytes(rows: pd.DataFrame) -> bytes:
    """For a download."""
    with TemporaryDirectory() as folder:
        write_csv(rows, file := Path(folder, "rows.csv"), like=",")
        return file.read_bytes()


def _inert(cells: "pd.Series[str]") -> "pd.Series[str]":
    text = cells.astype("str")
    return text.mask(text.str.contains(FORMULA), "'" + text)
