"""From a project to a plan, or to the list of problems that stand in the way."""

import pandas as pd

from graphbuilder.data.dataset import Dataset
from graphbuilder.data.derived import lineage
from graphbuilder.network.plan import Fitted, Plan
from graphbuilder.network.scaling import scale_targets
from graphbuilder.network.sources import find_sources
from graphbuilder.network.survey import Survey
from graphbuilder.network.synthetic import synthesize
from graphbuilder.network.verdict import ProblemsError
from graphbuilder.network.weightless import weightless
from graphbuilder.network.wiring import Wiring
from graphbuilder.project.schema import Project

PASS_VALUES = 2**24
PASS_MULTIPLICATIONS = 2**34


def make_plan(project: Project, frame: pd.DataFrame | None = None) -> Plan:
    survey = _passed(project, frame)
    graph = survey.graph
    arguments = {name: survey.arguments[name] for name in graph.order if name in graph.live}
    if (dataset := survey.dataset) is None:
        pointed, dataset = synthesize(project, arguments)
        survey = _passed(pointed, dataset)
    encodings = {name: e for name, e in sorted(survey.encodings.items()) if name in graph.live}
    inputs = [survey.graph.nodes[name] for name in encodings]
    read = lineage((column for node in inputs for column in node.columns), dataset.derived)
    targets = dict(sorted(survey.targets.items()))
    fitted = Fitted(
        sources=find_sources(survey.graph, dataset, encodings, arguments),
        derived=tuple(column for column in dataset.derived if column.name in read),
        encodings=encodings,
        targets=scale_targets(graph, survey.heads, targets, dataset),
        rows_at_once=_rows_at_once(survey.wiring),
    )
    parameters = survey.wiring.weights().total()
    return Plan(project, dataset, fitted, arguments, parameters, survey.starts)


def _passed(project: Project, data: pd.DataFrame | Dataset | None) -> Survey:
    survey = weightless(lambda: Survey(project, data))
    if problems := survey.problems():
        raise ProblemsError(problems)
    return survey


def _rows_at_once(wiring: Wiring) -> int:
    values, weights = wiring.values_per_row().total(), wiring.weights().total()
    return max(1, min(PASS_VALUES // values, PASS_MULTIPLICATIONS // weights))
