"""The parts of a run's results that are HTML, on the page and in the report alike."""

import re
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

import numpy as np

from graphbuilder.data.images import picture_url
from graphbuilder.judging.evaluation import ClassFigures
from graphbuilder.results.diagnoses import Diagnosis
from graphbuilder.results.learned import Copy
from graphbuilder.training.headlines import STANDINGS, Headline

STYLE = Path(__file__).with_name("figures.css")
MARKS = {"better": "✓", "unclear": "≈", "worse": "✗"}


def marked_up(sentence: str) -> str:
    """A message as HTML, with the names in `backticks` set as code."""
    return re.sub(r"`([^`]*)`", r"<code>\1</code>", escape(sentence))


def scores_html(lines: Iterable[Headline]) -> str:
    return f'<div class="score">{"".join(map(_score, lines))}</div>'


def _score(line: Headline) -> str:
    baseline = f"baseline {line.written(line.baseline)}"
    if line.standing:
        verdict = f"{MARKS[line.standing]} {STANDINGS[line.standing]}"
        baseline = f"{verdict} the baseline’s {line.written(line.baseline)}"
    sure = f'<small title="The 95% confidence interval">{line.sure}</small>' if line.sure else ""
    return (
        f"<div>Test {line.metric.label}<div><strong>{line.written(line.score)}</strong>{sure}</div>"
        f'<span class="{line.standing or "beside"}">{baseline}</span></div>'
    )


def diagnosis_html(diagnosis: Diagnosis) -> str:
    title, evidence = marked_up(diagnosis.title), marked_up(diagnosis.evidence)
    return f'<div class="notice warning" role="note"><strong>{title}.</strong> {evidence}</div>'


def table_html(names: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The cells are HTML already."""
    head = "".join(f"<th>{escape(name)}</th>" for name in names)
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return f'<div class="figures" tabindex="0"><table><tr>{head}</tr>{body}</table></div>'


def classes_html(classes: Iterable[ClassFigures]) -> str:
    def share(value: float | None, rows: int) -> str:
        return "–" if value is None else f"{value:.{int(rows >= 1000)}%}"

    rows = (
        [escape(c.name), f"{c.rows:,}", share(c.precision, c.predicted)]
        + [share(value, c.rows) for value in (c.recall, c.f1)]
        for c in classes
    )
    return table_html(["class", "rows", "precision", "recall", "F1"], rows)


def is_picture_pair(pair: Copy) -> bool:
    shape = pair.original.shape
    return len(shape) > 1 and min(shape[:2]) >= 6 and shape[2:] in ((), (1,), (3,))


def copies_html(pairs: Iterable[Copy]) -> str:
    def figure(pair: Copy) -> str:
        low, high = min(pair.original.min(), 0), max(pair.original.max(), 1)
        urls = (
            picture_url((np.asarray(v) - low) / (high - low)) for v in (pair.original, pair.copy)
        )
        named = zip(urls, ("Original", "Copy"), strict=True)
        pictures = "".join(f'<img src="{url}" alt="{name}">' for url, name in named)
        return f"<figure>{pictures}<figcaption>row {pair.row:,}</figcaption></figure>"

    return f'<div class="copies">{"".join(map(figure, pairs))}</div>'
