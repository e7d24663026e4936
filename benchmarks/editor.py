"""How long the editor makes one wait, measured in the browser from a key press to the frame."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

import typer
from playwright.sync_api import Error, Page, sync_playwright

from benchmarks.inputs import stacked
from benchmarks.running import ADDRESS, GRAPHBUILDER, PORT, new_page, running
from graphbuilder.presets import find_preset
from graphbuilder.project.edits import change_training
from graphbuilder.project.schema import Project
from graphbuilder.project.workspace import Workspace
from graphbuilder.training.run import Run

REST_MS = 500

WATCH = """([key, conditions]) => {
    const canvas = [...document.querySelectorAll("*")]
        .map((host) => host.shadowRoot?.querySelector("[data-testid=canvas]")).find(Boolean);
    const holds = ([name, text]) => {
        const card = canvas.querySelector(`[data-testid=node-${name}]`);
        return text === null ? !card : card?.checkVisibility({visibilityProperty: true})
            && card.textContent.includes(text);
    };
    window.waits = new Promise((done) => addEventListener("keydown", function start(event) {
        if (event.key.toLowerCase() !== key.toLowerCase()) return;
        removeEventListener("keydown", start, true);
        const waits = [];
        const look = () => {
            while (waits.length < conditions.length && holds(conditions[waits.length])) {
                waits.push(performance.now() - event.timeStamp);
            }
            if (waits.length < conditions.length) requestAnimationFrame(look);
            else done(waits);
        };
        requestAnimationFrame(look);
    }, true));
}"""
FRAMES = """() => {
    window.frameTimes = [];
    const tick = (now) => window.frameTimes?.push(now) && requestAnimationFrame(tick);
    requestAnimationFrame(tick);
}"""
Sign = tuple[str, str | None]
"""A node, and a text on its card. None stands for the card's being gone."""


def stack(workspace: Workspace, size: int) -> Project:
    preset = find_preset("passengers")
    return workspace.with_file(stacked(preset.project, size), preset.file, preset.data())


def timed(page: Page, keys: str, *signs: Sign) -> list[float]:
    page.wait_for_timeout(REST_MS)
    page.evaluate(WATCH, [keys.split("+")[-1], signs])
    page.keyboard.press(keys)
    return page.evaluate("window.waits")


def edits(page: Page, units: int) -> Iterator[tuple[str, list[float]]]:
    """Each edit, with the milliseconds until it shows, and until its shape or problem does."""
    page.get_by_test_id("node-last").click()
    page.keyboard.type("dense 7")
    yield "type a layer", timed(page, "Shift+Enter", ("dense", ""), ("dense", "(None, 7)"))
    yield "duplicate", timed(page, "Control+d", ("dense_2", ""), ("dense_2", "(None, 7)"))
    yield "undo", timed(page, "Control+z", ("dense_2", None))
    page.get_by_test_id("node-dense").click()
    yield "delete", timed(page, "Delete", ("dense", None), ("out", f"{units} params"))
    page.get_by_test_id("node-last").click()
    page.wait_for_timeout(REST_MS)
    page.get_by_label("units", exact=True).and_(page.locator("input")).fill(str(units))
    signs = ("last", f"units {units}"), ("last", f"(None, {units})")
    yield "a form's field", timed(page, "Enter", *signs)


def drag(page: Page, sent: list[object]) -> tuple[float, int]:
    """The frame time that 95% of a drag's frames are within, and the messages sent during it."""
    page.wait_for_timeout(REST_MS)
    page.get_by_test_id("node-last").hover()
    box = page.get_by_test_id("node-last").bounding_box() or {"x": 0, "y": 0}
    page.mouse.down()
    page.evaluate(FRAMES)
    before = len(sent)
    page.mouse.move(box["x"] - 150, box["y"], steps=90)
    times = page.evaluate("() => { const all = frameTimes; frameTimes = null; return all; }")
    messages = len(sent) - before
    page.mouse.up()
    gaps = [later - earlier for earlier, later in pairwise(times)]
    return quantiles(gaps, n=20)[-1], messages


def measure(page: Page, workspace: Workspace, size: int, rounds: int) -> None:
    sent: list[object] = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    page.goto(f"{ADDRESS}/build?project={workspace.add(stack(workspace, size))}")
    page.get_by_text("ready to train").wait_for()
    page.get_by_label("Go to a node", exact=True).fill("last")
    page.get_by_role("option", name="last", exact=True).click()
    page.wait_for_timeout(REST_MS)
    waits = defaultdict(list)
    for units in range(10, 10 + rounds):
        for name, times in edits(page, units):
            waits[name].append(times)
    for name, all_times in waits.items():
        shows, *follows = (f"{median(times):.0f}" for times in zip(*all_times, strict=True))
        print(f"| {size} | {name} | {shows} | {''.join(follows)} |")
    print("| {} | drag: {:.0f} ms a frame, {} messages | | |".format(size, *drag(page, sent)))


def first_page(page: Page) -> None:
    while True:
        try:
            page.goto(ADDRESS)
        except Error:
            sleep(0.05)
        else:
            return page.get_by_role("button", name="Start with no data").wait_for()


def main(rounds: int = 7) -> None:
    """Print the median milliseconds until an edit shows, and until Keras's answer follows."""
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        workspace = Workspace(Path(folder))
        page = new_page(playwright)
        started = perf_counter()
        with running(*GRAPHBUILDER, "app", "--no-browser", "--port", PORT, "--workspace", folder):
            first_page(page)
            print(f"The first page shows after {perf_counter() - started:.1f} s.")
            sleep(10)
            for size in (20, 200):
                measure(page, workspace, size, rounds)

            print("While a convolutional network trains on all cores:")
            tiles = find_preset("tiles")
            endless = change_training(tiles.project, epochs=10**6, patience=None)
            key = workspace.add(workspace.with_file(endless, tiles.file, tiles.data()))
            page.goto(f"{ADDRESS}/build?project={key}")
            page.get_by_test_id("node-flaw").click()
            page.keyboard.press("Control+Enter")
            page.get_by_text("of 1,000,000, about").wait_for()
            for size in (20, 200):
                measure(page, workspace, size, rounds)
            print(f"It had reached epoch {Run(workspace.runs(key)[0]).status.epoch}.")


if __name__ == "__main__":
    typer.run(main)
