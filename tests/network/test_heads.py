"""What a head makes of its target: classes, logits, and how far numbers are standardised."""

import numpy as np
import pandas as pd
import pytest

from graphbuilder.network.planning import make_plan
from tests.network.graphs import dense, head, layer, project, reads, sharing

COUNT = np.arange(20)
ROWS = pd.DataFrame(
    {
        "when": COUNT,
        "a": COUNT % 3,
        "b": COUNT % 5,
        "price": np.where(COUNT < 14, 30 + 40 * (COUNT % 2), 1000.0),
        "cost": np.where(COUNT % 2, 10.0, np.nan),
        "share": (COUNT + 1) / 25,
        "answer": np.where(COUNT % 4, "Yes", "No"),
        "flag": COUNT % 4 > 0,
        "bit": (COUNT % 4 > 0).astype(int),
        "fate": np.where(COUNT % 4, "stayed", "churned"),
        "grade": [10, 2] * 9 + [10, 7],
    }
)
# The 14 training rows of `price` are 30 and 70 in turn.
SHIFTED = {"shift": 50, "scale": 20}
SCALED = {"shift": 0, "scale": pytest.approx(((30**2 + 70**2) / 2) ** 0.5)}
UNTOUCHED = {"shift": 0, "scale": 1}
GAP = [dense("p", "a", 1), sharing("q", "p", "b"), layer("Subtract", "y", "p", "q")]


def planned(*parts):
    drawn = project(reads("a", "a"), reads("b", "b"), *parts, data={"split": {"time": "when"}})
    return make_plan(drawn, ROWS)


def facts(*parts, of="y"):
    return planned(*parts).fitted.targets[of].facts()


SCALINGS = {
    "a free bias": ([dense("y", "a"), head("y", "price")], SHIFTED),
    "a free bias that another Dense reads": (
        [dense("y", "a"), dense("z", "y"), head("y", "price"), head("z", "flag", "bce")],
        SHIFTED,
    ),
    "no bias": ([dense("y", "a", use_bias=False), head("y", "price")], SCALED),
    "a relu": ([dense("y", "a", None, "relu"), head("y", "price")], SCALED),
    "a Subtract": ([*GAP, head("y", "price")], SCALED),
    "a bounded range": ([dense("y", "a", None, "sigmoid"), head("y", "share")], UNTOUCHED),
    "an Input added on": (
        [dense("p", "a", 1), layer("Add", "y", "p", "b"), head("y", "price")],
        UNTOUCHED,
    ),
    "poisson": ([dense("y", "a", None, "softplus"), head("y", "price", "poisson")], UNTOUCHED),
    "msle": ([dense("y", "a"), head("y", "price", "msle")], UNTOUCHED),
    "mape": ([dense("y", "a"), head("y", "price", "mape")], UNTOUCHED),
    "crossentropy on fractions": ([dense("y", "a"), head("y", "share", "bce")], UNTOUCHED),
    "scale turned off": ([dense("y", "a"), head("y", "price", scale=False)], UNTOUCHED),
    "a constant with gaps": ([dense("y", "a"), head("y", "cost")], {"shift": 10, "scale": 1}),
}


@pytest.mark.parametrize(("parts", "expected"), SCALINGS.values(), ids=SCALINGS)
def test_a_target_is_standardised_only_as_far_as_the_graph_can_make_up_for(parts, expected):
    assert facts(*parts) == expected


def test_heads_on_the_same_weights_keep_one_scale():
    targets = planned(*GAP, head("y", "price"), head("p", "cost")).fitted.targets
    common = {"shift": 0, "scale": pytest.approx(((2900 + 100) / 2) ** 0.5)}
    assert targets["y"].facts() == targets["p"].facts() == common


def test_each_of_several_targets_has_its_own_scale():
    found = facts(dense("y", "a"), head("y", ["price", "when"]))
    assert found == {"shift": (50, 6.5), "scale": pytest.approx((20, np.arange(14).std()))}


def test_classes_come_from_all_rows_and_numbers_sort_as_numbers():
    found = facts(dense("y", "a"), head("y", "grade", "categorical_crossentropy"))
    assert found == {"classes": ("2", "7", "10")}


@pytest.mark.parametrize(
    ("target", "stated", "expected"),
    [
        ("answer", None, "Yes"),
        ("flag", None, "True"),
        ("bit", None, "1"),
        ("fate", None, "churned"),
        ("fate", "Stayed", "stayed"),
        ("flag", False, "False"),
        ("bit", 0, "0"),
    ],
)
def test_the_positive_class_is_as_stated_or_a_yes_or_the_rarer(target, stated, expected):
    assert facts(dense("y", "a"), head("y", target, "bce", positive=stated))["positive"] == expected


@pytest.mark.parametrize(("activation", "output"), [("sigmoid", 0.8), (None, np.log(4))])
def test_from_logits_follows_the_activation_through_a_flatten(activation, output):
    parts = [dense("p", "a", 1, activation), layer("Flatten", "y", "p"), head("y", "flag", "bce")]
    loss = planned(*parts).loss("y")(np.ones((1, 1)), np.full((1, 1), output))
    assert float(loss) == pytest.approx(-np.log(0.8), abs=1e-6)


@pytest.mark.parametrize(("positive", "expected"), [("churned", [0, 1]), ("stayed", [1, 0])])
@pytest.mark.parametrize("loss", ["bce", "cce"])
def test_the_positive_class_is_chosen_above_the_threshold(loss, positive, expected):
    plan = planned(dense("y", "a"), head("y", "fate", loss, positive=positive, threshold=0.2))
    chance = np.array([0.25, 0.15])
    pair = [chance, 1 - chance] if positive == "churned" else [1 - chance, chance]
    assert plan.fitted.targets["y"].choice(np.stack(pair, axis=1)).numpy().tolist() == expected
