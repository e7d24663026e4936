"""One trial: it trains as a run does, but keeps no folder."""

from contextlib import closing
from math import isfinite
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from graphbuilder.data.dataset import Dataset
from graphbuilder.errors import GraphbuilderError
from graphbuilder.network.planning import make_plan
from graphbuilder.network.verdict import ProblemsError
from graphbuilder.sweeping.ledger import Order, Outcome, Trial
from graphbuilder.sweeping.measuring import relative_error
from graphbuilder.sweeping.searching import pruning
from graphbuilder.training.trainer import CutShortError, Trainer

TENTHS = 10


def run_trial(order: Order, dataset: Dataset, weights: bytes) -> Outcome:
    """Whatever goes wrong is the trial's outcome, and not the sweep's."""
    started, checkpoint = perf_counter(), None
    try:
        with TemporaryDirectory() as folder:
            trainer = _trainer(order, dataset, weights, Path(folder))
            trial, best = _trained(trainer, order), order.ledger.best
            if trial.state == "finished" and not (best and (best.error or 0) < (trial.error or 0)):
                trainer.checkpoint_writer(file := Path(folder, "checkpoint.npz"))()
                checkpoint = file.read_bytes()
    except Exception as error:
        trial = order.trial.changed(state="failed", message=_reason(error))
    return trial.changed(seconds=round(perf_counter() - started, 2)), checkpoint


def _trainer(order: Order, dataset: Dataset, weights: bytes, folder: Path) -> Trainer:
    if stored := (project := order.project).weights:
        (file := folder / "weights.npz").write_bytes(weights)
        project = project.changed(weights=stored.changed(file=str(file)))
    plan = make_plan(project, dataset)
    for measure in order.ledger.measures:
        if measure.metric not in ("auc", plan.fitted.targets[measure.head].main_metric):
            raise GraphbuilderError(f"With this loss, `{measure.head}` has no {measure.metric}.")
    return Trainer(plan)


def _trained(trainer: Trainer, order: Order) -> Trial:
    measures, progress, is_hopeless = order.ledger.measures, trainer.progress, pruning(order.ledger)
    curve: list[float] = []

    def scores() -> dict[str, float]:
        row = progress.history[trainer.kept.epoch - 1]
        return {measure.column: row[measure.column] for measure in measures}

    state = "finished"
    with closing(trainer.train()) as pauses:
        for _ in pauses:
            if (due := TENTHS * progress.epoch // trainer.settings.epochs - len(curve)) > 0:
                curve += [relative_error(measures, scores())] * due
                if is_hopeless(curve):
                    state = "pruned"
                    break
    if not isfinite(error := relative_error(measures, scores())):
        raise GraphbuilderError("Its validation scores are not numbers.")
    curve += [error] * (TENTHS - len(curve)) * (state == "finished")
    return order.trial.changed(
        state=state, error=error, scores=scores(), curve=curve, epochs=progress.epoch
    )


def _reason(error: Exception) -> str:
    if isinstance(error, ProblemsError):
        return error.problems[0].message
    if isinstance(error, GraphbuilderError | CutShortError):
        return str(error)
    return f"It broke off with an unexpected {type(error).__name__}: {str(error)[:300]}"
