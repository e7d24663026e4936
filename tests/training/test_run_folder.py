"""What a finished run holds. The figures are worked out again from its predictions."""

import zipfile

import keras
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import graphbuilder
from graphbuilder.network.planning import make_plan
from graphbuilder.training.examples import examples_of

PARTS = {"train": slice(0, 140), "validation": slice(140, 170), "test": slice(170, 200)}


@pytest.fixture(scope="module")
def predicted(houses_run, houses):
    return graphbuilder.predict(houses_run, houses)


@pytest.fixture(scope="module")
def network(houses_run):
    return keras.models.load_model(houses_run.network_file)


def test_the_folder_holds_the_run_and_no_drafts(houses_run):
    assert {file.name for file in houses_run.folder.iterdir()} == {
        *("project.json", "history.csv", "report.json", "diagram.svg"),
        *("network.keras", "model.keras", "status.json", "checkpoint.npz", "weights.npz"),
        *("plan.json", "baselines.npz", "findings.json"),
        *("reading.json", "encodings.json", "table.parquet", "split.npy"),
    }
    assert houses_run.status.state == "finished"
    assert "skill" in houses_run.diagram_file.read_text(encoding="utf-8")


def test_the_table_is_kept_as_trained_with_each_rows_part(houses_run, houses):
    table = pd.read_parquet(houses_run.table_file)
    assert_allclose(table.per_room, houses["área <m²>"] / houses["rooms/flat"])
    assert table.model.tolist() == houses.model.tolist()
    assert np.load(houses_run.split_file).tolist() == [0] * 140 + [1] * 30 + [2] * 30
    assert houses_run.report["rows"] == {"train": 140, "validation": 30, "test": 30}


def test_the_history_has_a_row_per_epoch_and_columns_for_every_head(houses_run):
    history = houses_run.history
    scores = ["loss", "band_loss", "band_accuracy", "price_loss", "price_mae", "price_rmse"]
    scores += ["sale_loss", "sale_accuracy", "sale_precision", "sale_auc"]
    assert set(history) == {"epoch", "seconds", *scores, *(f"val_{name}" for name in scores)}
    assert history.epoch.tolist() == list(range(1, 13))


@pytest.mark.parametrize("prefix", ["", "val_"])
def test_the_loss_is_the_weighted_sum_of_the_heads_unweighted_losses(houses_run, prefix):
    history = houses_run.history
    price, sale, band = (history[f"{prefix}{name}_loss"] for name in ("price", "sale", "band"))
    assert_allclose(history[f"{prefix}loss"], 2 * price + sale + band, rtol=1e-4)


def test_a_heads_loss_is_a_mean_over_its_labelled_rows_in_training_units(houses_run, predicted):
    rows, spread = predicted[PARTS["validation"]], predicted.price[PARTS["train"]].std(ddof=0)
    assert rows.price.isna().any()
    kept = houses_run.history.iloc[houses_run.report["best_epoch"] - 1]
    errors = (rows.predicted_price - rows.price) / spread
    assert kept.val_price_loss == pytest.approx((errors**2).mean(), rel=1e-4)


@pytest.mark.parametrize("part", ["validation", "test"])
def test_metrics_are_in_the_columns_own_units(houses_run, predicted, part):
    rows, heads = predicted[PARTS[part]], houses_run.report["heads"]
    errors = rows.predicted_price - rows.price
    expected = {"mae": errors.abs().mean(), "rmse": (errors**2).mean() ** 0.5}
    expected["r2"] = 1 - (errors**2).mean() / rows.price.var(ddof=0)
    assert heads["price"][part] == pytest.approx(expected, rel=1e-5)
    assert heads["band"][part] == pytest.approx(
        {"accuracy": (rows.predicted_band == rows.band).mean()}
    )

    slow, chance = rows.sale == "Slow", rows.probability_sale.to_numpy()
    assert heads["sale"][part] == {
        "accuracy": pytest.approx(((chance > 0.3) == slow).mean()),
        "precision": pytest.approx(slow[chance > 0.3].mean()),
        "recall": pytest.approx((chance[slow] > 0.3).mean()),
        "f1": pytest.approx(2 * (chance[slow] > 0.3).sum() / (slow.sum() + (chance > 0.3).sum())),
        "auc": pytest.approx((chance[slow, None] > chance[~slow]).mean()),
    }


def test_the_baseline_always_answers_the_training_median_or_commonest_class(houses_run, houses):
    known, test, heads = houses[PARTS["train"]], houses[PARTS["test"]], houses_run.report["heads"]
    assert heads["price"]["baseline"]["mae"] == pytest.approx(
        (test.price - known.price.median()).abs().mean()
    )
    for name in ("sale", "band"):
        assert heads[name]["baseline"]["accuracy"] == pytest.approx(
            (test[name] == known[name].mode()[0]).mean()
        )


def test_the_report_says_how_each_target_was_read(houses_run, houses):
    heads, price = houses_run.report["heads"], houses.price[PARTS["train"]]
    assert (heads["price"]["shift"], heads["price"]["scale"]) == pytest.approx(
        (price.mean(), price.std(ddof=0))
    )
    assert heads["band"]["classes"] == ["Low", "Mid", "Top"]
    assert (heads["sale"]["positive"], heads["sale"]["threshold"]) == ("Slow", 0.3)


def test_network_keras_is_the_graph_as_drawn_with_the_kept_epochs_optimizer(houses_run, network):
    drawn = {node.id for node in houses_run.project.nodes}
    assert {layer.name for layer in network.layers} == drawn - {"spare"}
    assert int(network.optimizer.iterations) == 5 * houses_run.report["best_epoch"]
    assert all(np.any(slot.numpy()) for slot in network.optimizer.variables)


def test_network_keras_evaluates_to_the_reports_figures(houses_run, houses, network):
    examples = examples_of(make_plan(houses_run.project, houses))
    x, y, known = examples.for_fit(np.arange(140, 170))
    found = network.evaluate(x, y, sample_weight=known, verbose=0, return_dict=True)
    kept = houses_run.history.iloc[houses_run.report["best_epoch"] - 1]
    assert {"loss", "band_accuracy", "sale_accuracy", "sale_auc"} <= found.keys()
    assert found == pytest.approx({name: kept[f"val_{name}"] for name in found}, rel=1e-4)


def test_downloads_leave_the_users_rows_out(houses_run, houses):
    for file in (houses_run.model_file, houses_run.network_file):
        with zipfile.ZipFile(file) as archive:
            content = b"".join(map(archive.read, archive.namelist()))
        for price in houses.price.dropna():
            assert repr(price).encode() not in content
            assert np.float64(price).tobytes() not in content
