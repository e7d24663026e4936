"""A run as one HTML file, which opens with no network."""

from base64 import b64encode
from collections.abc import Iterator
from html import escape

import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from graphbuilder.data.derived import formula
from graphbuilder.data.showing import PICTURES
from graphbuilder.network.verdict import starts_told
from graphbuilder.project.schema import Head, Project
from graphbuilder.results import markup
from graphbuilder.results.charts.curves import head_curves, share_curves
from graphbuilder.results.charts.errors import charts_of
from graphbuilder.results.diagnoses import diagnose
from graphbuilder.results.markup import marked_up, table_html
from graphbuilder.results.mistakes import worst_rows
from graphbuilder.training.headlines import headlines, rows_told
from graphbuilder.training.run import Run

POLICY = (
    "default-src 'none'; img-src data: blob:; style-src 'unsafe-inline'; script-src 'unsafe-inline'"
)
PAGE = """
body { max-width: 66rem; margin: 2rem auto; padding: 0 1rem; color: #1d2033;
  font: 15px/1.45 system-ui, sans-serif; }
h2 { margin-top: 2.5rem; } h3 { margin-bottom: 0; } p { margin-block: 0.3rem; }
.notice { margin-block: 0.5rem; } .figures { max-height: none; break-inside: avoid; }
.charts { display: grid; grid-template-columns: repeat(auto-fit, minmax(24rem, 1fr)); gap: 0 2rem; }
.charts > * { min-width: 0; break-inside: avoid; }
.settings :is(td, th) { text-align: left; } .diagram { max-width: 100%; zoom: 0.6; }
"""


def report_html(run: Run, with_rows: bool = False) -> str:
    """Unless `with_rows`, it names the columns and classes, but shows none of the user's rows."""
    run.require_finished()
    title = escape(f"{run.project.name}: {run.name or f'run {run.folder.name}'}")
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>'
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">'
        '<meta name="viewport" content="width=device-width">'
        f"<style>{markup.STYLE.read_text(encoding='utf-8')}{PAGE}</style>"
        f"<script>{get_plotlyjs()}</script><h1>{title}</h1>{''.join(_parts(run, with_rows))}"
        # A chart was drawn before the one beside it had taken its half of the width.
        "<script>dispatchEvent(new Event('resize'))</script></html>"
    )


def _parts(run: Run, with_rows: bool) -> Iterator[str]:
    project, report = run.project, run.report
    for sentence in (run.status.message, *rows_told(report), *starts_told(run.starts)):
        yield f"<p>{marked_up(sentence)}</p>"
    yield from map(markup.diagnosis_html, diagnose(run))
    for head in project.heads:
        yield from _head(run, head, with_rows)
    if len(project.heads) > 1:
        yield "<h2>Each head’s share of the loss</h2>"
        yield _chart(share_curves(run.history, project.heads))
    yield '<h2>Settings</h2><div class="settings">'
    yield table_html(["", ""], ([escape(a), escape(b)] for a, b in _settings(project)))
    with run.reading_files():
        diagram = b64encode(run.diagram_file.read_bytes()).decode()
    yield '</div><h2>Diagram</h2><img class="diagram" alt="The model, as drawn by plot_model" '
    yield f'src="data:image/svg+xml;base64,{diagram}"><h2>Versions</h2>'
    yield f"<p>{escape(', '.join(f'{name} {v}' for name, v in report['versions'].items()))}</p>"


def _head(run: Run, head: Head, with_rows: bool) -> Iterator[str]:
    evaluation, report = run.findings.test[head.node], run.report
    learns = f"It learns `{head.aim}` by {head.loss}."
    yield f"<h2>{escape(head.node)}</h2><p>{marked_up(learns)}</p>"
    yield markup.scores_html(line for line in headlines(report) if line.head == head.node)
    yield _chart(head_curves(run.history, head, report["best_epoch"]))
    yield '<div class="charts">'
    for title, reading, figure in charts_of(evaluation, with_rows):
        yield f"<div><h3>{marked_up(title)}</h3><p>{reading}</p>{_chart(figure)}</div>"
    yield "</div>"
    if evaluation.classes:
        yield markup.classes_html(evaluation.classes)
    if with_rows and not (rows := worst_rows(run, evaluation)).empty:
        pictures = rows.attrs[PICTURES]
        cells = (
            [
                f'<img src="{v}" alt="">' if name in pictures else escape(str(v))
                for name, v in row.items()
            ]
            for _, row in rows.iterrows()
        )
        yield f"<h3>The rows that it got most wrong</h3>{table_html(list(rows.columns), cells)}"


def _settings(project: Project) -> Iterator[tuple[str, str]]:
    def written(values: dict[str, object]) -> str:
        return ", ".join(f"{name}={value}" for name, value in values.items())

    yield "training", written(project.training.model_dump(exclude={"ranges"}, exclude_none=True))
    if project.data and project.data.split:
        yield "split", written(project.data.split.model_dump(exclude_none=True))
    for column in project.data.derived if project.data else ():
        yield column.name, formula(column)
    for node in project.nodes:
        what = node.type or f"shares {node.shares}"
        read = f"{node.encoding} of {', '.join(node.columns)}" if node.columns else ""
        yield node.id, f"{what}({read or written(dict(node.params))})"
    for head in project.heads:
        options = head.model_dump(mode="json", exclude_defaults=True, exclude={"node"})
        yield f"head on {head.node}", written(options)


def _chart(figure: go.Figure) -> str:
    figure.update_layout(template="plotly_white")
    return figure.to_html(full_html=False, include_plotlyjs=False, config={"displayModeBar": False})
