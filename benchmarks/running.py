"""Running graphbuilder as its users do: as a command, and in a browser."""

import shutil
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import perf_counter, sleep

import psutil
from playwright.sync_api import Page, Playwright, sync_playwright

PORT = 8599
ADDRESS = f"http://localhost:{PORT}"
GRAPHBUILDER = (sys.executable, "-m", "graphbuilder")
WARMING_SECONDS = 14
"""For the workers to load TensorFlow, as they do while a user picks a file."""


def seconds(work: Callable[..., object], *arguments: object, **options: object) -> float:
    started = perf_counter()
    work(*arguments, **options)
    return perf_counter() - started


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
    """Its seconds, and its peak in GB."""
    started = perf_counter()
    with running(*command) as (process, peak):
        if process.wait():
            raise RuntimeError(f"{command} failed")
        return perf_counter() - started, peak()


def new_page(playwright: Playwright) -> Page:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium-headless-shell"))
    return browser.new_page(viewport={"width": 1280, "height": 720})


@contextmanager
def open_app(workspace: Path) -> Iterator[tuple[Page, Callable[[], float]]]:
    options = "--no-browser", "--port", PORT, "--workspace", workspace
    with running(*GRAPHBUILDER, "app", *options) as (_, peak), sync_playwright() as playwright:
        page = new_page(playwright)
        page.set_default_timeout(300_000)
        sleep(WARMING_SECONDS)
        yield page, peak


def shown(page: Page, selector: str, text: str = "") -> None:
    """Playwright's own waiting looks only twice a second."""
    page.wait_for_function(
        """([selector, text]) =>
            [...document.querySelectorAll(selector)].some((e) => e.textContent.includes(text))""",
        arg=[selector, text],
        polling=40,
    )
