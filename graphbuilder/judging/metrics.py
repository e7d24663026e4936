"""Each metric of the catalogue by scikit-learn, and how sure its value is."""

from collections.abc import Callable
from functools import partial
from math import inf, isfinite, nan, sqrt

import numpy as np
from scipy import stats
from sklearn import metrics

from graphbuilder.data.table import Array
from graphbuilder.judging.evaluation import Standing

CONFIDENCE = 0.95
GROUPS, SAMPLED_VALUES = 20, 20_000
FEWEST_ROWS = 5

Measure = Callable[[Array, Array], float]


def _pooled(measure: Measure) -> Measure:
    """Over every value of every row."""
    return lambda truth, answer: measure(truth.ravel(), answer.ravel())


def _r2(truth: Array, answer: Array) -> float:
    if not np.ptp(truth, axis=0).any():
        return nan
    # In a picture, most pixels hardly vary, and each of those would count like any other.
    return metrics.r2_score(truth, answer, multioutput="variance_weighted")


def _auc(truth: Array, answer: Array) -> float:
    """The mean over labels. Pooled, it would reward knowing which label is the commoner."""
    mixed = np.flatnonzero(truth.min(axis=0) < truth.max(axis=0))
    each = [metrics.roc_auc_score(truth[:, label], answer[:, label]) for label in mixed]
    return float(np.mean(each)) if each else nan


def _top(k: int) -> Measure:
    def measure(truth: Array, answer: Array) -> float:
        if answer.shape[1] <= k:
            return 1.0
        labels = np.arange(answer.shape[1])
        return metrics.top_k_accuracy_score(truth.ravel(), answer, k=k, labels=labels)

    return measure


MEASURES: dict[str, Measure] = {
    "mae": _pooled(metrics.mean_absolute_error),
    "mse": _pooled(metrics.mean_squared_error),
    "rmse": _pooled(metrics.root_mean_squared_error),
    "mape": _pooled(lambda t, a: 100 * metrics.mean_absolute_percentage_error(t, a)),
    "msle": _pooled(lambda t, a: metrics.mean_squared_log_error(t.clip(0), a.clip(0))),
    "r2": _r2,
    "accuracy": _pooled(metrics.accuracy_score),
    "auc": _auc,
    "precision": _pooled(partial(metrics.precision_score, zero_division=0)),
    "recall": _pooled(partial(metrics.recall_score, zero_division=nan)),
    "f1": _pooled(partial(metrics.f1_score, zero_division=nan)),
    "top_3_accuracy": _top(3),
    "top_5_accuracy": _top(5),
}
"""They take a row of values for each row, as the metric's view gives them."""


def known(value: float) -> float | None:
    return float(value) if isfinite(value) else None


def score_range(name: str, truth: Array, answer: Array, value: float) -> tuple[float, float] | None:
    if not isfinite(value):
        return None
    if truth.shape[1] == 1 and (trials := _trials(name, truth, answer)) is not None:
        if not trials:
            return None
        shares = stats.binomtest(round(value * trials), trials).proportion_ci(CONFIDENCE, "wilson")
        return shares.low, shares.high
    # A score that no group of rows moves, as a perfect one, is not thereby certain.
    if len(truth) < FEWEST_ROWS or not 0 < (margin := _margin(MEASURES[name], truth, answer)) < inf:
        return None
    least = -inf if name == "r2" else 0
    most = inf if name in ("mae", "mse", "rmse", "mape", "msle") else 1
    return max(value - margin, least), min(value + margin, most)


def _trials(name: str, truth: Array, answer: Array) -> int | None:
    """For a score that is a plain share: how many rows it is a share of."""
    if name.endswith("accuracy"):
        return len(truth)
    counted = {"precision": answer, "recall": truth}.get(name)
    return None if counted is None else int(counted.sum())


def _margin(measure: Measure, truth: Array, answer: Array) -> float:
    """By the jackknife: how much the score moves as each of some groups of rows is left out."""
    size = max(SAMPLED_VALUES // truth.shape[1], 10 * GROUPS)
    rows = np.random.default_rng(0).permutation(len(truth))[:size]
    groups = np.arange(len(rows)) % (count := min(GROUPS, len(rows)))
    scores = [
        measure(truth[rest], answer[rest]) for rest in (rows[groups != g] for g in range(count))
    ]
    error = sqrt((count - 1) * np.var(scores) * len(rows) / len(truth))
    return stats.t.ppf((1 + CONFIDENCE) / 2, count - 1) * error


def standing(errors: Array, baseline_errors: Array) -> Standing:
    """By a paired t-test over the rows."""
    gains = baseline_errors - errors
    if len(gains) < FEWEST_ROWS:
        return "unclear"
    margin = stats.t.ppf((1 + CONFIDENCE) / 2, len(gains) - 1) * stats.sem(gains)
    return "better" if gains.mean() > margin else "worse" if gains.mean() < -margin else "unclear"
