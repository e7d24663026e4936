"""How much each column matters to each head: by how much worse it does with that one shuffled."""

from dataclasses import replace

import numpy as np
import tensorflow as tf
from sklearn.base import BaseEstimator
from sklearn.inspection import permutation_importance

from graphbuilder.data.split import VALIDATION
from graphbuilder.data.table import Array
from graphbuilder.errors import GraphbuilderError
from graphbuilder.judging.examiner import Examiner, sampled
from graphbuilder.network.feed import source_tensors
from graphbuilder.results.learned import Importance
from graphbuilder.training.predictor import predictor_of
from graphbuilder.training.run import Run

ROWS, REPEATS, MOST_PASSES = 2000, 5, 500


class _Model(BaseEstimator):
    """Scikit-learn wants an estimator, though the scoring never asks it anything."""

    def fit(self) -> None:
        raise NotImplementedError


def importances(run: Run) -> list[Importance]:
    """On validation rows. The columns that are derived from a shuffled one follow it."""
    predictor = predictor_of(run)
    fitted, sources = predictor.fitted, predictor.fitted.sources
    if len(sources) > MOST_PASSES:
        raise GraphbuilderError(
            f"The model reads {len(sources):,} columns, and at most {MOST_PASSES} can be shuffled."
        )
    rows = sampled(np.flatnonzero(run.parts == VALIDATION), min(ROWS, 4 * fitted.rows_at_once))
    table, every = run.table(rows), np.arange(len(rows))
    columns = source_tensors(sources, table)
    examiner = Examiner(tf.function(predictor.examiner.model, autograph=False), fitted)
    truths = {
        head: examiner.against_truth(head, table, every, columns, given)
        for head, given in examiner.answers(columns).items()
    }

    def scores(_: object, orders: Array, __: object) -> dict[str, float]:
        """Each column of `orders` says from which row a source column takes its cells."""
        shuffled = {s.key: tf.gather(columns[s.key], orders[:, n]) for n, s in enumerate(sources)}
        given = examiner.answers(shuffled)
        return {
            head: -replace(answers, given=given[head][labelled]).errors.mean()
            for head, (answers, labelled) in truths.items()
            if labelled.any()
        }

    orders, repeats = (
        np.tile(every[:, None], len(sources)),
        min(REPEATS, MOST_PASSES // len(sources)),
    )
    found = permutation_importance(
        _Model(), orders, every, scoring=scores, n_repeats=repeats, random_state=0
    )
    return [
        Importance(head, source.column, float(loss), float(spread))
        for head, result in found.items()
        for source, loss, spread in zip(
            sources, result.importances_mean, result.importances_std, strict=True
        )
    ]
