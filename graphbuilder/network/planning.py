"""From a project to a plan, or to the list of problems that stand in the way."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import pandas as pd

from graphbuilder.data.dataset import Dataset, file_version
from graphbuilder.data.derived import lineage
from graphbuilder.errors import GraphbuilderError
from graphbuilder.network.calls import Arguments
from graphbuilder.network.encodings import Raw
from graphbuilder.network.plan import Fitted, Plan, build_network
from graphbuilder.network.sources import find_sources
from graphbuilder.network.survey import Survey
from graphbuilder.network.synthetic import pointed_at, synthesize
from graphbuilder.network.verdict import ProblemsError
from graphbuilder.network.weightless import weightless
from graphbuilder.network.wiring import Wiring
from graphbuilder.project.edits import unplaced
from graphbuilder.project.schema import Project

PASS_VALUES = 2**24
PASS_MULTIPLICATIONS = 2**34
UNCHECKED = {"epochs", "learning_rate", "schedule", "weight_decay", "seed", "patience", "monitor"}
"""The training settings that neither the checks nor the encodings read."""


def make_plan(project: Project, data: pd.DataFrame | Dataset | None = None) -> Plan:
    """`data` stands in for the project's file. A Dataset is that of another of its plans."""
    if data is not None:
        return _planned(project, data)
    essence = unplaced(project).model_dump_json(exclude={"training": UNCHECKED})
    versions = tuple(file_version(Path(stored.file)) for stored in project.files.values())
    return replace(_latest(essence, versions), project=project)


@lru_cache(maxsize=1)
def _latest(essence: str, versions: object) -> Plan:
    return _planned(Project.model_validate_json(essence), None)


def _planned(project: Project, data: pd.DataFrame | Dataset | None) -> Plan:
    survey = _passed(project, data if project.data else None)
    graph = survey.graph
    arguments = {name: survey.arguments[name] for name in graph.order if name in graph.live}
    if (dataset := survey.dataset) is None:
        dataset = data if isinstance(data, Dataset) else synthesize(project, arguments)
        survey = _passed(pointed_at(project, dataset), dataset)
    else:
        arguments = _with_open_sizes(survey, arguments)
    encodings = {name: e for name, e in sorted(survey.encodings.items()) if name in graph.live}
    inputs = [survey.graph.nodes[name] for name in encodings]
    read = lineage((column for node in inputs for column in node.columns), dataset.derived)
    fitted = Fitted(
        sources=find_sources(survey.graph, dataset, encodings, arguments),
        derived=tuple(column for column in dataset.derived if column.name in read),
        encodings=encodings,
        targets=survey.scaled_targets(),
        rows_at_once=_rows_at_once(survey.wiring),
    )
    parameters = survey.wiring.weights().total()
    return Plan(project, dataset, fitted, arguments, parameters, survey.starts)


def _passed(project: Project, data: pd.DataFrame | Dataset | None) -> Survey:
    survey = weightless(lambda: Survey(project, data))
    if problems := survey.problems():
        raise ProblemsError(problems)
    return survey


def _with_open_sizes(survey: Survey, arguments: dict[str, Arguments]) -> dict[str, Arguments]:
    """An array's size stays open where its Input says so, if the graph can do without it."""
    opened, copied = dict(arguments), {head.reconstructs for head in survey.heads.values()}
    for name in survey.encodings.keys() & arguments.keys() - copied:
        stated, encoding = survey.graph.nodes[name].params.get("shape"), survey.encodings[name]
        is_array = isinstance(encoding, Raw) and encoding.is_array
        if is_array and isinstance(stated, list) and len(stated) == len(encoding.shape):
            shape = tuple(
                size and found for size, found in zip(stated, encoding.shape, strict=True)
            )
            opened[name] = arguments[name] | {"shape": shape}
    try:
        if opened != arguments:
            weightless(lambda: build_network(survey.graph, opened, seed=0))
    except GraphbuilderError:
        return arguments
    return opened


def _rows_at_once(wiring: Wiring) -> int:
    values, weights = wiring.values_per_row().total(), wiring.weights().total()
    return max(1, min(PASS_VALUES // values, PASS_MULTIPLICATIONS // weights))
