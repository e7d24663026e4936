"""One row in a form, with every head's answer beside it, and the Keras code that gives them."""

from dataclasses import dataclass, field
from functools import partial
from html import escape

import streamlit as st

from components import fields
from components.downloads import ICON, file_download
from components.services import workers
from components.text import aside, heading, notice, notices
from graphbuilder.data.images import picture_url
from graphbuilder.training.answers import ARRAYS_FILE, Answer, Question, Trial, Upload
from graphbuilder.training.run import Run
from graphbuilder.workers import failure

SHOWN_FIELDS = 120


@dataclass
class _Row:
    example: int = 0
    typed: dict[str, str | Upload] = field(default_factory=dict)

    def next(self) -> None:
        self.example, self.typed = self.example + 1, {}


def one_row(run: Run) -> None:
    row: _Row = st.session_state.setdefault(f"row/{run.folder}", _Row())
    job = workers().try_row(run.folder, row.example, dict(row.typed))
    with st.spinner("Loading the model…"):
        error = job.exception()
    if error:
        notice(failure(error), "problem")
        return
    trial = job.result()
    form, answers = st.columns([2, 1], gap="medium")
    with form:
        with st.container(horizontal=True, vertical_alignment="center"):
            aside("This starts from a test row. Change any cell, or empty it.")
            st.button("Another test row", on_click=row.next, icon=":material/shuffle:")
        with st.grid(3, min_column_width=180, gap="xsmall"):
            for question in trial.questions[:SHOWN_FIELDS]:
                with st.container(gap=None):
                    _field(row, question, f"row/{run.folder}/{row.example}/{question.column}")
    with answers, st.container(gap="xsmall"):
        notices(filter(None, [trial.refusal]), "problem")
        for answer in trial.answers:
            st.html(_answer(answer))
        notices(trial.surprises, "warning")
    if trial.snippet:
        _code(run, trial)


def _field(row: _Row, question: Question, key: str) -> None:
    def save(cell: str | None) -> None:
        row.typed[question.column] = cell or ""

    def save_image() -> None:
        if upload := st.session_state[key]:
            row.typed[question.column] = upload.name, upload.getvalue()

    # A label is read as Markdown, so the column's name goes above it, and into it without marks.
    st.html(f'<p class="label">{escape(question.column)}</p>')
    label = "".join(c if c.isalnum() else " " for c in question.column).strip() or "cell"
    draw = partial(fields.field, label=label, name=key, save=save, label_visibility="collapsed")
    if question.choices:
        options = fields.offering(["", *question.choices], [question.cell])
        draw(st.selectbox, shown=question.cell, options=options, accept_new_options=True)
    elif question.kind != "array":
        draw(st.text_area if question.kind == "text" else st.text_input, shown=question.cell)
    elif question.image is None:
        aside(question.cell)
    else:
        st.html(f'<img class="picture" src="{picture_url(question.image)}" alt="Its image">')
    if question.takes_image:
        st.file_uploader("Another image", key=key, on_change=save_image)


def _answer(answer: Answer) -> str:
    chances = "".join(
        f'<div class="chance" style="--chance:{chance:.1%}"><span>{escape(name)}</span>'
        f"<span>{chance:.1%}</span></div>"
        for name, chance in answer.chances
    )
    truth = f"<p>This row really had {escape(answer.truth)}.</p>" if answer.truth else ""
    return (
        f'<div class="answer" role="status" data-head="{escape(answer.head)}">'
        f"{escape(answer.target)}<strong>{escape(answer.value)}</strong>{chances}{truth}</div>"
    )


def _code(run: Run, trial: Trial) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        heading("The same answers in plain Keras", "Run it in the folder that you download to.")
        file_download(run.model_file.name, run.model_file, "It needs nothing of graphbuilder.")
        if trial.arrays:
            st.download_button(ARRAYS_FILE, trial.arrays, ARRAYS_FILE, on_click="ignore", icon=ICON)
    st.code(trial.snippet)
