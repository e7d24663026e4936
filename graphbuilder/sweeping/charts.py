"""Charts of a sweep's trials."""

from itertools import accumulate

import numpy as np
import plotly.graph_objects as go

from graphbuilder.results.charts.look import FAINT, MAIN, SECOND, dressed, named_axis
from graphbuilder.sweeping.ledger import Ledger

BEYOND = "off the top"
MARKERS = {
    "finished": {"color": MAIN, "size": 8},
    "pruned": {"color": FAINT, "size": 8, "symbol": "circle-open"},
    BEYOND: {"color": FAINT, "size": 8, "symbol": "triangle-up"},
}
FAR = 3
"""A trial so many times further from the best than most are gets a mark at the chart's top."""


def progress_chart(ledger: Ledger) -> go.Figure:
    figure = go.Figure()
    errors = {
        s: {t.number: t.error or 0 for t in ledger.trials if t.state == s}
        for s in ("finished", "pruned")
    }
    every = [error for some in errors.values() for error in some.values()]
    least, most = np.quantile(every or [0], (0, 0.9), method="lower")
    top = least + FAR * (most - least) if most > least else np.inf
    groups = {state: {n: e for n, e in own.items() if e <= top} for state, own in errors.items()}
    groups[BEYOND] = {n: e for own in errors.values() for n, e in own.items() if e > top}
    for name, own in groups.items():
        figure.add_scatter(
            x=list(own),
            y=np.minimum(list(own.values()), top),
            customdata=list(own.values()),
            name=name,
            mode="markers",
            marker=MARKERS[name],
            hovertemplate="trial %{x}: %{customdata:.3f}",
        )
    figure.add_scatter(
        x=list(errors["finished"]),
        y=list(accumulate(errors["finished"].values(), min)),
        name="best so far",
        mode="lines",
        line={"color": SECOND, "shape": "hv", "width": 2},
        hoverinfo="skip",
    )
    figure.update_yaxes(rangemode="nonnegative")
    figure.update_xaxes(dtick=1 if len(ledger.trials) <= 12 else None)
    return dressed(figure, x="trial", y="relative error")


def importance_bars(ledger: Ledger) -> go.Figure:
    keys = sorted(ledger.importance, key=ledger.importance.__getitem__)
    bars = go.Bar(
        x=[ledger.importance[key] for key in keys],
        orientation="h",
        marker_color=MAIN,
        hovertemplate="%{x:.0%}<extra></extra>",
    )
    figure = go.Figure(bars).update_yaxes(**named_axis(keys, 30)).update_xaxes(tickformat=".0%")
    return dressed(figure, x="how much it mattered, within its range")
