"""Training a plan into a run folder: epochs, patience, Stop, and the report."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from math import isfinite
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd

from graphbuilder.data.split import PARTS, TEST, VALIDATION
from graphbuilder.data.storage import write_table
from graphbuilder.data.table import Array
from graphbuilder.errors import GraphbuilderError, counted
from graphbuilder.network.compiling import plateau_call
from graphbuilder.network.diagram import diagram
from graphbuilder.network.plan import Plan
from graphbuilder.network.pretrained import save_weights
from graphbuilder.network.standalone import standalone_model
from graphbuilder.project.files import replacing, write_text
from graphbuilder.project.graph import Graph
from graphbuilder.training.adapting import starting_network
from graphbuilder.training.examples import Examples
from graphbuilder.training.loop import Loop, xla_pays
from graphbuilder.training.progress import Progress
from graphbuilder.training.run import Run
from graphbuilder.training.scores import Scores
from graphbuilder.training.status import State, Status

Watcher = Callable[[Run, Status], None]

ANNOUNCE_SECONDS = 0.25
CHECKPOINT_SECONDS = 30


class CutShortError(Exception):
    """The epoch under way cannot count. The message says why."""


def train_plan(plan: Plan, run: Run, watch: Watcher | None = None) -> None:
    """Fill the run's folder. However this ends, the run's status says so."""
    with run.recording_failure():
        run.announce(Status(state="preparing"))
        Trainer(plan, run, watch).train()


class Trainer:
    def __init__(self, plan: Plan, run: Run, watch: Watcher | None) -> None:
        self.plan, self.run, self.watch = plan, run, watch
        self.settings = plan.project.training
        examples = Examples(plan)
        self.network = starting_network(plan, examples)
        plan.compile(self.network, plan.optimizer())
        self.loop = Loop(plan, self.network, xla_pays(plan), examples)
        self.plateau = call.made() if (call := plateau_call(self.settings)) else None
        if self.plateau:
            self.plateau.set_model(self.network)
        self.progress = Progress(self.network)
        self._announced, self._checkpointed = 0.0, perf_counter()
        self._pace_since: tuple[float, float] | None = None

    def train(self) -> None:
        self._save_data()
        keep_last = self.settings.patience is None
        try:
            ending = self._epochs()
        except CutShortError as reason:
            if not self.progress.history:
                raise GraphbuilderError(f"{reason} No epoch ended, so there is no model.") from None
            ending, keep_last = str(reason), False
        self._announce("saving")
        self.progress.save(self.run.checkpoint_file, self.loop.xla)
        kept = self.progress.last if keep_last else self.progress.best
        self.progress.return_to(kept)
        with self._averaged():
            self._save_results(kept.epoch)
        which = "" if keep_last else ", the best on the validation rows"
        self._announce("finished", message=f"{ending} Kept epoch {kept.epoch}{which}.")

    def _epochs(self) -> str:
        """Train until there is a reason to end, and say which."""
        patience = self.settings.patience
        for epoch in range(1, self.settings.epochs + 1):
            row = self._epoch(epoch)
            self.progress.record(row, self._monitored(row))
            if patience is not None and self.progress.waited >= max(patience, 1):
                waited = counted(self.progress.waited, "epoch")
                return f"Ended at epoch {epoch}: the validation loss had not improved for {waited}."
            if perf_counter() - self._checkpointed > CHECKPOINT_SECONDS:
                self.progress.save(self.run.checkpoint_file, self.loop.xla)
                self._checkpointed = perf_counter()
        return f"Trained for {counted(self.settings.epochs, 'epoch')}."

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
                "or use `features` for inputs with large values."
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
            raise CutShortError(f"Stopped during epoch {self.progress.epoch + 1}.")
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

    def _save_data(self) -> None:
        dataset = self.plan.dataset
        write_text(self.run.encodings_file, self.plan.fitted.model_dump_json())
        write_text(self.run.reading_file, dataset.table.reading.model_dump_json(indent=2))
        with replacing(self.run.table_file) as draft:
            write_table(dataset.table, draft)
        with replacing(self.run.split_file) as draft:
            np.save(draft, dataset.parts)

    def _save_results(self, kept: int) -> None:
        with replacing(self.run.network_file) as draft:
            self.network.save(draft)
        with replacing(self.run.model_file) as draft:
            standalone_model(self.network, self.plan.fitted).save(draft)
        layers = {layer.name: layer for layer in self.network.layers}
        fitted, graph = self.plan.fitted, Graph(self.plan.project)
        save_weights(self.run.weights_file, layers, graph, fitted.encodings, fitted.targets)
        write_text(self.run.diagram_file, diagram(self.network))
        write_text(self.run.report_file, json.dumps(self._report(kept), indent=2) + "\n")

    def _report(self, kept: int) -> dict[str, Any]:
        self.loop.scores()  # Forgets the rows of an epoch that was cut short.
        scores = {}
        for part in (VALIDATION, TEST):
            list(self.loop.test(part))
            scores[PARTS[part]] = self.loop.scores()[1]
        scores["baseline"], table = self.loop.baseline(), self.plan.dataset.table
        return {
            "rows": self._rows(np.ones(table.rows, bool)),
            "best_epoch": kept,
            "synthetic": self.plan.project.data is None,
            "starts": {name: asdict(start) for name, start in self.plan.starts.items()},
            "heads": {
                name: target.facts()
                | {"rows": self._rows(target.labelled(table))}
                | {part: _metrics(s[name]) for part, s in scores.items()}
                for name, target in self.plan.fitted.targets.items()
            },
        }

    def _rows(self, chosen: Array) -> dict[str, int]:
        counts = np.bincount(self.plan.dataset.parts[chosen], minlength=len(PARTS))
        return dict(zip(PARTS, counts.tolist(), strict=True))


def _flattened(prefix: str, total: float, scores: Scores) -> dict[str, float]:
    heads = {f"{prefix}{head}_{name}": v for head in scores for name, v in scores[head].items()}
    return {f"{prefix}loss": total, **heads}


def _metrics(scores: dict[str, float]) -> dict[str, float | None]:
    return {name: v if isfinite(v) else None for name, v in scores.items() if name != "loss"}
