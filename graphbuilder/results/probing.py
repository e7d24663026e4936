"""Looking inside a trained model, for a few of its rows."""

from functools import lru_cache

import keras
import numpy as np

from graphbuilder.data.split import TEST
from graphbuilder.data.table import Array
from graphbuilder.errors import GraphbuilderError, counted, suggestion
from graphbuilder.network.feed import source_tensors
from graphbuilder.network.heads import Reconstruction
from graphbuilder.network.plan import Plan
from graphbuilder.network.pretrained import set_weights
from graphbuilder.results.learned import Copy
from graphbuilder.training.keeping import plan_of
from graphbuilder.training.predictor import predictor_of
from graphbuilder.training.run import Run

COPIES = 8


def values_at(run: Run, row: int, node: str) -> Array:
    """What a node gives for a row of the table, counted from 1."""
    run.require_finished()
    plan, probe = _probe(run, run.weights_file.stat().st_mtime_ns)
    if node not in plan.arguments:
        raise GraphbuilderError(
            f"The model has no node `{node}`. {suggestion(node, plan.arguments)}"
        )
    if not 1 <= row <= (rows := plan.dataset.table.rows):
        raise GraphbuilderError(
            f"There is no row {row:,}, as the table has {counted(rows, 'row')}."
        )
    columns = source_tensors(plan.fitted.sources, plan.dataset.table, slice(row - 1, row))
    return np.asarray(probe(plan.fitted.encoded(columns), training=False)[node][0])


# A page asks about the same run again for each row and node.
@lru_cache(maxsize=1)
def _probe(run: Run, version: int) -> tuple[Plan, keras.Model]:
    plan = plan_of(run)
    network = plan.build()
    with run.reading_files(), np.load(run.weights_file) as stored:
        for layer in filter(lambda layer: layer.weights, network.layers):
            set_weights(layer, [stored[f"{layer.name}/{n}"] for n in range(len(layer.weights))])
    return plan, plan.probe(network, plan.arguments)


def copies(run: Run, head: str) -> list[Copy]:
    """Some test rows as they come, then as many of those that were copied worst."""
    predictor = predictor_of(run)
    target, examiner = predictor.fitted.targets[head], predictor.examiner
    if not isinstance(target, Reconstruction):
        raise GraphbuilderError(f"`{head}` reconstructs nothing.")
    worst = [mistake.row - 1 for mistake in run.findings.test[head].mistakes[:COPIES]]
    rows = np.array([*np.flatnonzero(run.parts == TEST)[:COPIES], *worst], int)
    columns = source_tensors(predictor.fitted.sources, run.table(rows))
    originals = np.asarray(predictor.fitted.encoded(columns)[target.input], "float32")
    made = examiner.answers(columns)[head].reshape(originals.shape)
    return [Copy(int(row) + 1, *pair) for row, *pair in zip(rows, originals, made, strict=True)]
