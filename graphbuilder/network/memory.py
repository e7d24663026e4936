"""Whether training fits in this machine's memory. The system would end it without a word."""

from collections import Counter
from contextlib import suppress

import psutil

from graphbuilder.data.dataset import Dataset
from graphbuilder.errors import GraphbuilderError, counted
from graphbuilder.network.faults import Faults
from graphbuilder.network.optimizers import OPTIMIZERS, find_optimizer
from graphbuilder.network.synthetic import FEWEST_ROWS, ROWS
from graphbuilder.network.wiring import Wiring
from graphbuilder.project.schema import Training

FLOAT_BYTES = 4


def check_memory(
    wiring: Wiring, training: Training, dataset: Dataset | None, faults: Faults
) -> None:
    graph, weights, values = wiring.graph, wiring.weights(), wiring.values_per_row()
    slots = max(optimizer.slots for optimizer in OPTIMIZERS.values())
    with suppress(GraphbuilderError):
        slots = (
            find_optimizer(training.optimizer).slots
            + bool(training.momentum)
            + bool(training.ema_momentum)
        )
    # Weights and slots are held three times (live, last epoch, best epoch), and gradients once.
    if lack := _lack(weights, copies=3 * (1 + slots) + 1):
        name, count = weights.most_common(1)[0]
        faults.add(
            next(call for call in [name, *graph.calls(name)] if call in graph.live),
            f"`{name}` has {count:,} weights. {lack} Make it or its input smaller.",
        )
        return
    if dataset:
        rows = min(training.batch_size, int(dataset.training.sum()))
    else:
        rows = max(min(training.batch_size, ROWS), FEWEST_ROWS)
    # A batch's values are held once, and their gradients once.
    if lack := _lack(values, copies=2 * rows):
        name, count = values.most_common(1)[0]
        faults.add(
            name,
            f"`{name}` gives {count:,} values for each row, and takes {counted(rows, 'row')} at "
            f"once. {lack} Make it or the batch smaller.",
        )


def _lack(floats: Counter[str], copies: int) -> str | None:
    needed, held = FLOAT_BYTES * floats.total() * copies, psutil.virtual_memory().total
    if needed <= held:
        return None
    return (
        f"Training needs about {needed / 1e9:,.0f} GB, "
        f"and this machine has {held / 1e9:,.0f} GB of memory."
    )
