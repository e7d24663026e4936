"""One row in a form: a test row to start from, the cells that were typed over it, the answers."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from graphbuilder.data.doubts import DoubtError
from graphbuilder.data.images import is_picture, read_images
from graphbuilder.data.reading import read_table
from graphbuilder.data.split import TEST
from graphbuilder.data.storage import stored_rows
from graphbuilder.data.table import Array, ColumnReading, date_name, first_spellings, number_name
from graphbuilder.errors import GraphbuilderError, rounded
from graphbuilder.exchange.snippet import snippet, snippet_arrays
from graphbuilder.network.feed import Source
from graphbuilder.network.heads import AnyTarget, Classes, Reconstruction
from graphbuilder.training.answers import Answer, Question, Trial, Upload
from graphbuilder.training.prediction import head_columns
from graphbuilder.training.predictor import Predictor, predictor_of
from graphbuilder.training.run import Run
from graphbuilder.training.surprises import surprises

EXAMPLES = 200
MOST_CHOICES = 2000
SHOWN_CLASSES = 5
SHOWN_VALUES = 8


def try_row(run: Run, example: int, typed: Mapping[str, str | Upload]) -> Trial:
    """Cells are typed as the training file has them. For an image, a file takes their place."""
    predictor = predictor_of(run)
    readings, sources = predictor.reading.columns, predictor.fitted.sources
    examples = _examples(run, predictor)
    stored = examples[example % len(examples)]
    row = {name: _cell(value, readings.get(name)) for name, value in stored.items()}
    truths = (
        {} if typed else {n: f"{v:,.10g}" if isinstance(v, float) else v for n, v in stored.items()}
    )
    place = {name: at for at, name in enumerate(row)}
    in_order = sorted(sources, key=lambda source: place[source.column])

    def questions() -> list[Question]:
        return [_question(s, row[s.column], readings.get(s.column)) for s in in_order]

    try:
        for name, cell in typed.items():
            row[name] = cell if isinstance(cell, str) else _image(cell, readings[name])
        frame = pd.DataFrame({source.column: [row[source.column]] for source in sources})
        table = replace(read_table(frame, like=predictor.reading), reading=predictor.reading)
        outputs = predictor.outputs(table)
    except GraphbuilderError as error:
        return Trial(questions(), [], [], "", None, _refusal(error))
    targets = predictor.fitted.targets.items()
    return Trial(
        questions(),
        [a for head, target in targets for a in _answers(head, target, outputs, truths)],
        list(surprises(table, predictor.fitted)),
        snippet(tuple(in_order), table),
        snippet_arrays(tuple(in_order), table),
    )


def _refusal(error: GraphbuilderError) -> str:
    if isinstance(error, DoubtError) and len(error.doubt.answers) > 1:
        return (
            f"`{error.doubt.column}` can be read in two ways. Type a date with its year first, as "
            "in 2025-12-31, and a number with no mark between its thousands."
        )
    return str(error)


@lru_cache(maxsize=1)
def _examples(run: Run, predictor: Predictor) -> list[dict[str, Any]]:
    try:
        rows = np.flatnonzero(np.load(run.split_file) == TEST)
        return stored_rows(run.table_file, np.random.default_rng(0).permutation(rows)[:EXAMPLES])
    except OSError, ValueError:
        raise GraphbuilderError(
            "The run no longer holds its rows, so the form has none to start from."
        ) from None


def _cell(value: Any, reading: ColumnReading | None) -> str | Array:
    if value is None or isinstance(value, str | np.ndarray):
        return "" if value is None else value
    if reading and reading.kind == "date":
        return date_name(value)
    text = number_name(value) + ("%" if reading and reading.in_percent else "")
    return text.replace(".", ",") if reading and reading.format == "decimal comma" else text


def _image(upload: Upload, reading: ColumnReading) -> Array:
    try:
        return read_images([upload[0]], lambda _: upload[1], reading.shape)[0][0]
    except GraphbuilderError as error:
        raise GraphbuilderError(f"Cannot use it: {error}") from None


def _question(source: Source, cell: str | Array, reading: ColumnReading | None) -> Question:
    if not isinstance(cell, str):
        return Question(
            source.column,
            "array",
            f"{'×'.join(map(str, cell.shape))} values",
            image=cell if is_picture(cell) else None,
            takes_image=bool(reading and reading.shape),
        )
    kind = reading.kind if reading else "number"
    usual = [spelling for name, spelling in first_spellings(source.spellings).items() if name]
    choices = sorted(usual) if kind == "category" and len(usual) <= MOST_CHOICES else ()
    return Question(source.column, kind, cell, tuple(choices))


def _answers(
    head: str, target: AnyTarget, outputs: dict[str, Array], truths: Mapping[str, Any]
) -> Iterator[Answer]:
    columns = head_columns(head, target, outputs)
    if isinstance(target, Reconstruction):
        yield Answer(
            head, f"error of its copy of {target.input}", rounded(columns[f"error_{head}"][0])
        )
        return
    predicted = [values[0] for name, values in columns.items() if name.startswith("predicted_")]
    written = [value if isinstance(value, str) else rounded(value, 4) for value in predicted]
    if len(written) != len(target.columns):
        more = ["…"] if written[SHOWN_VALUES:] else []
        yield Answer(head, target.columns[0], ", ".join(written[:SHOWN_VALUES] + more))
        return
    chances: list[tuple[str, float]] = []
    if isinstance(target, Classes):
        each = zip(target.classes, outputs[f"probabilities_{head}"][0].tolist(), strict=True)
        chances = sorted(each, key=lambda pair: -pair[1])[:SHOWN_CLASSES]
    for column, value in zip(target.columns, written, strict=True):
        truth = truths.get(column)
        yield Answer(head, column, value, tuple(chances), truth if isinstance(truth, str) else "")
