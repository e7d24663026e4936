"""The network as training finds it: with its earlier weights, and its Normalizations measured."""

import keras
import numpy as np

from graphbuilder.data.split import TRAIN
from graphbuilder.network.plan import Plan
from graphbuilder.network.pretrained import load_weights, set_weights
from graphbuilder.training.examples import Examples, examples_of

MEASURED_SLICES = 8
"""A large table's mean and variance come from so many slices of it, drawn at random."""


def starting_network(plan: Plan) -> keras.Model:
    network = plan.build()
    load_weights(plan.project, network, plan.kept)
    for layer in network.layers:
        is_unmeasured = isinstance(layer, keras.layers.Normalization) and layer.weights
        if is_unmeasured and layer.name not in plan.kept:
            _measure(layer, network, examples_of(plan), plan.fitted.rows_at_once)
    return network


def _measure(layer: keras.Layer, network: keras.Model, examples: Examples, size: int) -> None:
    rows = np.random.default_rng(0).permutation(examples.rows(TRAIN))[: MEASURED_SLICES * size]
    # With the network's own outputs too, so that every input is connected to one.
    probe = keras.Model(network.input, (layer.input, network.output))
    slices = (examples.for_fit(rows[start : start + size]) for start in range(0, len(rows), size))
    layer.adapt(
        np.concatenate([probe(data[0], training=False)[0] for data in slices], dtype="float64")
    )
    mean, variance, count = layer.get_weights()
    # Keras would multiply any other value of a constant by ten million.
    set_weights(layer, [mean, np.where(variance > 0, variance, 1), count])
