"""What the commands print."""

import signal
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn
from rich.table import Column, Table

from graphbuilder.errors import counted
from graphbuilder.network.verdict import starts_told
from graphbuilder.training.headlines import (
    STANDINGS,
    Headline,
    head_lines,
    headlines,
    unlabelled_told,
)

if TYPE_CHECKING:
    from graphbuilder.sweeping.sweep import Sweep
    from graphbuilder.training.folder import Folder
    from graphbuilder.training.run import Run
    from graphbuilder.training.status import Status


def watched[Work: Folder](train: Callable[..., Work]) -> Work:
    """A run or a sweep, with a progress bar. Ctrl+C stops it, and keeps its best so far."""
    columns = BarColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=Console(stderr=True), refresh_per_second=4) as bar:
        task = bar.add_task("Getting ready", total=1)
        interrupt = signal.getsignal(signal.SIGINT)

        def watch(run: Work, status: Status) -> None:
            signal.signal(signal.SIGINT, lambda *_: run.stop())
            sentence = status.sentence(run.project.training)
            bar.update(task, completed=status.done, description=sentence)

        try:
            return train(watch=watch)
        finally:
            signal.signal(signal.SIGINT, interrupt)
            bar.remove_task(task)


def print_outcome(run: Run) -> None:
    from graphbuilder.results.diagnoses import diagnose

    report = run.report
    print(*starts_told(run.starts), *unlabelled_told(report), f"{run.status.message}\n", sep="\n")
    _print_scores(headlines(report), "test")
    for found in diagnose(run):
        advice = f" Try: {found.remedy.label}." if found.remedy else ""
        advice += f" Try: graphbuilder resume RUN --epochs {found.epochs}" if found.epochs else ""
        print(f"- {found.title}. {found.evidence}{advice}")
    if report["synthetic"]:
        print("The data was synthetic, made from the graph.")
    print(f"The model is {run.model_file}")


def print_sweep(sweep: Sweep) -> None:
    from graphbuilder.sweeping import telling

    ledger = sweep.ledger
    assert ledger
    print(sweep.status.message, *telling.standing(ledger), telling.ranking(ledger), "", sep="\n")
    print_table(telling.SETTINGS, telling.settings(ledger, sweep.project))
    print("The best trial, on the test rows, which no trial has seen:")
    _print_scores(headlines(sweep.best.report), "test")
    print(f"The trials are in {sweep.trials_file}, and the best run is {sweep.best.folder}")


def print_evaluation(found: dict[str, Any]) -> None:
    for note in found["notes"]:
        print(note, file=sys.stderr)
    for head, figures in found["heads"].items():
        print(f"`{head}`, on {counted(figures['rows'], 'row')}.", *figures.get("notes", ()))
        lines = head_lines(
            head, figures, figures["baseline"], figures["ranges"], figures["standing"]
        )
        _print_scores(lines, "score")
        shares = ("precision", "recall", "f1")
        print_table(
            ["class", "rows", *shares],
            (
                [c["name"], c["rows"], *("" if c[n] is None else f"{c[n]:.0%}" for n in shares)]
                for c in figures.get("classes", ())
            ),
        )


def _print_scores(lines: Iterable[Headline], title: str) -> None:
    def cells(h: Headline) -> list[object]:
        standing = f"{STANDINGS[h.standing].removesuffix(' than')}" if h.standing else ""
        return [h.head, h.metric.label, h.written(h.score), h.sure, h.written(h.baseline), standing]

    print_table(["head", "metric", title, "95% range", "baseline", ""], map(cells, lines))


def print_table(names: list[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(*(Column(name, overflow="fold") for name in names), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row))
    if table.rows:
        Console(markup=False, emoji=False, highlight=False).print(table, "")
