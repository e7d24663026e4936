"""What trials are ranked by. A loss would not do: weights, penalties and smoothing change it."""

from collections.abc import Iterable, Iterator, Mapping
from statistics import mean

import numpy as np

from graphbuilder.data.split import VALIDATION
from graphbuilder.judging.judge import Answers
from graphbuilder.network.losses import find_metric
from graphbuilder.network.plan import Plan
from graphbuilder.project.edits import change_head
from graphbuilder.project.schema import Project
from graphbuilder.sweeping.ledger import Measure
from graphbuilder.training.examples import examples_of

CHANCE_AUC = 0.5


def measures_of(plan: Plan) -> Iterator[Measure]:
    """Each head's main metric, and for two classes the AUC, as accuracy hides a rare class."""
    examples = examples_of(plan)
    counting = [n for n, head in plan.heads.items() if head.weight or "weight" in head.ranges]
    for head in counting or plan.heads:
        target, truth = plan.fitted.targets[head], examples.known_truth(head, VALIDATION)
        answer = target.baseline(examples.known_truth(head))
        plain = Answers(target, truth, np.broadcast_to(answer, (len(truth), *answer.shape)))
        yield Measure(head=head, metric=target.main_metric, baseline=plain.errors.mean() or 1)
        if "chances" in target.views:
            yield Measure(head=head, metric="auc", baseline=1 - CHANCE_AUC)


def measured(project: Project, measures: Iterable[Measure]) -> Project:
    """With the metrics in its history that the measures read."""
    for measure in measures:
        head = project.head(measure.head)
        if head and measure.metric == "auc" and "auc" not in head.metrics:
            project = change_head(project, head.node, metrics=[*head.metrics, "auc"])
    return project


def relative_error(measures: Iterable[Measure], scores: Mapping[str, float]) -> float:
    """0 is perfect, and 1 is the baseline. Every head counts alike."""
    heads: dict[str, dict[str, float]] = {}
    for measure in measures:
        score = scores[measure.column]
        error = 1 - score if find_metric(measure.metric).higher_is_better else score
        heads.setdefault(measure.head, {})[measure.metric] = error / measure.baseline
    for errors in heads.values():
        if "auc" in errors:
            # Finding a rare class can cost many times the baseline's mistakes.
            errors["accuracy"] = min(errors["accuracy"], 1)
    return mean(mean(errors.values()) for errors in heads.values())
