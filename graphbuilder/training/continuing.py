"""Taking a run up again: for more epochs, or to give a head another threshold."""

from dataclasses import replace

from pydantic import ValidationError

from graphbuilder.errors import GraphbuilderError, counted
from graphbuilder.network.heads import Classes
from graphbuilder.project.edits import change_head, change_training
from graphbuilder.project.files import explained, write_text
from graphbuilder.training.keeping import plan_of
from graphbuilder.training.run import Run
from graphbuilder.training.status import Status
from graphbuilder.training.trainer import Trainer, Watcher


def resume_run(run: Run, epochs: int | None = None, watch: Watcher | None = None) -> None:
    """Go on from the last checkpoint, in place, up to `epochs` in all."""
    run.require_run()
    if (status := run.status).active:
        raise GraphbuilderError(f"The run `{run.folder}` is still under way.")
    is_done = status.state == "finished" and status.ending != "stopped"
    planned = run.project.training.epochs
    if (epochs or planned) <= status.epoch and (is_done or epochs):
        raise GraphbuilderError(
            f"The run `{run.folder}` has trained for {counted(status.epoch, 'epoch')} already. "
            "Give it more in all, with `--epochs`."
        )
    go_on(run, epochs or planned, is_done, watch)


def go_on(run: Run, epochs: int, is_done: bool, watch: Watcher | None = None) -> None:
    """A run that `is_done` had ended by itself, and gets its patience anew."""
    if not run.split_file.exists():
        raise GraphbuilderError(f"The run `{run.folder}` ended before it began. Train it again.")
    plan = plan_of(run)
    try:
        plan = replace(plan, project=change_training(plan.project, epochs=epochs))
    except ValidationError as error:
        raise GraphbuilderError(explained(error)) from None
    trainer = Trainer(plan, run, watch, resumes=run.checkpoint_file.exists())
    if is_done:
        trainer.progress.patient_since = trainer.progress.epoch
    with run.recording_failure():
        run.announce(Status(state="preparing", epoch=trainer.progress.epoch))
        run.replace_project(plan.project)
        trainer.train()


def set_threshold(run: Run, head: str, threshold: float) -> None:
    """Save the run's models and figures again, with the same weights."""
    run.require_finished()
    plan = plan_of(run)
    target = plan.fitted.targets.get(head)
    if not isinstance(target, Classes) or target.positive is None:
        raise GraphbuilderError(f"`{head}` is no head with two classes, so it has no threshold.")
    if not 0 < threshold < 1:
        raise GraphbuilderError(f"A threshold lies between 0 and 1, and {threshold} does not.")
    project = change_head(plan.project, head, threshold=threshold)
    targets = plan.fitted.targets | {head: target.changed(threshold=threshold)}
    plan = replace(plan, project=project, fitted=plan.fitted.changed(targets=targets))
    trainer = Trainer(plan, run, None, resumes=True)
    last, best = trainer.progress.last, trainer.progress.best
    write_text(run.encodings_file, plan.fitted.model_dump_json())
    trainer.keep(last if last.epoch == run.report["best_epoch"] else best)
    run.replace_project(project)
