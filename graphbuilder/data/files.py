"""A file is opened as delimited text or as arrays, or else refused as what it is."""

import csv
import io
import os
import re
import zipfile
import zlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import chardet
import numpy as np
import pyarrow as pa

from graphbuilder.data.delimited import read_grid
from graphbuilder.data.layout import find_table
from graphbuilder.data.prose import is_prose
from graphbuilder.data.sheet import Sheet, arrays_sheet
from graphbuilder.data.table import Reading
from graphbuilder.errors import GraphbuilderError

# What spreadsheets commonly save. With rarer ones on offer, `ñ` is taken for another letter.
ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp932", "gb18030", "cp949"),
]
DAMAGED = "it is damaged or cut short. Copy or download it again."
SAVE_AS_CSV = "Save the table as a CSV file, and use that."
OTHER_FILES = {
    rb"\xd0\xcf\x11\xe0": "an Excel workbook or another Office document",
    rb"PAR1[\x00-\x1f]": "a Parquet file",
    rb"%PDF-": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\x00|MM\x00\*": "an image",
    rb"\x93NUMPY": "a single NumPy array, without the name that `numpy.savez` gives it",
    rb"\x1f\x8b": "compressed with gzip, though its name does not end in `.gz`",
    rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar": "an archive",
}
OTHER_TEXTS = {
    r'\s*(\{\s*["}]|\[\s*([\[{\]]|"[^"\n]*"\s*[,\]]|-?\d[\d.]*\s*,))': "a JSON document",
    r"(?i)\s*<(!doctype|!--|\?xml|html|head|body|table|meta|svg)": "an HTML or XML document",
}


def file_sheet(path: Path, like: Reading | None) -> Sheet:
    content = _content(path)
    if content.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _zip_sheet(content, like)
    for signature, what in OTHER_FILES.items():
        if re.match(signature, content, re.DOTALL):
            raise GraphbuilderError(f"it is {what}. {SAVE_AS_CSV}")
    encoding, text = _decoded(content)
    for opening, what in OTHER_TEXTS.items():
        if re.match(opening, text[:1000]):
            raise GraphbuilderError(f"it is {what}. {SAVE_AS_CSV}")
    try:
        grid = read_grid(text)
    except (csv.Error, pa.ArrowInvalid) as error:
        raise GraphbuilderError(f"it does not split into rows and cells. {SAVE_AS_CSV}") from error
    if not like and is_prose(grid):
        raise GraphbuilderError(
            "it reads as running text, not as a table. If each line is a row, add a first line "
            "that names the columns."
        )
    sheet = find_table(grid, like)
    if text.isascii() or encoding.lower().startswith("utf"):
        return sheet
    note = f"Read the text as {encoding}. If letters look wrong, save the file as UTF-8."
    return replace(sheet, notes=[note, *sheet.notes])


def _content(path: Path) -> bytes:
    try:
        if path.is_dir():
            raise GraphbuilderError("it is a folder. Name a CSV file in it.")
        with pa.input_stream(path) as stream:
            return stream.read()
    except FileNotFoundError as error:
        raise GraphbuilderError(
            f"there is no such file in `{path.parent}`. Check the path."
        ) from error
    except OSError as error:
        if error.errno is None:
            raise GraphbuilderError(DAMAGED) from error
        raise GraphbuilderError(
            f"it cannot be opened ({os.strerror(error.errno)}). Check its path and permissions."
        ) from error


def _decoded(content: bytes) -> tuple[str, str]:
    """The encoding's name, and the text with plain line ends."""
    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=ENCODINGS)
    if encoding := found["encoding"]:
        with suppress(UnicodeError):
            return encoding, io.TextIOWrapper(io.BytesIO(content), encoding).read()
    raise GraphbuilderError(f"it is not text in a known encoding. {SAVE_AS_CSV}")


def _zip_sheet(content: bytes, like: Reading | None) -> Sheet:
    try:
        with np.load(io.BytesIO(content), allow_pickle=False) as archive:
            if not all(member.endswith(".npy") for member in archive.zip.namelist()):
                raise GraphbuilderError(f"it is a workbook or a zip archive. {SAVE_AS_CSV}")
            return arrays_sheet(dict(archive), like)
    except (zipfile.BadZipFile, EOFError, zlib.error) as error:
        raise GraphbuilderError(DAMAGED) from error
    except ValueError as error:
        raise GraphbuilderError(
            "an array in it is damaged or holds Python objects, which are not safe to load. "
            "Save it again with arrays of numbers or strings."
        ) from error
