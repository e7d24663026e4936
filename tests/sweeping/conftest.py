from concurrent.futures import Future

import numpy as np
import pandas as pd
import pytest

from graphbuilder.project.edits import change_data
from graphbuilder.sweeping import machine
from tests.network.graphs import dense, head, project, reads


@pytest.fixture
def rows():
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"when": range(200), "a": random.normal(size=200)})
    return rows.assign(y=10 * rows.a + random.normal(size=200), up=rows.a + rows.when % 3 > 1)


@pytest.fixture
def drawn(rows, tmp_path):
    """In time order, so that rows 140 to 169 validate. Its learning rate is far too low."""
    rows.to_csv(tmp_path / "rows.csv", index=False)
    parts = reads("x", "a"), dense("body", "x", 8, "relu"), dense("y", "body"), head("y", "y")
    data = {"split": {"time": "when"}}
    plain = project(*parts, data=data, epochs=10, learning_rate=1e-4)
    return change_data(plain, file=str(tmp_path / "rows.csv"))


@pytest.fixture
def in_this_process(monkeypatch):
    """One trial at a time, with no wait for a worker to load TensorFlow."""

    class Worker:
        def __init__(self, **_):
            pass

        def submit(self, work, *arguments):
            (job := Future()).set_result(work(*arguments))
            return job

        def close(self):
            pass

    monkeypatch.setattr(machine, "Worker", Worker)
    monkeypatch.setattr(machine, "MOST_WORKERS", 1)
