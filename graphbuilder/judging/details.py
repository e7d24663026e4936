"""The figures behind the charts. None grows with the number of rows."""

from collections.abc import Sequence
from math import nan

import numpy as np
from sklearn import metrics
from sklearn.calibration import calibration_curve

from graphbuilder.data.table import Array
from graphbuilder.judging.evaluation import (
    Calibration,
    ClassCurves,
    ClassFigures,
    Curve,
    Cut,
    Spread,
)
from graphbuilder.judging.metrics import MEASURES, known

CURVE_POINTS, SCATTERED_POINTS, BINS = 300, 1500, 50
THRESHOLDS = np.arange(1, 100) / 100


def class_figures(names: Sequence[str], truth: Array, chosen: Array) -> list[ClassFigures]:
    """From a class index for each row, or from a column of flags for each label."""
    labels = np.arange(len(names))
    *shares, rows = metrics.precision_recall_fscore_support(
        truth, chosen, labels=labels, average=None, zero_division=nan
    )
    predicted = chosen.sum(axis=0) if chosen.ndim > 1 else np.bincount(chosen, minlength=len(names))
    return [
        ClassFigures(
            name=name, rows=count, predicted=said, precision=known(p), recall=known(r), f1=known(f)
        )
        for name, count, said, p, r, f in zip(names, rows, predicted, *shares, strict=True)
    ]


def confusion(truth: Array, chosen: Array) -> list[tuple[int, int, int]]:
    # Sparse, as thousands of classes would make a full matrix of millions.
    counts = metrics.cluster.contingency_matrix(truth, chosen, sparse=True).tocoo()
    actual, predicted = np.unique(truth)[counts.row], np.unique(chosen)[counts.col]
    return list(zip(actual.tolist(), predicted.tolist(), counts.data.tolist(), strict=True))


def class_curves(name: str, flags: Array, chances: Array) -> list[ClassCurves]:
    """Empty unless the class is in some rows, and not in all."""
    if flags.all() or not flags.any():
        return []
    false, true, _ = metrics.roc_curve(flags, chances)
    precision, recall, _ = metrics.precision_recall_curve(flags, chances)
    curves = ClassCurves(
        name=name,
        share=flags.mean(),
        auc=metrics.auc(false, true),
        average_precision=metrics.average_precision_score(flags, chances),
        roc=_thinned(false, true),
        precision_recall=_thinned(recall[::-1], precision[::-1]),
    )
    return [curves]


def _thinned(x: Array, y: Array) -> Curve:
    """Points at even steps along the curve, so that a sharp bend keeps its shape."""
    along = np.r_[0, np.cumsum(np.hypot(np.diff(x), np.diff(y)))]
    kept = np.unique(np.searchsorted(along, np.linspace(0, along[-1], CURVE_POINTS)))
    kept = kept if len(x) > CURVE_POINTS else np.arange(len(x))
    return Curve(x=x[kept].tolist(), y=y[kept].tolist())


def calibration(name: str, flags: Array, chances: Array) -> Calibration:
    bins = int(np.clip(len(flags) // 25, 2, 10))
    true, given = calibration_curve(
        flags, chances.clip(0, 1), pos_label=True, n_bins=bins, strategy="quantile"
    )
    return Calibration(name=name, curve=Curve(x=given.tolist(), y=true.tolist()))


def cuts(flags: Array, chances: Array, own: float) -> list[Cut]:
    """At each hundredth, and at the head's own threshold."""
    thresholds = np.union1d(THRESHOLDS, [own])
    ranked = [np.sort(chances[~flags]), np.sort(chances[flags])]
    below = [np.searchsorted(part, thresholds.astype(part.dtype), "right") for part in ranked]
    found = []
    for threshold, rightly_not, missed in zip(thresholds, *below, strict=True):
        false, hits = len(ranked[0]) - rightly_not, len(ranked[1]) - missed
        found.append(
            Cut(
                threshold=threshold,
                accuracy=(hits + rightly_not) / len(flags),
                precision=hits / (hits + false) if hits + false else None,
                recall=hits / (hits + missed) if hits + missed else None,
                f1=2 * hits / (2 * hits + false + missed) if hits + false + missed else None,
                confusion=((rightly_not, false), (missed, hits)),
            )
        )
    return found


def spread(name: str, truth: Array, answer: Array) -> Spread:
    scores = {m: known(MEASURES[m](truth, answer)) for m in ("mae", "rmse", "r2")}
    truth, answer = truth.ravel(), answer.ravel()
    sample = np.random.default_rng(0).choice(len(truth), min(len(truth), SCATTERED_POINTS), False)
    edges = _edges(np.r_[truth, answer], BINS)
    density = np.histogram2d(answer, truth, edges)[0]
    steps = _edges(truth - answer, int(np.clip(len(truth) ** 0.5 * 1.5, 5, BINS)))
    counts = np.histogram(truth - answer, steps)[0]
    return Spread(
        name=name,
        scores=scores,
        points=Curve(x=truth[sample].tolist(), y=answer[sample].tolist()),
        edges=edges.tolist(),
        density=density.astype(int).tolist(),
        residuals=Curve(x=((steps[1:] + steps[:-1]) / 2).tolist(), y=counts.tolist()),
    )


def _edges(values: Array, bins: int) -> Array:
    room = (np.abs(values).max() or 1) * 1e-9
    return np.linspace(values.min() - room, values.max() + room, bins + 1)
