"""Training on a GPU. TensorFlow places the work there by itself, if it sees one."""

from functools import cache

import keras
import tensorflow as tf

from graphbuilder.network.flow import layer_type
from graphbuilder.network.layers import MASKING
from graphbuilder.network.plan import Plan
from graphbuilder.network.words import Words
from graphbuilder.project.graph import Graph


@cache
def gpu_name() -> str | None:
    if not (gpus := tf.config.get_visible_devices("GPU")):
        return None
    return tf.config.experimental.get_device_details(gpus[0]).get("device_name", gpus[0].name)


def suit_cudnn(plan: Plan, network: keras.Model) -> None:
    """cuDNN refuses padding anywhere but at a row's end, which only the `text` encoding assures."""
    graph = Graph(plan.project)
    for name in graph.live:
        if layer_type(graph, name) is MASKING or graph.owner(name).params.get("mask_zero"):
            sources = graph.sources[name]
            if not all(isinstance(plan.fitted.encodings.get(s), Words) for s in sources):
                for reader in graph.downstream([name]) & graph.live:
                    _without_cudnn(network.get_layer(graph.owner(reader).id))


def _without_cudnn(layer: keras.Layer) -> None:
    is_double = isinstance(layer, keras.layers.Bidirectional)
    for part in (layer.forward_layer, layer.backward_layer) if is_double else (layer,):
        if hasattr(part, "use_cudnn"):
            part.use_cudnn = False
