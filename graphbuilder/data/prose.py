"""A letter or a page of notes also splits into rows and cells, but it is not a table."""

import numpy as np
import pyarrow as pa

from graphbuilder.data.cells import matches
from graphbuilder.data.delimited import Grid
from graphbuilder.data.header import REMARK

JUDGED_ROWS = 200
WORDS_IN_A_NAME = 3
WORDS_IN_A_CLAUSE = 2.5


def is_prose(grid: Grid) -> bool:
    """Runs of words, cut only by their own punctuation, with no sign of a column among them."""
    lines = grid.rows(np.arange(min(JUDGED_ROWS, len(grid.widths))))
    rows = [row for row in lines if any(row)]
    words = [len(cell.split()) for row in rows for cell in row if cell]
    if len(rows) < 2 or np.mean(words) < WORDS_IN_A_CLAUSE or not _is_cut_by_punctuation(grid):
        return False
    has_names = all(0 < len(cell.split()) <= WORDS_IN_A_NAME for cell in rows[0])
    has_paragraphs = sum(not any(row) for row in lines[: lines.index(rows[-1])]) > len(rows) / 4
    if has_names and not has_paragraphs and not REMARK.match(rows[0][0]):
        return False
    return not any(_holds_labels_or_figures(column) for column in zip(*rows, strict=True))


def _is_cut_by_punctuation(grid: Grid) -> bool:
    """In a sentence, a space follows each comma."""
    if len(grid.columns) == 1:
        return True
    seconds = grid.columns[1][:JUDGED_ROWS]
    is_spaced = matches(seconds, r"^ ").sum() > 4 * matches(seconds, r"^\S").sum()
    return grid.separator in ",;" and bool(is_spaced)


def _holds_labels_or_figures(column: tuple[str, ...]) -> bool:
    if not (cells := list(filter(None, column))) or len(cells) < 0.8 * len(column):
        return False
    are_labels = len(set(cells)) <= len(cells) / 2
    return are_labels or bool(matches(pa.array(cells), r"^\PL+$").mean() > 0.5)
