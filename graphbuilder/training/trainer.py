"""Training a plan into a run folder: epochs, patience, Stop and checkpoints."""

from collections.abc import Callable, Iterator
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
from graphbuilder.training.examples import Examples
from graphbuilder.training.finishing import finish
from graphbuilder.training.keeping import keep_plan
from graphbuilder.training.loop import Loop, xla_pays
from graphbuilder.training.progress import Moment, Progress, checkpoint_facts
from graphbuilder.training.run import Run
from graphbuilder.training.scores import Scores
from graphbuilder.training.status import Ending, State, Status

Watcher = Callable[[Run, Status], None]

ANNOUNCE_SECONDS = 0.25
CHECKPOINT_SECONDS = 30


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
        self.network = plan.build() if resumes else starting_network(plan, self.examples)
        plan.compile(self.network, plan.optimizer())
        self.network.optimizer.build(self.network.trainable_variables)
        self.plateau = call.made() if (call := plateau_call(self.settings)) else None
        if self.plateau:
            self.plateau.set_model(self.network)
        self.progress, self._xla = Progress(self.network), xla_pays(plan)
        if resumes:
            self._restore()
        self._announced, self._checkpointed = 0.0, perf_counter()
        self._pace_since: tuple[float, float] | None = None

    def train(self) -> None:
        self.loop = Loop(self.plan, self.network, self._xla, self.examples)
        if self.progress.history:
            # Tracing has drawn from the seed states of the random layers.
            self.progress.return_to(self.progress.last)
        keep_last = self.settings.patience is None
        try:
            message, ending = self._epochs()
        except CutShortError as reason:
            message, ending, keep_last = str(reason), reason.ending, False
            if not self.progress.history:
                self.run.fail(message, ending)
                raise GraphbuilderError(f"{reason} No epoch ended, so there is no model.") from None
        self._announce("saving")
        self._checkpoint()
        kept = self.progress.last if keep_last else self.progress.best
        self.keep(kept)
        which = "" if keep_last else ", the best on the validation rows"
        self._announce(
            "finished", message=f"{message} Kept epoch {kept.epoch}{which}.", ending=ending
        )

    def keep(self, moment: Moment) -> None:
        self.progress.return_to(moment)
        with self._averaged():
            finish(self.plan, self.network, self.examples, self.run, moment.epoch)

    def _checkpoint(self) -> None:
        plateau = {name: getattr(self.plateau, name, None) for name in PLATEAU_STATE}
        self.progress.save(self.run.checkpoint_file, xla=self._xla, plateau=plateau)
        self._checkpointed = perf_counter()

    def _restore(self) -> None:
        with self.run.reading_files():
            self.progress.restore(self.run.checkpoint_file)
            facts = checkpoint_facts(self.run.checkpoint_file)
            self._xla = facts["xla"]
            for name in PLATEAU_STATE if self.plateau else ():
                setattr(self.plateau, name, facts["plateau"][name])

    def _epochs(self) -> tuple[str, Ending]:
        """Train until there is a reason to end, and say which."""
        patience, progress = self.settings.patience, self.progress
        while patience is None or progress.waited < max(patience, 1):
            if progress.epoch >= self.settings.epochs:
                return f"Trained for {counted(progress.epoch, 'epoch')}.", "epochs"
            if progress.history and perf_counter() - self._checkpointed > CHECKPOINT_SECONDS:
                self._checkpoint()
            row = self._epoch(progress.epoch + 1)
            progress.record(row, self._monitored(row))
        why = f"the validation loss had not improved for {counted(progress.waited, 'epoch')}"
        return f"Ended at epoch {progress.epoch}: {why}.", "patience"

    def _epoch(self, epoch: int) -> dict[str, float]:
        started = perf_counter()
        optimizer = self.network.optimizer
        rate = {"learning_rate": float(optimizer.learning_rate)} if self.settings.schedule else {}
        for share in self.loop.train(epoch):
            self._pause(epoch - 1 + share)
        training = _flattened("", *self.loop.scores())
        with self._averaged():
            for _ in self.loop.test(VALIDATION):
                self._pause(epoch)
        validation = _flattened("val_", *self.loop.scores())
        if not isfinite(training["loss"] + validation["val_loss"]):
            raise CutShortError(
                f"The loss stopped being a number in epoch {epoch}. Lower the learning rate, "
                "or use `features` for inputs with large values.",
                "diverged",
            )
        if self.plateau:
            self.plateau.on_epoch_end(epoch, dict(validation))
        seconds = perf_counter() - started
        return {"epoch": epoch, "seconds": seconds, **training, **validation, **rate}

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
