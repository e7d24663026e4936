"""Training a plan into a run folder: epochs, patience, Stop and checkpoints."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from math import isfinite
from time import perf_counter
from typing import Any

import pandas as pd

from graphbuilder.data.split import VALIDATION
from graphbuilder.errors import GraphbuilderError, counted
from graphbuilder.network.compiling import plateau_call
from graphbuilder.network.plan import Plan
from graphbuilder.project.files import write_text
from graphbuilder.training.adapting import starting_network
from graphbuilder.training.divergence import likely_cause
from graphbuilder.training.examples import Examples
from graphbuilder.training.finishing import finish
from graphbuilder.training.keeping import keep_plan
from graphbuilder.training.loop import Loop, in_fixed_order, xla_pays
from graphbuilder.training.progress import Moment, Progress
from graphbuilder.training.run import Run
from graphbuilder.training.scores import Scores
from graphbuilder.training.status import Ending, State, Status

Watcher = Callable[[Run, Status], None]

ANNOUNCE_SECONDS = 0.25
CHECKPOINT_SECONDS = 25
"""With the slice under way and the writing, a checkpoint is then at most 30 s old."""
PLATEAU_STATE = ("best", "wait")


class CutShortError(Exception):
    """The epoch under way cannot count. The message says why."""

    def __init__(self, message: str, ending: Ending) -> None:
        super().__init__(message)
        self.ending = ending


def train_plan(plan: Plan, run: Run, watch: Watcher | None = None) -> None:
    """Fill the run's folder. However this ends, the run's status says so."""
    with run.recording_failure():
        run.announce(Status(state="preparing"))
        trainer = Trainer(plan, run, watch)
        keep_plan(plan, run)
        trainer.train()


class Trainer:
    def __init__(self, plan: Plan, run: Run, watch: Watcher | None, resumes: bool = False) -> None:
        """With `resumes`, it stands where the run's checkpoint does."""
        self.plan, self.run, self.watch = plan, run, watch
        self.settings = plan.project.training
        self.examples = Examples(plan)
        self._training_rows = int(plan.dataset.training.sum())
        self.network = plan.build() if resumes else starting_network(plan, self.examples)
        plan.compile(self.network, plan.optimizer())
        self.network.optimizer.build(self.network.trainable_variables)
        self.plateau = call.made() if (call := plateau_call(self.settings)) else None
        if self.plateau:
            self.plateau.set_model(self.network)
        self.progress, self._xla = Progress(self.network), xla_pays(plan)
        self._rate: dict[str, float] = {}
        """Under a schedule, the one with which this epoch began."""
        self._validating_seconds = 0.0
        self.notes: list[str] = []
        """On its history, for whoever reads the curves."""
        if resumes:
            self._restore()
        self._announced, self._checkpointed = 0.0, perf_counter()
        self._writing: Future[None] | None = None
        self._pace_since: tuple[float, float] | None = None

    def train(self) -> None:
        self.loop = Loop(self.plan, self.network, self._xla, self.examples)
        if (last := self.progress.last).values:
            # Tracing has drawn from the seed states of the random layers.
            self.progress.return_to(last)
            for variable, value in zip(self.loop.tallied, last.tallies, strict=False):
                variable.assign(value)
        keep_last = self.settings.patience is None
        try:
            with in_fixed_order(), ThreadPoolExecutor(1) as self._scribe:
                message, ending = self._epochs()
        except CutShortError as reason:
            message, ending, keep_last = str(reason), reason.ending, False
            if not self.progress.history:
                self.run.fail(message, ending)
                raise GraphbuilderError(f"{reason} No epoch ended, so there is no model.") from None
        self._announce("saving")
        self.checkpoint()
        kept = self.progress.last if keep_last else self.progress.best
        self.keep(kept)
        which = "" if keep_last else ", the best on the validation rows"
        message = " ".join([message, f"Kept epoch {kept.epoch}{which}.", *self.notes])
        self._announce("finished", message=message, ending=ending)

    def keep(self, moment: Moment) -> None:
        self.progress.return_to(moment)
        with self._averaged():
            finish(self.plan, self.network, self.examples, self.run, moment.epoch)

    def checkpoint(self) -> None:
        self.checkpoint_writer()()

    def checkpoint_writer(self) -> Callable[[], None]:
        plateau = {name: getattr(self.plateau, name, None) for name in PLATEAU_STATE}
        facts = {"xla": self._xla, "plateau": plateau, "rate": self._rate, "notes": self.notes}
        self._checkpointed = perf_counter()
        return self.progress.writer(self.run.checkpoint_file, **facts)

    def _checkpoint_meanwhile(self, rows: int) -> None:
        """A large network takes seconds to write, for which training does not wait."""
        if self._writing:
            self._writing.result()
        self.progress.record_midway(rows, self.loop.tallied)
        self._writing = self._scribe.submit(self.checkpoint_writer())

    def _restore(self) -> None:
        with self.run.reading_files():
            facts = self.progress.restore(self.run.checkpoint_file)
            self._xla, self._rate, self.notes = facts["xla"], facts["rate"], facts["notes"]
            for name in PLATEAU_STATE if self.plateau else ():
                setattr(self.plateau, name, facts["plateau"][name])

    def _epochs(self) -> tuple[str, Ending]:
        """Train until there is a reason to end, and say which."""
        patience, progress = self.settings.patience, self.progress
        while patience is None or progress.waited < max(patience, 1):
            if progress.epoch >= self.settings.epochs:
                return f"Trained for {counted(progress.epoch, 'epoch')}.", "epochs"
            row = self._epoch(progress.epoch + 1)
            progress.record(row, self._monitored(row))
        why = f"the validation loss had not improved for {counted(progress.waited, 'epoch')}"
        return f"Ended at epoch {progress.epoch}: {why}.", "patience"

    def _epoch(self, epoch: int) -> dict[str, float]:
        started, count = perf_counter(), self._training_rows
        if self.settings.schedule and not self.progress.last.rows:
            self._rate = {"learning_rate": float(self.network.optimizer.learning_rate)}
        for rows in self.loop.train(epoch, self.progress.last.rows):
            # A long validation must not make the checkpoint older.
            ahead = self._validating_seconds * (rows == count)
            if perf_counter() + ahead - self._checkpointed > CHECKPOINT_SECONDS:
                self._checkpoint_meanwhile(rows)
            self._pause(epoch - 1 + rows / count)
        training, trained = _flattened("", *self.loop.scores()), perf_counter()
        with self._averaged():
            for _ in self.loop.test(VALIDATION):
                self._pause(epoch)
        validation = _flattened("val_", *self.loop.scores())
        self._validating_seconds = perf_counter() - trained
        if not isfinite(training["loss"] + validation["val_loss"]):
            cause = likely_cause(self.plan)
            raise CutShortError(
                f"The loss stopped being a number in epoch {epoch}. {cause}", "diverged"
            )
        if self.plateau:
            self.plateau.on_epoch_end(epoch, dict(validation))
        seconds = perf_counter() - started
        return {"epoch": epoch, "seconds": seconds, **training, **validation, **self._rate}

    def _monitored(self, row: dict[str, float]) -> float:
        if self.settings.monitor == "loss":
            return row["val_loss"]
        return sum(head.weight * row[f"val_{name}_loss"] for name, head in self.plan.heads.items())

    @contextmanager
    def _averaged(self) -> Iterator[None]:
        """Within, the network has its averaged weights, if it keeps any."""
        # Keras's SwapEMAWeights swaps by adding and subtracting, which leaves rounding errors.
        variables = self.network.trainable_variables if self.settings.ema_momentum else []
        own = [variable.numpy() for variable in variables]
        self.network.optimizer.finalize_variable_values(variables)
        yield
        for variable, value in zip(variables, own, strict=True):
            variable.assign(value)

    def _pause(self, epochs_done: float) -> None:
        """Between slices: tell how far the run is, and hear Stop."""
        if self.run.stopping:
            raise CutShortError(f"Stopped during epoch {self.progress.epoch + 1}.", "stopped")
        if (now := perf_counter()) - self._announced < ANNOUNCE_SECONDS:
            return
        done, left = epochs_done / self.settings.epochs, None
        # The pace is measured from the first pause, as the time before it went on compiling.
        then, done_then = self._pace_since = self._pace_since or (now, done)
        if done > done_then:
            left = (1 - done) * (now - then) / (done - done_then)
        self._announce("training", done, seconds_left=left)

    def _announce(self, state: State, done: float = 1, **more: Any) -> None:
        if self.progress.history:
            history = pd.DataFrame(self.progress.history)
            write_text(self.run.history_file, history.to_csv(index=False, lineterminator="\n"))
        status = Status(state=state, epoch=self.progress.epoch, done=done, **more)
        self.run.announce(status)
        if self.watch:
            self.watch(self.run, status)
        self._announced = perf_counter()


def _flattened(prefix: str, total: float, scores: Scores) -> dict[str, float]:
    heads = {f"{prefix}{head}_{name}": v for head in scores for name, v in scores[head].items()}
    return {f"{prefix}loss": total, **heads}
