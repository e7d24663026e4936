"""Every feature through the app, the command line and Python, on a small and a large input."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from time import sleep
from typing import Any

import typer
from playwright.sync_api import Locator, Page

import graphbuilder
from benchmarks.inputs import stacked, write_rows
from benchmarks.running import ADDRESS, GRAPHBUILDER, open_app, seconds, shown, whole
from graphbuilder.network.backend import load_keras
from graphbuilder.project.edits import change_training
from graphbuilder.project.files import save_project
from graphbuilder.project.workspace import Workspace

FEATURES = (
    *("reading", "starter", "checking", "diagram", "code", "import", "first curve point"),
    *("training", "evaluation", "importance", "report", "predict", "peak memory (GB)"),
)
Times = Iterator[tuple[str, float]]


@dataclass(frozen=True)
class Inputs:
    table: Path
    graph: Path
    """A project of many nodes on that table."""
    model: Path
    """That graph, saved by Keras."""


def inputs(folder: Path, rows: int, nodes: int) -> Inputs:
    write_rows(rows, table := folder / "rows.csv")
    write_rows(200, few := folder / "few.csv")
    graph = change_training(stacked(graphbuilder.starter(table, "y"), nodes), epochs=1)
    save_project(graph, folder / "graph.json")
    model = graphbuilder.train(graph, few, out=folder / "tiny").network_file
    return Inputs(table, folder / "graph.json", model)


def verbs(given: Inputs, out: Path) -> Iterator[tuple[str, str, list[Path], dict[str, Any]]]:
    """Each feature's verb, with its arguments and options."""
    project, run = out / "starter.json", out / "run"
    yield "reading", "inspect", [given.table], {}
    yield "starter", "starter", [given.table], {"target": "y", "out": project}
    yield "checking", "check", [given.graph], {}
    yield "code", "code", [given.graph], {"out": out / "model.py"}
    yield "import", "import_model", [given.model], {"out": out / "imported.json"}
    yield "training", "train", [project], {"out": run}
    yield "evaluation", "evaluate", [run, given.table], {}
    yield "report", "report", [run], {"out": out / "report.html"}
    yield "predict", "predict", [run, given.table], {"out": out / "predicted.csv"}


def in_python(given: Inputs, out: Path) -> Times:
    for feature, verb, arguments, options in verbs(given, out):
        # A newer file is not the one that an earlier verb has read and kept.
        given.table.touch()
        yield feature, seconds(getattr(graphbuilder, verb), *arguments, **options)


def on_the_command_line(given: Inputs, out: Path) -> Times:
    peaks = []
    for feature, verb, arguments, options in verbs(given, out):
        flags = (f"--{name}={value}" for name, value in options.items())
        taken, peak = whole(*GRAPHBUILDER, verb.removesuffix("_model"), *arguments, *flags)
        peaks.append(peak)
        yield feature, taken
    yield FEATURES[-1], max(peaks)


def in_the_app(given: Inputs, out: Path) -> Times:
    with open_app(out) as (page, peak):
        yield from _with_the_table(page, given)
        yield from _with_the_graph(page, given, Workspace(out))
        yield FEATURES[-1], peak()


def _timed(page: Page, act: Callable[[], object], selector: str, text: str = "") -> float:
    sleep(1)
    return seconds(act) + seconds(shown, page, selector, text)


def _button(page: Page, name: str) -> Locator:
    return page.get_by_role("button").filter(has=page.get_by_text(name, exact=True)).first


def _upload(page: Page, file: Path, place: int = 0) -> Callable[[], None]:
    (chooser := page.locator("input[type=file]").nth(place)).wait_for(state="attached")
    return lambda: chooser.set_input_files(file)


def _with_the_table(page: Page, given: Inputs) -> Times:
    page.goto(ADDRESS)
    yield "reading", _timed(page, _upload(page, given.table), "[data-column=n0]")
    page.get_by_label("Predict", exact=True).and_(page.locator("input")).fill("y")
    page.get_by_role("option", name="y", exact=True).click()
    page.keyboard.press("Escape")
    train = _button(page, "Train a first model").click
    yield "starter", (drafting := _timed(page, train, ".heading", "learns"))
    yield "first curve point", (first := seconds(shown, page, ".scatterlayer .trace path"))
    yield "training", drafting + first + seconds(shown, page, ".score")
    for feature, tab, sign in (
        ("evaluation", "Where it is wrong", ("[data-testid=stDataFrame]", "")),
        ("importance", "What it learned", (".barlayer .point", "")),
    ):
        yield feature, _timed(page, page.get_by_role("tab", name=tab).click, *sign)
        page.get_by_role("tab", name="Overview").click()
    _button(page, "Report").click()

    def download() -> None:
        with page.expect_download():
            _button(page, "report.html").click()

    sleep(1)
    yield "report", seconds(download)
    page.goto(page.url.replace("/results", "/predict"))
    yield "predict", _timed(page, _upload(page, given.table), ".heading", "rows predicted")


def _with_the_graph(page: Page, given: Inputs, workspace: Workspace) -> Times:
    address = f"{ADDRESS}/build?project={workspace.add_copy(given.graph)}"
    yield "checking", _timed(page, lambda: page.goto(address), ".heading", "ready to train")
    for view, sign in (("Diagram", ("img[alt*=plot_model]", "")), ("Code", ("code", "keras"))):
        choose = page.locator(".st-key-view").get_by_text(view, exact=True).click
        yield view.lower(), _timed(page, choose, *sign)
    page.goto(ADDRESS)
    yield "import", _timed(page, _upload(page, given.model, 1), ".heading", "parameters")


def main(large_rows: int = 1_000_000, large_nodes: int = 200) -> None:
    """Print the seconds that each takes, and those of `pandas.read_csv` for a yardstick."""
    load_keras()
    cells: dict[str, dict[str, float]] = defaultdict(dict)
    ways = {"app": in_the_app, "command": on_the_command_line, "Python": in_python}
    for size, rows, nodes in (("small", 1000, 20), ("large", large_rows, large_nodes)):
        with TemporaryDirectory() as folder:
            given = inputs(Path(folder), rows, nodes)
            reading = f"import pandas; pandas.read_csv({str(given.table)!r})"
            print(
                f"pandas reads the {size} file in {whole(sys.executable, '-c', reading)[0]:.1f} s"
            )
            for name, way in ways.items():
                for feature, taken in way(given, Path(folder, name)):
                    cells[f"{size}: {name}"][feature] = taken
                    print(f"{size}, {name}, {feature}: {taken:.1f}", file=sys.stderr)
    print("\n| seconds |", " | ".join(cells), "|\n|---|" + "--:|" * len(cells))
    for feature in FEATURES:
        row = (f"{own[feature]:.1f}" if feature in own else "" for own in cells.values())
        print(f"| {feature} |", " | ".join(row), "|")


if __name__ == "__main__":
    typer.run(main)
