"""A card for each column: its kind, its gaps, its distribution, and any warning about it."""

from collections.abc import Sequence
from functools import lru_cache
from html import escape
from typing import get_args

import streamlit as st

from components.desk import Desk
from components.fields import or_none
from components.text import aside
from graphbuilder.data.images import is_picture, picture_url
from graphbuilder.data.overview import distribution, examples
from graphbuilder.data.spoilers import Spoiler, spoilers
from graphbuilder.data.table import Column, Table
from graphbuilder.project.edits import set_column
from graphbuilder.project.schema import FORMATS, Data, Kind

SHOWN_COLUMNS = 24
SHOWN_PICTURES = 5


def column_cards(desk: Desk, data: Data, table: Table, targets: Sequence[str]) -> None:
    names, warnings = list(table.columns), spoilers(table, tuple(targets))
    if len(names) > SHOWN_COLUMNS:
        wanted = st.text_input("Find a column", width=300).casefold()
        names = [name for name in names if wanted in name.casefold()]
    with st.grid(4, min_column_width=230, gap="xsmall"):
        for name in names[:SHOWN_COLUMNS]:
            with st.container(border=True, gap="xsmall", height="stretch"):
                st.html(_card(table.columns[name], warnings.get(name)))
                st.space("stretch")
                if name in table.reading.columns and table.columns[name].kind != "array":
                    _reading_fields(desk, data, table.columns[name])
    if rest := names[SHOWN_COLUMNS:]:
        aside(f"{len(rest):,} more are not shown. Find them by name.")


def _reading_fields(desk: Desk, data: Data, column: Column) -> None:
    with st.container(horizontal=True, wrap=False, gap="xxsmall"):
        desk.field(
            st.selectbox,
            "Kind",
            f"kinds/{column.name}",
            column.kind,
            lambda project, kind: set_column(project, "kinds", column.name, kind),
            options=get_args(Kind),
            label_visibility="collapsed",
        )
        if column.name in data.formats:
            desk.field(
                st.selectbox,
                "Format",
                f"formats/{column.name}",
                data.formats[column.name],
                lambda project, form: set_column(project, "formats", column.name, form),
                options=(None, *FORMATS.get(column.kind, ())),
                format_func=or_none("As detected"),
                label_visibility="collapsed",
            )


@lru_cache(maxsize=2 * SHOWN_COLUMNS)
def _card(column: Column, warning: Spoiler | None) -> str:
    gaps, name = int(column.missing.sum()), escape(column.name)
    facts = f"{column.distinct:,} distinct · {f'{gaps:,}' if gaps else 'none'} missing"
    shown = escape(", ".join(examples(column))[:200])
    flag = (
        f'<p class="warning">⚠ It {escape(warning.reason.replace("`", ""))}.</p>' if warning else ""
    )
    return (
        f'<div class="column" data-column="{name}"><h4 title="{name}">{name}</h4>{_picture(column)}'
        f'<p>{facts}</p><p class="examples" title="{shown}">{shown}</p>{flag}</div>'
    )


def _picture(column: Column) -> str:
    if column.kind == "array" and is_picture(column.values[0]):
        step = max(1, len(column.values) // SHOWN_PICTURES)
        urls = map(picture_url, column.values[::step][:SHOWN_PICTURES])
        images = "".join(f'<img src="{url}" alt="One of its images">' for url in urls)
        return f'<div class="bars">{images}</div>'
    if not (bars := distribution(column)):
        return ""
    most = max(count for _, count in bars)
    drawn = "".join(
        f'<i style="height:{max(count / most, 0.03 * bool(count)):.1%}" '
        f'title="{escape(label)}: {count:,}"></i>'
        for label, count in bars
    )
    ends = "".join(
        f"<span>{escape(end)}</span>" for end in dict.fromkeys([bars[0][0], bars[-1][0]])
    )
    return f'<div class="bars" aria-hidden="true">{drawn}</div><div class="ends">{ends}</div>'
