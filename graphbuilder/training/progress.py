"""How far a run has come: its history, its last and best epochs, and the checkpoint of them."""

import json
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
    """The end of an epoch, which training can return to."""

    epoch: int = 0
    val_loss: float = inf
    values: list[Array] = field(default_factory=list)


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
        values = [variable.numpy() for variable in self._variables]
        self.last = Moment(len(self.history), val_loss, values)
        if self.last.val_loss < self.best.val_loss:
            self.best = self.last

    def return_to(self, moment: Moment) -> None:
        for variable, value in zip(self._variables, moment.values, strict=True):
            variable.assign(value)
        for layer in self._network.layers:
            if isinstance(layer, keras.layers.Normalization):
                # It computes with a copy of its weights.
                layer.finalize_state()

    def save(self, path: Path, **more: Any) -> None:
        """`more` comes back from `checkpoint_facts`."""
        moments = {"last": self.last, "best": self.best}
        facts = {name: [moment.epoch, moment.val_loss] for name, moment in moments.items()}
        more |= {"history": self.history, "patient_since": self.patient_since}
        arrays = {f"{n}_{at}": v for n, m in moments.items() for at, v in enumerate(m.values)}
        with replacing(path) as draft:
            np.savez(draft, facts=json.dumps(facts | more), allow_pickle=False, **arrays)

    def restore(self, path: Path) -> None:
        facts = checkpoint_facts(path)
        with np.load(path) as arrays:
            self.last, self.best = (
                Moment(epoch, loss, [arrays[f"{name}_{at}"] for at in range(len(self._variables))])
                for name in ("last", "best")
                for epoch, loss in [facts[name]]
            )
        self.history, self.patient_since = facts["history"], facts["patient_since"]
        self.return_to(self.last)


def checkpoint_facts(path: Path) -> dict[str, Any]:
    with np.load(path) as arrays:
        return json.loads(arrays["facts"].item())
