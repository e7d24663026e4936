"""How far a run has come: its history, its last and best epochs, and the checkpoint of them."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from math import inf
from pathlib import Path
from typing import Any

import keras
import numpy as np

from graphbuilder.data.table import Array
from graphbuilder.project.files import replacing


@dataclass(frozen=True)
class Moment:
    """A point that training can return to: the end of an epoch, or of a slice of the next one."""

    epoch: int = 0
    """How many have ended."""
    val_loss: float = inf
    rows: int = 0
    """How many the next epoch has had."""
    values: list[Array] = field(default_factory=list)
    tallies: list[Array] = field(default_factory=list)
    """The losses and metrics of those rows."""


class Progress:
    def __init__(self, network: keras.Model) -> None:
        self._network = network
        # `variables`, unlike `weights`, includes the seed states of random layers.
        self._variables = [*network.variables, *network.optimizer.variables]
        self.history: list[dict[str, float]] = []
        self.last = self.best = Moment()
        self.patient_since = 0
        """The epoch at which a finished run was given more, and so its patience anew."""

    @property
    def epoch(self) -> int:
        return self.last.epoch

    @property
    def waited(self) -> int:
        """Epochs since the validation loss last improved."""
        return self.last.epoch - max(self.best.epoch, self.patient_since)

    def record(self, row: dict[str, float], val_loss: float) -> None:
        self.history.append(row)
        self.last = Moment(len(self.history), val_loss, values=_values(self._variables))
        if self.last.val_loss < self.best.val_loss:
            self.best = self.last

    def record_midway(self, rows: int, tallies: list[keras.Variable]) -> None:
        self.last = Moment(self.epoch, inf, rows, _values(self._variables), _values(tallies))

    def return_to(self, moment: Moment) -> None:
        for variable, value in zip(self._variables, moment.values, strict=True):
            variable.assign(value)
        for layer in self._network.layers:
            if isinstance(layer, keras.layers.Normalization):
                # It computes with a copy of its weights.
                layer.finalize_state()

    def writer(self, path: Path, **more: Any) -> Callable[[], None]:
        """It saves what is so now, whenever it is called."""
        moments = {"last": self.last} | ({} if self.best is self.last else {"best": self.best})
        more |= {"history": self.history, "patient_since": self.patient_since}
        more |= {name: [m.epoch, m.val_loss, m.rows] for name, m in moments.items()}
        lists = {name: moment.values for name, moment in moments.items()}
        lists["tally"] = self.last.tallies
        arrays = {f"{name}_{at}": v for name, some in lists.items() for at, v in enumerate(some)}
        facts = json.dumps(more)

        def write() -> None:
            with replacing(path) as draft:
                np.savez(draft, facts=facts, allow_pickle=False, **arrays)

        return write

    def restore(self, path: Path) -> dict[str, Any]:
        """Returns the checkpoint's facts, with what `writer` was given besides."""
        facts = checkpoint_facts(path)
        with np.load(path) as file:

            def arrays(name: str) -> list[Array]:
                return [file[key] for key in file if key.startswith(f"{name}_")]

            def moment(name: str, tallies: list[Array]) -> Moment:
                epoch, val_loss, rows = facts[name]
                return Moment(epoch, val_loss, rows, arrays(name), tallies)

            self.last = moment("last", arrays("tally"))
            self.best = moment("best", []) if "best" in facts else self.last
        self.history, self.patient_since = facts["history"], facts["patient_since"]
        self.return_to(self.last)
        return facts


def _values(variables: list[keras.Variable]) -> list[Array]:
    return [variable.numpy() for variable in variables]


def checkpoint_facts(path: Path) -> dict[str, Any]:
    with np.load(path) as arrays:
        return json.loads(arrays["facts"].item())
