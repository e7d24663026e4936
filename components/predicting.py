"""A file of new rows goes in, and comes back with predictions."""

from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import streamlit as st

from components.data_forms import FILES, doubt_buttons
from components.desk import Desk
from components.downloads import ICON
from components.fields import field
from components.services import workers
from components.tables import reading_notes
from components.text import aside, heading, notice, notices
from graphbuilder.data.doubts import DoubtError
from graphbuilder.errors import counted
from graphbuilder.project.edits import read_as
from graphbuilder.project.schema import Choices, Data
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
    sheets: tuple[str, ...] = ()
    sheet: str | None = None


def from_file(desk: Desk, run: Run) -> None:
    upload = st.file_uploader(FILES, key="new-rows")
    if upload is None:
        aside("It needs the columns that the model reads, in any order, and no target.")
        return
    request: _Request | None = st.session_state.get("request")
    if request is None or request.upload != upload.file_id:
        choices = Choices(formats=(desk.project.data or Data()).formats)
        request = st.session_state["request"] = _Request(upload.file_id, choices)
    if request.asked != (asked := (run, request.choices)) or request.job is None:
        file = upload.name, upload.getvalue()
        request.asked, request.job = asked, workers().predict(run.folder, file, request.choices)
    with st.spinner("Predicting…"):
        if not (error := request.job.exception()):
            facts = request.job.result().first_rows.attrs
            request.sheet, request.sheets = facts["sheet"], facts["sheets"]
    _sheet_field(request)
    if isinstance(error, DoubtError):
        doubt_buttons(error.doubt, partial(_settle, desk, request, error.doubt.column), "new")
    elif error:
        notice(failure(error), "problem")
    else:
        _predictions(request.job.result(), f"{Path(upload.name).stem}_predicted.csv")


def _sheet_field(request: _Request) -> None:
    def choose(sheet: str) -> None:
        request.sheet, request.choices = sheet, request.choices.changed(sheet=sheet)

    if len(request.sheets) > 1:
        options = {"options": request.sheets, "width": 260}
        field(st.selectbox, "Sheet", "request/sheet", request.sheet, choose, **options)


def _settle(desk: Desk, request: _Request, column: str, answer: str) -> None:
    request.choices = request.choices.reading_as({column: answer})
    # A format holds for next week's file too. Stray cells are asked about each time.
    if column in request.choices.formats and (table := desk.table()) and column in table.columns:
        desk.apply(partial(read_as, column=column, answer=request.choices.formats[column]))


def _predictions(predictions: Predictions, name: str) -> None:
    rows, facts = predictions.first_rows, predictions.first_rows.attrs
    with st.container(horizontal=True, vertical_alignment="bottom"):
        shown = f"the first {len(rows):,} are shown" if len(rows) < predictions.count else ""
        heading(f"{counted(predictions.count, 'row')} predicted", shown)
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
        for sentence in facts["legend"]:
            aside(sentence)
    added = facts["added"]
    st.dataframe(rows, hide_index=True, column_order=[*added, *rows.columns.drop(added)])
