"""Taking a run up again: for more epochs, or to give a head another threshold."""

from dataclasses import replace

from pydantic import ValidationError

from graphbuilder.errors import GraphbuilderError, counted
from graphbuilder.network.heads import Classes
from graphbuilder.network.planning import make_plan
from graphbuilder.project.edits import change_head, change_training
from graphbuilder.project.files import explained, write_text
from graphbuilder.training.keeping import plan_of
from graphbuilder.training.run import Run
from graphbuilder.training.status import Status
from graphbuilder.training.trainer import Trainer, Watcher, train_plan


def resume_run(run: Run, epochs: int | None = None, watch: Watcher | None = None) -> None:
    """Go on from the last checkpoint, in place, up to `epochs` in all."""
    run.require_run()
    if (status := run.status).active:
        raise GraphbuilderError(f"The run `{run.folder}` is still under way.")
    planned = run.project.training.epochs
    if (epochs or planned) <= status.epoch and (status.is_done or epochs):
        raise GraphbuilderError(
            f"The run `{run.folder}` has trained for {counted(status.epoch, 'epoch')} already. "
            "Give it more in all, with `--epochs`."
        )
    if epochs and epochs < run.fewest_epochs:
        raise GraphbuilderError(
            f"The cosine schedule of `{run.folder}` runs to epoch {planned:,}. Give it at least "
            "so many."
        )
    run.clear_leftovers()
    go_on(run, epochs or planned, status.is_done, watch)


def go_on(run: Run, epochs: int, is_done: bool, watch: Watcher | None = None) -> None:
    """A run that `is_done` had ended by itself, and gets its patience anew."""
    try:
        project = change_training(run.project, epochs=epochs)
    except ValidationError as error:
        raise GraphbuilderError(explained(error)) from None
    if not run.split_file.exists():
        # It was cut off before it had kept its rows, and so before its first step.
        plan = make_plan(project)
        run.replace_project(project)
        return train_plan(plan, run, watch)
    plan = replace(plan_of(run), project=project)
    trainer = Trainer(plan, run, watch, resumes=run.checkpoint_file.exists())
    if is_done:
        trainer.progress.patient_since = trainer.progress.epoch
        trainer.checkpoint()
    with run.recording_failure():
        run.replace_project(project)
        run.announce(Status(state="preparing", epoch=trainer.progress.epoch))
        return trainer.train()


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
    curves = f"Up to epoch {last.epoch:,}, the curves of `{head}` are at a threshold of"
    if not any(note.startswith(curves) for note in trainer.notes):
        trainer.notes.append(note := f"{curves} {target.threshold:g}.")
        trainer.checkpoint()
        run.announce(run.status.changed(message=f"{run.status.message} {note}"))
    write_text(run.encodings_file, plan.fitted.model_dump_json())
    trainer.keep(best if best.epoch == run.report["best_epoch"] else last)
    run.replace_project(project)
