"""What all charts have in common."""

from html import escape
from typing import Any

import plotly.graph_objects as go

MAIN, SECOND, FAINT = "#6366f1", "#e07b00", "#8b8fa3"
COLOURS = (MAIN, SECOND, "#0d9488", "#db2777", "#65a30d", "#0284c7", "#a855f7", "#a16207")
DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")
SHADES = [[0, "rgba(99,102,241,0.04)"], [1, "rgba(99,102,241,0.85)"]]
GUIDE = {"color": FAINT, "width": 1, "dash": "dot"}


def plain(text: object, most: int = 32) -> str:
    """The user's words for Plotly, which would read HTML in them."""
    words = " ".join(str(text).split())
    # Long names often differ only at their ends.
    short = f"{words[: most // 2]}…{words[-((most - 1) // 2) :]}"
    return escape(words if len(words) <= most else short, quote=False)


def line(place: int) -> dict[str, Any]:
    """Lines differ in their dashes too, for those who do not tell the colours apart."""
    return {
        "color": COLOURS[place % len(COLOURS)],
        "dash": DASHES[place % len(DASHES)],
        "width": 2.2,
    }


def dressed(figure: go.Figure, x: str = "", y: str = "", height: int = 300) -> go.Figure:
    figure.update_layout(
        height=height,
        margin={"l": 8, "r": 8, "t": 28, "b": 8},
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
    )
    figure.update_xaxes(automargin=True, **({"title": x} if x else {}))
    return figure.update_yaxes(automargin=True, **({"title": y} if y else {}))


def named_axis(names: list[str], most: int = 24) -> dict[str, Any]:
    """By place, as Plotly would take some names for numbers or dates, and merge equal ones."""
    ticks = {"tickvals": list(range(len(names))), "ticktext": [plain(n, most) for n in names]}
    return {"tickmode": "array", "showgrid": False, "zeroline": False, **ticks}
