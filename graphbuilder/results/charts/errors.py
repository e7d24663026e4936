"""Charts of where a head is right and wrong."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import plotly.graph_objects as go

from graphbuilder.data.table import Array
from graphbuilder.judging.evaluation import Cut, Evaluation, Spread
from graphbuilder.results.charts.look import GUIDE, MAIN, SHADES, dressed, line, named_axis, plain

MOST_CLASSES, HEIGHT = 20, 340


class Chart(NamedTuple):
    title: str
    reading: str
    """How to read it, in a sentence."""
    figure: go.Figure


def charts_of(evaluation: Evaluation, with_rows: bool = True) -> Iterator[Chart]:
    """Without rows, no chart shows a single row's values."""
    for spread in evaluation.spreads:
        name = f"`{spread.name}`" if len(evaluation.spreads) > 1 else ""
        points = with_rows and len(spread.points.x) == np.sum(spread.density)
        reading = "On the dotted line, a prediction is right."
        yield Chart(f"{name} Predicted against actual".strip(), reading, _against(spread, points))
        reading = "Actual minus predicted. Right of 0, the prediction was too low."
        yield Chart(f"{name} Residuals".strip(), reading, _residuals(spread))
    if evaluation.confusion:
        yield _confusion(evaluation)
    elif evaluation.classes:
        yield _label_confusion(evaluation)
    if evaluation.curves:
        yield from _ranking(evaluation)
    if evaluation.calibration:
        figure = go.Figure()
        for place, one in enumerate(evaluation.calibration):
            curve = {"x": one.curve.x, "y": one.curve.y, "mode": "lines+markers"}
            figure.add_scatter(**curve, name=plain(one.name), line=line(place))
        reading = "On the dotted line, a probability of 70% comes true 70% of the time."
        figure = _shares(_diagonal(figure, 0, 1), "probability given", "came true")
        yield Chart("Calibration", reading, figure)


def _against(spread: Spread, as_points: bool) -> go.Figure:
    if as_points:
        marker = {"color": MAIN, "size": 6, "opacity": 0.55}
        hover = "actual %{x:,.5g}<br>predicted %{y:,.5g}<extra></extra>"
        trace = go.Scatter(
            x=spread.points.x, y=spread.points.y, mode="markers", marker=marker, hovertemplate=hover
        )
    else:
        counts = np.array(spread.density)
        trace = go.Heatmap(
            x=spread.edges,
            y=spread.edges,
            z=np.where(counts, np.log1p(counts), np.nan),
            zmin=-1,
            zmax=np.log1p(counts.max()),
            customdata=counts,
            colorscale=SHADES,
            showscale=False,
            hoverongaps=False,
            hovertemplate="%{customdata:,} near %{x:,.3g} and %{y:,.3g}<extra></extra>",
        )
    figure = _diagonal(go.Figure(trace), spread.edges[0], spread.edges[-1])
    return dressed(figure, "actual", "predicted", HEIGHT)


def _residuals(spread: Spread) -> go.Figure:
    hover = "%{y:,} near %{x:,.3g}<extra></extra>"
    bars = go.Bar(
        x=spread.residuals.x, y=spread.residuals.y, marker_color=MAIN, hovertemplate=hover
    )
    figure = go.Figure(bars).add_vline(0, line=GUIDE).update_layout(bargap=0.06)
    return dressed(figure, "residual", "count", HEIGHT)


def _confusion(evaluation: Evaluation) -> Chart:
    names, wrong = [figures.name for figures in evaluation.classes], Counter[int]()
    for actual, predicted, count in evaluation.confusion:
        wrong.update({actual: count, predicted: count} if actual != predicted else {})
    shown = sorted(sorted(range(len(names)), key=lambda n: -wrong[n])[:MOST_CLASSES])
    labels, place = [names[n] for n in shown], {n: at for at, n in enumerate(shown)}
    reading = "Each row is an actual class, and the diagonal is right."
    if len(shown) < len(names):
        reading += f" These are the {len(shown)} most confused of {len(names):,}."
        labels.append("any other")
    counts = np.zeros((len(labels), len(labels)), int)
    for actual, predicted, count in evaluation.confusion:
        if actual in place or predicted in place:
            counts[place.get(actual, -1), place.get(predicted, -1)] += count
    return Chart("Confusion matrix", reading, confusion_matrix(labels, counts))


