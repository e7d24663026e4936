"""A finished run in a few words, for the terminal and the page alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import floor, log10
from typing import TYPE_CHECKING, Any

from graphbuilder.errors import GraphbuilderError, counted, rounded
from graphbuilder.judging.evaluation import Standing
from graphbuilder.network.losses import Metric, find_metric
from graphbuilder.training.status import DOINGS

if TYPE_CHECKING:
    from graphbuilder.training.run import Run


STANDINGS = {
    "better": "better than",
    "unclear": "not clearly better than",
    "worse": "worse than",
}


@dataclass(frozen=True)
class Headline:
    """One metric of one head, beside its baseline, in no more digits than its rows support."""

    head: str
    metric: Metric
    score: float | None
    baseline: float | None
    range: Sequence[float] | None
    standing: Standing | None
    """Only a head's main metric has one."""

    @property
    def sure(self) -> str:
        return " to ".join(map(self.written, self.range or ()))

    def written(self, value: float | None) -> str:
        if value is None:
            return "undefined"
        is_share = self.metric.view in ("choices", "flags", "ranks")
        if self.range is None:
            return f"{value:.0%}" if is_share else rounded(value, 2)
        margin = (self.range[1] - self.range[0]) / 2
        if margin < 1e-6 * abs(value) or not 1e-6 < margin < 1e12:
            return f"{value:.1%}" if is_share else rounded(value)
        # The last digit is the first in which the margin shows, or its second if that is a 1.
        decimals = -floor(log10(margin / 2))
        if is_share:
            return f"{value:.{max(decimals - 2, 0)}%}"
        return f"{round(value, decimals) + 0.0:,.{max(decimals, 0)}f}"


def headlines(report: dict[str, Any], part: str = "test") -> list[Headline]:
    """Every head's metrics, its main one first."""
    return [
        line
        for head, facts in report["heads"].items()
        for line in head_lines(
            head,
            facts[part],
            facts["baseline"] if part == "test" else {},
            facts["ranges"][part],
            facts["standing"][part],
        )
    ]


def head_lines(
    head: str,
    scores: Mapping[str, float | None],
    baselines: Mapping[str, float | None],
    ranges: Mapping[str, Sequence[float] | None],
    standing: Standing,
) -> list[Headline]:
    names = {find_metric(name): name for name in ranges}
    return [
        Headline(head, metric, scores[n], baselines.get(n), ranges[n], None if at else standing)
        for at, (metric, n) in enumerate(names.items())
    ]


def rows_told(report: dict[str, Any]) -> list[str]:
    rows = report["rows"]
    scores = (
        f"Scores are on {rows['test']:,} test rows that training never saw, in each column's own "
        "units. A range says where a score lies with 95% confidence. The baseline always "
        f"answers the median or the commonest class. {rows['train']:,} rows trained the model, "
        f"and {rows['validation']:,} validated it."
    )
    synthetic = ["The data was synthetic, made from the graph."] * report["synthetic"]
    return [scores, *synthetic, *unlabelled_told(report)]


def unlabelled_told(report: dict[str, Any]) -> list[str]:
    """A sentence for each head that had to do without some rows."""
    return [
        f"`{head}` has no target in {counted(gaps, 'row')}. It learned from "
        f"{facts['rows']['train']:,}, and is scored on {facts['rows']['test']:,}."
        for head, facts in report["heads"].items()
        if (gaps := sum(report["rows"].values()) - sum(facts["rows"].values()))
    ]


def last_result(run: Run) -> str:
    """A run in one line: each head's main score, or how far it got."""
    if (status := run.status).state != "finished":
        return f"{run.title}: {status.message or DOINGS.get(status.state, 'Training')}"
    try:
        main = [line for line in headlines(run.report) if line.standing]
    except GraphbuilderError as error:
        return str(error)
    scores = (f"`{h.head}` {h.metric.label} {h.written(h.score)}" for h in main)
    return f"{run.title}: {', '.join(scores)}"
