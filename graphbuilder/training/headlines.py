"""A finished run in a few words, for the terminal and the page alike."""

from dataclasses import dataclass
from math import floor, isfinite, log10
from typing import TYPE_CHECKING, Any

from graphbuilder.errors import counted
from graphbuilder.network.losses import Metric, find_metric
from graphbuilder.training.status import DOINGS

if TYPE_CHECKING:
    from graphbuilder.training.run import Run


@dataclass(frozen=True)
class Headline:
    """One metric of one head on the test rows, beside its baseline."""

    head: str
    metric: Metric
    score: float | None
    baseline: float | None
    baseline_answer: str

    @property
    def beats_baseline(self) -> bool:
        if self.score is None or self.baseline is None or self.score == self.baseline:
            return False
        return (self.score > self.baseline) == self.metric.higher_is_better

    def written(self, value: float | None) -> str:
        if value is None:
            return "not a number"
        return (
            f"{value:.1%}" if self.metric.view in ("choices", "flags", "ranks") else rounded(value)
        )


def rounded(value: float, digits: int = 3) -> str:
    if not isfinite(value) or 0 < abs(value) < 1e-4:
        return f"{value:.{digits - 1}e}"
    return f"{value:,.{max(0, digits - 1 - floor(log10(abs(value) or 1)))}f}"


def headlines(report: dict[str, Any]) -> list[Headline]:
    """Every head's metrics, its main one first."""
    found = []
    for head, facts in report["heads"].items():
        answer = "the median" if "mae" in facts["test"] else "the commonest class"
        scores = {find_metric(name): name for name in facts["test"]}
        found += [
            Headline(head, metric, facts["test"][name], facts["baseline"][name], answer)
            for metric, name in scores.items()
        ]
    return found


def unlabelled_told(report: dict[str, Any]) -> list[str]:
    """A sentence for each head that had to do without some rows."""
    return [
        f"`{head}` has no target in {counted(gaps, 'row')}. It learned from "
        f"{facts['rows']['train']:,}, and is scored on {facts['rows']['test']:,}."
        for head, facts in report["heads"].items()
        if (gaps := sum(report["rows"].values()) - sum(facts["rows"].values()))
    ]


def last_result(run: "Run") -> str:
    """A run in one line: each head's main score, or how far it got."""
    if (status := run.status).state != "finished":
        return f"Run {run.folder.name}: {status.message or DOINGS.get(status.state, 'Training')}"
    try:
        main = {line.head: line for line in reversed(headlines(run.report))}
    except (OSError, ValueError, KeyError):
        return f"Run {run.folder.name}: its `report.json` cannot be read."
    scores = (f"`{h.head}` {h.metric.label} {h.written(h.score)}" for h in reversed(main.values()))
    return f"Run {run.folder.name}: {', '.join(scores)}"
