"""Taking a run up again: for more epochs, or to give a head another threshold."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from graphbuilder.errors import GraphbuilderError
from graphbuilder.network.heads import Classes
from graphbuilder.network.planning import make_plan
from graphbuilder.project.edits import change_head
from graphbuilder.project.files import write_text, writing
from graphbuilder.training.claiming import claim
from graphbuilder.training.finishing import finish
from graphbuilder.training.keeping import plan_of
from graphbuilder.training.recording import Recorder, Watcher, restored, train_plan
from graphbuilder.training.run import Run
from graphbuilder.training.status import Status
from graphbuilder.training.trainer import Trainer


def resume_run(run: Run, epochs: int | None = None, watch: Watcher | None = None) -> None:
    """Go on from the last checkpoint, in place, up to `epochs` in all."""
    run.require_run()
    status, project = run.status, run.project
    claim(run, epochs)
    try:
        train = prepared(run, watch)
    except BaseException:
        run.replace_project(project)
        run.announce(status)
        raise
    with run.recording_failure():
        train()


def prepared(run: Run, watch: Watcher | None = None) -> Callable[[], None]:
    """The rest of the training of a run that has been claimed."""
    run.announce(Status(state="preparing", epoch=run.status.epoch))
    if not run.split_file.exists():
        # It was cut off before it had kept its rows, and so before its first step.
        return partial(train_plan, make_plan(run.project), run, watch)
    plan = plan_of(run)
    trainer = restored(plan, run) if run.checkpoint_file.exists() else Trainer(plan)
    if run.patience_file.exists():
        trainer.progress.patient_since = trainer.progress.epoch
        trainer.checkpoint_writer(run.checkpoint_file)()
        run.patience_file.unlink()
    return Recorder(trainer, run, watch).train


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
    trainer = restored(plan, run)
    last, best = trainer.progress.last, trainer.progress.best
    kept, status = best if best.epoch == run.report["best_epoch"] else last, run.status
    curves = f"Up to epoch {last.epoch:,}, the curves of `{head}` are at a threshold of"
    if not any(note.startswith(curves) for note in trainer.notes):
        trainer.notes.append(note := f"{curves} {target.threshold:g}.")
        status = status.changed(message=f"{status.message} {note}")
    with _staged(run) as staged:
        trainer.checkpoint_writer(staged.checkpoint_file)()
        finish(trainer, staged, kept)
        write_text(staged.encodings_file, plan.fitted.model_dump_json())
        staged.replace_project(project)
        staged.announce(status)


@contextmanager
def _staged(run: Run) -> Iterator[Run]:
    """An empty run, whose files take the place of this one's once all of them are whole."""
    with writing(run.folder), TemporaryDirectory(prefix=".staged-", dir=run.folder) as folder:
        yield Run(Path(folder))
        for file in list(Path(folder).iterdir()):
            file.replace(run.folder / file.name)
