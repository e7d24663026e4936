"""How far a run has come: its history, its last and best epochs, and the checkpoint of them."""

import json
from dataclasses import dataclass, field
from math import inf
from pathlib import Path

import keras
import numpy as np

from graphbuilder.data.table import Array
from graphbuilder.project.files import replacing


@dataclass(frozen=True)
class Moment:
    """The end of an epoch, which training can return to."""

    epoch: int = 0
    val_loss: float = inf
    values: list[Array] = field(default_factory=list)


class Progress:
    def __init__(self, network: keras.Model) -> None:
        # `variables`, unlike `weights`, includes the seed states of random layers.
        self._variables = [*network.variables, *network.optimizer.variables]
        self.history: list[dict[str, float]] = []
        self.last = self.best = Moment()

    @property
    def epoch(self) -> int:
        return self.last.epoch

    @property
    def waited(self) -> int:
        """Epochs since the validation loss last improved."""
        return self.last.epoch - self.best.epoch

    def record(self, row: dict[str, float], val_loss: float) -> None:
        self.history.append(row)
        values = [variable.numpy() for variable in self._variables]
        self.last = Moment(len(self.history), val_loss, values)
        if self.last.val_loss < self.best.val_loss:
            self.best = self.last

    def return_to(self, moment: Moment) -> None:
        for variable, value in zip(self._variables, moment.values, strict=True):
            variable.assign(value)

    def save(self, path: Path, xla: bool) -> None:
        facts = {
            "epoch": self.epoch,
            "best_epoch": self.best.epoch,
            "waited": self.waited,
            "xla": xla,
        }
        arrays = {f"last_{place}": value for place, value in enumerate(self.last.values)}
        arrays |= {f"best_{place}": value for place, value in enumerate(self.best.values)}
        with replacing(path) as draft:
            np.savez(draft, facts=json.dumps(facts), allow_pickle=False, **arrays)
