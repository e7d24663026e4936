"""Whether XLA saves a run more time than it takes to compile. `docs/speed.md` has the figures."""

from math import prod, sqrt

import keras

from graphbuilder.network.flow import layer_type
from graphbuilder.network.plan import Plan
from graphbuilder.project.graph import Graph
from graphbuilder.training.gpu import gpu_name

XLA_STEPS = 3000
"""From about this many steps of a small network on, it does."""
XLA_WEIGHTS = 50_000
"""With so many weights, it saves twice as much on a step."""
RECURRENT_STEPS, CONVOLVING_STEPS = 400, 1000
CONVOLVING_OPERATIONS = 40e6
"""In a step. With more, oneDNN's convolutions gain more than XLA's fusing does."""
PATIENCES = 4
"""A run with patience is expected to last at most so many times that."""


def xla_natures(plan: Plan) -> set[str]:
    graph = Graph(plan.project)
    return {layer.xla for name in graph.live if (layer := layer_type(graph, name))}


def xla_pays(plan: Plan, network: keras.Model) -> bool:
    """`network` must be compiled."""
    natures, training, steps = xla_natures(plan), plan.project.training, float(plan.steps)
    if training.patience is not None:
        steps *= min(1, PATIENCES * (training.patience + 1) / training.epochs)
    if gpu_name():
        # Keras has found out whether XLA can take each layer there.
        return network.jit_compile and steps >= XLA_STEPS
    if "harms" in natures or natures >= {"convolves", "compiles slowly"}:
        return False
    if "convolves" in natures:
        return steps >= CONVOLVING_STEPS and (
            training.batch_size * operations(plan, network)[1] <= CONVOLVING_OPERATIONS
        )
    if "compiles slowly" in natures:
        return steps >= RECURRENT_STEPS
    return steps * (1 + sqrt(plan.parameters / XLA_WEIGHTS)) >= XLA_STEPS


def operations(plan: Plan, network: keras.Model) -> tuple[int, int]:
    """The multiplications and additions by layers' kernels: to answer a row, and to learn it."""
    graph = Graph(plan.project)
    shapes = {n: t.shape for n, t in plan.probe(network, plan.arguments).output.items()}
    layers = {name: network.get_layer(graph.owner(name).id) for name in plan.arguments}
    answering = learning = 0
    for name, layer in layers.items():
        kernels = sum(prod(weight.shape) for weight in layer.weights if "kernel" in weight.name)
        is_sequence = (kind := layer_type(graph, name)) and kind.family == "Sequence"
        places = shapes[graph.sources[name][0] if is_sequence else name][1:-1]
        answering += (once := 2 * kernels * prod(size or 1 for size in places))
        # Once more for the kernel's gradient, and once for that of its input, if anything needs it.
        learning += once * (2 + any(layers[n].weights for n in graph.upstream(graph.sources[name])))
    return answering, learning
