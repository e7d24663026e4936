"""How well a head did on some rows. Plain data, which a page reads without Keras."""

from typing import Any, Literal

from graphbuilder.project.schema import Value

Standing = Literal["better", "unclear", "worse"]


class Score(Value):
    value: float | None
    baseline: float | None
    range: tuple[float, float] | None
    """Where the score on endless such rows lies, with 95% confidence."""


class Curve(Value):
    x: list[float]
    y: list[float]


class ClassFigures(Value):
    name: str
    rows: int
    predicted: int
    precision: float | None
    recall: float | None
    f1: float | None


class ClassCurves(Value):
    """One class against all the others."""

    name: str
    share: float
    auc: float
    average_precision: float
    roc: Curve
    precision_recall: Curve


class Calibration(Value):
    name: str
    curve: Curve
    """The mean probability that was given, and how often it came true."""


class Cut(Value):
    """What a two-class head does at one threshold."""

    threshold: float
    accuracy: float
    precision: float | None
    recall: float | None
    f1: float | None
    confusion: tuple[tuple[int, int], tuple[int, int]]
    """Actual by predicted, the positive class second."""


class Spread(Value):
    """One number target's predictions against its actual values."""

    name: str
    scores: dict[str, float | None]
    points: Curve
    """Actual and predicted values: all of them, or a sample."""
    edges: list[float]
    density: list[list[int]]
    """How many rows fall between the `edges`: by predicted value, then by actual."""
    residuals: Curve
    """A histogram of actual minus predicted."""


class Mistake(Value):
    row: int
    """From 1."""
    actual: str
    predicted: str
    error: float
    """For classes, the probability that it did not give to the truth."""


class Evaluation(Value):
    rows: int
    main: str
    scores: dict[str, Score]
    standing: Standing = "unclear"
    """Of the main score against the baseline's, beyond what chance would do on so many rows."""
    classes: list[ClassFigures] = []
    confusion: list[tuple[int, int, int]] = []
    """The actual class, the predicted one and the count, wherever that is not 0."""
    curves: list[ClassCurves] = []
    calibration: list[Calibration] = []
    cuts: list[Cut] = []
    spreads: list[Spread] = []
    mistakes: list[Mistake] = []
    notes: list[str] = []

    @property
    def skill(self) -> float | None:
        """The share of the baseline's error that the model avoids."""
        main = self.scores[self.main]
        if main.value is None or main.baseline is None:
            return None
        error, usual = main.value, main.baseline
        error, usual = (1 - error, 1 - usual) if self.main == "accuracy" else (error, usual)
        return 1 - error / usual if usual else None

    def flat(self) -> dict[str, Any]:
        """With each score under its own name, as `evaluate` answers."""
        scores = self.scores.items()
        details = self.model_dump(mode="json", exclude={"scores", "main"}, exclude_defaults=True)
        return {
            **{name: score.value for name, score in scores},
            "baseline": {name: score.baseline for name, score in scores},
            "ranges": {name: score.range for name, score in scores},
            "standing": self.standing,
            **details,
        }


class Suspect(Value):
    column: str
    likeness: float


class Findings(Value):
    """All that a run found out about its kept model."""

    validation: dict[str, Evaluation]
    test: dict[str, Evaluation]
    dead: dict[str, tuple[int, int]] = {}
    """For each relu: how many of its units never fire, and how many it has."""
    suspects: dict[str, Suspect] = {}
    """For a head that does very well: the input that is most like its target."""
