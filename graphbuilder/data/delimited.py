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
from graphbuilder.data.limits import check_size
from graphbuilder.data.table import Array

SEPARATORS = "\t;,|"
NO_SEPARATOR = "\x1f"
SNIFFED_CHARACTERS = 100_000
SNIFFED_ROWS = 200
PLAIN_NUMBER = re.compile(r"[-+]?[\d.]+([eE][-+]?\d+)?")


@dataclass(frozen=True)
class Grid:
    columns: list[pa.Array]
    widths: Array
    """How many cells each row really has. Shorter rows are padded, and longer ones cut."""
    separator: str
    has_tall_cells: bool
    """Whether any cell spans lines of the file."""
    typed: list[Array] | None = None
    """For a worksheet: which cells hold a number, and not a text that may spell one."""

    def rows(self, numbers: Array) -> list[list[str]]:
        columns = (pc.utf8_trim_whitespace(c.take(numbers)).to_pylist() for c in self.columns)
        return [list(row) for row in zip(*columns, strict=True)]

    def row(self, number: int) -> list[str]:
        return self.rows(np.array([number]))[0]

    def line(self, row: int) -> int:
        """Where a row starts in the file, given that a cell may span lines."""
        breaks = (pc.sum(pc.count_substring(c[:row], "\n")).as_py() or 0 for c in self.columns)
        return row + 1 + (sum(breaks) if self.has_tall_cells else 0)


def take(column: pa.Array, rows: Array) -> pa.Array:
    """The cells of rising row numbers, without a copy where they are a run."""
    is_run = len(rows) and rows[-1] - rows[0] + 1 == len(rows)
    return column[rows[0] : rows[-1] + 1] if is_run else column.take(rows)


def read_grid(text: str) -> Grid:
    # Joined files have a byte order mark at each seam, and old programs pad the last line.
    text = text.replace("\ufeff", "").rstrip("\0\x1a")
    if declared := re.match(r'"?sep=(.)"?[,;\t]*(?=\n)', text, re.IGNORECASE):
        text = text[declared.end() :]
    separator = declared[1] if declared and declared[1].isascii() else _find_separator(text)
    if separator == " ":
        text, separator = re.sub(r" +", "\t", re.sub(r"(?m)^ +| +$", "", text)), "\t"
    text = _mend_quotes(text if text.endswith("\n") else text + "\n", separator)
    widths = _first_widths(text, separator) or [1]
    check_size(max(widths))
    grid = _parse(text.encode(), separator, usual=_commonest(widths), widest=max(widths))
    return read_grid(unquoted) if (unquoted := _unquoted_rows(grid, text)) else grid


def _unquoted_rows(grid: Grid, text: str) -> str | None:
    """A spreadsheet that opened a file with the wrong separator saves each row as one cell."""
    if len(grid.columns) > 1 or not (mark := re.match(r'"[^\n,;]*([,;])[^\s\d]', text)):
        return None
    rows = grid.columns[0].to_pylist()
    unquoted = "\n".join(rows)
    is_each_split = all(mark[1] in row for row in rows if row)
    return unquoted if is_each_split and unquoted.count('"') < text.count('"') else None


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
    lines = [line for line in opening.split("\n") if line.strip()][:SNIFFED_ROWS]
    choices = SEPARATORS.replace(",", "") if _commas_are_content(lines) else SEPARATORS
    scores = {separator: _rows_alike(_first_widths(opening, separator)) for separator in choices}
    if any(scores.values()):
        return max(scores, key=scores.__getitem__)
    return " " if _is_aligned(lines) else NO_SEPARATOR


def _rows_alike(widths: list[int]) -> int:
    """Zero where the separator only turns up here and there, as it does in prose."""
    split = [row for row, width in enumerate(widths) if width > 1]
    if len(split) < 2:
        return int(split == [0] and len(widths) <= 2)
    is_dense = len(split) >= max(0.8 * (split[-1] + 1 - split[0]), len(widths) / 4)
    alike = widths.count(_commonest([widths[row] for row in split]))
    return alike if is_dense or split[0] == 0 else 0


def _commas_are_content(lines: list[str]) -> bool:
    """Below a lone name, `1,5` is one number and `Good, really` is one remark."""
    one_cell = re.compile(r"\W*\d+([.,]\d+)*\W*|[^,]*(, (?=[^,]*[^\W\d])[^,]*)*")
    return bool(lines) and "," not in lines[0] and all(map(one_cell.fullmatch, lines[1:]))


def _is_aligned(lines: list[str]) -> bool:
    """Whether these are measurements with spaces between them."""
    if len(lines) < 2 or len({len(line.split()) for line in lines}) > 1:
        return False
    words = lines[-1].split()
    return sum(map(bool, map(PLAIN_NUMBER.fullmatch, words))) > max(1, len(words) / 2)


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


def _even_rows(
    content: bytes, separator: str, width: int, threads: bool = True
) -> tuple[list[pa.ChunkedArray], dict[int, str]]:
    """The columns of the rows that have this width, and the other rows by their numbers."""
    uneven: dict[int, str] = {}

    def keep(row: pyarrow.csv.InvalidRow) -> str:
        uneven[row.number - 1] = row.text
        return "skip"

    names = [str(position) for position in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(content),
            pyarrow.csv.ReadOptions(
                column_names=names, use_threads=threads, block_size=2**22 if threads else 2**24
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=b'"' in content,
                ignore_empty_lines=False,
                invalid_row_handler=None if threads else keep,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        if not threads:
            raise
        # Arrow numbers the uneven rows only when it reads on one thread.
        return _even_rows(content, separator, width, threads=False)
    return table.columns, uneven


def _parse(content: bytes, separator: str, usual: int, widest: int) -> Grid:
    even, uneven = _even_rows(content, separator, usual)
    widths = np.full((count := len(even[0])) + len(uneven), usual)
    has_tall_cells = b'"' in content and content.count(b"\n") > len(widths)
    if not uneven:
        # One at a time, so that the table is never held twice.
        columns = [even.pop().combine_chunks() for _ in range(usual)][::-1]
        return Grid(columns, widths, separator, has_tall_cells)
    rows = list(csv.reader(uneven.values(), delimiter=separator))
    widths[list(uneven)] = [len(row) for row in rows]
    order = np.argsort(np.argsort(widths != usual, kind="stable"))
    empty = pa.chunked_array([pa.repeat("", count).cast(pa.large_string())])
    tails = islice(zip_longest(*rows, fillvalue=""), widest)
    columns = [
        pa.concat_arrays([*(head or empty).chunks, pa.array(tail or [""] * len(rows), empty.type)])
        for head, tail in zip_longest(even, tails)
    ]
    return Grid([column.take(order) for column in columns], widths, separator, has_tall_cells)
