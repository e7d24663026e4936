"""Where a head is right and wrong, on the test rows."""

from html import escape

import numpy as np
import streamlit as st

from components.charts import chart, titled
from components.desk import Desk
from components.services import workers
from components.studies import study
from components.tables import show_rows
from components.text import aside, notices
from graphbuilder.errors import GraphbuilderError, counted, rounded
from graphbuilder.judging.evaluation import Cut, Evaluation
from graphbuilder.project.edits import change_head
from graphbuilder.project.schema import Head
from graphbuilder.results import markup
from graphbuilder.results.charts.errors import charts_of, confusion_matrix, cut_curves
from graphbuilder.results.charts.insides import copy_lines
from graphbuilder.results.learned import Copy
from graphbuilder.results.mistakes import worst_rows
from graphbuilder.training.headlines import headlines
from graphbuilder.training.run import Run
from graphbuilder.workers import failure


def errors(desk: Desk, run: Run) -> None:
    heads = {head.node: head for head in run.project.heads}
    name = next(iter(heads))
    if len(heads) > 1:
        name = st.selectbox("Head", heads, key=f"head/{list(heads)}", width=260)
    head, findings = heads[name], run.findings
    evaluation = findings.test[name]
    st.html(markup.scores_html(line for line in headlines(run.report) if line.head == name))
    notices(evaluation.notes, "warning")
    if head.reconstructs and (pairs := study("copies", run, name)):
        _copies(pairs)
    _charts(evaluation, name)
    if cuts := findings.validation[name].cuts:
        _threshold(desk, run, head, cuts)
    with st.container(border=True, gap="xsmall"):
        if evaluation.mistakes:
            titled("The rows that it got most wrong", "Of the test rows, the worst first.")
            rows = worst_rows(run, evaluation)
            show_rows(rows, row_height=56 if rows.attrs["pictures"] else None)
        else:
            titled("It got no test row wrong")


def _charts(evaluation: Evaluation, head: str) -> None:
    with st.grid(2, min_column_width=420):
        if len(evaluation.spreads) > 1:
            with st.container(border=True, gap="xsmall"):
                titled("Each target", "In its own units. The scores above are over all of them.")
                rows = (
                    [
                        escape(s.name),
                        *("–" if v is None else rounded(v, 2) for v in s.scores.values()),
                    ]
                    for s in evaluation.spreads
                )
                st.html(markup.table_html(["target", "MAE", "RMSE", "R²"], rows))
            st.empty()
        for place, (title, reading, figure) in enumerate(charts_of(evaluation)):
            with st.container(border=True, gap="xsmall", height="stretch"):
                titled(title, reading)
                chart(figure, f"errors/{head}/{place}", title)
    if evaluation.classes:
        with st.container(border=True, gap="xsmall"):
            reading = "Precision is how often a class was right when predicted, and recall how "
            titled("Each class", reading + "many of its rows were found.")
            st.html(markup.classes_html(evaluation.classes))


def _copies(pairs: list[Copy]) -> None:
    half = (len(pairs) + 1) // 2
    for title, some in (
        ("Originals and their copies", pairs[:half]),
        ("The worst copies", pairs[half:]),
    ):
        with st.container(border=True, gap="xsmall"):
            if markup.is_picture_pair(pairs[0]):
                titled(title, "Each original is above its copy.")
                st.html(markup.copies_html(some))
                continue
            titled(title, "As the Input encodes them.")
            with st.grid(4, min_column_width=220):
                for pair in some[:4]:
                    with st.container(gap=None):
                        aside(f"Row {pair.row:,}")
                        chart(copy_lines(pair), f"{title}/{pair.row}", "An original and its copy")


@st.fragment
def _threshold(desk: Desk, run: Run, head: Head, cuts: list[Cut]) -> None:
    facts, by_threshold = run.report["heads"][head.node], {cut.threshold: cut for cut in cuts}
    names = sorted(facts["classes"], key=lambda name: name == facts["positive"])
    with st.container(border=True, gap="xsmall"):
        rows = counted(int(np.sum(cuts[0].confusion)), "validation row")
        titled("Threshold", f"Above this probability it answers `{names[1]}`. Tried on {rows}.")
        with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
            threshold = st.select_slider(
                "Threshold",
                by_threshold,
                head.threshold,
                format_func="{:g}".format,
                key=f"threshold/{run.folder}/{head.node}",
                label_visibility="collapsed",
            )
            is_saved = threshold == head.threshold
            label = "It is in model.keras" if is_saved else "Put it into model.keras"
            if st.button(label, disabled=is_saved, type="secondary" if is_saved else "primary"):
                with st.spinner("Saving the model…"):
                    desk.attempt(lambda: _save_threshold(desk, run, head, threshold))
                st.rerun()
        cut = by_threshold[threshold]
        shares = {"accuracy": cut.accuracy, "precision": cut.precision, "recall": cut.recall}
        told = (f"{name} `{'–' if v is None else f'{v:.0%}'}`" for name, v in shares.items())
        aside(f"At {threshold:g}: {', '.join(told)}.")
        curves, matrix = st.columns([3, 2])
        with curves:
            chart(cut_curves(cuts, threshold), "cuts", "Each score, by threshold")
        with matrix:
            figure = confusion_matrix(names, np.array(cut.confusion), height=260)
            chart(figure, "cut", "The confusion matrix at this threshold")


def _save_threshold(desk: Desk, run: Run, head: Head, threshold: float) -> None:
    if error := workers().study("set_threshold", run.folder, head.node, threshold).exception():
        raise GraphbuilderError(failure(error))
    if (drawn := desk.project.head(head.node)) and drawn.target == head.target:
        desk.apply(lambda project: change_head(project, head.node, threshold=threshold))
    desk.news = "The threshold is in model.keras, and the test scores follow it."
