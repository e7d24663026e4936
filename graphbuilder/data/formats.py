"""Whether 03/04 is in March, and 1,234 above a thousand: the strongest evidence decides."""

from collections.abc import Mapping

from graphbuilder.data.cells import matches
from graphbuilder.data.columns import Settings
from graphbuilder.data.kinds import Candidate
from graphbuilder.project.schema import CellFormat


def choose_formats(
    found: Mapping[str, Candidate], settings: Mapping[str, Settings], separator: str
) -> dict[str, CellFormat | None]:
    """Each column's format, or None where the file leaves it open."""
    trained = {name: s.trained.format if s.trained else None for name, s in settings.items()}
    proven = {column.proven_format for column in found.values()}
    # A column that is written as it was in training says nothing new about the others.
    news = {c.proven_format for name, c in found.items() if c.proven_format != trained[name]}
    chosen = {}
    for name, column in found.items():
        set_anew = settings[name].format if settings[name].format != trained[name] else None
        evidence: list[set[CellFormat | None]] = [
            {set_anew},
            {column.proven_format},
            news,
            {trained[name]},
            proven,
            {"decimal point"} if _is_plain(column, separator) else set(),
        ]
        possible = ([form for form in column.values if form in formats] for formats in evidence)
        chosen[name] = next((forms[0] for forms in possible if len(forms) == 1), None)
    return chosen


def _is_plain(column: Candidate, separator: str) -> bool:
    """1.234 is what it seems, except between semicolons, which come with decimal commas."""
    if column.kind != "number" or separator == ";":
        return False
    return column.proven_format is None and not matches(column.cells.spellings, ",").any()
