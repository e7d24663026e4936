"""Numbers as people write them, read once with a decimal point and once with a decimal comma."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphbuilder.data.cells import matches
from graphbuilder.data.table import Array
from graphbuilder.project.schema import CellFormat

UNIT = r"(?:[A-Z]{0,2}\p{Sc}|%|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|kr\.?|zł|Kč)"
SPACE = r"[ \x{a0}\x{2009}\x{202f}]"
TIDYING = (
    (r"[−–]", "-"),
    (r"\p{Cf}", ""),  # Invisible marks that come along with pasted text.
    (rf"^({UNIT}){SPACE}*\(", r"(\1"),
    (rf"^{UNIT}{SPACE}*-$", "0"),  # An accountant's zero.
    (r"^([\d.,]*\d)-$", r"-\1"),
    (r"^\((.*)\)$", r"-\1"),  # An accountant's negative.
    (rf"^([+-]?){SPACE}*{UNIT}{SPACE}*", r"\1"),
    (rf"{SPACE}*{UNIT}$", ""),
    (rf"{SPACE}|’", "'"),
)


def read_numbers(text: pa.Array) -> dict[CellFormat, Array]:
    """The value of each cell in each format, with NaN where the cell does not fit it."""
    point, comma = _read(text, ".", ","), _read(text, ",", ".")
    if len(rest := np.flatnonzero(np.isnan(point) & np.isnan(comma))):
        tidy = _narrow(text.take(rest))
        has_decimal_point = matches(tidy, r"^[(+-]?[$£]") & ~matches(tidy, r",\d\d?\)?$")
        for pattern, replacement in TIDYING:
            tidy = pc.replace_substring_regex(tidy, pattern, replacement)
        point[rest], comma[rest] = _read(tidy, ".", ","), _read(tidy, ",", ".")
        comma[rest[has_decimal_point & ~np.isnan(point[rest])]] = np.nan
    return {"decimal point": point, "decimal comma": comma}


def _narrow(text: pa.Array) -> pa.Array:
    """Full-width digits become plain ones. Done to every cell, it would make 102 of 10²."""
    is_wide = matches(text, r"[\x{ff10}-\x{ff19}]")
    return pc.if_else(is_wide, pc.utf8_normalize(text, "NFKC"), text) if is_wide.any() else text


def _read(text: pa.Array, decimal: str, thousands: str) -> Array:
    mark = f"[{thousands}']"
    lakhs = r"|[1-9]\d?(,\d\d)+,\d{3}" if thousands == "," else ""
    whole = rf"(\d+|[1-9]\d{{0,2}}({mark}\d{{3}})+{lakhs})"
    number = rf"({whole}([{decimal}]\d*)?|[{decimal}]\d+)([eE][+-]?\d+)?"
    fits = matches(text, rf"^[+-]?({number}|(?i:inf|infinity))$")
    plain = text if fits.all() else text.filter(fits)
    letters = bytes(plain.buffers()[-1] or b"")
    for old, new in ((thousands, ""), ("'", ""), (",", ".")):
        if old.encode() in letters:
            plain = pc.replace_substring(plain, old, new)
    values = np.full(len(text), np.nan)
    values[fits] = plain.cast(pa.float64()).to_numpy()
    return values
