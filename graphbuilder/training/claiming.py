"""Marking a run as one that is to go on, which needs no TensorFlow."""

from pydantic import ValidationError

from graphbuilder.errors import GraphbuilderError, counted
from graphbuilder.project.edits import change_training
from graphbuilder.project.files import DRAFTS, explained, writing
from graphbuilder.training.run import Run
from graphbuilder.training.status import Status


def fewest_epochs(run: Run) -> int:
    """That it can go on to. To shorten a cosine schedule would make the rate drop at once."""
    training = run.project.training
    return max(run.status.epoch + 1, training.epochs * (training.schedule == "cosine"))


def claim(run: Run, epochs: int | None) -> None:
    """For `epochs` in all, or as planned. The folder then holds all that was asked."""
    run.require_run()
    if (status := run.status).active:
        raise GraphbuilderError(f"The run `{run.folder}` is still under way.")
    planned = run.project.training.epochs
    if (epochs or planned) <= status.epoch and (status.is_done or epochs):
        raise GraphbuilderError(
            f"The run `{run.folder}` has trained for {counted(status.epoch, 'epoch')} already. "
            "Give it more in all, with `--epochs`."
        )
    if epochs and epochs < fewest_epochs(run):
        raise GraphbuilderError(
            f"The cosine schedule of `{run.folder}` runs to epoch {planned:,}. Give it at least "
            "so many."
        )
    try:
        project = change_training(run.project, epochs=epochs or planned)
    except ValidationError as error:
        raise GraphbuilderError(explained(error)) from None
    with writing(run.folder):
        # A trainer that was killed leaves half-written files, and a Stop that it never heard.
        for file in (*run.folder.glob(DRAFTS), run.folder / "stop"):
            file.unlink(missing_ok=True)
        if status.is_done:
            run.patience_file.touch()
    run.replace_project(project)
    run.announce(Status(state="queued", epoch=status.epoch))
