"""One case, timed side by side."""

from math import ceil, inf
from statistics import median

from benchmarks.trainers import Epochs, fitting, looping
from graphbuilder.network.plan import Plan
from graphbuilder.training.loop import xla_natures, xla_pays

DEFAULT, PLAIN, XLA = "default fit", "loop", "loop with XLA"
STEPS_PER_EXECUTION = (32, 1024)


def compare(plan: Plan, rounds: int) -> str:
    settings, rows = plan.project.training, int(plan.dataset.training.sum())
    steps = ceil(rows / settings.batch_size)
    # On the CPU, XLA makes an epoch of convolutions take many times longer.
    compilings = (False,) if "harms" in xla_natures(plan) else (False, True)
    loops = {XLA if xla else PLAIN: looping(plan, xla) for xla in compilings}
    trainers = {DEFAULT: fitting(plan), **loops, **_tuned(plan, steps, compilings)}

    warming = {name: next(epochs) for name, epochs in trainers.items()}
    # Seeding one model empties TensorFlow's caches for the others, so they warm up once more.
    for epochs in trainers.values():
        next(epochs)
    # The trainers take turns, so that other work on the machine slows them all alike.
    timings = [{name: next(epochs) for name, epochs in trainers.items()} for _ in range(rounds)]
    seconds = {name: [timing[name] for timing in timings] for name in trainers}
    typical = {name: median(values) for name, values in seconds.items()}
    tuned = min((name for name in trainers if name.startswith("tuned")), key=typical.__getitem__)

    lines = [
        f"{plan.project.name}: {plan.parameters:,} weights, {rows:,} training rows, "
        f"{steps:,} steps per epoch",
        f"{'':<38}{'ms per epoch':>12}{'range':>20}{'speed-up':>10}",
    ]
    for name in (DEFAULT, tuned, *loops):
        spread = f"{1e3 * min(seconds[name]):,.1f} to {1e3 * max(seconds[name]):,.1f}"
        ratio = typical[DEFAULT] / typical[name]
        lines.append(f"{name:<38}{1e3 * typical[name]:>12,.1f}{spread:>20}{ratio:>9,.1f}×")
    if XLA not in loops:
        return "\n".join(lines)
    compiling = (warming[XLA] - typical[XLA]) - (warming[PLAIN] - typical[PLAIN])
    saved = (typical[PLAIN] - typical[XLA]) / steps
    even = compiling / saved if saved > 0 else inf
    lines.append(
        f"XLA compiles in {compiling:.2f} s, and pays from {even:,.0f} steps. This project plans "
        f"{steps * settings.epochs:,}, and trains {'with' if xla_pays(plan) else 'without'} it."
    )
    return "\n".join(lines)


def _tuned(plan: Plan, steps: int, compilings: tuple[bool, ...]) -> dict[str, Epochs]:
    return {
        f"tuned fit ({size:,} steps per call{', XLA' if xla else ''})": fitting(
            plan, whole_validation=True, steps_per_execution=size, jit_compile=xla
        )
        for size in {min(size, steps) for size in STEPS_PER_EXECUTION}
        for xla in compilings
    }
