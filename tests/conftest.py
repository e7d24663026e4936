import sys

import pytest

import graphbuilder
from graphbuilder.network.backend import load_keras

if sys.platform == "darwin":
    # There, TensorFlow can hang unless it is imported before pandas.
    load_keras()


@pytest.fixture(scope="session")
def train(tmp_path_factory):
    """Trains a project in this process, into a new folder."""

    def train(project, data=None, **options):
        return graphbuilder.train(project, data, out=tmp_path_factory.mktemp("run"), **options)

    return train
