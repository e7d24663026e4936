"""Plotly figures. Plotly reads HTML in its texts, so none of them holds the user's words."""

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

LINES = {"training": ("", "#6366f1", "solid"), "validation": ("val_", "#f08c1a", "dash")}
FEW_EPOCHS = 12


def loss_curve(history: pd.DataFrame, head: str, kept: int | None, key: str) -> None:
    figure = go.Figure()
    few = len(history) <= FEW_EPOCHS
    for name, (prefix, colour, dash) in LINES.items():
        figure.add_scatter(
            x=history.get("epoch", []),
            y=history.get(f"{prefix}{head}_loss", []),
            name=name,
            mode="lines+markers" if few else "lines",
            line={"color": colour, "dash": dash, "width": 2.2},
            hovertemplate="%{y:.4g}",
        )
    if kept:
        line = {"color": "#8b8fa3", "width": 1, "dash": "dot"}
        figure.add_scatter(x=[None], y=[None], name="kept epoch", mode="lines", line=line)
        figure.add_shape(type="line", x0=kept, x1=kept, y0=0, y1=1, yref="paper", line=line)
    figure.update_layout(
        height=270,
        margin={"l": 0, "r": 8, "t": 8, "b": 0},
        legend={"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"},
        hovermode="x unified",
        xaxis={"title": "epoch", "dtick": 1 if few else None},
        yaxis={"title": "loss, in training units"},
    )
    if history.empty:
        figure.update_xaxes(showticklabels=False).update_yaxes(showticklabels=False)
    description = f"Training and validation loss of {head}, by epoch"
    st.plotly_chart(figure, key=key, config={"displayModeBar": False}, alt=description)
