"""Class weights, losses, metrics, optimizers, schedules and earlier weights."""

import keras
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import graphbuilder
from graphbuilder.network.drawing import freeze, start_afresh
from graphbuilder.network.losses import LOSSES
from graphbuilder.network.optimizers import OPTIMIZERS
from graphbuilder.network.planning import make_plan
from graphbuilder.project.edits import change_training, set_param, start_from
from graphbuilder.project.schema import Stored
from graphbuilder.training.examples import examples_of
from graphbuilder.training.headlines import headlines
from graphbuilder.training.loop import Loop
from tests.network.graphs import beats_baseline, dense, head, ids, layer, project, reads, shaped

RANDOM = np.random.default_rng(0)
ROWS = pd.DataFrame(
    {
        "when": range(100),
        "x": RANDOM.normal(size=100),
        "fraud": np.where(np.arange(100) % 10, "no", "Yes"),
        "shop": RANDOM.choice(list("abc"), 100),
        "spend": RANDOM.normal(size=100),
    }
)
IN_ORDER = {"split": {"time": "when"}}


def looped(plan, xla=False):
    """The network before and after an epoch, and the loop that trained it."""
    network = plan.build()
    plan.compile(network, plan.optimizer())
    loop = Loop(plan, network, xla)
    list(loop.train(1))
    return plan.build(), network, loop


def assert_same_weights(network, other):
    for ours, theirs in zip(network.weights, other.weights, strict=True):
        assert_allclose(ours, theirs, atol=1e-5)


def test_class_weights_on_several_heads_train_as_sample_weights_do():
    drawn = project(
        reads("x", "x", encoding="raw"),
        *(dense(name, "x") for name in ("fraud", "shop", "spend")),
        head("fraud", "fraud", "bce", class_weight="balanced"),
        head("shop", "shop", "sparse_categorical_crossentropy", class_weight={"B": 5}),
        head("spend", "spend", scale=False),
        data=IN_ORDER,
        optimizer="sgd",
        learning_rate=0.1,
    )
    by_hand, network, loop = looped(make_plan(drawn, ROWS))
    rows = ROWS.iloc[loop.order(1)]
    fraud, shop = (rows.fraud == "Yes").to_numpy(), rows.shop.map("abc".index).to_numpy()
    losses = {
        "fraud": keras.losses.BinaryCrossentropy(from_logits=True),
        "shop": keras.losses.SparseCategoricalCrossentropy(from_logits=True),
        "spend": "mse",
    }
    by_hand.compile(keras.optimizers.SGD(0.1), losses)
    weights = {
        "fraud": np.where(fraud, 70 / (2 * 7), 70 / (2 * 63)),
        "shop": np.where(shop == 1, 5.0, 1),
        "spend": np.ones(70),
    }
    y = {"fraud": fraud[:, None] * 1.0, "shop": shop, "spend": rows[["spend"]].to_numpy()}
    logs = by_hand.fit({"x": rows[["x"]].to_numpy()}, y, sample_weight=weights, shuffle=False)
    assert_same_weights(network, by_hand)
    total, scores = loop.scores()
    assert total == pytest.approx(logs.history["loss"][0], rel=1e-4)
    assert total == pytest.approx(sum(own["loss"] for own in scores.values()), rel=1e-4)


@pytest.mark.parametrize("xla", [False, True])
def test_a_recurrent_network_with_every_training_option_trains_as_fit_does(xla):
    drawn = project(
        shaped("x", None, dtype="int32"),
        layer("Embedding", "words", "x", input_dim=5, output_dim=3, mask_zero=True),
        layer("LSTM", "reader", "words", units=3, bidirectional=True),
        layer("BatchNormalization", "norm", "reader"),
        dense("y", "norm", 1),
        head("y"),
        **{"optimizer": "sgd", "momentum": 0.9, "clipnorm": 0.05, "learning_rate": 0.1},
        **{"schedule": "cosine", "epochs": 2, "batch_size": 500},
    )
    by_hand, network, loop = looped(make_plan(drawn), xla)
    rate = keras.optimizers.schedules.CosineDecay(0.1, 2 * 6)
    by_hand.compile(keras.optimizers.SGD(rate, momentum=0.9, clipnorm=0.05), {"y": "mse"})
    by_hand.fit(*loop.examples.for_fit(loop.order(1)), batch_size=500, shuffle=False)
    assert_same_weights(network, by_hand)


