"""From columns to tensors."""

from string import punctuation

import numpy as np
import pandas as pd
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal

from graphbuilder.data.reading import read_table
from graphbuilder.network.feed import Feed, source_tensors
from graphbuilder.network.planning import make_plan
from tests.network.graphs import dense, derived, head, ids, layer, project, reads, sharing

PRICE = [dense("y", "x"), head("y", "price")]
TRAINING_ROWS = 14


def planned(columns, *parts, **data):
    """Of 20 rows, the first 14 train."""
    rows = pd.DataFrame({"when": range(20), "price": np.arange(20.0), **columns})
    return make_plan(project(*parts, data={"split": {"time": "when"}, **data}), rows)


def encoded(plan, **columns):
    """Each Input's tensor for new rows, or for the plan's own."""
    table, fitted = plan.dataset.table, plan.fitted
    if columns:
        table = read_table(pd.DataFrame(columns), like=table.reading)
    feed = Feed(fitted.sources, fitted.derived, source_tensors(fitted.sources, table))
    return {name: e.widen(e.compact(feed)).numpy() for name, e in fitted.encodings.items()}


def embedded(source):
    return [
        layer("Embedding", "table", source, output_dim=1),
        layer("Flatten", "x", "table"),
        *PRICE,
    ]


def test_numbers_are_filled_and_standardised_by_the_training_rows_alone():
    size = np.array([*range(1, 13), 100, np.nan, *[1e6] * 5, np.nan])
    filled = np.where(np.isnan(size), 7, size)
    expected = (filled - filled[:TRAINING_ROWS].mean()) / filled[:TRAINING_ROWS].std()
    plan = planned({"size": size}, reads("x", "size"), *PRICE)
    assert_allclose(encoded(plan)["x"][:, 0], expected, rtol=1e-6)


def test_a_column_that_is_constant_in_training_never_explodes():
    plan = planned({"size": [0.1] * 14 + [5.0] * 6}, reads("x", "size"), *PRICE)
    assert not encoded(plan)["x"].any()


def test_large_numbers_keep_their_detail():
    plan = planned({"stamp": 1_700_000_123 + np.arange(20) % 2}, reads("x", "stamp"), *PRICE)
    assert_allclose(encoded(plan)["x"][:, 0], [-1, 1] * 10)


def test_categories_are_one_hot_over_the_names_in_the_training_rows():
    town = ["Elm", "ash", "Oak", "ASH ", None] * 3 + ["Yew"] * 5
    plan = planned({"town": town}, reads("x", "town"), *PRICE)
    expected = [[0, 1, 0], [1, 0, 0], [0, 0, 1], [1, 0, 0], [0, 0, 0]] * 3 + [[0, 0, 0]] * 5
    assert_array_equal(encoded(plan)["x"], expected)


def test_two_names_make_one_column_with_the_unknown_between_them():
    plan = planned({"sex": ["female", "male"] * 10}, reads("x", "sex"), *PRICE)
    found = encoded(plan, sex=["female", "MALE", None, "other"])["x"]
    assert_array_equal(found, [[0], [1], [0.5], [0.5]])


def test_a_date_is_a_trend_and_cycles_of_the_year_and_the_week():
    days = np.arange(20) + 19_000
    plan = planned({"day": pd.to_datetime(days, unit="D")}, reads("x", "day"), *PRICE)
    year, week = 2 * np.pi * days / 365.2425, 2 * np.pi * days / 7
    trend = (days - days[:TRAINING_ROWS].mean()) / days[:TRAINING_ROWS].std()
    expected = np.stack([trend, np.sin(year), np.sin(week), np.cos(year), np.cos(week)], axis=1)
    assert_allclose(encoded(plan)["x"], expected, atol=1e-6)


def test_raw_values_pass_unchanged():
    columns = {"a": np.arange(20) * 100.0, "b": np.arange(20) - 0.5}
    plan = planned(columns, reads("x", "b", "a", encoding="raw"), *PRICE)
    assert_array_equal(encoded(plan)["x"], np.stack([columns["b"], columns["a"]], axis=1))


TEAMS = ["often"] * 10 + ["twice"] * 2 + ["once", None] + ["later"] * 6


@pytest.mark.parametrize(
    ("min_count", "expected"), [(None, [1, 2, 0]), (1, [1, 2, 3]), (3, [1, 0, 0])]
)
def test_names_that_are_rare_missing_or_new_to_training_are_id_0(min_count, expected):
    plan = planned({"team": TEAMS}, ids("team", "team", min_count=min_count), *embedded("team"))
    found = encoded(plan, team=["often", "twice", "once", None, "later", "never"])["team"]
    assert found[:, 0].tolist() == [*expected, 0, 0, 0]
    assert plan.arguments["table"]["input_dim"] == max(expected) + 1


