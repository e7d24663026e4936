"""A file goes to the reader for what it holds, whatever its name, or is refused as what it is."""

import csv
import gzip
import io
import os
import re
import zipfile
import zlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import chardet
import pyarrow as pa

from graphbuilder.data.albums import folders_sheet, with_images
from graphbuilder.data.delimited import read_grid
from graphbuilder.data.images import SUFFIXES
from graphbuilder.data.layout import find_table
from graphbuilder.data.limits import MOST_BYTES, check_bytes
from graphbuilder.data.prose import is_prose
from graphbuilder.data.records import DAMAGED, json_sheet, npz_sheet, parquet_sheet
from graphbuilder.data.sheet import Sheet
from graphbuilder.data.table import Reading
from graphbuilder.data.workbooks import workbook_sheet
from graphbuilder.errors import GraphbuilderError, listed
from graphbuilder.project.schema import Choices

# What spreadsheets commonly save. With rarer ones on offer, `ñ` is taken for another letter.
ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp932", "gb18030", "cp949"),
]
SAVE_AS_CSV = "Save the table as a CSV file, and use that."
TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".parquet", ".jsonl", ".ndjson", ".npz")
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
IMAGE = rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\x00|MM\x00\*|BM....\x00{4}"
OTHER_FILES = {
    rb"%PDF-": "a PDF document",
    rb"\x93NUMPY": "a single NumPy array, without the name that `numpy.savez` gives it",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar": (
        "an archive other than a zip"
    ),
}
JSON = r'(?:\s*(?://|#|```).*\n)*\s*(\{\s*["}]|\[\s*([\[{\]]|"[^"\n]*"\s*[,\]]|-?\d[\d.]*\s*,))'
MARKUP = r"(?i)\s*<(!doctype|!--|\?xml|html|head|body|table|meta|svg)"


def file_sheet(path: Path, choices: Choices, like: Reading | None) -> Sheet:
    try:
        return _sheet(_content(path), path.name, choices, like)
    except (zipfile.BadZipFile, gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise GraphbuilderError(DAMAGED) from error


def _content(path: Path) -> bytes:
    try:
        if path.is_dir():
            raise GraphbuilderError("it is a folder. Name a file in it, or zip a folder of images.")
        check_bytes(path.stat().st_size, "it has")
        content = path.read_bytes()
    except FileNotFoundError as error:
        raise GraphbuilderError(
            f"there is no such file in `{path.parent}`. Check the path."
        ) from error
    except OSError as error:
        raise GraphbuilderError(
            f"it cannot be opened ({os.strerror(error.errno or 0)}). "
            "Check its path and permissions."
        ) from error
    if content.startswith(b"\x1f\x8b"):
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MOST_BYTES + 1)
        check_bytes(len(content), "it unpacks to")
    return content


def _sheet(content: bytes, name: str, choices: Choices, like: Reading | None) -> Sheet:
    if content.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _zip_sheet(content, choices, like)
    if re.match(IMAGE, content, re.DOTALL):
        if not like or not any(column.shape for column in like.columns.values()):
            raise GraphbuilderError(
                "it is an image. Zip your images, with a folder for each class."
            )
        return folders_sheet([name], {name: content}.__getitem__, None, like)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        return workbook_sheet(content, choices.sheet, like)
    if re.match(rb"PAR1[\x00-\x1f]", content):
        return parquet_sheet(content, like)
    for signature, what in OTHER_FILES.items():
        if re.match(signature, content, re.DOTALL):
            raise GraphbuilderError(f"it is {what}. {SAVE_AS_CSV}")
    encoding, text = _decoded(content)
    del content
    sheet = json_sheet(text, like) if re.match(JSON, text[:1000]) else _text_sheet(text, like)
    if text.isascii() or encoding.lower().startswith("utf"):
        return sheet
    note = f"Read the text as {encoding}. If letters look wrong, save the file as UTF-8."
    return replace(sheet, notes=[note, *sheet.notes])


