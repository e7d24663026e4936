"""A sweep's trials so far. Plain data, which crosses to workers and pages without Keras."""

from typing import Literal

from graphbuilder.project.schema import Choice, Project, Range, Value

USUAL_TRIALS = 30
FEWEST_COMPARED = 10
"""With fewer trials, nothing is said of which settings mattered."""
Values = dict[str, Choice]
"""By a knob's key."""


class Measure(Value):
    """One validation metric that trials are ranked by."""

    head: str
    metric: str
    baseline: float
    """The error of always giving the same answer: its MAE, or how far its share is from 1."""

    @property
    def column(self) -> str:
        return f"val_{self.head}_{self.metric}"


class Trial(Value):
    number: int
    values: Values
    state: Literal["running", "finished", "pruned", "failed"] = "running"
    error: float | None = None
    """Relative to the baseline's, at the epoch that it would keep."""
    scores: dict[str, float] = {}
    """By each measure's column."""
    curve: tuple[float, ...] = ()
    """Its error after each tenth of its planned epochs."""
    epochs: int = 0
    seconds: float = 0
    message: str = ""


class Ledger(Value):
    fingerprint: str
    """Of the table, its split and any starting weights."""
    ranges: dict[str, Range]
    measures: tuple[Measure, ...]
    drawn: Values | None
    """What the first trial takes: the project's own values, if all are within their ranges."""
    planned: int = USUAL_TRIALS
    trials: tuple[Trial, ...] = ()
    importance: dict[str, float] = {}
    kept: int | None = None
    """The trial that the folder `best` holds."""
    is_exhausted: bool = False
    """The ranges hold no values that have not been tried."""

    @property
    def next_plan(self) -> int | None:
        """How many trials it would have in all if it went on. None if that is of no use."""
        ended = len(self.ended)
        if self.is_exhausted and ended == len(self.trials):
            return None
        return self.planned if ended < self.planned else ended + min(ended, USUAL_TRIALS)

    @property
    def ended(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.state != "running"]

    @property
    def ranked(self) -> list[Trial]:
        """The best first, and the earlier of two that are level."""
        order = ("finished", "pruned", "failed")
        return sorted(self.ended, key=lambda t: (order.index(t.state), t.error or 0, t.number))

    @property
    def best(self) -> Trial | None:
        return next((trial for trial in self.ranked if trial.state == "finished"), None)

    def with_trial(self, trial: Trial) -> Ledger:
        trials = {other.number: other for other in self.trials} | {trial.number: trial}
        return self.changed(trials=list(trials.values()))


class Order(Value):
    """All that a worker needs for a trial, but the rows."""

    project: Project
    """With the trial's values."""
    trial: Trial
    ledger: Ledger


Outcome = tuple[Trial, bytes | None]
"""With its checkpoint, if it may be the best."""
