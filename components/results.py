"""A run on the page: its progress, each head's curve and scores, and the downloads."""

from html import escape
from pathlib import Path

import streamlit as st

from components import services
from components.charts import loss_curve
from components.desk import Desk
from components.text import aside, heading
from graphbuilder.network.verdict import starts_told
from graphbuilder.training.headlines import Headline, headlines, unlabelled_told
from graphbuilder.training.run import Run


def pick_run(desk: Desk, finished: bool = False) -> Run | None:
    """The latest run, unless the user turns to an earlier one."""
    folders = services.workspace().runs(desk.key)[::-1]
    folders = [f for f in folders if not finished or Run(f).status.state == "finished"]
    if len(folders) < 2:
        return Run(folders[0]) if folders else None
    chosen: Path = st.selectbox(
        "Run",
        folders,
        format_func=lambda folder: f"Run {folder.name}",
        label_visibility="collapsed",
        width=130,
    )
    return Run(chosen)


@st.fragment(run_every=0.4)
def live(run: Run) -> None:
    status = run.status
    if not status.active:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(min(status.done, 1.0), status.sentence(run.project.training))
        st.button(
            "Stop",
            icon=":material/stop:",
            on_click=run.stop,
            disabled=run.stopping or status.state == "saving",
            help="End now, and keep the best epoch so far.",
        )
    heads(run, [], None)


def heads(run: Run, scores: list[Headline], kept: int | None) -> None:
    history = run.history
    with st.grid(min(len(run.project.heads), 2) or 1, min_column_width=380):
        for head in run.project.heads:
            with st.container(border=True, gap="xsmall"):
                heading(head.node, f"learns `{head.aim}` by {head.loss}")
                if own := [score for score in scores if score.head == head.node]:
                    st.html(f'<div class="score">{"".join(map(_score, own))}</div>')
                loss_curve(history, head.node, kept, key=f"curve/{run.folder}/{head.node}")


def outcome(run: Run) -> None:
    report = run.report
    heads(run, headlines(report), report["best_epoch"])
    rows = report["rows"]
    aside(
        f"Scores are on {rows['test']:,} test rows that training never saw, in each column's own "
        f"units. {rows['train']:,} rows trained the model, and {rows['validation']:,} validated it."
        + (" The data was synthetic, made from the graph." if report["synthetic"] else "")
    )
    for sentence in unlabelled_told(report):
        aside(sentence)
    if run.project.description:
        aside(run.project.description)
    training = run.project.training.model_dump(exclude_none=True)
    aside(
        "Trained with " + ", ".join(f"{name} `{value}`" for name, value in training.items()) + "."
    )
    for sentence in starts_told(run.starts):
        aside(sentence)


def _score(score: Headline) -> str:
    verdict, mark = ("better", "✓ better") if score.beats_baseline else ("worse", "✗ no better")
    return (
        f"<div>Test {score.metric.label}<strong>{score.written(score.score)}</strong>"
        f'<span class="{verdict}" title="Always answering {escape(score.baseline_answer)}">'
        f"{mark} than the baseline’s {score.written(score.baseline)}</span></div>"
    )
