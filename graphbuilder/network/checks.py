"""Checking a project: every fault at once, each on its node, without allocating a weight."""

import pandas as pd

from graphbuilder.network.survey import Survey
from graphbuilder.network.verdict import NodeFacts, Verdict
from graphbuilder.network.weightless import weightless
from graphbuilder.project.schema import Project


def check_project(project: Project, frame: pd.DataFrame | None = None) -> Verdict:
    return weightless(lambda: _verdict(Survey(project, frame)))


def _verdict(survey: Survey) -> Verdict:
    problems, model = survey.problems(), survey.model()
    blamed = {problem.node for problem in problems}
    nodes = {name: _facts(survey, name, name in blamed) for name in survey.graph.nodes}
    return Verdict(problems, model.count_params() if model else None, nodes, survey.starts)


def _facts(survey: Survey, name: str, blamed: bool) -> NodeFacts:
    tensor = survey.wiring.tensors.get(name)
    shape = None if tensor is None else tuple(tensor.shape)
    count = None if tensor is None else survey.wiring.parameters(name)
    faults = tuple(survey.faults.on(name))
    if blamed:
        return NodeFacts("problem", shape, count, faults)
    if name not in survey.graph.live:
        return NodeFacts("unused", shape, count, faults)
    return NodeFacts("waiting" if tensor is None else "ok", shape, count)
