"""How much is read. What is past a limit is refused before it can fill the memory."""

from graphbuilder.errors import GraphbuilderError

MOST_BYTES = 2 * 10**9
"""Of a file, of what it unpacks to, and of its images once they are decoded."""
MOST_COLUMNS = 25_000
MOST_CELLS = 200_000_000
"""Of a Parquet or JSON file, whose size says little of what it holds."""


def check_bytes(size: int, what: str, advice: str = "Use a sample of its rows.") -> None:
    if size > MOST_BYTES:
        raise GraphbuilderError(f"{what} more than {MOST_BYTES / 10**9:g} GB, the limit. {advice}")


def check_size(columns: int, rows: int = 1) -> None:
    if columns > MOST_COLUMNS:
        raise GraphbuilderError(
            f"it has {columns:,} columns, and the limit is {MOST_COLUMNS:,}. Keep those that you "
            "need, or save them as one array in an `.npz` file."
        )
    if columns * rows > MOST_CELLS:
        raise GraphbuilderError(
            f"it has {rows:,} rows of {columns:,} columns, and the limit is {MOST_CELLS:,} cells. "
            "Use a sample of its rows."
        )
