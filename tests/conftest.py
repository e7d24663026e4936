import sys
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, Phase, settings

import graphbuilder
from graphbuilder import cli
from graphbuilder.network.backend import load_keras

# Before a test module imports Keras, so that this process has the kernels that a command has.
load_keras()

settings.register_profile(
    "quick",
    max_examples=60,
    derandomize=True,
    deadline=None,
    suppress_health_check=HealthCheck,
    # To shrink a case that trains a model takes many minutes.
    phases=[Phase.generate],
)
settings.register_profile("long", settings.get_profile("quick"), max_examples=1500)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def train(tmp_path_factory):
    """Trains a project in this process, into a new folder."""

    def train(project, data=None, **options):
        return graphbuilder.train(project, data, out=tmp_path_factory.mktemp("run"), **options)

    return train


class Answer(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def invoke(monkeypatch, capsys):
    """Runs a command in this process, where a traceback fails the test."""

    def invoke(*words):
        monkeypatch.setattr(sys, "argv", ["graphbuilder", *map(str, words)])
        with pytest.raises(SystemExit) as ending:
            cli.main()
        return Answer(ending.value.code, *capsys.readouterr())

    return invoke
