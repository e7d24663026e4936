"""Trials on this machine: a process for each core, so that a crash costs one trial's time."""

from concurrent.futures import Future
from typing import Self

import psutil
from loky import cpu_count

from graphbuilder.network.plan import Plan
from graphbuilder.sweeping.cargo import deliver, packed
from graphbuilder.sweeping.ledger import Order, Outcome
from graphbuilder.training.gpu import gpu_name
from graphbuilder.worker import Worker

MOST_WORKERS = 8
"""More trials at once could learn too little from each other."""
WORKERS_TRIALS = 100
PROCESS_BYTES, WEIGHT_BYTES, CARGO_COPIES = 10**9, 200, 4
"""What a worker needs. A weight has room for its optimizer, its copies and a wider layer."""


class Machine:
    def __init__(self, plan: Plan) -> None:
        self._cargo = packed(plan)
        needs = PROCESS_BYTES + WEIGHT_BYTES * plan.parameters + CARGO_COPIES * len(self._cargo)
        fitting = psutil.virtual_memory().available // needs
        self.room = 1 if gpu_name() else max(1, min(cpu_count(), MOST_WORKERS, fitting))
        self._jobs: dict[Worker, Future[Outcome]] = {}

    def submit(self, order: Order) -> Future[Outcome]:
        idle = (worker for worker, job in self._jobs.items() if job.done())
        worker = next(idle, None) or Worker(trainer=True, jobs=WORKERS_TRIALS)
        self._jobs[worker] = worker.submit(deliver, self._cargo, order)
        return self._jobs[worker]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._jobs:
            worker.close()
