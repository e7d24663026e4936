"""What a sweep sends to its workers, so that none of them needs the user's files."""

import pickle
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from graphbuilder.network.backend import load_keras
from graphbuilder.project.schema import Project
from graphbuilder.sweeping.ledger import Order, Outcome

if TYPE_CHECKING:
    from graphbuilder.data.dataset import Dataset
    from graphbuilder.network.plan import Plan


def packed(plan: Plan) -> bytes:
    """The rows and any starting weights. As bytes, they wait until a worker has loaded Keras."""
    return pickle.dumps((plan.dataset, starting_weights(plan.project)))


def starting_weights(project: Project) -> bytes:
    return Path(project.weights.file).read_bytes() if project.weights else b""


def deliver(cargo: bytes, order: Order) -> Outcome:
    """The function that a worker runs, on this machine or on a cluster."""
    load_keras()
    from graphbuilder.sweeping.trying import run_trial

    return run_trial(order, *_unpacked(cargo))


# Trials on the same Dataset share its encoded rows.
@lru_cache(maxsize=1)
def _unpacked(cargo: bytes) -> tuple[Dataset, bytes]:
    return pickle.loads(cargo)
