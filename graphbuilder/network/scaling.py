"""Standardising number targets, as far as that leaves the graph able to express the same."""

import numpy as np

from graphbuilder.data.dataset import Dataset
from graphbuilder.data.table import Array
from graphbuilder.network.flow import can_rescale, has_free_bias, tied_heads
from graphbuilder.network.heads import AnyTarget, Numbers
from graphbuilder.network.losses import find_loss
from graphbuilder.project.graph import Graph
from graphbuilder.project.schema import Head


def scale_targets(
    graph: Graph, heads: dict[str, Head], targets: dict[str, AnyTarget], dataset: Dataset
) -> dict[str, AnyTarget]:
    scaled = dict(targets)
    for group in tied_heads(graph):
        free = {
            name: target
            for name in group
            if isinstance(target := targets[name], Numbers)
            and heads[name].scale
            and find_loss(heads[name].loss).scales
            and can_rescale(graph, name)
        }
        if len(free) < len(group):
            continue
        values = [_training_values(target, dataset) for target in free.values()]
        if len(group) == 1 and has_free_bias(graph, group[0]):
            shift, scale = values[0].mean(axis=0), values[0].std(axis=0)
            scale[values[0].min(axis=0) == values[0].max(axis=0)] = 1
        else:
            # Tied heads keep one scale: if `gap` is `home` minus `away`, it must stay so.
            size = np.sqrt(np.mean([np.mean(np.square(v)) for v in values]))
            shift, scale = np.zeros(1), np.array([size or 1])
        for name, target in free.items():
            scaled[name] = target.changed(shift=shift.tolist(), scale=scale.tolist())
    return scaled


def _training_values(target: Numbers, dataset: Dataset) -> Array:
    rows = dataset.training & target.labelled(dataset.table)
    return target.truth(dataset.table)[rows].reshape(-1, target.shape[-1])