def test_a_plateau_halves_the_learning_rate(train):
    options = {"schedule": "plateau", "patience": None, "epochs": 40, "learning_rate": 0.5}
    drawn = project(reads("x", "x"), dense("y", "x"), head("y", "spend"), **options)
    history = train(drawn, ROWS).history
    rate, best, waited, expected = 0.5, np.inf, 0, []
    for loss in history.val_loss:
        expected.append(rate)
        best, waited = min(best, loss), 0 if loss < best else waited + 1
        if waited == 3:
            rate, waited = rate / 2, 0
    assert expected[-1] < 0.5
    assert_allclose(history.learning_rate, expected)


def test_every_loss_learns_its_synthetic_target(train):
    parts = [shaped("x", 4)]
    for loss in LOSSES.values():
        units = 1 if loss.task == "two classes" else 3
        parts += [dense(loss.name, "x", units, loss.activation), head(loss.name, loss=loss.name)]
    run = train(project(*parts, epochs=12, batch_size=128, learning_rate=0.03))
    # A direction says nothing of a vector's length, on which its MAE depends.
    main = [line for line in headlines(run.report) if line.standing]
    lagging = {line.head for line in main if not beats_baseline(line)}
    assert lagging <= {"cosine_similarity"}
    assert run.history.val_cosine_similarity_loss.iloc[-1] < -0.9


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_an_optimizer_lowers_the_loss_in_the_loop(name):
    drawn = project(reads("x", "x"), dense("y", "x"), head("y", "spend"), data={}, optimizer=name)
    _, _, loop = looped(make_plan(change_training(drawn, batch_size=70), ROWS))
    first = loop.scores()[0]
    list(loop.train(2))
    assert loop.scores()[0] < first


def test_r2_and_f1_are_what_their_formulas_give(train):
    rows = ROWS.assign(big=ROWS.x + ROWS.spend > 0, total=50 + 9 * ROWS.x + 3 * ROWS.spend)
    drawn = project(
        reads("x", "x"),
        *(dense(name, "x") for name in ("big", "total")),
        head("big", "big", "bce", metrics=["f1"]),
        head("total", "total", metrics=["r2"]),
        data=IN_ORDER,
        learning_rate=0.05,
    )
    run = train(drawn, rows)
    test, scores = graphbuilder.predict(run, rows[85:]), run.report["heads"]
    r2 = 1 - np.mean((test.total - test.predicted_total) ** 2) / np.var(test.total)
    said = test.predicted_big
    f1 = 2 * (said & test.big).sum() / (said.sum() + test.big.sum())
    assert scores["total"]["test"]["r2"] == pytest.approx(r2, abs=1e-3)
    assert scores["big"]["test"]["f1"] == pytest.approx(f1, abs=1e-4)


def test_an_average_of_softmaxes_is_not_taken_for_logits():
    drawn = project(
        reads("x", "x"),
        *(dense(name, "x", 3, "softmax") for name in "ab"),
        layer("Average", "y", "a", "b"),
        head("y", "shop", "sparse_categorical_crossentropy"),
        data={},
    )
    assert not make_plan(drawn, ROWS).loss("y").get_config()["from_logits"]


def test_a_normalization_measures_the_training_rows_and_spares_a_constant(train):
    rows = ROWS.assign(flat=np.where(ROWS.when < 70, 0.1, 1.1), far=1e4 + ROWS.x)
    drawn = project(
        reads("x", "far", "flat", encoding="raw"),
        layer("Normalization", "norm", "x"),
        dense("y", "norm"),
        head("y", "spend"),
        data=IN_ORDER,
        epochs=1,
    )
    norm = keras.models.load_model(train(drawn, rows).network_file).get_layer("norm")
    far = rows.far[:70]
    given = np.array([[far.mean() + far.std(ddof=0), 1.1]])
    assert_allclose(norm(given), [[1, 1]], atol=0.01)


