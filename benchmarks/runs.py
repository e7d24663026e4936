"""Whole runs beside default `fit`, tracing and compiling included, where they are shortest."""

from dataclasses import replace
from itertools import count
from statistics import median

from loky import ProcessPoolExecutor

from benchmarks.running import seconds
from benchmarks.trainers import whole_fit
from graphbuilder.network.plan import Plan
from graphbuilder.project.edits import change_training
from graphbuilder.training.trainer import Trainer
from graphbuilder.training.xla import xla_pays

ROUNDS = 3


def compare_runs(plan: Plan, peer: ProcessPoolExecutor) -> str:
    def lasting(epochs: int) -> Plan:
        return replace(plan, project=change_training(plan.project, epochs=epochs, patience=None))

    def ratio(epochs: int) -> str:
        def train() -> None:
            list(Trainer(lasting(epochs)).train())

        ratios = (whole_fit(plan, peer, epochs) / seconds(train) for _ in range(ROUNDS))
        return f"{median(ratios):.1f}×"

    if not (endless := Trainer(lasting(10**6))).xla:
        return f"{ratio(1)} |"
    fewest = next(epochs for epochs in count(1) if xla_pays(lasting(epochs), endless.network))
    return f"{ratio(1)} | {ratio(fewest)}"
