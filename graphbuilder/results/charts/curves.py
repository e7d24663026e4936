"""Charts of a run's history."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from graphbuilder.network.losses import find_metric
from graphbuilder.project.schema import Head
from graphbuilder.results.charts.look import COLOURS, GUIDE, dressed, line, plain
from graphbuilder.results.shares import loss_shares

FEW_EPOCHS, MOST_POINTS, ACROSS = 12, 600, 3
PATTERNS = ("", "/", ".", "\\", "x", "-")


def head_curves(
    history: pd.DataFrame, head: Head, kept: int | None, log: bool = False
) -> go.Figure:
    """A head's loss and each of its metrics, side by side."""
    named = (m for m in ("mae", "accuracy", *head.metrics) if f"val_{head.node}_{m}" in history)
    titles = {"loss": "loss, in training units"} | {m: find_metric(m).label for m in named}
    across = min(len(titles), ACROSS)
    down = -(-len(titles) // across)
    figure = make_subplots(down, across, horizontal_spacing=0.08, vertical_spacing=0.3 / down)
    history = _thinned(history, kept)
    for place, (name, title) in enumerate(titles.items()):
        cell = {"row": place // across + 1, "col": place % across + 1}
        columns = [history.get(f"{part}{head.node}_{name}", pd.Series()) for part in ("", "val_")]
        for at, (label, values) in enumerate(zip(("training", "validation"), columns, strict=True)):
            trace = _trace(history, values, label, at)
            figure.add_trace(trace.update(legendgroup=label, showlegend=not place), **cell)
        can_log = log and all((values > 0).all() for values in columns)
        figure.update_yaxes(title=title, **_scale(can_log), **cell)
        if kept:
            figure.add_vline(kept, line=GUIDE, **cell)
    if kept:
        figure.add_scatter(x=[None], y=[None], name="kept epoch", mode="lines", line=GUIDE)
    if history.empty:
        figure.update_xaxes(showticklabels=False).update_yaxes(showticklabels=False)
    return _by_epoch(figure, len(history), height=20 + 240 * down)


def share_curves(history: pd.DataFrame, heads: Sequence[Head]) -> go.Figure:
    history, figure = _thinned(history, None), go.Figure()
    for place, (head, shares) in enumerate(loss_shares(history, heads).items()):
        colour = COLOURS[place % len(COLOURS)]
        figure.add_scatter(
            x=history["epoch"],
            y=shares,
            name=plain(head),
            stackgroup="heads",
            mode="lines" if len(history) > 1 else "markers",
            line={"color": colour, "width": 1.5},
            fillpattern={"shape": PATTERNS[place % len(PATTERNS)], "solidity": 0.15},
            hovertemplate="%{y:.1%}",
        )
    figure.update_yaxes(title="share of the loss", tickformat=".0%", range=[0, 1])
    return _by_epoch(figure.update_layout(legend_traceorder="normal"), len(history), height=230)


def overlaid(curves: Mapping[str, tuple[pd.DataFrame, str]], title: str, log: bool) -> go.Figure:
    """By each run's title: its history, and the column to draw."""
    figure = go.Figure()
    for place, (name, (whole, column)) in enumerate(curves.items()):
        history = _thinned(whole, None)
        figure.add_trace(_trace(history, history[column], plain(name), place))
    can_log = log and all((history[column] > 0).all() for history, column in curves.values())
    figure.update_yaxes(title=title, **_scale(can_log))
    longest = max(len(history) for history, _ in curves.values())
    return _by_epoch(figure.update_layout(showlegend=True), longest, height=300)


def _scale(log: bool) -> dict[str, str]:
    return {"type": "log", "minorloglabels": "complete"} if log else {"type": "linear"}


def _trace(history: pd.DataFrame, values: pd.Series[float], name: str, place: int) -> go.Scatter:
    return go.Scatter(
        x=history.get("epoch", []),
        y=values,
        name=name,
        mode="lines+markers" if len(history) <= FEW_EPOCHS else "lines",
        line=line(place),
        hovertemplate="%{y:.4g}",
    )


def _by_epoch(figure: go.Figure, epochs: int, height: int) -> go.Figure:
    figure.update_layout(hovermode="x unified").update_xaxes(
        dtick=1 if epochs <= FEW_EPOCHS else None
    )
    return dressed(figure, x="epoch", height=height)


def _thinned(history: pd.DataFrame, kept: int | None) -> pd.DataFrame:
    if len(history) <= MOST_POINTS:
        return history
    even = np.linspace(0, len(history) - 1, MOST_POINTS).astype(int)
    return history.iloc[np.union1d(even, [(kept or 1) - 1])]
