"""The files that a user takes away."""

from functools import partial
from pathlib import Path

import streamlit as st

from components.services import workers
from graphbuilder.project.files import project_json
from graphbuilder.project.schema import Project
from graphbuilder.project.workspace import portable
from graphbuilder.results.report import report_html
from graphbuilder.training.run import Run
from graphbuilder.workers import SCRIPT_DATA

ICON = ":material/download:"


def run_downloads(run: Run) -> None:
    model, network = run.model_file, run.network_file
    file_download(model.name, model, "Predicts from your raw columns, in plain Keras.", main=True)
    file_download(network.name, network, "The graph as drawn, compiled. It takes encoded inputs.")
    project_download(run.project)
    with st.popover("Report", icon=":material/description:"):
        help = "Adds the rows that it got most wrong, and a dot for each prediction."
        with_rows = st.checkbox("With some of my rows", help=help)
        purpose = "The diagram, settings, curves and scores, in one file that opens offline."
        report = partial(report_html, run, with_rows)
        name = "report.html"
        st.download_button(
            name, report, name, "text/html", help=purpose, on_click="ignore", icon=ICON
        )
    with st.popover("More"):
        for file, purpose in (
            (run.report_file, "The scores, and the classes in the order of their probabilities."),
            (run.history_file, "Each epoch's losses and metrics."),
            (run.weights_file, "For another project to start from."),
            (run.diagram_file, "The picture from plot_model."),
        ):
            file_download(file.name, file, purpose)


def script_downloads(script: str, project: Project | None) -> None:
    """With a project that can train, also the data that its script reads."""
    st.download_button("model.py", script, "model.py", on_click="ignore", icon=ICON)
    if project:
        st.download_button(
            SCRIPT_DATA,
            lambda: workers().script_data(project).result(),
            SCRIPT_DATA,
            "application/octet-stream",
            help="Your rows, cleaned, encoded and split.",
            on_click="ignore",
            icon=ICON,
        )


def file_download(
    label: str, file: Path, purpose: str, main: bool = False, key: str | None = None
) -> None:
    st.download_button(
        label,
        file.read_bytes,
        file.name,
        "application/octet-stream",
        help=purpose,
        key=key,
        on_click="ignore",
        type="primary" if main else "secondary",
        icon=ICON,
    )


def project_download(project: Project, key: str = "") -> None:
    st.download_button(
        "project.json",
        project_json(portable(project)),
        "project.json",
        "application/json",
        help="The drawing and its settings, without your rows. Open it again from Start.",
        key=f"download-{key}",
        on_click="ignore",
        icon=ICON,
    )
    if project.weights and (weights := Path(project.weights.file)).is_file():
        purpose = "The project starts from these. Keep them beside it."
        file_download(weights.name, weights, purpose, key=f"weights-{key}")
