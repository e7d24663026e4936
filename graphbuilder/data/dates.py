"""Dates as people write them, read once day first and once month first, as days since 1970."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphbuilder.data.cells import matches
from graphbuilder.data.table import Array
from graphbuilder.project.schema import CellFormat

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
YEAR = r"(?P<year>\d{4}|\d\d)"
DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
MONTH = r"(?P<month>\d\d?)"
NAMED_MONTH = rf"(?P<month>{'|'.join(MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
TIME = (
    r"(?:(?:t|,? +)(?P<hour>[01]?\d|2[0-4]):(?P<minute>[0-5]\d)(?::(?P<second>[0-6]\d(?:\.\d+)?))?"
    r" ?(?P<half>am|pm)? ?(?:z|utc|gmt)?(?:(?P<zone>[+-]\d\d):?(?P<zone_minute>\d\d)?)?)?"
)
PLAIN_SPELLINGS = (
    rf"(?P<year>[12]\d{{3}})[-/.]{MONTH}[-/.]{DAY}",
    r"(?P<year>(?:19|20)\d\d)-(?P<month>\d\d)",
    r"(?P<month>\d\d)/(?P<year>(?:19|20)\d\d)",
    rf"(?P<year>[12]\d{{3}})[年년] ?{MONTH}[月월] ?{DAY}[日일]",
    r"(?P<year>[12]\d{3})(?P<month>\d\d)(?P<day>\d\d)",
    rf"(?:{DAY}\.?[-/ ]?)?{NAMED_MONTH},?[-/ ]?(?P<year>\d{{4}})",
    rf"{DAY}\.?[-/ ]?{NAMED_MONTH},?[-/ ]?{YEAR}",
    rf"{NAMED_MONTH}[-/ ]{DAY},?[-/ ]{YEAR}",
)
TWO_WAY_SPELLINGS = (
    rf"{DAY}[-/]{MONTH}[-/]{YEAR}",
    rf"{DAY}\. ?{MONTH}\. ?(?P<year>\d{{4}})",
    r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)",  # Stricter, as 1.2.10 is a version.
)


def read_dates(text: pa.Array) -> dict[CellFormat, Array]:
    """The value of each cell in each format, with NaN where the cell does not fit it."""
    text = pc.ascii_lower(text)
    day_first, month_first = np.full((2, len(text)), np.nan)
    for spelling in (*PLAIN_SPELLINGS, *TWO_WAY_SPELLINGS):
        pattern = f"^{WEEKDAY}{spelling}{TIME}$"
        if not (fits := matches(text, pattern)).any():
            continue
        parts = pc.extract_regex(text.filter(fits), pattern)
        year, month, day, time = _year(parts), _month(parts), _part(parts, "day", 1), _time(parts)
        day_first[fits] = month_first[fits] = _days(year, month, day) + time
        if spelling in TWO_WAY_SPELLINGS:
            month_first[fits] = _days(year, day, month) + time
        if fits.all():
            break
    return {"day first": day_first, "month first": month_first}


def _part(parts: pa.StructArray, name: str, default: int = 0) -> Array:
    if name not in parts.type.names:
        return np.full(len(parts), default)
    digits = parts.field(name)
    return pc.if_else(pc.equal(digits, ""), str(default), digits).cast(pa.float64()).to_numpy()


def _year(parts: pa.StructArray) -> Array:
    year = _part(parts, "year")
    return year + np.select([year < 69, year < 100], [2000, 1900], 0)


def _month(parts: pa.StructArray) -> Array:
    named = pc.index_in(parts.field("month"), pa.array(MONTHS))
    return _part(parts, "month") if named.null_count else named.to_numpy() + 1


def _time(parts: pa.StructArray) -> Array:
    """The share of a day past midnight, in UTC where a zone is given."""
    hour, half, zone = _part(parts, "hour"), parts.field("half"), _part(parts, "zone")
    hour = np.where(matches(half, "m"), hour % 12 + 12 * matches(half, "p"), hour)
    minute = _part(parts, "minute") - np.copysign(_part(parts, "zone_minute"), zone)
    return ((hour - zone) * 3600 + minute * 60 + _part(parts, "second")) / 86400


def _days(year: Array, month: Array, day: Array) -> Array:
    months = ((year - 1970) * 12 + month - 1).astype(int).astype("datetime64[M]")
    following = months + np.timedelta64(1, "M")
    start, end = (first.astype("datetime64[D]").astype(int) for first in (months, following))
    exists = (month >= 1) & (month <= 12) & (day >= 1) & (day <= end - start)
    return np.where(exists, start + day - 1, np.nan)