def confusion_matrix(names: list[str], counts: Array, height: int = HEIGHT) -> go.Figure:
    figure = _counts(
        names, names, counts, np.eye(len(names), dtype=bool), counts.sum(axis=1)[:, None]
    )
    return dressed(figure, "predicted", "actual", max(height, 130 + 21 * len(names)))


def _label_confusion(evaluation: Evaluation) -> Chart:
    labels, outcomes = evaluation.classes[:MOST_CLASSES], []
    for label in labels:
        found = round(label.rows * (label.recall or 0))
        false = label.predicted - found
        outcomes.append([found, label.rows - found, false, evaluation.rows - label.rows - false])
    counts, is_right = np.array(outcomes), np.array([True, False, False, True])
    among = counts.reshape(-1, 2, 2).sum(axis=2).repeat(2, axis=1)
    names = ["found", "missed", "false alarm", "rightly absent"]
    figure = _counts([label.name for label in labels], names, counts, is_right, among)
    height = max(HEIGHT, 130 + 21 * len(labels))
    return Chart("Confusion matrix", "A line for each label.", dressed(figure, height=height))


def _counts(
    down: list[str], across: list[str], counts: Array, is_right: Array, among: Array
) -> go.Figure:
    """Each cell is shaded by its share of `among`. Its colours are opaque, to suit both themes."""
    shares = np.where(counts, counts / np.maximum(among, 1), np.nan)
    cells = go.Heatmap(
        z=np.where(is_right, shares, -shares),
        zmin=-1,
        zmax=1,
        text=np.where(counts, counts.astype(str), ""),
        texttemplate="%{text}",
        textfont={"color": "#1d2033"},
        customdata=[[f"{plain(row)} → {plain(column)}" for column in across] for row in down],
        hovertemplate="%{customdata}: %{text}<extra></extra>",
        hoverongaps=False,
        colorscale=[[0, "#f59e42"], [0.5, "#fdebd3"], [0.5, "#e4e6fd"], [1, "#9b9ef7"]],
        showscale=False,
        xgap=2,
        ygap=2,
    )
    figure = go.Figure(cells).update_xaxes(**named_axis(across, 16))
    return figure.update_yaxes(**named_axis(down, 16), autorange="reversed")


def _ranking(evaluation: Evaluation) -> Iterator[Chart]:
    roc, precise = go.Figure(), go.Figure()
    for place, one in enumerate(evaluation.curves):
        name, style = plain(one.name, 20), {"mode": "lines", "line": line(place)}
        roc.add_scatter(x=one.roc.x, y=one.roc.y, name=f"{name} ({one.auc:.2f})", **style)
        curve, label = one.precision_recall, f"{name} ({one.average_precision:.2f})"
        precise.add_scatter(x=curve.x, y=curve.y, name=label, line_shape="vh", **style)
    if len(evaluation.curves) == 1:
        precise.add_hline(evaluation.curves[0].share, line=GUIDE)
    which = (
        ""
        if len(evaluation.classes) <= max(len(evaluation.curves), 2)
        else " Some classes are left out."
    )
    roc = _shares(_diagonal(roc, 0, 1), "false alarms among the others", "recall")
    yield Chart("ROC", f"Guessing gives the dotted line. In brackets is the AUC.{which}", roc)
    reading = f"Higher is better. In brackets is the average precision.{which}"
    yield Chart("Precision and recall", reading, _shares(precise, "recall", "precision"))


def cut_curves(cuts: Sequence[Cut], threshold: float) -> go.Figure:
    figure, x = go.Figure(), [cut.threshold for cut in cuts]
    for place, name in enumerate(("precision", "recall", "f1", "accuracy")):
        y = [getattr(cut, name) for cut in cuts]
        figure.add_scatter(x=x, y=y, name=name.replace("f1", "F1"), mode="lines", line=line(place))
    figure.add_vline(threshold, line=GUIDE | {"width": 2}).update_layout(hovermode="x unified")
    return dressed(figure.update_yaxes(tickformat=".0%", range=[0, 1.02]), "threshold", height=260)


def _diagonal(figure: go.Figure, start: float, end: float) -> go.Figure:
    return figure.add_shape(type="line", x0=start, y0=start, x1=end, y1=end, line=GUIDE)


def _shares(figure: go.Figure, x: str, y: str) -> go.Figure:
    axis = {"range": [-0.02, 1.02], "tickformat": ".0%"}
    figure.update_xaxes(**axis).update_yaxes(**axis).update_layout(showlegend=True)
    return dressed(figure, x, y, HEIGHT)
