"""The model as Keras shows it: the `plot_model` picture and the summary."""

import os
from unittest.mock import patch

import keras
import pygraphviz

from graphbuilder.network.graphviz import using_graphviz

SUMMARY_WIDTH = 96


def diagram(model: keras.Model) -> str:
    """An SVG, laid out by the Graphviz inside the pygraphviz wheel, so none need be installed."""
    dot = keras.utils.model_to_dot(
        model, show_shapes=True, show_layer_names=True, show_layer_activations=True, dpi=72
    )
    with using_graphviz():
        return pygraphviz.AGraph(string=dot.to_string()).draw(format="svg", prog="dot").decode()


def summary(model: keras.Model) -> str:
    lines: list[str] = []
    # Keras prints through Rich, which cuts the table off at the terminal's width.
    with patch.dict(os.environ, COLUMNS=str(SUMMARY_WIDTH + 2)):
        model.summary(print_fn=lambda text, **_: lines.append(text), line_length=SUMMARY_WIDTH)
    return "\n".join(lines)