def test_a_run_goes_on_from_an_earlier_one_unless_its_ids_now_mean_other_names(train):
    drawn = project(
        ids("shop", "shop"),
        layer("Embedding", "table", "shop", output_dim=2),
        layer("Flatten", "flat", "table"),
        dense("y", "flat"),
        head("y", "spend"),
        learning_rate=0.05,
    )
    rows = ROWS.assign(spend=ROWS.shop.map("abc".index) + 0.01 * ROWS.spend)
    first = train(drawn, rows)
    again = start_from(drawn, Stored(file=str(first.weights_file)))
    second = train(change_training(again, epochs=1, learning_rate=1e-9), rows)
    assert second.history.val_loss[0] == pytest.approx(first.history.val_loss.min(), rel=1e-3)

    starts = graphbuilder.check(again, rows.assign(shop="new " + rows.shop)).starts
    assert {name: start.kept for name, start in starts.items()} == {"table": False, "y": True}
    [problem] = graphbuilder.check(start_from(drawn, Stored(file=__file__)), rows).problems
    assert "is not a weights file" in problem.message


def test_kept_weights_keep_their_statistics_and_units_but_not_other_classes(train):
    rows = ROWS.assign(
        x=50 + ROWS.x, total=1000 + 9 * ROWS.x, pet=np.where(ROWS.x > 0, "cat", "dog")
    )
    drawn = project(
        reads("x", "x"),
        *(dense(name, "x") for name in ("total", "pet")),
        head("total", "total"),
        head("pet", "pet", "sparse_categorical_crossentropy"),
        learning_rate=0.1,
    )
    first = train(drawn, rows)
    again = freeze(start_from(drawn, Stored(file=str(first.weights_file))), ["total"], True)
    some = rows[rows.x > 49.5].replace("cat", "fox")
    second = train(change_training(again, epochs=1), some)
    answers = [graphbuilder.predict(run, rows).predicted_total for run in (first, second)]
    assert_allclose(*answers)
    assert second.starts["pet"].reason == "its classes have changed"


def test_a_class_for_each_step_trains_on_data_and_without(train, tmp_path):
    words = RANDOM.integers(1, 7, (200, 5))
    np.savez(tmp_path / "rows.npz", words=words, kinds=words % 3)
    body = [
        layer("Embedding", "table", "x", input_dim=7, output_dim=4),
        layer("GRU", "steps", "table", units=8, return_sequences=True),
        dense("y", "steps", 3),
    ]
    x = reads("x", "words", encoding="raw", params={"shape": [None]})
    options = {"learning_rate": 0.05, "epochs": 10}
    run = train(project(x, *body, head("y", "kinds", "scce"), **options), tmp_path / "rows.npz")
    np.savez(tmp_path / "longer.npz", words=[[1, 2, 3, 4, 5, 6, 6]])
    assert graphbuilder.predict(run, tmp_path / "longer.npz").iloc[0].tolist() == [
        1,
        2,
        0,
        1,
        2,
        0,
        0,
    ]

    made_up = project(shaped("x", 5), *body, head("y", loss="cce"), batch_size=256, **options)
    assert all(beats_baseline(line) for line in headlines(train(made_up).report))


def test_a_row_with_nothing_to_average_is_a_problem_and_is_never_made_up():
    body = [
        layer("Embedding", "table", "x", input_dim=101, output_dim=2, mask_zero=True),
        layer("GlobalAveragePooling1D", "mean", "table"),
        dense("y", "mean", 1),
    ]
    for x, words in (
        (ids("x", "shop"), "mask_zero"),
        (reads("x", "when", encoding="raw"), "1 row"),
    ):
        [problem] = graphbuilder.check(project(x, *body, head("y", "spend")), ROWS).problems
        assert words in problem.message
    made_up = make_plan(project(shaped("x", 1), *body, head("y")))
    assert made_up.dataset.table["x"].values.min() == 1


def test_a_layer_is_never_frozen_with_random_weights(train):
    drawn = project(
        shaped("x", 2), dense("body", "x", 3), dense("y", "body", 1), head("y"), epochs=1
    )
    kept = freeze(start_from(drawn, Stored(file=str(train(drawn).weights_file))), ["body"], True)
    assert graphbuilder.check(kept).problems == []
    [problem] = graphbuilder.check(set_param(kept, "body", "units", 4)).problems
    assert (problem.node, "would stay random" in problem.message) == ("body", True)
    assert start_afresh(kept) == drawn


