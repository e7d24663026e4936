"""A column of text cells, held as its distinct spellings so that each is looked at once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphbuilder.data.table import Array

SAMPLE = 1000
MISSING_MARKS = frozenset(
    {"", "?", "-", "--", "---", "–", "—", ".", "..", "\\N", "<NA>", "NaT", "(blank)"}
    | {"NA", "na", "N/A", "n/a", "N/a", "N.A.", "n.a.", "NaN", "nan", "NAN", "NULL", "null", "Null"}
    | {"n/A", "#n/a", "#NA"}
    | {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}
)
# Among names these are answers in their own right: `None` for a garage, `unknown` for a job.
NO_VALUE_MARKS = MISSING_MARKS | {
    spell(word)
    for word in ("none", "nil", "missing", "unknown", "not available")
    for spell in (str.lower, str.upper, str.title, str.capitalize)
}


@dataclass(frozen=True)
class Cells:
    spellings: pa.Array
    """Without the spaces around them."""
    codes: Array
    """Each row's index into `spellings`."""

    @classmethod
    def of(cls, column: pa.Array) -> Self:
        # Measurements rarely repeat, and hashing them costs more than it saves.
        if len(column) > SAMPLE and len(spread(column).unique()) > 0.99 * SAMPLE:
            return cls(pc.utf8_trim_whitespace(column), np.arange(len(column), dtype=np.int32))
        encoded = column.dictionary_encode()
        return cls(pc.utf8_trim_whitespace(encoded.dictionary), encoded.indices.to_numpy())

    @cached_property
    def filled(self) -> Array:
        """Which spellings ought to hold a value, if this is a column of numbers or dates."""
        return ~among(self.spellings, NO_VALUE_MARKS)

    @cached_property
    def sample(self) -> pa.Array:
        return self.spellings.take(spread(self.codes[self.filled[self.codes]]))

    def count(self, chosen: Array) -> int:
        """How many rows have one of the chosen spellings."""
        return int(np.count_nonzero(chosen[self.codes]))

    def first(self, chosen: Array) -> str:
        """The first row that has one of the chosen spellings, as a phrase."""
        row = int(chosen[self.codes].argmax())
        return f"`{shortened(self.spellings[self.codes[row]].as_py())}` in row {row + 1:,}"


def spread(rows: pa.Array) -> pa.Array:
    """A sample from the whole length, since files are often sorted."""
    if len(rows) <= SAMPLE:
        return rows
    return rows.take(np.linspace(0, len(rows) - 1, SAMPLE).astype(int))


def matches(text: pa.Array, pattern: str) -> Array:
    return pc.match_substring_regex(text, pattern).to_numpy(zero_copy_only=False)


def among(text: pa.Array, choices: frozenset[str]) -> Array:
    return pc.is_in(text, pa.array(choices, text.type)).to_numpy(zero_copy_only=False)


def shortened(text: str, most: int = 60) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else f"{text[: most - 1]}…"
