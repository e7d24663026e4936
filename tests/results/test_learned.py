import keras
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import graphbuilder
from graphbuilder.errors import GraphbuilderError
from graphbuilder.presets import find_preset
from graphbuilder.results.importance import importances
from graphbuilder.results.neighbours import mapped, neighbours
from graphbuilder.results.probing import copies, values_at
from tests.network.graphs import dense, derived, head, layer, project, reads


def test_a_leagues_ranking_is_that_of_least_squares(train, tmp_path):
    run = train(graphbuilder.presets("league", out=tmp_path))
    games = pd.read_csv(tmp_path / find_preset("league").file)[run.parts == 0]
    played = pd.get_dummies(games.home_team, dtype=int) - pd.get_dummies(games.away_team, dtype=int)
    strengths = np.linalg.lstsq(played.assign(home=1), games.home_points - games.away_points)[0]

    graphbuilder.embedding(run, "away_strength", out=tmp_path / "teams.csv")
    table = pd.read_csv(tmp_path / "teams.csv")
    assert list(table.columns) == ["name", "rows", "value_1"]
    assert table.value_1.is_monotonic_decreasing
    table = table.set_index("name").loc[played.columns]
    assert abs(stats.spearmanr(table.value_1, strengths[:-1]).statistic) > 0.95
    assert table.rows.tolist() == played.abs().sum().tolist()
    assert graphbuilder.embedding(run, "strength", flip=True).value_1.is_monotonic_increasing
    with pytest.raises(GraphbuilderError, match="Did you mean `strength`"):
        graphbuilder.embedding(run, "strenght")


def test_words_are_named_in_lower_case_and_counted_once_in_a_row(train):
    rows = pd.DataFrame({"say": ["Öl öl, good", "bad Öl", "good"] * 20, "y": np.arange(60) % 3})
    parts = reads("x", "say", encoding="text"), layer("Embedding", "e", "x", output_dim=2)
    run = train(
        project(
            *parts, layer("Flatten", "f", "e"), dense("y", "f"), head("y", "y"), data={}, epochs=1
        ),
        rows,
    )
    said = rows.say[run.parts == 0].str.lower()
    expected = {word: said.str.contains(word).sum() for word in ("öl", "good", "bad")}
    assert graphbuilder.embedding(run, "e").set_index("name").rows.to_dict() == expected


def test_neighbours_are_by_cosine_and_the_map_keeps_what_it_can_of_distances(shops_run):
    table = graphbuilder.embedding(shops_run, "style")
    values = table.filter(like="value_").to_numpy("float64")
    units = values / np.linalg.norm(values, axis=1, keepdims=True)
    nearest = np.argsort(-units @ units[3])[1:11]
    assert neighbours(table, 3).name.tolist() == table.name[nearest].tolist()
    largest = np.sort(np.linalg.eigvalsh(np.cov(values.T)))[::-1][:2]
    assert mapped(table)[["x", "y"]].var().tolist() == pytest.approx(largest, rel=1e-3)


def test_shuffling_a_column_costs_what_arithmetic_says(train):
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(6000, 4)), columns=list("abcd"))
    data = {"derived": [derived("gap", "b", "-", "c")]}
    drawn = project(
        reads("x", "a", "gap", "d"),
        dense("y", "x"),
        head("y", "y"),
        data=data,
        learning_rate=0.03,
        epochs=5,
    )
    run = train(drawn, rows.eval("y = 3 * a + b - c"))
    # The mean distance between two standard normal values is 2 / sqrt(pi).
    expected = np.array([3, 1, 1, 0]) * 2 / np.pi**0.5
    assert [found.loss for found in importances(run)] == pytest.approx(expected, rel=0.08, abs=0.02)


def test_importance_is_for_each_head(shops_run):
    found = pd.DataFrame(importances(shops_run)).set_index("column")
    most = found.groupby("head").loss.idxmax()
    assert most[["gain", "sold", "band"]].tolist() == ["size", "age", "size"]


def test_the_values_at_a_node_are_those_of_its_weights(shops_run, shops):
    network, row = keras.models.load_model(shops_run.network_file), 17
    facts, known = shops[["size", "age", "noise"]], shops_run.parts == 0
    scaled = (facts.iloc[row - 1] - facts[known].mean()) / facts[known].std(ddof=0)
    assert values_at(shops_run, row, "facts") == pytest.approx(scaled.to_numpy(), abs=1e-5)
    kernel, bias = network.get_layer("body").get_weights()
    expected = np.maximum(values_at(shops_run, row, "all") @ kernel + bias, 0)
    assert values_at(shops_run, row, "thinned") == pytest.approx(expected, abs=1e-5)
    with pytest.raises(GraphbuilderError, match="no row 901"):
        values_at(shops_run, 901, "body")


def test_a_copy_stands_beside_its_own_original(shops_run):
    pairs = copies(shops_run, "copy")
    for pair in pairs[::5]:
        assert pair.original == pytest.approx(values_at(shops_run, pair.row, "facts"), abs=1e-6)
        assert pair.copy == pytest.approx(values_at(shops_run, pair.row, "copy"), abs=1e-5)
    worst = shops_run.findings.test["copy"].mistakes[0]
    assert np.abs(pairs[8].original - pairs[8].copy).mean() == pytest.approx(worst.error, rel=1e-4)
