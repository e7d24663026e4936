"""One case, timed side by side."""

from math import ceil
from statistics import median

from loky import ProcessPoolExecutor

from benchmarks import fitting
from benchmarks.runs import compare_runs
from benchmarks.throughput import epoch_operations
from benchmarks.trainers import Epochs, fitted, trained
from graphbuilder.network.plan import Plan
from graphbuilder.training.xla import xla_natures

HEADING = (
    "| case | weights | steps | ms | default `fit` | tuned `fit` | on JAX | throughput "
    "| run of one epoch | shortest run with XLA |\n|---|" + "--:|" * 9
)
STEPS_PER_EXECUTION = (1, 32, 1024)


def compare(
    plan: Plan, peers: dict[str, ProcessPoolExecutor], rounds: int, throughput: float
) -> str:
    """A row of the table."""
    steps = ceil(plan.dataset.training.sum() / plan.project.training.batch_size)
    trainers = {
        "ours": trained(plan),
        "default": fitted(plan, peers["tensorflow"], "default"),
        **{backend: _tuned(plan, steps, backend, peer) for backend, peer in peers.items()},
    }
    for epochs in trainers.values():
        next(epochs)
    # The trainers take turns, so that other work on the machine slows them all alike.
    timings = [{name: next(epochs) for name, epochs in trainers.items()} for _ in range(rounds)]
    typical = {name: median(timing[name] for timing in timings) for name in trainers}
    for peer in peers.values():
        peer.submit(fitting.forget).result()

    ours = typical.pop("ours")
    cells = [f"{plan.parameters:,}", f"{steps:,}", f"{1e3 * ours:,.1f}"]
    cells += [f"{seconds / ours:,.1f}×" for seconds in typical.values()]
    cells += [""] * ("jax" not in peers)
    cells += [f"{epoch_operations(plan) / ours / throughput:.1%}"]
    return " | ".join([*cells, compare_runs(plan, peers["tensorflow"])])


def _tuned(plan: Plan, steps: int, backend: str, peer: ProcessPoolExecutor) -> Epochs:
    """The quickest of its settings, by the better of two epochs."""
    candidates = [
        fitted(plan, peer, f"{size} {xla}", steps_per_execution=size, jit_compile=xla)
        for size in {min(size, steps) for size in STEPS_PER_EXECUTION}
        for xla in ([True] if backend == "jax" else [False, True])
        # On the CPU, XLA makes a loop of convolutions take many times longer.
        if not (
            xla and size > 1 and backend != "jax" and xla_natures(plan) & {"convolves", "harms"}
        )
    ]
    return min(candidates, key=lambda epochs: min(next(epochs), next(epochs)))
