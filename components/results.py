"""A run at a glance: its progress, what the evidence shows, and each head's scores and curves."""

from functools import partial

import streamlit as st

from components import services
from components.charts import chart, titled
from components.desk import Desk, go_to
from components.fields import field
from components.portrait import diagram
from components.text import aside, heading, literal
from graphbuilder.network.verdict import Remedy, starts_told
from graphbuilder.results.charts.curves import head_curves, share_curves
from graphbuilder.results.diagnoses import diagnose
from graphbuilder.results.markup import diagnosis_html, scores_html
from graphbuilder.training.headlines import Headline, headlines, rows_told
from graphbuilder.training.run import Run


def pick_run(desk: Desk, finished: bool = False) -> Run | None:
    """The latest run, unless the user turns to an earlier one."""
    runs = [Run(folder) for folder in services.workspace().runs(desk.key)[::-1]]
    runs = [run for run in runs if not finished or run.status.state == "finished"]
    titles = {run.folder: run.title for run in runs}
    if not runs:
        return None
    shown = desk.run if desk.run in titles else runs[0].folder
    if len(runs) > 1 or runs[0].name:
        options = {"options": titles, "format_func": titles.get, "label_visibility": "collapsed"}
        choose = partial(setattr, desk, "run")
        field(st.selectbox, "Run", f"{desk.key}/run/{titles}", shown, choose, width=260, **options)
    return Run(shown)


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


def heads(run: Run, scores: list[Headline], kept: int | None, log: bool = False) -> None:
    history, project = run.history, run.project
    for head in project.heads:
        with st.container(border=True, gap="xsmall"):
            heading(head.node, f"learns `{head.aim}` by {head.loss}")
            if own := [score for score in scores if score.head == head.node]:
                st.html(scores_html(own))
            description = f"Training and validation loss and metrics of {head.node}, by epoch"
            chart(head_curves(history, head, kept, log), f"curve/{head.node}", description)
    if len(project.heads) > 1 and not history.empty:
        with st.container(border=True, gap="xsmall"):
            reading = "Weights included. A head with a thin band has little say in what they share."
            titled("Each head’s share of the loss", reading)
            chart(share_curves(history, project.heads), "shares", "Each head's share, by epoch")


def overview(desk: Desk, run: Run) -> None:
    report, project = run.report, run.project
    diagnoses(desk, run)
    with st.container(horizontal=True, vertical_alignment="center"):
        aside(run.status.message)
        log = st.toggle("Log scale", key="log")
    heads(run, headlines(report), report["best_epoch"], log)
    training = project.training.model_dump(exclude={"ranges"}, exclude_none=True)
    settings = ", ".join(f"{name} `{value}`" for name, value in training.items())
    with st.container(gap="xsmall"):
        told = (*rows_told(report), project.description, f"Trained with {settings}.")
        for sentence in filter(None, (*told, *starts_told(run.starts))):
            aside(sentence)
    shown = st.expander("The diagram of this model", key="diagram", on_change="rerun")
    if shown.open:
        with shown, run.reading_files():
            diagram(run.diagram_file.read_text(encoding="utf-8"))


def diagnoses(desk: Desk, run: Run) -> None:
    with st.container(gap="xsmall"):
        for place, found in enumerate(diagnose(run)):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.html(diagnosis_html(found))
                if found.remedy:
                    _remedy_button(desk, found.remedy, f"remedy-{place}")
                if found.epochs:
                    go_on_button(desk, run, found.epochs, f"Train on to epoch {found.epochs:,}")


def _remedy_button(desk: Desk, remedy: Remedy, key: str) -> None:
    help = "Makes this edit on the canvas. Undo takes it back."
    if st.button(literal(remedy.label), key=key, icon=":material/bolt:", help=help):
        if desk.apply(remedy.apply):
            desk.news = "The edit is made. Train again to see whether it helps."
            go_to("build", desk.key)
        st.rerun()


def go_on_button(desk: Desk, run: Run, epochs: int | None, label: str) -> None:
    def go_on() -> None:
        desk.run = services.workers().go_on(services.workspace(), desk.key, run, epochs)

    icon = ":material/play_arrow:"
    st.button(label, key=f"go-on/{label}", icon=icon, on_click=desk.attempt, args=[go_on])