def test_user_17_is_not_item_17():
    columns = {"user": [17, 18] * 10, "item": [17, 18] * 10}
    plan = planned(columns, ids("pair", "user", "item"), *embedded("pair"))
    assert sorted(encoded(plan)["pair"][:2].ravel()) == [1, 2, 3, 4]


def test_whole_numbers_that_are_computed_can_be_ids():
    plan = planned(
        {"floor": [0, 1, 2, 3] * 5},
        ids("below", "below"),
        *embedded("below"),
        derived=[derived("below", "floor", "-", 1)],
    )
    found = encoded(plan, floor=[0, 1, 2, 3, 4, 1.5, np.nan])["below"][:, 0]
    assert sorted(found[:4]) == [1, 2, 3, 4]
    assert not found[4:].any()


GAMES = {"home": ["Ash", "Elm"] * 10, "away": ["Yew", "Oak", "Ash"] + ["Oak", "ASH"] * 8 + ["Oak"]}
SIDES = [ids("home", "home"), ids("away", "away"), layer("Subtract", "gap", "table", "other")]


def league(other):
    table = layer("Embedding", "table", "home", output_dim=1)
    return planned(GAMES, *SIDES, table, other, layer("Flatten", "x", "gap"), *PRICE)


def test_a_team_is_the_same_row_at_home_and_away_even_if_it_has_only_played_one():
    teams = ["Ash", "Elm", "Oak"]
    found = encoded(league(sharing("other", "table", "away")), home=teams, away=teams)
    assert sorted(found["home"][:, 0]) == [1, 2, 3]
    assert_array_equal(found["home"], found["away"])


def test_a_shared_vocabulary_knows_the_spellings_of_both_columns():
    fitted = league(sharing("other", "table", "away")).fitted
    cells = tf.constant(["Ash", "ASH", "Oak"])
    feed = Feed(fitted.sources, (), {"home": cells, "away": cells})
    assert fitted.encodings["home"].compact(feed)[0].numpy()[:, 0].tolist() == [1, 1, 3]


def test_separate_embeddings_have_separate_vocabularies():
    plan = league(layer("Embedding", "other", "away", output_dim=1))
    found = encoded(plan, home=["Elm", "Oak"], away=["Elm", "Oak"])
    assert (found["home"][:, 0] > 0).tolist() == [True, False]
    assert (found["away"][:, 0] > 0).tolist() == [False, True]


@pytest.mark.parametrize(
    ("left", "op", "right", "expected"),
    [
        ("a", "/", "b", [3, np.nan, np.nan]),
        ("a", ">", "b", [1, 1, np.nan]),
        (10, "-", "a", [4, 9, np.nan]),
        ("state", "==", {"text": "gone"}, [1, 0, np.nan]),
    ],
)
def test_keras_ops_compute_a_derived_column_by_the_tables_rules(left, op, right, expected):
    columns = {"a": np.arange(20.0), "b": 2.0, "state": ["Gone", "Here"] * 10}
    plan = planned(columns, reads("x", "new"), *PRICE, derived=[derived("new", left, op, right)])
    cells = {
        "a": tf.constant([6, 1, np.nan], "float64"),
        "b": tf.constant([2, 0, 1], "float64"),
        "state": tf.constant(["Gone", "Elsewhere", ""]),
    }
    assert_array_equal(
        Feed(plan.fitted.sources, plan.fitted.derived, cells).numbers("new"), expected
    )


def test_a_word_has_one_id_whatever_its_case_and_punctuation():
    notes = [f"Ca{mark}fé, CAFÉ\tau lait!" for mark in punctuation[:20]]
    plan = planned({"note": notes}, reads("words", "note", encoding="text"), *embedded("words"))
    new = [f"caf{mark}é" for mark in punctuation] + ["lait au thé"]
    assert encoded(plan)["words"].tolist() == [[2, 2, 3, 4]] * 20
    assert encoded(plan, note=new)["words"].tolist() == [[2, 0, 0, 0]] * 32 + [[4, 3, 1, 0]]


def test_quantiles_give_a_bounded_value_centred_ramps_and_a_mark_for_gaps():
    size = [0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3, 4, np.nan, *[1e6] * 6]
    plan = planned({"size": size}, reads("x", "size", encoding="quantiles", bins=4), *PRICE)
    values = encoded(plan, size=[0, 0.5, 1, 3, 4, 3e38, np.nan])["x"]
    # The nine zeros count as 13 / 4 rows, so the quartiles are 0, 0, 1, 3 and 4.
    climbed = np.array(
        [[0, 0, 0], [0.5, 0, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1], [1, 1, 1], [0] * 3]
    )
    assert_allclose(values[:, 1:4], 0.6 * (climbed - [4 / 13, 2.5 / 13, 1 / 13]), atol=1e-6)
    assert_allclose(values[[0, 5, 6], 0], [0, 4, 0], atol=1e-6)
    assert_array_equal(values[:, 4], [0] * 6 + [1])
