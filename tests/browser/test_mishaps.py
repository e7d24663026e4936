"""Processes that are killed, files that are damaged, and runs that have to wait."""

import time
from contextlib import suppress

import psutil
import pytest
from playwright.sync_api import expect

from graphbuilder.presets import find_preset
from graphbuilder.project.edits import change_training, rename_project
from graphbuilder.training.run import Run
from tests.browser.driver import Visitor, app_command, free_port, serving
from tests.browser.graphs import dense, graph


def start_endless_run(visitor):
    preset = find_preset("passengers")
    project = visitor.workspace.with_file(preset.project, preset.file, preset.data())
    visitor.open(change_training(project, epochs=1_000_000, patience=None))
    visitor.button("Train").click()
    expect(visitor.page.get_by_text("of 1,000,000, about")).to_be_visible()


def survivors(processes):
    def is_alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    deadline = time.monotonic() + 30
    while any(map(is_alive, processes)) and time.monotonic() < deadline:
        time.sleep(0.1)
    return list(filter(is_alive, processes))


@pytest.mark.long
@pytest.mark.parametrize("victim", ["command", "server"])
def test_a_kill_leaves_no_process_and_its_run_resumes_at_a_click(browser, tmp_path, victim):
    port = free_port()
    visitor = Visitor(browser, port, tmp_path)
    with serving(app_command(port, tmp_path), port) as command:
        start_endless_run(visitor)
        command = psutil.Process(command.pid)
        family = command.children(recursive=True)
        assert len(family) >= 3
        (command if victim == "command" else command.children()[0]).kill()
        assert survivors(family) == []
    with serving(app_command(port, tmp_path), port) as command:
        visitor.page.reload()
        expect(visitor.page.get_by_text("The run was interrupted")).to_be_visible()
        visitor.button("Resume").click()
        expect(visitor.page.get_by_text("of 1,000,000, about")).to_be_visible()
        family = psutil.Process(command.pid).children(recursive=True)
    assert survivors(family) == []
    visitor.context.close()


@pytest.mark.long
def test_dead_workers_are_replaced_and_the_user_is_told(browser, tmp_path):
    port = free_port()
    visitor = Visitor(browser, port, tmp_path)
    with serving(app_command(port, tmp_path), port) as command:
        visitor.open(graph(dense("one", "a", 7)))
        family = psutil.Process(command.pid).children(recursive=True)
        workers = [process for process in family if "--process-name" in process.cmdline()]
        for worker in workers:
            worker.kill()
        assert survivors(workers) == []
        visitor.select("one")
        visitor.type("units", 9)
        expect(visitor.page.get_by_text("A new one has taken its place")).to_be_visible()
        expect(visitor.node("one")).to_contain_text("(None, 9)")
    visitor.context.close()


@pytest.mark.long
def test_a_second_train_waits_its_turn_visibly(visitor):
    start_endless_run(visitor)
    first = Run(visitor.workspace.runs(visitor.key)[0])
    try:
        preset = find_preset("passengers")
        project = visitor.workspace.with_file(preset.project, preset.file, preset.data())
        visitor.open(change_training(project, epochs=2))
        visitor.button("Train").click()
        expect(visitor.page.get_by_text("Waiting for an earlier run")).to_be_visible()
    finally:
        first.stop()
    expect(visitor.button("model.keras")).to_be_visible()
    assert first.status.state == "finished"


def test_a_damaged_project_or_run_does_not_take_the_list_down(visitor):
    space, drawn = visitor.workspace, graph(dense("one", "a", 7))
    torn, future, ran = (space.add(rename_project(drawn, name)) for name in ("a", "b", "Whole"))
    space.project_file(torn).write_text('{"format": 1, "nodes": [')
    space.project_file(future).write_text('{"format": 9}')
    run = Run.create(space.new_run(ran), drawn)
    (run.folder / "status.json").write_bytes(b"\0")
    visitor.arrive()
    expect(visitor.page.get_by_text("has format 9")).to_be_visible()
    expect(visitor.page.locator(f".st-key-row-{torn}")).to_contain_text("project.json")
    expect(visitor.page.locator(f".st-key-row-{ran}")).to_contain_text("cannot be read")
    visitor.page.locator(f".st-key-open-{ran} button").click()
    expect(visitor.node("one")).to_be_visible()
    visitor.go("Results")
    expect(visitor.page.get_by_text("cannot be read")).to_be_visible()
    assert space.project_file(future).read_text() == '{"format": 9}'
