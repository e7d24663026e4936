"""Every figure, against scikit-learn or arithmetic on what `predict` answers."""

import json
import shutil
from collections import Counter

import keras
import numpy as np
import pytest
import tensorflow as tf
from scipy import stats
from sklearn import metrics
from sklearn.calibration import calibration_curve

import graphbuilder
from graphbuilder.errors import GraphbuilderError
from graphbuilder.judging import details
from graphbuilder.judging.metrics import MEASURES, score_range, standing
from graphbuilder.network.losses import METRICS
from graphbuilder.results.mistakes import worst_rows
from graphbuilder.results.shares import loss_shares
from graphbuilder.training.continuing import set_threshold
from graphbuilder.training.headlines import Headline
from graphbuilder.training.run import Run


@pytest.fixture(scope="module")
def figures(shops_run, new_shops):
    return json.loads(json.dumps(graphbuilder.evaluate(shops_run, new_shops)))["heads"]


@pytest.fixture(scope="module")
def rows(shops_run, new_shops):
    return graphbuilder.predict(shops_run, new_shops).eval("gain = paid - cost")


def test_numbers(figures, rows, shops, shops_run):
    gain, pair = figures["gain"], (rows.gain, rows.predicted_gain)
    assert gain["mae"] == pytest.approx(metrics.mean_absolute_error(*pair))
    assert gain["rmse"] == pytest.approx(metrics.root_mean_squared_error(*pair))
    assert gain["r2"] == pytest.approx(metrics.r2_score(*pair))
    median = (shops.paid - shops.cost)[shops_run.parts == 0].median()
    assert gain["baseline"]["mae"] == pytest.approx((rows.gain - median).abs().mean())

    errors, [spread] = rows.gain - rows.predicted_gain, gain["spreads"]
    assert np.ptp(gain["ranges"]["mae"]) / 2 == pytest.approx(
        1.96 * stats.sem(errors.abs()), rel=0.4
    )
    points = np.array([spread["points"]["x"], spread["points"]["y"]]).T
    assert np.allclose(sorted(points.tolist()), sorted(zip(*pair, strict=True)))
    middles, counts = np.array(spread["residuals"]["x"]), np.array(spread["residuals"]["y"])
    assert (counts.sum(), np.sum(spread["density"])) == (400, 400)
    assert middles @ counts / 400 == pytest.approx(errors.mean(), abs=0.3)
    assert [m["row"] - 1 for m in gain["mistakes"]] == errors.abs().nlargest(24).index.tolist()


def test_two_classes_on_their_labelled_rows(figures, rows):
    sold, rows = figures["sold"], rows[rows.sold != ""]
    truth, said, chance = rows.sold == "Yes", rows.predicted_sold == "Yes", rows.probability_sold
    assert sold["rows"] == len(rows)
    for name in ("accuracy", "precision", "recall", "f1"):
        assert sold[name] == pytest.approx(getattr(metrics, f"{name}_score")(truth, said))
    assert sold["auc"] == pytest.approx(metrics.roc_auc_score(truth, chance))
    wilson = stats.binomtest(int((truth == said).sum()), len(rows)).proportion_ci(method="wilson")
    assert sold["ranges"]["accuracy"] == pytest.approx([wilson.low, wilson.high])

    [curves], [calibration] = sold["curves"], sold["calibration"]
    assert curves["average_precision"] == pytest.approx(
        metrics.average_precision_score(truth, chance)
    )
    assert metrics.auc(curves["roc"]["x"], curves["roc"]["y"]) == pytest.approx(
        sold["auc"], abs=0.002
    )
    true, given = calibration_curve(truth, chance, n_bins=10, strategy="quantile")
    assert calibration["curve"] == {"x": pytest.approx(given), "y": pytest.approx(true)}
    for cut in sold["cuts"][::7]:
        above = chance > cut["threshold"]
        assert cut["confusion"] == metrics.confusion_matrix(truth, above).tolist()
        assert cut["f1"] == pytest.approx(metrics.f1_score(truth, above))
        assert cut["recall"] == pytest.approx(metrics.recall_score(truth, above))
        assert (cut["precision"] or 0) == pytest.approx(
            metrics.precision_score(truth, above, zero_division=0)
        )


def test_many_classes(figures, rows):
    band, names = figures["band"], ["Low", "Mid", "Top"]
    report = metrics.classification_report(rows.band, rows.predicted_band, output_dict=True)
    assert band["accuracy"] == pytest.approx(report["accuracy"])
    for name, own, curves in zip(names, band["classes"], band["curves"], strict=True):
        found = [own[key] for key in ("precision", "recall", "f1", "rows")]
        assert found == pytest.approx(list(report[name].values()))
        chance = rows[f"probability_band_{name}"]
        assert curves["auc"] == pytest.approx(metrics.roc_auc_score(rows.band == name, chance))
    counts = Counter(zip(rows.band, rows.predicted_band, strict=True))
    assert {(names[a], names[p]): n for a, p, n in band["confusion"]} == counts


def test_several_labels_and_a_reconstruction(figures, rows):
    truth = rows[["big", "old"]].to_numpy()
    said = rows[["predicted_tags_big", "predicted_tags_old"]].to_numpy().astype(int)
    assert figures["tags"]["accuracy"] == pytest.approx(1 - metrics.hamming_loss(truth, said))
    assert figures["tags"]["f1"] == pytest.approx(metrics.f1_score(truth, said, average="micro"))
    each = [label["f1"] for label in figures["tags"]["classes"]]
    assert each == pytest.approx(metrics.f1_score(truth, said, average=None))
    assert figures["copy"]["rmse"] == pytest.approx(rows.error_copy.mean() ** 0.5, rel=1e-5)


