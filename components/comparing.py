"""Runs side by side."""

from html import escape
from itertools import pairwise

import streamlit as st

from components.charts import chart, titled
from components.desk import Desk
from components.services import workspace
from components.text import aside, heading, notice, notices
from graphbuilder.errors import GraphbuilderError
from graphbuilder.results.charts.curves import overlaid
from graphbuilder.results.comparing import Entry, changes, entries, unfairness
from graphbuilder.results.markup import table_html
from graphbuilder.training.headlines import Headline
from graphbuilder.training.run import Run

COMPARED_AT_FIRST, MOST_CHANGES = 6, 30


def comparison(desk: Desk) -> None:
    finished = [run for run in map(Run, workspace().runs(desk.key)) if _is_whole(run)]
    if len(finished) < 2:
        notice("Change something on the canvas and train again, to compare the runs here.", "hint")
        return
    titles = {run.folder: run.title for run in finished}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        latest = list(titles)[-COMPARED_AT_FIRST:]
        folders = st.multiselect(
            "Runs", titles, latest, titles.__getitem__, key=f"compared/{titles}"
        )
        log = st.toggle("Log scale", key="log-compared")
    if not (runs := [run for run in finished if run.folder in folders]):
        return
    notices(unfairness(runs), "warning")
    for place, (aim, rivals) in enumerate(entries(runs).items()):
        with st.container(border=True, gap="xsmall"):
            titled(f"`{aim}`", "Ranked by validation, so that the test rows stay a fair check.")
            _ranking(rivals)
            _curves(rivals, f"compared/{place}", log)
    for before, after in pairwise(runs):
        with st.container(border=True, gap="xxsmall"):
            heading(f"From {before.title} to {after.title}")
            told = changes(before.project, after.project) or ["Nothing changed."]
            more = [f"And {len(told) - MOST_CHANGES} more."] * (len(told) > MOST_CHANGES)
            for sentence in (*told[:MOST_CHANGES], *more):
                aside(sentence)


def _is_whole(run: Run) -> bool:
    try:
        return run.status.state == "finished" and bool(run.report and run.project)
    except GraphbuilderError:
        return False


def _ranking(rivals: list[Entry]) -> None:
    def score(line: Headline) -> str:
        return f"<b>{line.written(line.score)}</b>" + (f" ({line.sure})" if line.sure else "")

    rows = (
        [
            f"{rank}. {escape(entry.run.title)}",
            score(entry.validation),
            score(entry.test),
            entry.test.written(entry.test.baseline),
            f"{entry.run.report['best_epoch']:,} of {entry.run.status.epoch:,}",
        ]
        for rank, entry in enumerate(rivals, 1)
    )
    st.html(table_html(["run", "validation", "test", "baseline", "kept epoch"], rows))


def _curves(rivals: list[Entry], key: str, log: bool) -> None:
    metric, in_order = rivals[0].test.metric, sorted(rivals, key=lambda e: int(e.run.folder.name))
    histories = {entry.run.title: (entry.run.history, entry.test.head) for entry in in_order}
    with st.grid(2, min_column_width=380):
        for name, label in ((metric.name, metric.label), ("loss", "loss")):
            curves = {title: (h, f"val_{head}_{name}") for title, (h, head) in histories.items()}
            title = f"validation {label}"
            chart(overlaid(curves, title, log), f"{key}/{name}", f"Each run's {title}")
