"""The model in Keras's own terms, as it is being drawn: its diagram, summary or code."""

from graphbuilder.exchange.code import script
from graphbuilder.network.diagram import diagram, summary
from graphbuilder.network.survey import Survey
from graphbuilder.network.verdict import View
from graphbuilder.network.weightless import weightless
from graphbuilder.project.schema import Project


def portray(project: Project, view: View, data_file: str = "") -> str | None:
    """None while the graph has no output that can be built."""

    def work() -> str | None:
        survey = Survey(project)
        if view == "Code":
            return script(survey, data_file)
        model = survey.model()
        return model and (diagram if view == "Diagram" else summary)(model)

    return weightless(work)