def test_averaged_weights_are_validated_and_kept_as_fit_would(train):
    drawn = project(shaped("x", 3), dense("y", "x", 1), head("y", scale=False))
    drawn = change_training(drawn, ema_momentum=0.99, epochs=2, patience=None, learning_rate=0.01)
    by_hand, _, loop = looped(make_plan(drawn))
    by_hand.compile(keras.optimizers.Adam(0.01, use_ema=True, ema_momentum=0.99), {"y": "mse"})
    examples, rows = loop.examples, np.concatenate([loop.order(1), loop.order(2)])
    half = len(rows) // 2
    for part in (rows[:half], rows[half:]):
        for start in range(0, half, 32):
            by_hand.train_on_batch(*examples.for_fit(part[start : start + 32]))
    by_hand.optimizer.finalize_variable_values(by_hand.trainable_variables)
    run = train(drawn)
    assert_same_weights(keras.models.load_model(run.network_file), by_hand)
    loss = by_hand.evaluate(*examples.for_fit(examples.rows(1)), verbose=0)
    assert run.history.val_loss.iloc[-1] == pytest.approx(loss, rel=1e-4)


def test_each_tower_learns_the_target_and_their_mean_answers(train):
    n = np.arange(100)
    rows = pd.DataFrame({"when": n, "x": np.sin(n), "amount": np.where(n % 5, n, np.nan)})
    rows["sort"] = [*"aabc"] * 25
    drawn = project(
        reads("x", "x"),
        dense("wide", "x", 6, "tanh"),
        layer("Reshape", "towers", "wide", target_shape=[3, 2]),
        dense("amount", "towers"),
        dense("sort", "towers"),
        head("amount", "amount", "mae", towers=True),
        head("sort", "sort", "scce", towers=True, class_weight="balanced"),
        data=IN_ORDER,
        epochs=1,
    )
    run = train(drawn, rows)
    examples = examples_of(make_plan(drawn, rows))
    x, y, weights = examples.for_fit(examples.rows(1))
    network, facts = keras.models.load_model(run.network_file), run.report["heads"]["amount"]
    each, answers = network(x), graphbuilder.predict(run, rows.iloc[examples.rows(1)])
    mean = np.mean(each["amount"], axis=(1, 2)) * facts["scale"] + facts["shift"]
    assert_allclose(answers.predicted_amount, mean, rtol=1e-5)
    chances = keras.ops.softmax(np.mean(each["sort"], axis=1)).numpy()
    assert_allclose(answers.filter(like="probability_sort_"), chances, rtol=1e-5)
    assert np.array_equal(y["sort"], np.repeat(y["sort"][:, :1], 3, axis=1))
    error = np.nanmean(np.abs(mean - answers.amount)) / facts["scale"]
    surprise = np.mean(-np.log(chances[range(15), y["sort"][:, 0]]) * weights["sort"][:, 0])
    found = run.history.loc[0, ["val_amount_loss", "val_sort_loss", "val_loss"]]
    total = network.evaluate(x, y, sample_weight=weights, return_dict=True)["loss"]
    assert_allclose(found, [error, surprise, total], rtol=1e-5)


def test_the_best_epoch_can_be_judged_without_penalties(train):
    # The penalty drives the weights to 0, so the total falls as the head gets worse.
    drawn = project(shaped("x", 3), dense("y", "x", 1), head("y"), epochs=3, learning_rate=0.02)
    drawn = start_from(drawn, Stored(file=str(train(drawn).weights_file)))
    drawn = change_training(
        set_param(drawn, "y", "kernel_regularizer", {"l2": 9}), learning_rate=1e-3
    )
    assert train(drawn).report["best_epoch"] == 3
    assert train(change_training(drawn, monitor="heads")).report["best_epoch"] == 1


@pytest.mark.parametrize(("loss", "names"), [("bce", "a" * 9 + "b"), ("cce", "aaaaaabbbc")])
def test_label_smoothing_leaves_the_probabilities_true(train, loss, names):
    rows = pd.DataFrame({"when": range(200), "x": 1, "y": [*names] * 20})
    parts = reads("x", "x"), dense("y", "x"), head("y", "y", loss, label_smoothing=0.2)
    settings = {"batch_size": 140, "learning_rate": 0.1, "epochs": 150, "patience": None}
    run = train(project(*parts, data=IN_ORDER, **settings), rows)
    rarest = graphbuilder.predict(run, rows[:1]).iloc[0, -1]
    assert rarest == pytest.approx(0.1, abs=0.002)
    assert keras.models.load_model(run.network_file).loss["y"].label_smoothing == 0.2
