"""Delimited text becomes a grid of cells, with nothing yet judged or left out."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from graphbuilder.data.cells import matches
from graphbuilder.data.table import Array

SEPARATORS = "\t;,|"
NO_SEPARATOR = "\x1f"
SNIFFED_CHARACTERS = 100_000
SNIFFED_ROWS = 200


@dataclass(frozen=True)
class Grid:
    columns: list[pa.Array]
    widths: Array
    """How many cells each row really has. Shorter rows are padded, and longer ones cut."""
    separator: str

    def rows(self, numbers: Array) -> list[list[str]]:
        columns = (pc.utf8_trim_whitespace(c.take(numbers)).to_pylist() for c in self.columns)
        return [list(row) for row in zip(*columns, strict=True)]

    def line(self, row: int) -> int:
        """Where a row starts in the file, given that a cell may span lines."""
        breaks = (pc.sum(pc.count_substring(c[:row], "\n")).as_py() or 0 for c in self.columns)
        return row + 1 + sum(breaks)


def read_grid(text: str) -> Grid:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if declared := re.match(r'"?sep=(.)"?[,;\t]*(?=\n)', text, re.IGNORECASE):
        text = text[declared.end() :]
    separator = declared[1] if declared and declared[1].isascii() else _find_separator(text)
    if separator == " ":
        text, separator = re.sub(r" +", "\t", re.sub(r"(?m)^ +| +$", "", text)), "\t"
    text = _mend_quotes(text if text.endswith("\n") else text + "\n", separator)
    widths = _first_widths(text, separator) or [1]
    return _parse(text.encode(), separator, usual=_commonest(widths), widest=max(widths))


def _first_widths(text: str, separator: str) -> list[int]:
    opening = io.StringIO(text[:SNIFFED_CHARACTERS])
    rows = csv.reader(opening, delimiter=separator, skipinitialspace=True)
    widths = [len(row) for row in islice(filter(None, rows), SNIFFED_ROWS)]
    is_cut = len(text) > SNIFFED_CHARACTERS and 1 < len(widths) < SNIFFED_ROWS
    return widths[:-1] if is_cut else widths


def _commonest(widths: list[int]) -> int:
    counts = Counter(widths)
    return max(counts, key=lambda width: (counts[width], width))


def _find_separator(text: str) -> str:
    """The separator that splits most rows alike. Commas lose ties, as numbers have them too."""
    opening = _mend_quotes(text[:SNIFFED_CHARACTERS], SEPARATORS)
    best = max(SEPARATORS, key=lambda separator: _evenness(_first_widths(opening, separator)))
    lines = opening.strip().split("\n")[:SNIFFED_ROWS]
    is_one_number = re.compile(r"\W*\d+([.,]\d+)*\W*|\D{0,4}").fullmatch
    lone_name = best == "," and "," not in lines[0] and all(map(is_one_number, lines[1:]))
    if _evenness(_first_widths(opening, best)) and not lone_name:
        return best
    words = [line.split() for line in lines if line.strip()] or [[]]
    is_aligned = len({len(line) for line in words}) == 1 and len(words) > 1
    numbers = sum(bool(re.fullmatch(r"[-+]?[\d.]+([eE][-+]?\d+)?", word)) for word in words[-1])
    return " " if is_aligned and numbers > max(1, len(words[-1]) / 2) else NO_SEPARATOR


def _evenness(widths: list[int]) -> int:
    split = [row for row, width in enumerate(widths) if width > 1]
    if not split:
        return 0
    table = widths[split[0] : split[-1] + 1]
    alike = table.count(_commonest([widths[row] for row in split]))
    is_whole = split[0] == 0 and (len(split) > 1 or len(widths) <= 2)
    return (
        alike
        if is_whole or (alike >= 0.8 * len(table) and alike >= len(widths) / 4 > 0 and alike > 1)
        else 0
    )


def _mend_quotes(text: str, separators: str) -> str:
    """Make a stray quote part of its cell, where it would swallow the rows that follow."""
    if '"' not in text:
        return text
    ends = re.escape(separators) + r"\n"
    quoted = r'"[^"]*(?:""[^"]*)*"'
    if separators == "\t":  # A cell with both tabs and line breaks is rows between stray quotes.
        quoted = r'"[^"\t]*(?:""[^"\t]*)*"|"[^"\n]*(?:""[^"\n]*)*"'
    sound = rf'^(?:(?:{quoted}| *(?:[^" {ends}][^{ends}]*)?)[{ends}])*$'
    if matches(pa.array([text], pa.large_string()), sound)[0]:
        return text
    return re.sub(
        rf'(?<![^{ends}]) *(?:({quoted}) *(?![^{ends}])|("[^{ends}]*))',
        lambda cell: cell[1] or '"{}"'.format(cell[0].replace('"', '""')),
        text,
    )


def _parse(content: bytes, separator: str, usual: int, widest: int) -> Grid:
    uneven: dict[int, str] = {}

    def keep(row: pyarrow.csv.InvalidRow) -> str:
        uneven[row.number - 1] = row.text
        return "skip"

    names = [str(position) for position in range(usual)]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(content),
        # Arrow numbers the uneven rows only when it reads on one thread.
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=2**24),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=keep,
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False
        ),
    )
    widths = np.full(len(table) + len(uneven), usual)
    if not uneven:
        return Grid([column.combine_chunks() for column in table.columns], widths, separator)
    rows = list(csv.reader(uneven.values(), delimiter=separator))
    widths[list(uneven)] = [len(row) for row in rows]
    order = np.argsort(np.argsort(widths != usual, kind="stable"))
    empty = pa.chunked_array([pa.repeat("", len(table)).cast(pa.large_string())])
    tails = islice(zip_longest(*rows, fillvalue=""), widest)
    columns = [
        pa.concat_arrays([*(head or empty).chunks, pa.array(tail or [""] * len(rows), empty.type)])
        for head, tail in zip_longest(table.columns, tails)
    ]
    return Grid([column.take(order) for column in columns], widths, separator)
