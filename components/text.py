"""Showing words that hold the user's own names.

Streamlit reads Markdown in labels and alerts, and would fetch an image that a column's name asked
for. So such words never go there. They come through here, as escaped HTML.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from html import escape
from typing import Literal

import streamlit as st

from graphbuilder.errors import GraphbuilderError
from graphbuilder.results.markup import marked_up

Tone = Literal["problem", "warning", "hint"]


def literal(label: str) -> str:
    """For a widget: a label of ours, whose `names` Markdown then leaves as they are."""
    start, _, rest = label.partition("`")
    name, _, end = rest.rpartition("`")
    return f"{start}`{' '.join(name.replace('`', ' ').split())}`{end}" if rest else label


def notice(sentence: str, tone: Tone) -> None:
    role = "alert" if tone == "problem" else "note"
    st.html(f'<div class="notice {tone}" role="{role}">{marked_up(sentence)}</div>')


def notices(sentences: Iterable[str], tone: Tone) -> None:
    for sentence in sentences:
        notice(sentence, tone)


@contextmanager
def reporting_faults() -> Iterator[None]:
    try:
        yield
    except GraphbuilderError as error:
        notice(str(error), "problem")


def aside(sentence: str) -> None:
    st.html(f'<p class="aside">{marked_up(sentence)}</p>')


def heading(title: str, detail: str = "", page: str = "") -> None:
    """`page` is the address at which Keras says more."""
    link = f' <a href="{escape(page)}" target="_blank">keras.io&nbsp;↗</a>' if page else ""
    parts = f"<h3>{escape(title)}</h3><span>{marked_up(detail)}{link}</span>"
    st.html(f'<div class="heading">{parts}</div>')
