import numpy as np
import psutil
import pytest
from playwright.sync_api import expect

from graphbuilder.presets import find_preset
from graphbuilder.project.edits import change_training
from tests.browser.driver import Visitor, app_command, free_port, serving

RUNS, EDITS_PER_RUN = 50, 4


def megabytes(process):
    held = (child.memory_info() for child in process.children(recursive=True))
    return [round((info.rss - getattr(info, "shared", 0)) / 1e6) for info in held]


@pytest.mark.long
def test_memory_levels_off_over_200_edits_and_50_runs(browser, tmp_path):
    port, preset, totals = free_port(), find_preset("passengers"), []
    visitor = Visitor(browser, port, tmp_path)
    project = change_training(preset.project, epochs=2)
    hidden = next(node.id for node in project.nodes if node.type == "Dense")
    with serving(app_command(port, tmp_path), port) as command:
        visitor.open(visitor.workspace.with_file(project, preset.file, preset.data()))
        for run in range(RUNS):
            visitor.select(hidden)
            for edit in range(EDITS_PER_RUN):
                visitor.type("units", 5 + run * EDITS_PER_RUN + edit)
            visitor.button("Train").click()
            expect(visitor.button("model.keras")).to_be_visible()
            visitor.go("Build")
            totals.append(sum(each := megabytes(psutil.Process(command.pid))))
            print(run, totals[-1], each, flush=True)
    visitor.context.close()
    assert len(visitor.workspace.runs(visitor.workspace.projects()[0])) == RUNS
    assert np.max(totals[RUNS // 2 :]) < 1.04 * np.max(totals[: RUNS // 2])
