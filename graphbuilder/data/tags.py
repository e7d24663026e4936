"""Cells that list several labels, such as `billing; urgent`."""

from collections.abc import Iterable

SEPARATORS = ("|", ";", ",")


def find_separator(cells: Iterable[str]) -> str:
    distinct = set(cells)
    counts = {mark: sum(mark in cell for cell in distinct) for mark in SEPARATORS}
    if any(counts.values()):
        return max(counts, key=counts.__getitem__)
    # Spaces separate if few words make many cells. Else `New York` is one label.
    words = {word for cell in distinct for word in cell.split()}
    return " " if len(words) < len(distinct) else SEPARATORS[0]


def split_tags(cell: str, separator: str) -> list[str]:
    return [tag for tag in cell.split(separator) if tag.strip()]
