"""Training into a run folder: its status, history and checkpoints, and hearing Stop."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from time import perf_counter
from typing import Any

import pandas as pd

from graphbuilder.errors import GraphbuilderError
from graphbuilder.network.plan import Plan
from graphbuilder.project.files import write_text
from graphbuilder.training.finishing import finish
from graphbuilder.training.gpu import gpu_name
from graphbuilder.training.keeping import keep_plan
from graphbuilder.training.run import Run
from graphbuilder.training.status import State, Status
from graphbuilder.training.trainer import CutShortError, Pause, Trainer

Watcher = Callable[[Run, Status], None]

ANNOUNCE_SECONDS = 0.25
CHECKPOINT_SECONDS = 25
"""With the slice under way and the writing, a checkpoint is then at most 30 s old."""


def train_plan(plan: Plan, run: Run, watch: Watcher | None = None) -> None:
    """Fill the run's folder. However this ends, the run's status says so."""
    with run.recording_failure():
        run.announce(Status(state="preparing"))
        trainer = Trainer(plan)
        keep_plan(plan, run)
        Recorder(trainer, run, watch).train()


def restored(plan: Plan, run: Run) -> Trainer:
    """It stands where the run's checkpoint does."""
    trainer = Trainer(plan, afresh=False)
    with run.reading_files():
        trainer.restore(run.checkpoint_file)
    return trainer


class Recorder:
    def __init__(self, trainer: Trainer, run: Run, watch: Watcher | None = None) -> None:
        self.trainer, self.progress, self.run, self.watch = trainer, trainer.progress, run, watch
        self._announced, self._checkpointed = 0.0, perf_counter()
        self._writing: Future[None] | None = None
        self._pace_since: tuple[float, float] | None = None

    def train(self) -> None:
        try:
            with ThreadPoolExecutor(1) as self._scribe, closing(self.trainer.train()) as pauses:
                for pause in pauses:
                    self._pause(pause)
            assert self.trainer.ending
            (message, ending), kept = self.trainer.ending, self.trainer.kept
            is_best = self.trainer.settings.patience is not None
        except CutShortError as reason:
            message, ending, kept, is_best = str(reason), reason.ending, self.progress.best, True
            if not self.progress.history:
                self.run.fail(message, ending)
                raise GraphbuilderError(f"{reason} No epoch ended, so there is no model.") from None
        self._announce("saving")
        self.trainer.checkpoint_writer(self.run.checkpoint_file)()
        finish(self.trainer, self.run, kept)
        which = ", the best on the validation rows" * is_best
        told = [message, f"Kept epoch {kept.epoch}{which}.", *self.trainer.notes]
        told += [f"It trained on the GPU, {gpu}."] if (gpu := gpu_name()) else []
        self._announce("finished", message=" ".join(told), ending=ending)

    def _pause(self, pause: Pause) -> None:
        """Between slices: keep a checkpoint, hear Stop, and tell how far the run is."""
        if pause.rows:
            # A long validation must not make the checkpoint older.
            ahead = self.trainer.validating_seconds * (pause.rows == self.trainer.loop.rows)
            if perf_counter() + ahead - self._checkpointed > CHECKPOINT_SECONDS:
                self._checkpoint_meanwhile(pause.rows)
        if self.run.stopping:
            raise CutShortError(f"Stopped during epoch {self.progress.epoch + 1}.", "stopped")
        is_first_point = self.progress.history and not self.run.history_file.exists()
        if (now := perf_counter()) - self._announced < ANNOUNCE_SECONDS and not is_first_point:
            return
        done, left = pause.epochs / self.trainer.settings.epochs, None
        # The pace is measured from the first pause, as the time before it went on compiling.
        then, done_then = self._pace_since = self._pace_since or (now, done)
        if done > done_then:
            left = (1 - done) * (now - then) / (done - done_then)
        self._announce("training", done, seconds_left=left)

    def _checkpoint_meanwhile(self, rows: int) -> None:
        """A large network takes seconds to write, for which training does not wait."""
        if self._writing:
            self._writing.result()
        self.progress.record_midway(rows, self.trainer.loop.tallied)
        self._checkpointed = perf_counter()
        writer = self.trainer.checkpoint_writer(self.run.checkpoint_file)
        self._writing = self._scribe.submit(writer)

    def _announce(self, state: State, done: float = 1, **more: Any) -> None:
        if self.progress.history:
            history = pd.DataFrame(self.progress.history)
            write_text(self.run.history_file, history.to_csv(index=False, lineterminator="\n"))
        status = Status(state=state, epoch=self.progress.epoch, done=done, gpu=gpu_name(), **more)
        self.run.announce(status)
        if self.watch:
            self.watch(self.run, status)
        self._announced = perf_counter()
