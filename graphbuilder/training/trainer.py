"""Training a plan: epochs, patience, and the epoch to keep. A run and a sweep's trial share it."""

from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from math import isfinite
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from graphbuilder.data.split import VALIDATION
from graphbuilder.errors import counted
from graphbuilder.network.compiling import plateau_call
from graphbuilder.network.plan import Plan
from graphbuilder.training.adapting import starting_network
from graphbuilder.training.divergence import likely_cause
from graphbuilder.training.gpu import suit_cudnn
from graphbuilder.training.loop import Loop
from graphbuilder.training.progress import Moment, Progress
from graphbuilder.training.scores import Scores
from graphbuilder.training.status import Ending
from graphbuilder.training.xla import xla_pays

PLATEAU_STATE = ("best", "wait")


class CutShortError(Exception):
    """The epoch under way cannot count. The message says why."""

    def __init__(self, message: str, ending: Ending) -> None:
        super().__init__(message)
        self.ending = ending


class Pause(NamedTuple):
    """Between two slices."""

    epochs: float
    """How many are done, the current one's part included."""
    rows: int | None = None
    """How many the current epoch has trained on. None while it validates."""


class Trainer:
    def __init__(self, plan: Plan, afresh: bool = True) -> None:
        """Unless it starts `afresh`, it must be told what to `restore`."""
        self.plan, self.settings = plan, plan.project.training
        self.network = starting_network(plan) if afresh else plan.build()
        suit_cudnn(plan, self.network)
        plan.compile(self.network, plan.optimizer())
        self.network.optimizer.build(self.network.trainable_variables)
        self.plateau = call.made() if (call := plateau_call(self.settings)) else None
        if self.plateau:
            self.plateau.set_model(self.network)
        self.progress, self.xla = Progress(self.network), xla_pays(plan, self.network)
        self._rate: dict[str, float] = {}
        """Under a schedule, the one with which this epoch began."""
        self.validating_seconds = 0.0
        self.notes: list[str] = []
        """On its history, for whoever reads the curves."""

    @property
    def ending(self) -> tuple[str, Ending] | None:
        """Why it is over, if it is."""
        patience, progress = self.settings.patience, self.progress
        if patience is not None and progress.waited >= max(patience, 1):
            why = f"the validation loss had not improved for {counted(progress.waited, 'epoch')}"
            return f"Ended at epoch {progress.epoch}: {why}.", "patience"
        if progress.epoch >= self.settings.epochs:
            return f"Trained for {counted(progress.epoch, 'epoch')}.", "epochs"
        return None

    @property
    def kept(self) -> Moment:
        """If it were to end by itself now."""
        return self.progress.last if self.settings.patience is None else self.progress.best

    def train(self) -> Generator[Pause]:
        """Until it has an `ending`. To end it sooner, close it."""
        if self.ending:
            return
        self.loop = Loop(self.plan, self.network, self.xla)
        if (last := self.progress.last).values:
            # Tracing has drawn from the seed states of the random layers.
            self.progress.return_to(last)
            for variable, value in zip(self.loop.tallied, last.tallies, strict=False):
                variable.assign(value)
        with self.loop.running():
            while not self.ending:
                yield from self._epoch(self.progress.epoch + 1)

    def _epoch(self, epoch: int) -> Iterator[Pause]:
        started = perf_counter()
        if self.settings.schedule and not self.progress.last.rows:
            self._rate = {"learning_rate": float(self.network.optimizer.learning_rate)}
        for rows in self.loop.train(epoch, self.progress.last.rows):
            yield Pause(epoch - 1 + rows / self.loop.rows, rows)
        training, trained = _flattened("", *self.loop.scores()), perf_counter()
        with self.averaged():
            for _ in self.loop.test(VALIDATION):
                yield Pause(epoch)
        validation = _flattened("val_", *self.loop.scores())
        self.validating_seconds = perf_counter() - trained
        if not isfinite(training["loss"] + validation["val_loss"]):
            cause = likely_cause(self.plan)
            raise CutShortError(
                f"The loss stopped being a number in epoch {epoch}. {cause}", "diverged"
            )
        if self.plateau:
            self.plateau.on_epoch_end(epoch, dict(validation))
        seconds = perf_counter() - started
        row = {"epoch": epoch, "seconds": seconds, **training, **validation, **self._rate}
        self.progress.record(row, self._monitored(row))

    def _monitored(self, row: dict[str, float]) -> float:
        if self.settings.monitor == "loss":
            return row["val_loss"]
        return sum(head.weight * row[f"val_{name}_loss"] for name, head in self.plan.heads.items())

    @contextmanager
    def averaged(self) -> Iterator[None]:
        """Within, the network has its averaged weights, if it keeps any."""
        # Keras's SwapEMAWeights swaps by adding and subtracting, which leaves rounding errors.
        variables = self.network.trainable_variables if self.settings.ema_momentum else []
        own = [variable.numpy() for variable in variables]
        self.network.optimizer.finalize_variable_values(variables)
        yield
        for variable, value in zip(variables, own, strict=True):
            variable.assign(value)

    def checkpoint_writer(self, path: Path) -> Callable[[], None]:
        plateau = {name: getattr(self.plateau, name, None) for name in PLATEAU_STATE}
        facts = {"xla": self.xla, "plateau": plateau, "rate": self._rate, "notes": self.notes}
        return self.progress.writer(path, **facts)

    def restore(self, checkpoint: Path) -> None:
        facts = self.progress.restore(checkpoint)
        self.xla, self._rate, self.notes = facts["xla"], facts["rate"], facts["notes"]
        for name in PLATEAU_STATE if self.plateau else ():
            setattr(self.plateau, name, facts["plateau"][name])


def _flattened(prefix: str, total: float, scores: Scores) -> dict[str, float]:
    heads = {f"{prefix}{head}_{name}": v for head in scores for name, v in scores[head].items()}
    return {f"{prefix}loss": total, **heads}
