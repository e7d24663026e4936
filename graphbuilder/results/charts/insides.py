"""Charts of what a model learned."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from graphbuilder.data.table import Array
from graphbuilder.results.charts.look import (
    COLOURS,
    FAINT,
    MAIN,
    SECOND,
    dressed,
    line,
    named_axis,
    plain,
)
from graphbuilder.results.learned import Copy, Importance

MOST_BARS, LABELLED, MOST_CHANNELS, MOST_CELLS = 20, 40, 16, 256
SIGNED = [[0, SECOND], [0.5, "rgba(139,143,163,0.08)"], [1, MAIN]]
SYMBOLS = ("circle", "square", "diamond", "cross", "triangle-up")


def importance_bars(found: Sequence[Importance], is_accuracy: bool) -> go.Figure:
    shown = sorted(found, key=lambda one: -one.loss)[:MOST_BARS]
    style = ".1%" if is_accuracy else ",.3g"
    bars = go.Bar(
        x=[one.loss for one in shown],
        error_x={"array": [one.spread for one in shown], "color": FAINT, "thickness": 1.5},
        orientation="h",
        marker_color=MAIN,
        hovertemplate=f"%{{x:{style}}}<extra></extra>",
    )
    figure = go.Figure(bars).update_xaxes(tickformat=".0%" if is_accuracy else None)
    figure.update_yaxes(**named_axis([one.column for one in shown]), autorange="reversed")
    lost = "accuracy lost" if is_accuracy else "MAE added"
    return dressed(figure, f"{lost} when it is shuffled", height=100 + 26 * len(shown))


def embedding_map(places: pd.DataFrame) -> go.Figure:
    """`places` has the commonest first, and those get their names written."""
    figure, labelled = go.Figure(), _roomy(places[["x", "y"]].to_numpy())
    places = places.assign(label=places["name"].where(labelled, ""))
    sizes = 5 + 9 * np.sqrt(places["rows"] / max(places["rows"].max(), 1))
    groups = places.groupby("column", sort=False) if "column" in places else [("", places)]
    for place, (column, part) in enumerate(groups):
        look = {"color": COLOURS[place % len(COLOURS)], "symbol": SYMBOLS[place % len(SYMBOLS)]}
        figure.add_scatter(
            x=part["x"],
            y=part["y"],
            name=plain(column),
            mode="markers+text",
            text=[plain(name, 18) for name in part["label"]],
            textposition="top center",
            customdata=[
                [plain(name, 60), rows] for name, rows in part[["name", "rows"]].to_numpy()
            ],
            hovertemplate="%{customdata[0]}<br>in %{customdata[1]:,} rows<extra></extra>",
            marker={"size": sizes[part.index], "opacity": 0.65, **look},
            cliponaxis=False,
        )
    bare = {"showticklabels": False, "showgrid": False, "zeroline": False}
    return dressed(figure.update_xaxes(**bare).update_yaxes(**bare), height=480)


def _roomy(points: Array) -> Array:
    """The first points whose labels stay clear of each other."""
    scaled = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-12)
    chosen = np.zeros(len(points), bool)
    for at, point in enumerate(scaled):
        is_crowded = (np.abs(scaled[chosen] - point) < (0.19, 0.055)).all(axis=1).any()
        chosen[at] = not is_crowded and chosen.sum() < LABELLED
    return chosen


def node_values(values: Array) -> tuple[go.Figure, str]:
    """A chart of one row's values, and how to read it."""
    values = values.astype("float64")
    if sum(size > 1 for size in values.shape) <= 1:
        bars = go.Bar(y=values.ravel()[: MOST_CELLS * 8], marker_color=MAIN)
        figure = go.Figure(bars.update(hovertemplate="%{x}: %{y:.4g}<extra></extra>"))
        return dressed(
            figure.update_xaxes(dtick=1 if values.size < 20 else None), "place", "value"
        ), ""
    if values.ndim == 2:
        grid, reading = values.T, "Its first axis runs to the right, and its last downward."
    else:
        channels = np.moveaxis(values.reshape(values.shape[0], -1, values.shape[-1]), -1, 0)
        reading = f"Channels 1 to {min(len(channels), MOST_CHANNELS)}, row by row."
        grid = _tiled(channels[:MOST_CHANNELS])
    step, most = -(-max(grid.shape) // (2 * MOST_CELLS)), np.nanmax(np.abs(grid)) or 1
    cells = go.Heatmap(z=grid[::step, ::step], zmin=-most, zmax=most, colorscale=SIGNED)
    figure = go.Figure(cells.update(hoverongaps=False, hovertemplate="%{z:.4g}<extra></extra>"))
    axis = {"showgrid": False, "zeroline": False, "showticklabels": values.ndim == 2}
    figure.update_xaxes(**axis).update_yaxes(**axis, autorange="reversed")
    if values.ndim > 2:
        figure.update_yaxes(scaleanchor="x")
    return dressed(figure, height=360), reading


def _tiled(pictures: Array, across: int = 8) -> Array:
    across = min(across, len(pictures))
    room = [(0, -len(pictures) % across), (0, 1), (0, 1)]
    padded = np.pad(pictures, room, constant_values=np.nan)
    return np.vstack(
        [np.hstack(list(padded[at : at + across])) for at in range(0, len(padded), across)]
    )


def copy_lines(pair: Copy) -> go.Figure:
    figure = go.Figure()
    for place, (name, values) in enumerate({"original": pair.original, "copy": pair.copy}.items()):
        shown = values.ravel()[: MOST_CELLS * 8]
        if len(shown) > MOST_BARS:
            figure.add_scatter(y=shown, name=name, mode="lines", line=line(place))
        else:
            marker = {"color": COLOURS[place], "pattern": {"shape": "/" if place else ""}}
            figure.add_bar(y=shown, name=name, marker=marker).update_xaxes(showticklabels=False)
    return dressed(figure, height=170)
