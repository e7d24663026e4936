"""New rows with each head's prediction beside them."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd

from graphbuilder.data.reading import DETECTED, Source, read_table
from graphbuilder.data.table import Array
from graphbuilder.errors import GraphbuilderError
from graphbuilder.network.heads import AnyTarget, Classes, Labels, Reconstruction
from graphbuilder.project.edits import free_name
from graphbuilder.project.files import writing
from graphbuilder.project.schema import Choices
from graphbuilder.training.predictor import predictor_of
from graphbuilder.training.run import Run
from graphbuilder.training.surprises import surprises

MOST_CLASS_COLUMNS = 20
PLAIN_NUMBER = r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?"
OTHER_FORMATS = (".xlsx", ".xls", ".ods", ".parquet", ".json", ".jsonl", ".npz", ".zip", ".gz")


def predict_rows(run: Run, source: Source, choices: Choices = DETECTED) -> pd.DataFrame:
    """The rows' own columns, then each head's prediction. `attrs` says what was noticed."""
    predictor = predictor_of(run)
    table = read_table(source, choices, like=predictor.reading)
    outputs = predictor.outputs(table)
    predictions = pd.DataFrame(
        {
            name: values
            for head, target in predictor.fitted.targets.items()
            for name, values in head_columns(head, target, outputs).items()
        }
    )
    if isinstance(source, pd.DataFrame):
        own, predictions.index = source, source.index
        for name, target in _class_columns(predictor.fitted.targets):
            predictions[name] = _like_the_target(predictions[name], target, source)
    else:
        own = pd.DataFrame(
            {name: c.cells for name, c in table.columns.items() if c.kind != "array"},
            index=predictions.index,
        )
    own = own.rename(columns={name: free_name(f"earlier_{name}", own) for name in predictions})
    rows = pd.concat([own, predictions], axis=1)
    rows.attrs = {
        "added": list(predictions.columns),
        "legend": [
            f"`probability_{head}` is the chance of `{target.classes[target.positive]}`."
            for head, target in predictor.fitted.targets.items()
            if isinstance(target, Classes) and target.positive is not None
        ],
        "separator": table.separator,
        "notes": list(table.notes),
        "surprises": list(surprises(table, predictor.fitted)),
        "sheet": table.sheet,
        "sheets": table.sheets,
    }
    return rows


def _class_columns(targets: Mapping[str, AnyTarget]) -> Iterator[tuple[str, Classes]]:
    for head, target in targets.items():
        if isinstance(target, Classes):
            yield f"predicted_{head}", target
        elif isinstance(target, Labels):
            yield from ((f"predicted_{head}_{label.columns[0]}", label) for label in target.labels)


def _like_the_target(names: pd.Series, target: Classes, frame: pd.DataFrame) -> pd.Series:
    """Classes that are all numbers or all flags become such, so that they equal a frame's own."""
    own = frame.get(target.columns[0])
    if own is not None and pd.api.types.is_string_dtype(own.dropna()):
        return names
    if {name.lower() for name in target.classes} == {"true", "false"}:
        return names.map({name: name.lower() == "true" for name in target.classes})
    if all(re.fullmatch(PLAIN_NUMBER, name) for name in target.classes):
        return names.map(pd.to_numeric(pd.Series(target.classes, target.classes)))
    return names


def require_replaceable(path: Path) -> None:
    """Earlier predictions may be written over. Any other file may be someone's only copy."""
    if path.suffix.lower() in OTHER_FORMATS:
        raise GraphbuilderError(f"Predictions are written as CSV, so end `{path}` in `.csv`.")
    with writing(path):
        if path.is_file() and path.stat().st_size:
            with path.open("rb") as file:
                if not re.search(rb'(^|,)"?(predicted|error)_', file.readline(2**20)):
                    raise GraphbuilderError(
                        f"`{path}` exists, and does not hold earlier predictions. Name a new file."
                    )


def head_columns(head: str, target: AnyTarget, outputs: dict[str, Array]) -> dict[str, Array]:
    if isinstance(target, Reconstruction):
        return {f"error_{head}": outputs[f"error_{head}"]}
    predicted = outputs[f"predicted_{head}"]
    columns = _spread(f"predicted_{head}", predicted, target.columns)
    if isinstance(target, Labels):
        return columns | _spread(
            f"probability_{head}", outputs[f"probabilities_{head}"], target.columns
        )
    if isinstance(target, Classes):
        chances = outputs[f"probabilities_{head}"]
        positive = target.positive
        columns[f"probability_{head}"] = (
            chances.max(1) if positive is None else chances[:, positive]
        )
        if 2 < len(target.classes) <= MOST_CLASS_COLUMNS:
            columns |= _spread(f"probability_{head}", chances, target.classes)
    return columns


def _spread(name: str, values: Array, labels: tuple[str, ...]) -> dict[str, Array]:
    """A column for each of a row's values. An array's values are numbered."""
    if values.ndim == 1:
        return {name: values}
    flat = values.reshape(len(values), -1).T
    endings = labels if len(labels) == len(flat) else range(1, len(flat) + 1)
    return {f"{name}_{ending}": column for ending, column in zip(endings, flat, strict=True)}
