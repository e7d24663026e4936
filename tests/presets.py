"""The presets, for tests that train each one."""

import pytest

import graphbuilder

ONE_OF_EACH_KIND = ("league", "passengers", "tiles", "tickets")

training_each_preset = pytest.mark.parametrize(
    "name",
    [
        name if name in ONE_OF_EACH_KIND else pytest.param(name, marks=pytest.mark.long)
        for name in graphbuilder.presets()
    ],
)
