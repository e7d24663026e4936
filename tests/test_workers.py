import os
import time

import psutil
import pytest

from graphbuilder import worker
from graphbuilder.presets import find_preset
from graphbuilder.project.edits import change_training
from graphbuilder.project.workspace import Workspace
from graphbuilder.training.run import Run
from graphbuilder.workers import CRASHED, Workers


@pytest.fixture
def workers():
    workers = Workers()
    yield workers
    workers.close()


def status_once(run, reached):
    deadline = time.monotonic() + 120
    while not reached(status := run.status):
        assert time.monotonic() < deadline, status
        time.sleep(0.05)
    return status


def test_a_trainer_that_dies_fails_its_run_and_is_replaced(workers, tmp_path):
    workspace = Workspace(tmp_path)
    key = find_preset("passengers").add_to(workspace)
    project = workspace.load(key)
    endless = change_training(project, epochs=10**6, patience=None)
    run = Run(workers.train(workspace, key, endless))
    owner, _ = status_once(run, lambda status: status.state == "training").owner
    assert workers.check(project).result().problems == []

    again = Run(workers.train(workspace, key, change_training(project, epochs=2)))
    assert again.status.sentence(project.training) == "Waiting for an earlier run or sweep to end"

    psutil.Process(owner).kill()
    assert status_once(run, lambda status: CRASHED in status.message).state == "failed"
    assert status_once(again, lambda status: not status.active).state == "finished"


def test_a_trainer_is_renewed_when_idle_and_that_is_no_death(monkeypatch):
    monkeypatch.setattr(worker, "TRAINERS_JOBS", 1)
    trainer = worker.Worker(trainer=True)
    try:
        queued = [trainer.submit(os.getpid) for _ in range(3)]
        [first] = {job.result() for job in queued}
        psutil.Process(first).wait(60)
        assert trainer.submit(os.getpid).result() != first
        assert trainer.deaths == 0
    finally:
        trainer.close()
