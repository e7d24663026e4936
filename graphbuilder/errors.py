"""The error that users see, and the phrases that its messages share."""

from collections.abc import Iterable
from difflib import get_close_matches
from math import floor, isfinite, log10


class GraphbuilderError(Exception):
    """A fault in the user's project or data. The message names the cause and the way out.

    Messages are plain text, with the user's own names in `backticks`.
    """


def listed(names: Iterable[object], last: str = "and", most: int = 8) -> str:
    """Names as a phrase: `a`, `b` and `c`."""
    quoted = [f"`{name}`" for name in names]
    if len(quoted) > most:
        quoted = [*quoted[: most - 1], f"{len(quoted) - most + 1:,} more"]
    if len(quoted) < 2:
        return "".join(quoted)
    return f"{', '.join(quoted[:-1])} {last} {quoted[-1]}"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def nearest(wrong: str, choices: Iterable[str]) -> str | None:
    """The choice that was probably meant."""
    by_lower = {choice.lower(): choice for choice in choices}
    near = get_close_matches(wrong.lower(), by_lower, n=1, cutoff=0.7)
    return by_lower[near[0]] if near else None


def suggestion(wrong: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, or else all of them."""
    choices = list(dict.fromkeys(choices))
    if (near := nearest(wrong, choices)) is not None:
        return f"Did you mean `{near}`?"
    if not choices:
        return "There is none to choose from."
    return f"Choose {listed(choices, 'or', most=12)}."


def rounded(value: float, digits: int = 3) -> str:
    if not isfinite(value) or 0 < abs(value) < 1e-4 or abs(value) >= 1e15:
        return f"{value:.{digits - 1}e}"
    return f"{value:,.{max(0, digits - 1 - floor(log10(abs(value) or 1)))}f}"
