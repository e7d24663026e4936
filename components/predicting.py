"""A file of new rows goes in, and comes back with predictions."""

from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import streamlit as st

from components.data_forms import FILES, doubt_buttons
from components.downloads import ICON
from components.services import workers
from components.tables import reading_notes
from components.text import aside, heading, notice, notices
from graphbuilder.data.doubts import DoubtError
from graphbuilder.errors import counted
from graphbuilder.project.schema import Choices
from graphbuilder.training.answers import Predictions
from graphbuilder.training.run import Run
from graphbuilder.workers import failure


@dataclass
class _Request:
    """It outlasts the page's runs, so that a click elsewhere does not predict again."""

    upload: str
    choices: Choices
    asked: object = None
    job: Future[Predictions] | None = None

    def settle(self, column: str, answer: str) -> None:
        self.choices = self.choices.reading_as({column: answer})


def from_file(run: Run) -> None:
    upload = st.file_uploader(FILES, key="new-rows")
    if upload is None:
        aside("It needs the columns that the model reads, in any order, and no target.")
        return
    request: _Request | None = st.session_state.get("request")
    if request is None or request.upload != upload.file_id:
        request = st.session_state["request"] = _Request(upload.file_id, Choices())
    if request.asked != (asked := (run, request.choices)) or request.job is None:
        request.job = workers().predict(
            run.folder, (upload.name, upload.getvalue()), request.choices
        )
        request.asked = asked
    with st.spinner("Predicting…"):
        error = request.job.exception()
    if isinstance(error, DoubtError):
        doubt_buttons(error.doubt, partial(request.settle, error.doubt.column), "new")
    elif error:
        notice(failure(error), "problem")
    else:
        _predictions(request, request.job.result(), f"{Path(upload.name).stem}_predicted.csv")


def _predictions(request: _Request, predictions: Predictions, name: str) -> None:
    rows, facts = predictions.first_rows, predictions.first_rows.attrs
    with st.container(horizontal=True, vertical_alignment="bottom"):
        shown = f"the first {len(rows):,} are shown" if len(rows) < predictions.count else ""
        heading(f"{counted(predictions.count, 'row')} predicted", shown)
        if len(sheets := facts["sheets"]) > 1:
            sheet = st.selectbox("Sheet", sheets, sheets.index(facts["sheet"]), width=220)
            if sheet != facts["sheet"]:
                request.choices = Choices(sheet=sheet)
                st.rerun()
        st.download_button(
            "Download the predictions",
            lambda: predictions.csv,
            name,
            "text/csv",
            on_click="ignore",
            type="primary",
            icon=ICON,
        )
    with st.container(gap="xsmall"):
        notices(facts["surprises"], "warning")
        reading_notes(facts["notes"])
    added = facts["added"]
    st.dataframe(rows, hide_index=True, column_order=[*added, *rows.columns.drop(added)])
