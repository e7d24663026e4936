"""A run's figures on any labelled rows."""

import numpy as np

from graphbuilder.data.derived import derived_column, lineage
from graphbuilder.data.reading import Source, read_table
from graphbuilder.data.table import Table
from graphbuilder.errors import GraphbuilderError, listed
from graphbuilder.judging.evaluation import Evaluation
from graphbuilder.network.heads import AnyTarget, ClassArray, Numbers
from graphbuilder.project.schema import Choices, Derived
from graphbuilder.training.finishing import baselines_of
from graphbuilder.training.predictor import check_columns, predictor_of
from graphbuilder.training.run import Run
from graphbuilder.training.surprises import surprises


def evaluate_rows(
    run: Run, source: Source, choices: Choices
) -> tuple[dict[str, Evaluation], list[str]]:
    """The figures of each head whose target the rows have, and what was noticed."""
    predictor, project = predictor_of(run), run.project
    table, targets = read_table(source, choices, like=predictor.reading), predictor.fitted.targets
    check_columns(table, predictor.fitted)
    notes = [*table.notes, *surprises(table, predictor.fitted)]
    derived = project.data.derived if project.data else ()
    table = _with_derived(table, derived, {c for t in targets.values() for c in t.columns})

    heads, lacking = [], []
    for head in sorted(project.heads, key=lambda head: head.node):
        target = targets[head.node]
        absent = [c for c in target.columns if c not in table.columns or table[c].missing.all()]
        if absent:
            lacking += absent
            notes.append(f"`{head.node}` is left out, as the rows have no {listed(absent, 'or')}.")
        else:
            _check_target(target, table)
            heads.append(head)
    if not heads:
        raise GraphbuilderError(
            f"The rows have no {listed(lacking, 'or')}, so there is nothing to score them by. "
            "`predict` needs no targets."
        )
    baselines = baselines_of(run, list(targets))
    return predictor.examiner.evaluate(table, np.arange(table.rows), heads, baselines), notes


def _with_derived(table: Table, derived: tuple[Derived, ...], wanted: set[str]) -> Table:
    needed = lineage(wanted, derived)
    for column in derived:
        if column.name in needed and set(column.columns) <= table.columns.keys():
            table = table.with_column(derived_column(table, column))
    return table


def _check_target(target: AnyTarget, table: Table) -> None:
    for column in map(table.__getitem__, target.columns):
        if isinstance(target, Numbers | ClassArray):
            shape = target.shape[:-1] if isinstance(target, ClassArray) else target.shape
            size = np.prod(shape) // len(target.columns)
            if column.kind in ("category", "text") or column.values[0].size != size:
                raise GraphbuilderError(f"`{column.name}` does not hold what it held in training.")
        if isinstance(target, ClassArray) and np.nanmax(column.values) >= target.shape[-1]:
            raise GraphbuilderError(f"`{column.name}` has classes that training never saw.")
