"""Time and memory on large CSV files, on the command line and in the app, beside pandas."""

import shutil
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, sleep
from typing import Annotated

import numpy as np
import pandas as pd
import psutil
import typer
from playwright.sync_api import sync_playwright

from graphbuilder.training.run import Run

PORT = 8599
GRAPHBUILDER = (sys.executable, "-m", "graphbuilder")


def write_rows(count: int, path: Path) -> None:
    """Twenty columns: fourteen numbers, five categories and a date."""
    random = np.random.default_rng(0)
    rows = pd.DataFrame({f"n{n}": random.normal(50, 20, count).round(1 + n % 4) for n in range(13)})
    for names in (2, 5, 12, 200, 5000):
        rows[f"c{names}"] = np.array([f"name {n}" for n in range(names)])[
            random.integers(names, size=count)
        ]
    rows["day"] = np.datetime64("2020-01-01") + random.integers(1500, size=count)
    rows["y"] = (
        rows.n0 * (rows.c2 == "name 0") + abs(rows.n1 - 50) + random.normal(size=count)
    ).round(2)
    rows.to_csv(path, index=False)


@contextmanager
def running(*command: object) -> Iterator[tuple[subprocess.Popen[bytes], Callable[[], float]]]:
    """A process, and the most that it and its children have held together so far, in GB."""
    quiet, peaks = subprocess.DEVNULL, [0]
    with subprocess.Popen(list(map(str, command)), stdout=quiet, stderr=quiet) as process:
        parent = psutil.Process(process.pid)

        def watch() -> None:
            while process.poll() is None:
                with suppress(psutil.Error):
                    # Its own memory only: the libraries' pages are files, which all share.
                    held = (p.memory_info() for p in (parent, *parent.children(recursive=True)))
                    peaks.append(sum(m.rss - getattr(m, "shared", 0) for m in held))
                sleep(0.05)

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield process, lambda: max(peaks) / 1e9
        finally:
            process.terminate()


def whole(*command: object) -> tuple[float, float]:
    started = perf_counter()
    with running(*command) as (process, peak):
        if process.wait():
            raise RuntimeError(f"{command} failed")
        return perf_counter() - started, peak()


def on_the_command_line(file: Path) -> Iterator[tuple[str, float, float]]:
    project, run = file.with_suffix(".json"), Run(file.with_suffix(".run"))
    yield (
        "`pandas.read_csv`",
        *whole(sys.executable, "-c", f"import pandas; pandas.read_csv({str(file)!r})"),
    )
    yield "`inspect`", *whole(*GRAPHBUILDER, "inspect", file)
    yield "`starter`", *whole(*GRAPHBUILDER, "starter", file, "--target", "y", "--out", project)
    started = perf_counter()
    with running(*GRAPHBUILDER, "train", project, "--out", run.folder) as (process, peak):
        while run.status.state != "training" and process.poll() is None:
            sleep(0.05)
        yield "`train`, to its first steps", perf_counter() - started, peak()
        process.wait()
        yield "`train`, in all", perf_counter() - started, peak()
    yield (
        "`predict`",
        *whole(*GRAPHBUILDER, "predict", run.folder, file, "--out", file.with_suffix(".out")),
    )


def in_the_app(file: Path) -> Iterator[tuple[str, float, float]]:
    options = "--no-browser", "--port", PORT, "--workspace", file.with_suffix(".workspace")
    with running(*GRAPHBUILDER, "app", *options) as (_, peak), sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(300_000)
        sleep(12)  # For the workers to load TensorFlow, as they do while a user picks a file.
        page.goto(f"http://localhost:{PORT}")
        page.get_by_text("Presets", exact=True).wait_for()
        started = perf_counter()
        page.locator("input[type=file]").first.set_input_files(file)
        page.locator("[data-column=n0]").wait_for()
        yield "app, upload to the Data page", perf_counter() - started, peak()
        page.get_by_label("Predict", exact=True).and_(page.locator("input")).fill("y")
        page.get_by_role("option", name="y", exact=True).click()
        page.keyboard.press("Escape")
        page.get_by_role("button", name="Train a first model").click()
        started = perf_counter()
        page.get_by_text("Epoch 1 of").wait_for()
        yield "app, Train to its first steps", perf_counter() - started, peak()
        page.get_by_text("Test MAE").wait_for()
        yield "app, Train to the results", perf_counter() - started, peak()


def main(rows: Annotated[list[int] | None, typer.Argument(help="Sizes of file.")] = None) -> None:
    """Print seconds, their ratio to `pandas.read_csv`, and the peak memory."""
    for count in rows or (100_000, 1_000_000):
        with TemporaryDirectory() as folder:
            write_rows(count, file := Path(folder, "rows.csv"))
            print(f"{count:,} rows, {file.stat().st_size / 1e6:.0f} MB")
            reference = 0.0
            for steps in (on_the_command_line, in_the_app):
                for what, seconds, memory in steps(file):
                    ratio = seconds / (reference := reference or seconds)
                    print(f"| {what} | {seconds:.1f} | {ratio:.1f}× | {memory:.1f} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
