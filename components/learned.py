"""What a model learned: which columns matter, its Embeddings, and the values inside it."""

import numpy as np
import pandas as pd
import streamlit as st

from components.charts import chart, titled
from components.downloads import ICON
from components.studies import study
from components.tables import show_rows
from components.text import aside
from graphbuilder.data.export import csv_bytes
from graphbuilder.data.showing import shown_rows
from graphbuilder.data.split import PARTS, TEST
from graphbuilder.network.verdict import per_row
from graphbuilder.project.graph import Graph
from graphbuilder.results.charts import insides
from graphbuilder.results.neighbours import embeddings_of, mapped, neighbours, ranked, vectors
from graphbuilder.training.run import Run

COLUMNS, EMBEDDINGS, ONE_ROW = "Which columns matter", "Embeddings", "Inside one row"
SHOWN_NAMES, FEW_VALUES = 5000, 12


def learned(run: Run) -> None:
    views = [COLUMNS, *[EMBEDDINGS] * bool(embeddings_of(run.project)), ONE_ROW]
    view = st.segmented_control(
        "Show", views, default=COLUMNS, required=True, key="learned", label_visibility="collapsed"
    )
    {COLUMNS: _importance, EMBEDDINGS: _embedding, ONE_ROW: _one_row}[view or COLUMNS](run)


def _importance(run: Run) -> None:
    aside(
        "Each column is shuffled among the validation rows, a few times over. Two columns that "
        "say the same may both seem idle, as each makes up for the other."
    )
    found = study("importances", run) or []
    with st.grid(2, min_column_width=420):
        for head in dict.fromkeys(one.head for one in found):
            with st.container(border=True, gap="xsmall", height="stretch"):
                titled(f"To `{head}`")
                own = [one for one in found if one.head == head]
                if not any(one.loss for one in own):
                    aside("No shuffled column changes its score. It may always answer the same.")
                    continue
                figure = insides.importance_bars(own, run.findings.test[head].main == "accuracy")
                chart(figure, f"importance/{head}", f"How much each column matters to {head}")


def _embedding(run: Run) -> None:
    names = embeddings_of(run.project)
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    node = controls.selectbox("Embedding", names, key=f"embedding/{names}", width=260)
    if (whole := study("embedding_table", run, node)) is None:
        return
    most = int(whole["rows"].max())
    fewest = controls.number_input("Seen in at least", 0, most, key=f"seen/{most}", width=150)
    table, is_ranking = whole[whole["rows"] >= fewest], vectors(whole).shape[1] == 1
    if is_ranking:
        help = "An Embedding's sign is arbitrary, so the best may have the lowest values."
        table = ranked(table, controls.toggle("Flip the order", help=help))
    controls.space("stretch")
    file = f"{node}.csv"
    controls.download_button("CSV", lambda: csv_bytes(table), file, on_click="ignore", icon=ICON)

    main, near = st.columns([2, 1])
    with main, st.container(border=True, gap="xsmall"):
        if is_ranking:
            titled("Ranking", "`rows` says in how many training rows a name was seen.")
            st.dataframe(table.head(SHOWN_NAMES).rename(index=lambda place: place + 1), height=480)
        else:
            titled("Map", "Names that the model treats alike lie near. Larger dots are commoner.")
            chart(insides.embedding_map(mapped(table)), "map", "A map of the commonest names")
    with near, st.container(border=True, gap="xsmall"):
        _neighbours(table, f"near/{run.folder}/{node}/{fewest}")


def _neighbours(table: pd.DataFrame, key: str) -> None:
    common = table.sort_values(["rows", "name"], ascending=[False, True], ignore_index=True)
    labels = common["name"] + (" (" + common["column"] + ")" if "column" in common else "")
    choices: list[str] = labels.head(SHOWN_NAMES).tolist()
    row = st.selectbox("Nearest to", range(len(choices)), 0, choices.__getitem__, key=key)
    config = {"distance": st.column_config.NumberColumn(format="%.2g")}
    st.dataframe(neighbours(common, row), hide_index=True, column_config=config)


def _one_row(run: Run) -> None:
    graph, parts = Graph(run.project), run.parts
    nodes = [name for name in graph.order if name in graph.live]
    first = int(np.argmax(parts == TEST)) + 1
    with st.container(horizontal=True, vertical_alignment="bottom"):
        row = st.number_input("Row", 1, len(parts), first, key=f"row/{len(parts)}", width=150)
        node = st.selectbox("Node", nodes, len(nodes) // 2, key=f"node/{nodes}", width=260)
        aside(f"It is a {PARTS[parts[row - 1]].replace('train', 'training')} row.")
    if not (cells := shown_rows(run.table(np.array([row - 1])), 1)).empty:
        show_rows(cells, row_height=56 if cells.attrs["pictures"] else None)
    if (values := study("values_at", run, row, node)) is None:
        return
    with st.container(border=True, gap="xsmall"):
        figure, reading = insides.node_values(values)
        facts = f"from {values.min():,.4g} to {values.max():,.4g}"
        if values.size <= FEW_VALUES:
            facts = ", ".join(f"{value:,.4g}" for value in values.ravel())
        units = " A head's are in training units." if node in graph.heads else ""
        titled(f"`{node}`", f"{per_row(values.shape)}: {facts}. {reading}{units}")
        chart(figure, "values", f"The values of {node}")
