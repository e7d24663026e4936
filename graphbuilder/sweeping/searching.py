"""Optuna chooses each trial's values, prunes it, and says which settings mattered.

The ledger is the only record. Each question makes a study of it anew, so that a sweep goes on
after any interruption, and a worker prunes without a line back to the sweep.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import median

import optuna
from optuna import distributions
from optuna.trial import TrialState

from graphbuilder.project.schema import Choice, Project, Range, Span
from graphbuilder.sweeping.knobs import knobs
from graphbuilder.sweeping.ledger import FEWEST_COMPARED, Ledger, Trial, Values
from graphbuilder.sweeping.ranges import is_whole

STATES = {"finished": TrialState.COMPLETE, "pruned": TrialState.PRUNED}
RANDOM_TRIALS, UNPRUNED_TRIALS, UNPRUNED_TENTHS = 8, 4, 2
DRAWS = 200
LOG_RATIO = 8
"""A span whose ends are so many times apart is searched by ratios, and not by differences."""

Space = Mapping[str, distributions.BaseDistribution]


def space_of(project: Project, ranges: Mapping[str, Range]) -> Space:
    def distribution(key: str, values: Range) -> distributions.BaseDistribution:
        if not isinstance(values, Span):
            return distributions.CategoricalDistribution(values)
        log = 0 < values.low <= values.high / LOG_RATIO
        if is_whole(known[key]):
            return distributions.IntDistribution(int(values.low), int(values.high), log)
        return distributions.FloatDistribution(values.low, values.high, log)

    known = knobs(project)
    return {key: distribution(key, values) for key, values in ranges.items()}


def suggestion(ledger: Ledger, space: Space, seed: int) -> Values | None:
    """Values that no trial has had, if any can be found."""
    seed = (seed * 1009 + len(ledger.trials)) % 2**32
    informed = optuna.samplers.TPESampler(seed=seed, n_startup_trials=RANDOM_TRIALS)
    study, tried = _study(ledger.trials, space, sampler=informed), [t.values for t in ledger.trials]
    for _ in range(DRAWS):
        drawn = study.ask(dict(space)).params
        if (values := {k: _round(drawn[k], ledger.ranges[k]) for k in space}) not in tried:
            return values
        if study.sampler is informed:
            study = _study((), space, sampler=optuna.samplers.RandomSampler(seed))
    return None


def pruning(ledger: Ledger) -> Callable[[Sequence[float]], bool]:
    """Whether a trial with this curve so far is behind most that finished."""
    pruner = optuna.pruners.MedianPruner(UNPRUNED_TRIALS, UNPRUNED_TENTHS)
    study = _study(ledger.ended, {})

    def is_hopeless(curve: Sequence[float]) -> bool:
        steps = dict(enumerate(curve, 1))
        return pruner.prune(study, optuna.create_trial(value=0, intermediate_values=steps))

    return is_hopeless


def importance(ledger: Ledger, space: Space) -> dict[str, float]:
    """Shares that add up to 1. A pruned trial counts with the error at which it was cut."""
    errors = [(trial, trial.error) for trial in ledger.trials if trial.error is not None]
    if len(errors) < FEWEST_COMPARED:
        return {}
    # How far one wild trial is behind the baseline must not decide it.
    worst = max(1, median(error for _, error in errors))
    scored = [trial.changed(state="finished", error=min(error, worst)) for trial, error in errors]
    if len({trial.error for trial in scored}) < 2:
        return {}
    # On a few dozen trials, Optuna's default overrates numbers beside choices.
    forest = optuna.importance.MeanDecreaseImpurityImportanceEvaluator(n_trees=32, seed=0)
    return optuna.importance.get_param_importances(_study(scored, space), evaluator=forest)


def _study(
    trials: Iterable[Trial], space: Space, sampler: optuna.samplers.BaseSampler | None = None
) -> optuna.Study:
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(sampler=sampler)
    optuna.logging.set_verbosity(verbosity)
    # Optuna ignores a failed trial, but keeps away from one that was pruned at once.
    study.add_trials(
        optuna.create_trial(
            state=STATES.get(trial.state, TrialState.PRUNED),
            value=trial.error,
            params={key: trial.values[key] for key in space},
            distributions=dict(space),
            intermediate_values=dict(enumerate(trial.curve, 1)),
        )
        for trial in trials
        if trial.state != "running"
    )
    return study


def _round(value: Choice, values: Range) -> Choice:
    """To two digits, or in a narrow span to four, as the value may end up on the canvas."""
    if not isinstance(values, Span) or not isinstance(value, float):
        return value
    digits = 2 if values.high - values.low > abs(values.high) / 4 else 4
    return min(max(float(f"{value:.{digits}g}"), values.low), values.high)
