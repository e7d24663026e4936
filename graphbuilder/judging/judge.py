"""One head's answers against the truth."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import sklearn

from graphbuilder.data.table import Array
from graphbuilder.errors import listed, rounded
from graphbuilder.judging import details
from graphbuilder.judging.evaluation import Evaluation, Mistake, Score
from graphbuilder.judging.metrics import MEASURES, known, score_range, standing
from graphbuilder.network.heads import AnyTarget, ClassArray, Classes, Labels, Numbers
from graphbuilder.network.losses import View, find_metric

USUAL = ("mae", "rmse", "r2", "accuracy", "auc", "precision", "recall", "f1")
MISTAKES, MOST_CURVES, MOST_SPREADS = 24, 8, 12


@dataclass(frozen=True)
class Answers:
    target: AnyTarget
    truth: Array
    given: Array
    """Numbers in the column's units, or probabilities."""

    def seen_as(self, view: View) -> tuple[Array, Array]:
        """What a metric with this view compares, with a row for each row."""
        truth, given = self.target.compared(view, self.truth, self.given)
        return np.reshape(truth, (len(self.truth), -1)), np.reshape(given, (len(self.truth), -1))

    @cached_property
    def compared(self) -> tuple[Array, Array]:
        return self.seen_as(find_metric(self.target.main_metric).view)

    @property
    def errors(self) -> Array:
        """Each row's part in the main metric."""
        truth, given = self.compared
        is_amount = self.target.main_metric == "mae"
        return (np.abs(truth - given) if is_amount else truth != given).mean(axis=1)


# Scikit-learn's checks of its arguments take longer than its arithmetic on a few rows.
@sklearn.config_context(assume_finite=True, skip_parameter_validation=True)
def judge(answers: Answers, baseline: Array, rows: Array, metrics: Iterable[str]) -> Evaluation:
    """`baseline` is one row's answer, and `rows` are the rows' places in their table."""
    target = answers.target
    usual = [name for name in USUAL if find_metric(name).view in target.views]
    names = list(dict.fromkeys([*usual, *metrics]))
    plain = Answers(target, answers.truth, np.broadcast_to(baseline, answers.given.shape))
    if not np.isfinite(answers.given).all():
        unknown = dict.fromkeys(names, Score(value=None, baseline=None, range=None))
        note = "Some of its answers are not numbers, so it has no scores."
        return Evaluation(rows=len(rows), main=target.main_metric, scores=unknown, notes=[note])
    return Evaluation(
        rows=len(rows),
        main=target.main_metric,
        scores={name: _score(name, answers, plain) for name in names},
        standing=standing(answers.errors, plain.errors),
        mistakes=_mistakes(answers, rows),
        **_details(answers),
    )


def _score(name: str, answers: Answers, plain: Answers) -> Score:
    metric = find_metric(name)
    measure, compared = MEASURES[metric.name], answers.seen_as(metric.view)
    value, baseline = measure(*compared), measure(*plain.seen_as(metric.view))
    sure = score_range(metric.name, *compared, value)
    return Score(value=known(value), baseline=known(baseline), range=sure)


def _details(answers: Answers) -> dict[str, Any]:
    target, (truth, given) = answers.target, answers.compared
    if isinstance(target, Labels):
        return _of_labels(target, truth > 0, given > 0, answers.given)
    if isinstance(target, Classes | ClassArray):
        names = list(map(str, target.facts()["classes"]))
        chances = answers.given.reshape(-1, len(names))
        return _of_classes(target, names, truth.ravel(), given.ravel(), chances)
    if isinstance(target, Numbers) and len(target.columns) == truth.shape[1]:
        shown = enumerate(target.columns[:MOST_SPREADS])
        return {"spreads": [details.spread(c, truth[:, [n]], given[:, [n]]) for n, c in shown]}
    name = target.columns[0] if target.columns else "each value"
    return {"spreads": [details.spread(name, truth, given)]}


def _of_classes(
    target: AnyTarget, names: list[str], truth: Array, chosen: Array, chances: Array
) -> dict[str, Any]:
    found: dict[str, Any] = {
        "classes": details.class_figures(names, truth, chosen),
        "confusion": details.confusion(truth, chosen),
    }
    if isinstance(target, Classes) and (positive := target.positive) is not None:
        one = names[positive], truth == positive, chances[:, positive]
        return found | {
            "curves": details.class_curves(*one),
            "calibration": [details.calibration(*one)],
            # A class that training never saw would count as rightly not the positive one.
            "cuts": details.cuts(*one[1:], target.threshold) if len(names) == 2 else [],
        }
    commonest = np.argsort(-np.bincount(truth, minlength=len(names)), kind="stable")[:MOST_CURVES]
    each = (details.class_curves(names[n], truth == n, chances[:, n]) for n in sorted(commonest))
    return found | {
        "curves": [curves for some in each for curves in some],
        "calibration": [details.calibration("its first choice", truth == chosen, chances.max(1))],
    }


def _of_labels(target: Labels, flags: Array, chosen: Array, chances: Array) -> dict[str, Any]:
    names = [
        f"{label.columns[0]} = {label.classes[label.positive or 0]}" for label in target.labels
    ]
    each = [(name, flags[:, n], chances[:, n]) for n, name in enumerate(names[:MOST_CURVES])]
    return {
        "classes": details.class_figures(names, flags, chosen),
        "curves": [curves for one in each for curves in details.class_curves(*one)],
        "calibration": [details.calibration(*one) for one in each],
    }


def _mistakes(answers: Answers, rows: Array) -> list[Mistake]:
    target, (truth, given), errors = answers.target, answers.compared, answers.errors
    sizes = errors
    if isinstance(target, Classes):
        sizes = 1 - np.take_along_axis(answers.given, truth, axis=1)[:, 0]
    elif isinstance(target, Labels):
        sizes = np.abs(truth - answers.given).mean(axis=1)
    wrong = np.flatnonzero(errors > 0)
    return [
        Mistake(
            row=rows[at] + 1,
            actual=_written(target, truth[at]),
            predicted=_written(target, given[at]),
            error=sizes[at],
        )
        for at in wrong[np.argsort(-sizes[wrong], kind="stable")[:MISTAKES]]
    ]


def _written(target: AnyTarget, values: Array) -> str:
    if isinstance(target, Classes):
        return target.classes[values[0]]
    if isinstance(target, Labels):
        named = (column for column, flag in zip(target.columns, values, strict=True) if flag)
        return ", ".join(named) or "none"
    is_readable = isinstance(target, Numbers) and len(values) == len(target.columns)
    return "; ".join(rounded(value, 5) for value in values) if is_readable else ""


def unknown_told(known_target: Classes, target: Classes) -> list[str]:
    new = target.classes[len(known_target.classes) :]
    return [f"Training never saw the class {listed(new, 'or')}, so those rows are wrong."][
        : len(new)
    ]
