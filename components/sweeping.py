"""A sweep as its trials finish, and what to do with the best of them."""

from functools import partial
from html import escape
from typing import Any

import streamlit as st

from components import services
from components.charts import chart, titled
from components.desk import Desk, go_to
from components.fields import field
from components.text import aside, notice, reporting_faults
from graphbuilder.project.edits import Edit
from graphbuilder.results.comparing import restored
from graphbuilder.results.markup import marked_up, table_html
from graphbuilder.sweeping import telling
from graphbuilder.sweeping.charts import importance_bars, progress_chart
from graphbuilder.sweeping.knobs import knobs, with_values
from graphbuilder.sweeping.ledger import USUAL_TRIALS, Ledger
from graphbuilder.sweeping.sweep import Sweep, trials_table


def pick_sweep(desk: Desk, sweeps: list[Sweep]) -> Sweep:
    """The latest, unless the user turns to an earlier one."""
    titles = {sweep.folder: f"Sweep {sweep.folder.name}" for sweep in reversed(sweeps)}
    shown = desk.sweep if desk.sweep in titles else sweeps[-1].folder
    if len(titles) > 1:
        options = {"options": titles, "format_func": titles.get, "label_visibility": "collapsed"}
        choose = partial(setattr, desk, "sweep")
        key = f"{desk.key}/sweep/{titles}"
        field(st.selectbox, "Sweep", key, shown, choose, width=160, **options)
    return Sweep(shown)


@st.fragment(run_every=0.7)
def live_sweep(desk: Desk, sweep: Sweep) -> None:
    status = sweep.status
    if not status.active:
        st.rerun()
    with reporting_faults():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.progress(min(status.done, 1.0), status.sentence(sweep.project.training))
            st.button(
                "Stop",
                icon=":material/stop:",
                on_click=sweep.stop,
                disabled=sweep.stopping or status.state == "saving",
                help="End now. It can go on later.",
            )
        if ledger := sweep.ledger:
            _trials(desk, sweep, ledger, is_over=False)


def ended_sweep(desk: Desk, sweep: Sweep) -> None:
    status, ledger = sweep.status, sweep.ledger
    with st.container(horizontal=True, vertical_alignment="center"):
        if status.state == "failed" and not status.ending:
            notice(status.message, "problem")
        else:
            aside(status.message)
        if trials := ledger.next_plan if ledger else USUAL_TRIALS:
            go_on = partial(services.workers().sweep_on, sweep, trials)
            label, icon = f"Go on to {trials:,} trials", ":material/play_arrow:"
            st.button(label, icon=icon, on_click=desk.attempt, args=[go_on])
        with st.popover("Delete", type="tertiary"):
            delete = partial(services.workspace().delete_run, sweep.folder)
            st.button("Delete this sweep for good", on_click=desk.attempt, args=[delete])
    if ledger:
        _trials(desk, sweep, ledger, is_over=True)


def _trials(desk: Desk, sweep: Sweep, ledger: Ledger, is_over: bool) -> None:
    with st.container(border=True, gap="xsmall"):
        titled("The best" if is_over else "The best so far")
        told = " ".join(telling.standing(ledger)) or "No trial has finished yet."
        st.html(f"<p>{marked_up(told)}</p>")
        rows = (list(map(escape, row)) for row in telling.settings(ledger, sweep.project))
        st.html(table_html(telling.SETTINGS, rows))
        if ledger.best:
            _best_buttons(desk, sweep, ledger, is_over)
    if not ledger.ended:
        return
    with st.container(border=True, gap="xsmall"):
        titled("Trials", telling.ranking(ledger))
        with st.grid(2, min_column_width=340):
            if ledger.best:
                chart(progress_chart(ledger), "sweep/progress", "Each trial's relative error")
            if len(ledger.importance) > 1:
                chart(importance_bars(ledger), "sweep/importance", "How much each setting mattered")
        table = trials_table(ledger)
        st.dataframe(
            table if table.message.any() else table.drop(columns="message"),
            hide_index=True,
            placeholder="",
        )


def _best_buttons(desk: Desk, sweep: Sweep, ledger: Ledger, is_over: bool) -> None:
    best = ledger.best
    assert best

    def put(label: str, edit: Edit, **options: Any) -> None:
        if st.button(label, icon=":material/account_tree:", help="Undo takes it back.", **options):
            if desk.apply(edit):
                desk.news = f"The canvas has the values of trial {best.number}."
                go_to("build", desk.key)
            st.rerun()

    if has_changed := not sweep.is_of(desk.project):
        notice(
            "The canvas has changed since this sweep began, and no trial had that model.", "hint"
        )
    with st.container(horizontal=True):
        values = partial(with_values, values=best.values)
        if has_changed:
            put(
                "Replace the canvas with the best", lambda now: restored(now, values(sweep.project))
            )
            if knobs(desk.project).keys() >= best.values.keys():
                put("Give the canvas only its values", values)
        else:
            put("Put the best on the canvas", values, type="primary")
        is_kept = is_over and ledger.kept == best.number
        if is_kept and st.button("See its results", icon=":material/monitoring:"):
            desk.run = sweep.best_among_runs(services.workspace(), desk.key)
            go_to("results", desk.key)