def test_evaluate_on_the_test_rows_gives_the_runs_own_figures(shops_run, shops):
    found = graphbuilder.evaluate(shops_run, shops[shops_run.parts == 2])["heads"]
    for name, facts in shops_run.report["heads"].items():
        assert {metric: found[name][metric] for metric in facts["test"]} == pytest.approx(
            facts["test"]
        )
        assert found[name]["baseline"] == pytest.approx(facts["baseline"])


def test_a_file_may_lack_classes_spell_them_otherwise_or_have_new_ones(shops_run, rows, new_shops):
    some = new_shops[new_shops.band != "Low"].drop(columns="cost")
    some = some.assign(band=some.band.replace({"Mid": "MID ", "Top": "Huge"}))
    found = graphbuilder.evaluate(shops_run, some)
    right = ((rows.band == "Mid") & (rows.predicted_band == "Mid")).sum()
    assert found["heads"]["band"]["accuracy"] == pytest.approx(right / len(some))
    assert "never saw the class `Huge`" in found["heads"]["band"]["notes"][0]
    assert "`gain` is left out, as the rows have no `gain`." in found["notes"]
    with pytest.raises(GraphbuilderError, match="lack"):
        graphbuilder.evaluate(shops_run, some.drop(columns="age"))


def test_the_worst_rows_show_the_users_own_cells(shops_run, shops):
    worst = worst_rows(shops_run, shops_run.findings.test["band"])
    assert worst["shop"].tolist() == shops.shop[worst["row"] - 1].tolist()
    assert (worst["actual"] == worst["band"]).all()
    assert (worst["actual"] != worst["predicted"]).all()
    assert set(shops_run.parts[worst["row"] - 1]) == {2}


def test_the_shares_of_the_loss_are_weighted(shops_run):
    history = shops_run.history
    shares = loss_shares(history, shops_run.project.heads)
    assert shares["copy"].tolist() == pytest.approx(
        (0.1 * history.copy_loss / history.loss).tolist(), rel=0.02
    )
    assert shares.sum(axis=1).tolist() == pytest.approx([1] * len(history))


def test_a_chosen_threshold_goes_into_the_model_and_its_scores(shops_run, shops, tmp_path):
    run = Run(shutil.copytree(shops_run.folder, tmp_path / "run"))
    set_threshold(run, "sold", 0.12)
    test = shops[(run.parts == 2) & (shops.sold != "")]
    columns = {
        name: tf.constant(test[name].tolist(), "float64") for name in ("size", "age", "noise")
    }
    answers = keras.models.load_model(run.model_file)(
        columns | {"shop": tf.constant(test.shop.tolist())}
    )
    chances = graphbuilder.predict(shops_run, test).probability_sold
    assert answers["probabilities_sold"][:, 1].numpy() == pytest.approx(
        chances.to_numpy(), abs=1e-6
    )
    assert ((answers["predicted_sold"] == "Yes").numpy() == (chances > 0.12)).all()
    recall = metrics.recall_score(test.sold == "Yes", chances > 0.12)
    assert run.report["heads"]["sold"]["test"]["recall"] == pytest.approx(recall)
    assert run.project.head("sold").threshold == 0.12


@pytest.mark.parametrize(
    ("metric", "score", "sure", "written"),
    [
        ("accuracy", 0.7761, (0.698, 0.838), "78%"),
        ("accuracy", 0.77612, (0.7741, 0.7781), "77.6%"),
        ("mae", 10.214, (8.6, 11.8), "10.2"),
        ("mae", 31_234.5, (27_000, 35_400), "31,000"),
    ],
)
def test_a_score_has_no_more_digits_than_its_rows_support(metric, score, sure, written):
    assert Headline("y", METRICS[metric], score, None, sure, None).written(score) == written


def test_one_row_does_not_make_a_model_better_than_its_baseline():
    baseline = np.r_[np.ones(50), np.zeros(84)]
    assert standing(np.r_[np.ones(49), np.zeros(85)], baseline) == "unclear"
    assert standing(np.r_[np.ones(30), np.zeros(104)], baseline) == "better"


def test_the_figures_of_a_million_rows_stay_small():
    random = np.random.default_rng(0)
    truth, chances = random.normal(size=(10**6, 1)), random.random(10**6)
    flags = random.random(10**6) < chances
    [curves] = details.class_curves("a", flags, chances)
    assert metrics.auc(curves.roc.x, curves.roc.y) == pytest.approx(5 / 6, abs=0.002)
    assert (
        len(curves.model_dump_json() + details.spread("y", truth, truth + 1).model_dump_json())
        < 10**5
    )


def test_r2_does_not_hang_on_a_value_that_hardly_varies():
    truth = np.c_[np.arange(50.0), np.zeros(50)]
    answer, nudged = truth + 0.5, truth.copy()
    nudged[0, 1] = 0.01
    assert MEASURES["r2"](nudged, answer) == pytest.approx(MEASURES["r2"](truth, answer), abs=0.01)
    assert np.isnan(MEASURES["r2"](np.full((50, 1), 0.1), answer[:, :1]))


def test_few_rows_give_a_wide_range_and_a_perfect_score_no_certainty():
    flags = np.arange(30)[:, None] % 2
    assert score_range("f1", flags, flags, 1.0) is None
    assert score_range("accuracy", flags[:4], flags[:4], 0.75) == pytest.approx(
        (0.30, 0.95), abs=0.01
    )
