"""Which settings can have a range, and how ranges are written."""

import pytest

import graphbuilder
from graphbuilder import GraphbuilderError
from graphbuilder.editing.copies import duplicate, twin
from graphbuilder.editing.layout import tidied
from graphbuilder.network.layers import LAYERS
from graphbuilder.network.planning import make_plan
from graphbuilder.presets import all_presets
from graphbuilder.project import edits
from graphbuilder.project.files import parse_project, project_json
from graphbuilder.project.schema import Span
from graphbuilder.sweeping import searching
from graphbuilder.sweeping.defaults import sensible_ranges
from graphbuilder.sweeping.knobs import knobs, with_values
from graphbuilder.sweeping.ranges import (
    holds,
    stated_ranges,
    typed,
    usual_range,
    with_range,
    without_strays,
)
from tests.network.graphs import dense, head, layer, project, shaped, sharing

PLAIN = project(
    shaped("x", 3),
    dense("body", "x", 8, "relu", kernel_regularizer={"l1": 0.1}),
    sharing("again", "body", "x"),
    layer("Add", "both", "body", "again"),
    layer("Dropout", "drop", "both", rate=0.2),
    dense("y", "drop", 1),
    head("y"),
)


def ranged(drawn, key, values):
    return with_range(drawn, knobs(drawn)[key], values)


@pytest.mark.parametrize(
    ("key", "text", "expected"),
    [
        ("body.units", "8 to 128", Span(low=8, high=128)),
        ("body.units", "128-8", Span(low=8, high=128)),
        ("body.units", "16, 32 64;32", (16, 32, 64)),
        ("body.units", " 16,32,64 ", (16, 32, 64)),
        ("drop.rate", "0.1,0.25", (0.1, 0.25)),
        ("learning_rate", "1e-4 .. 1e-2", Span(low=0.0001, high=0.01)),
        ("learning_rate", "1e-4, 1e-2", (0.0001, 0.01)),
        ("drop.rate", "0 – .5", Span(low=0, high=0.5)),
        ("drop.rate", " ", None),
    ],
)
def test_a_range_is_read_as_people_type_it(key, text, expected):
    assert typed(knobs(PLAIN)[key], text) == expected


@pytest.mark.parametrize(
    ("key", "text", "told"),
    [
        ("body.units", "few", "no range"),
        ("drop.rate", "10% to 50%", r"Type `0 to 0\.5`"),
        ("batch_size", "1,024", "part of a number"),
        ("batch_size", "512, 1,536", "part of a number"),
        ("y.head.weight", "0,5; 1,5", "part of a number"),
        ("learning_rate", "0,001 to 0,01", "part of a number"),
        ("body.units", "8 to 8", "no range"),
        ("body.units", "1 to 2 to 3", "no range"),
        ("learning_rate", "nan, inf", "number"),
        ("body.units", "0 to 8", "whole number from 1"),
        ("body.units", "1.5 to 8", "whole number"),
        ("drop.rate", "0 to 1", "below 1"),
        ("learning_rate", "0 to 1", "greater than 0"),
    ],
)
def test_a_range_that_a_setting_cannot_take_is_refused(key, text, told):
    with pytest.raises(GraphbuilderError, match=told):
        ranged(PLAIN, key, typed(knobs(PLAIN)[key], text))


def test_a_misspelt_range_in_a_file_is_named():
    drawn = edits.change_node(PLAIN, "body", ranges={"unit": [4, 8]})
    with pytest.raises(GraphbuilderError, match=r"Did you mean `body\.units`"):
        stated_ranges(drawn)
    assert "`body.units`" in graphbuilder.check(drawn).problems[0].message


@pytest.mark.parametrize("given", [{"low": 9, "high": 2}, "8 to 64", [], {"low": 1}])
def test_a_file_s_faulty_range_is_told_the_two_forms(given):
    document = PLAIN.model_dump(mode="json")
    document["nodes"][1]["ranges"] = {"units": given}
    [problem] = graphbuilder.check(document).problems
    assert "In `nodes.body.ranges.units`, a range must be a list" in problem.message


def test_a_range_whose_setting_has_gone_is_named_and_removed_alone():
    drawn = ranged(edits.change_training(PLAIN, optimizer="sgd"), "momentum", (0.5, 0.9))
    drawn = edits.change_training(ranged(drawn, "body.units", (4, 8)), optimizer="adam")
    drawn = edits.change_node(drawn, "again", ranges={"units": (2, 3)})
    with pytest.raises(GraphbuilderError, match="`momentum` has a range"):
        stated_ranges(drawn)
    assert stated_ranges(without_strays(drawn)) == {"body.units": (4, 8)}