def _text_sheet(text: str, like: Reading | None) -> Sheet:
    if re.match(MARKUP, text[:1000]):
        raise GraphbuilderError(f"it is an HTML or XML document. {SAVE_AS_CSV}")
    try:
        grid = read_grid(text)
    except (csv.Error, pa.ArrowInvalid) as error:
        raise GraphbuilderError(f"it does not split into rows and cells. {SAVE_AS_CSV}") from error
    if not like and is_prose(grid):
        raise GraphbuilderError(
            "it reads as running text, not as a table. If each line is a row, add a first line "
            "that names the columns."
        )
    return find_table(grid, like)


def _decoded(content: bytes) -> tuple[str, str]:
    """The encoding's name, and the text with plain line ends."""
    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=ENCODINGS)
    if encoding := found["encoding"]:
        with suppress(UnicodeError):
            return encoding, io.TextIOWrapper(io.BytesIO(content), encoding).read()
    raise GraphbuilderError(f"it is not text in a known encoding. {SAVE_AS_CSV}")


def _zip_sheet(content: bytes, choices: Choices, like: Reading | None) -> Sheet:
    """Its members are only ever read into memory, so their paths can lead nowhere."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    members = [
        m for m in archive.infolist() if not re.search(r"(^|/)(\.[^./]|__MACOSX|$)", m.filename)
    ]
    check_bytes(sum(member.file_size for member in archive.infolist()), "it unpacks to")
    if any(member.flag_bits & 1 for member in members):
        raise GraphbuilderError("it has a password. Zip it again without one.")
    if {member.compress_type for member in members} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise GraphbuilderError("it is compressed in a rare way. Zip it again with the usual one.")
    names = sorted(member.filename for member in members)
    if WORKBOOK_PARTS.intersection(names):
        return workbook_sheet(content, choices.sheet, like)
    if "[Content_Types].xml" in names:
        raise GraphbuilderError(f"it is an Office document, but no workbook. {SAVE_AS_CSV}")
    if "model.weights.h5" in names:
        raise GraphbuilderError("it is a Keras model. Import it as a saved model.")
    if all(name.endswith(".npy") for name in names):
        return npz_sheet(content, like)
    return _folder_sheet(archive, names, choices, like)


def _folder_sheet(
    archive: zipfile.ZipFile, names: list[str], choices: Choices, like: Reading | None
) -> Sheet:
    """A zipped folder: images, a table, or images and the table that names them."""
    images = [name for name in names if name.lower().endswith(SUFFIXES)]
    tables = tuple(name for name in names if name.lower().endswith(TABLES))
    if not images and not tables:
        raise GraphbuilderError("it is a zip with no table and no images in it.")
    sheet, size, used = None, choices.image_size, set(images)
    if tables:
        name = max(tables, key=lambda n: (n == choices.sheet, archive.getinfo(n).file_size))
        table = _inner_table(archive, name, choices if len(tables) == 1 else Choices(), like)
        sheet = with_images(table, images, archive.read, size, like)
        # Where the table and the images have nothing to do with each other, the larger is meant.
        if not sheet and (name == choices.sheet or table.cells >= len(images) * len(table.columns)):
            sheet, used = table, set()
        if sheet:
            used.add(name)
            sheet = replace(sheet, name=name, sheets=tables) if tables[1:] else sheet
    sheet = sheet or folders_sheet(images, archive.read, size, like)
    others = [name for name in names if name not in used]
    notes = [f"Did not read {listed(others, 'or', most=4)} in the zip."] if others else []
    return replace(sheet, notes=[*notes, *sheet.notes])


def _inner_table(
    archive: zipfile.ZipFile, name: str, choices: Choices, like: Reading | None
) -> Sheet:
    if zipfile.is_zipfile(inner := io.BytesIO(archive.read(name))) and any(
        member.lower().endswith(TABLES) for member in zipfile.ZipFile(inner).namelist()
    ):
        raise GraphbuilderError(f"`{name}` in it is another zip. Unpack it first.")
    return _sheet(inner.getvalue(), name, choices, like)
