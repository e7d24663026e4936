"""From a project's data and its targets to a first model, and what to tell the user about it."""

from collections.abc import Collection, Sequence

import pandas as pd

from graphbuilder.data.dataset import Dataset, load_dataset
from graphbuilder.data.spoilers import Spoiler, idleness
from graphbuilder.data.table import Column, Table
from graphbuilder.drafting.recipe import draw
from graphbuilder.drafting.roles import assign_roles, misfits
from graphbuilder.editing.layout import tidied
from graphbuilder.errors import GraphbuilderError, counted, listed, suggestion
from graphbuilder.network.aiming import may_be_ratings, stratifier, suited_loss
from graphbuilder.network.losses import LOSSES, Loss
from graphbuilder.project.schema import Data, Project, Split

MOST_CLASSES = 1000
NUMBERS = LOSSES["mean_absolute_error"]


def warnings_for(data: Data, targets: Sequence[str]) -> dict[str, Spoiler]:
    """The columns that the starter would leave out, and those that it only warns of."""
    return misfits(load_dataset(data), targets, data.split.group if data.split else None)


def unread(project: Project, table: Table) -> dict[str, bool]:
    """For each column but the targets, whether the graph leaves it out. Empty with no graph."""
    aimed = {name for head in project.heads for name in head.target}
    read = {name for node in project.nodes for name in node.columns}
    return {
        name: name not in read for name in table.columns if read and aimed and name not in aimed
    }


def with_starter(
    project: Project,
    targets: Sequence[str],
    ignored: Collection[str] = (),
    kept: Collection[str] = (),
    frame: pd.DataFrame | None = None,
) -> Project:
    """The project with a new graph. Its description says what was left out, and why.

    `kept` columns are read even if they look as if they would spoil the model.
    """
    data, notes = _with_stray_cells_missing(project.data or Data(), frame, {*ignored, *targets})
    dataset = _sound(data, frame)
    if unknown := [name for name in (*ignored, *kept) if name not in dataset.table.columns]:
        advice = suggestion(unknown[0], dataset.table.columns)
        raise GraphbuilderError(f"The data has no column `{unknown[0]}`. {advice}")
    if not targets:
        raise GraphbuilderError("Choose at least one column to predict.")
    losses = {(column := dataset.table[name]): _loss(column, data) for name in targets}
    if data.split is None:
        data = data.changed(split=_split(dataset.table.rows, losses))
        dataset = _sound(data, frame)
    warned = misfits(dataset, targets, data.split.group if data.split else None)
    warned = {name: spoiler for name, spoiler in warned.items() if name not in {*ignored, *kept}}
    unfit = {name for name, spoiler in warned.items() if spoiler.is_certain}
    notes += [f"Left out {listed(ignored)}, as asked."] if ignored else []
    notes += _told(warned.values())
    notes += [
        f"`{column.name}` is empty in {counted(gaps, 'row')}, which its head skips."
        for column in losses
        if (gaps := int(column.missing.sum()))
    ]
    notes += [
        c.doubt.sentence for c in dataset.table.columns.values() if c.doubt and c.name in unfit
    ]
    if not (names := [n for n in dataset.table.columns if n not in {*targets, *ignored, *unfit}]):
        raise GraphbuilderError(" ".join(["No column is left to predict from.", *notes]))
    roles = assign_roles(dataset, names, losses)
    if len(roles["ids"]) >= max(2, len(names) / 4):
        losses = {c: NUMBERS if may_be_ratings(c) else loss for c, loss in losses.items()}
    nodes, heads, training = draw(roles, losses, int(dataset.training.sum()))
    aims = (
        f"`{c.name}` as {'a class' if loss.classes else 'a number'}" for c, loss in losses.items()
    )
    told = [f"A first model that predicts {', and '.join(aims)}.", *notes, *roles.notes]
    told += ["Its towers each learn alone, and their mean answers."] if heads[0].towers else []
    changes = {"nodes": nodes, "heads": heads, "training": training, "weights": None}
    return tidied(project.changed(data=data, description=" ".join(told), **changes))


def _with_stray_cells_missing(
    data: Data, frame: pd.DataFrame | None, spared: Collection[str]
) -> tuple[Data, list[str]]:
    """A few words among numbers need not cost the whole column."""
    table = load_dataset(data, frame).table
    stray = {
        column.name: column.kind
        for column in table.columns.values()
        if column.has_stray_cells and column.name not in spared
    }
    if not stray:
        return data, []
    data = data.reading_as(stray)
    return data, [note for note in load_dataset(data, frame).table.notes if note not in table.notes]


def _sound(data: Data, frame: pd.DataFrame | None) -> Dataset:
    if (dataset := load_dataset(data, frame)).faults:
        raise GraphbuilderError(dataset.faults[0])
    return dataset


def _loss(column: Column, data: Data) -> Loss:
    idle = None if column.kind == "array" else idleness(column)
    if idle and not (column.is_numeric and column.distinct > 1):
        raise GraphbuilderError(f"`{column.name}` {idle.reason}, so it cannot be learned.")
    if column.distinct == 1:
        raise GraphbuilderError(
            f"`{column.name}` has only one value beside its empty cells, which count as unknown. "
            "If empty means no, fill those cells."
        )
    loss = suited_loss(column)
    if (column.kind == "text" and column.distinct > len(column.values) / 2) or (
        loss.classes and column.kind != "array" and column.distinct > MOST_CLASSES
    ):
        raise GraphbuilderError(
            f"`{column.name}` has {column.distinct:,} different values, which are neither numbers "
            "nor a few classes. Choose another target, or correct its kind."
        )
    is_amount = data.kinds.get(column.name) == "number" and column.distinct > 2
    return NUMBERS if is_amount or not loss.classes else loss


def _split(rows: int, losses: dict[Column, Loss]) -> Split:
    """As few rows are held back as can still choose an epoch and give a score."""
    validation = 0.15 if rows < 1500 else round(min(max(2000 / rows, 0.05), 0.1), 2)
    test = round(min(max(200 / rows, 0.05), 0.15), 2)
    return Split(validation=validation, test=test, stratify=stratifier(losses.items()))


def _told(warned: Collection[Spoiler]) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for spoiler in warned:
        if spoiler.is_certain:
            by_reason.setdefault(spoiler.reason, []).append(spoiler.column)
    left_out = [
        f"Left out {listed(names)}: {'each' if names[1:] else 'it'} {reason}."
        for reason, names in by_reason.items()
    ]
    return left_out + [str(spoiler) for spoiler in warned if not spoiler.is_certain]