def test_copies_of_a_shared_layer_have_its_ranges_once():
    drawn = tidied(ranged(PLAIN, "body.units", (4, 8)))
    assert duplicate(drawn, ["again"]).nodes[-1].ranges == {"units": (4, 8)}
    assert twin(drawn, ["body"]).nodes[-1].ranges == {}


def test_a_setting_goes_only_to_the_trials_that_can_take_it():
    assert "momentum" not in knobs(PLAIN)
    drawn = ranged(PLAIN, "optimizer", ("adam", "sgd"))
    with_sgd = with_values(drawn, {"momentum": 0.9, "optimizer": "sgd"})
    assert with_sgd.training.momentum == 0.9
    assert with_values(with_sgd, {"momentum": 0.5, "optimizer": "adam"}).training.momentum is None


def test_another_loss_brings_its_own_activation():
    drawn = project(shaped("x", 3), dense("y", "x", 1, "sigmoid"), head("y", loss="bce"))
    hinged = with_values(drawn, {"y.head.label_smoothing": 0.1, "y.head.loss": "hinge"})
    assert graphbuilder.check(hinged).problems == []
    assert hinged.head("y").label_smoothing == 0


@pytest.mark.parametrize(
    ("stated", "drawn_strength", "doubled"),
    [("l2", 0.01, {"l2": 0.02}), ({"l1": 1e-5, "l2": 0.1}, 0.1, {"l1": 2e-5, "l2": 0.2})],
)
def test_a_penalty_s_strengths_move_together(stated, drawn_strength, doubled):
    drawn = edits.set_param(PLAIN, "body", "kernel_regularizer", stated)
    knob = knobs(drawn)["body.kernel_regularizer"]
    assert knob.value == drawn_strength
    assert holds(usual_range(knob), drawn_strength)
    turned = knob.turned(drawn, 2 * drawn_strength)
    assert turned.node("body").params["kernel_regularizer"] == doubled


def test_a_range_is_saved_and_follows_its_layer_through_edits():
    drawn = ranged(ranged(PLAIN, "body.units", (4, 8)), "drop.rate", Span(low=0, high=0.4))
    assert parse_project(project_json(drawn).encode(), "saved") == drawn
    drawn = edits.rename_node(edits.remove_node(drawn, "body"), "again", "heir")
    assert stated_ranges(drawn) == {"heir.units": (4, 8), "drop.rate": Span(low=0, high=0.4)}


def test_values_reach_layers_heads_and_training():
    values = {"body.kernel_regularizer": 0.5, "y.head.weight": 2.0, "schedule": "none"}
    drawn = with_values(edits.change_training(PLAIN, schedule="cosine"), values)
    assert drawn.node("body").params["kernel_regularizer"] == {"l1": 0.5}
    assert (drawn.head("y").weight, drawn.training.schedule) == (2, None)


def test_every_setting_takes_its_usual_range():
    fresh = [project(layer(kind.name, "n", **kind.start)) for kind in LAYERS.values()]
    for drawn in [*fresh, *(preset.project for preset in all_presets().values())]:
        for key, knob in knobs(drawn).items():
            usual = usual_range(knob)
            assert searching.space_of(drawn, stated_ranges(with_range(drawn, knob, usual))), key


def test_with_no_range_given_the_hidden_layers_and_the_pace_are_searched():
    ranges = sensible_ranges(make_plan(PLAIN))
    assert " ".join(ranges) == "learning_rate batch_size body.units drop.rate body.activation"
    assert all(holds(values, knobs(PLAIN)[key].value) for key, values in ranges.items())


def test_a_width_that_must_match_another_or_is_a_bottleneck_is_left_alone():
    sides = dense("left", "x", 8), dense("right", "x", 8), layer("Add", "sum", "left", "right")
    added = project(shaped("x", 3), *sides, dense("y", "sum", 1), head("y"))
    copy = dense("code", "x", 4), dense("y", "code", 9), head("y", reconstructs="x")
    for drawn in (added, project(shaped("x", 9), *copy)):
        assert [*sensible_ranges(make_plan(drawn))] == ["learning_rate", "batch_size"]
