"""Where Keras is wrong and silent, or has been reported to be, our answer is right.

The traps that need a model of their own are tested beside its code: broadcasting, a softmax over
one unit and id -1 among the checks; masks, class weights and patience under training.
"""

import subprocess
import sys

import keras
import numpy as np
import pandas as pd
import pytest
import tensorflow as tf

import graphbuilder
from graphbuilder.errors import GraphbuilderError
from tests.network.graphs import dense, derived, head, layer, project, reads

N = np.arange(600)
RANDOM = np.random.default_rng(0)
WORDS = np.array(["plain", "Ünï", "tab\u2028line", "[UNK]", "日本"])
ROWS = pd.DataFrame({"z": RANDOM.normal(size=600), "a": RANDOM.normal(size=600), "flat": 7.0})
ROWS = ROWS.assign(
    stamp=1_700_000_000 + N % 50,
    say=np.where(N % 6 == 5, "", WORDS[N % 5]),
    up=ROWS.z * 10,
    down=-ROWS.a,
    fine=N % 50 + 0.5,
    late=np.where(N < 400, "early", "late"),
    zero=N % 2,
)
ROWS.loc[3, "a"] = np.nan
ROWS.loc[N % 9 > 0, "down"] = np.nan


@pytest.fixture(scope="module")
def run(train):
    """Its Inputs and heads are listed against the alphabet, in which Keras sorts a dict."""
    drawn = project(
        *(reads("z", "z", "flat"), reads("a", "a"), reads("stamp", "stamp")),
        reads("text", "say", encoding="text"),
        layer("Embedding", "words", "text", output_dim=2, mask_zero=True),
        layer("GlobalAveragePooling1D", "gist", "words"),
        reads("odd", "ratio", "above"),
        layer("Concatenate", "rest", "gist", "odd"),
        *(dense("up", "z"), dense("down", "a"), dense("fine", "stamp"), dense("late", "rest")),
        *(
            head("up", "up"),
            head("late", "late", "bce"),
            head("fine", "fine"),
            head("down", "down"),
        ),
        data={
            "derived": [derived("ratio", "z", "/", "zero"), derived("above", "a", ">", 0)],
            "kinds": {"say": "text"},
        },
        learning_rate=0.02,
        epochs=40,
    )
    return train(drawn, ROWS)


@pytest.fixture(scope="module")
def predicted(run):
    return graphbuilder.predict(run, ROWS)


def test_heads_learn_their_own_targets_from_their_own_inputs(predicted):
    assert predicted.predicted_up.to_numpy() == pytest.approx(ROWS.up, abs=0.3)
    assert predicted.predicted_down.drop(3).to_numpy() == pytest.approx(-ROWS.a.drop(3), abs=0.1)


def test_metrics_belong_to_their_own_head_and_to_its_labelled_rows(run, predicted):
    kept, rows = run.history.iloc[run.report["best_epoch"] - 1], predicted[run.parts == 1]
    for name in ("up", "down", "fine"):
        errors = (rows[name] - rows[f"predicted_{name}"]).abs()
        assert kept[f"val_{name}_mae"] == pytest.approx(errors.mean(), rel=0.02, abs=1e-5)
    accuracy = (rows.late == rows.predicted_late).mean()
    assert kept.val_late_accuracy == pytest.approx(accuracy)


def test_validation_is_not_the_tail_of_a_sorted_file(run):
    assert (ROWS.late[run.parts == 1] == "early").mean() == pytest.approx(2 / 3, abs=0.15)


def test_no_gap_empty_text_or_division_by_zero_turns_a_weight_to_nan(run, predicted):
    assert all(
        np.isfinite(w).all() for w in keras.models.load_model(run.network_file).get_weights()
    )
    assert predicted.probability_late.between(0, 1).all()
    table = run.table()
    assert table["ratio"].missing.tolist() == (ROWS.zero == 0).tolist()
    assert np.flatnonzero(table["above"].missing).tolist() == [3]


def test_another_value_of_a_constant_column_changes_nothing(run, predicted):
    assert graphbuilder.predict(run, ROWS.assign(flat=8.0)).predicted_up.equals(
        predicted.predicted_up
    )


def test_large_numbers_keep_their_detail(predicted):
    assert predicted.predicted_fine.to_numpy() == pytest.approx(ROWS.fine, abs=0.4)


def test_a_saved_vocabulary_tells_its_words_apart_and_takes_string_tensors(run):
    model = keras.models.load_model(run.model_file)
    row = {name: tf.constant([1.0] * 6, "float64") for name in model.input if name != "say"}
    chances = model(row | {"say": tf.constant([*WORDS, "unseen"])})["probabilities_late"][:, 1]
    assert len(set(chances.numpy().tolist())) == 6


def test_the_saved_optimizer_goes_on_where_it_was(run):
    optimizer = keras.models.load_model(run.network_file).optimizer
    assert int(optimizer.iterations) == 14 * run.report["best_epoch"]
    assert any(np.any(variable) for variable in optimizer.variables[2:])


def test_tensorflow_is_loaded_before_pandas_and_arrow(tmp_path):
    """The other order can hang on macOS."""
    script = """
import sys, graphbuilder.cli, graphbuilder.workers
early = {"pandas", "pyarrow"} & sys.modules.keys()
from graphbuilder.network import backend
backend.load_keras()
sys.exit(" ".join(early) or "tensorflow" not in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


LINE = reads("x", "z", "odd"), dense("y", "x"), head("y", "up")


def test_infinite_cells_count_as_missing(train):
    rows = ROWS.assign(odd=np.where(N % 7, N % 3 + 0.5, np.inf))
    runs = (
        train(project(*LINE, data={}, epochs=1), r) for r in (rows, rows.replace(np.inf, np.nan))
    )
    assert len({run.history.loss[0] for run in runs}) == 1


def test_a_column_that_is_all_missing_is_named():
    [problem] = graphbuilder.check(project(*LINE, data={}), ROWS.assign(odd=np.nan)).problems
    assert "`odd` is empty in every training row" in problem.message


def test_five_rows_and_a_class_seen_once_train_and_claim_nothing(train):
    rows = pd.DataFrame({"z": [1.5, 2, 3, 4, 5], "kind": list("aabbc")})
    run = train(project(reads("x", "z"), dense("y", "x"), head("y", "kind", "scce"), data={}), rows)
    facts = run.report["heads"]["y"]
    assert (facts["classes"], facts["standing"]["test"]) == (list("abc"), "unclear")
    assert run.report["rows"] == {"train": 3, "validation": 1, "test": 1}


@pytest.mark.parametrize("words", [["low", "high"], [1.5, "high"]])
def test_words_where_training_had_numbers_are_named(run, words):
    with pytest.raises(GraphbuilderError, match=r"`z` held numbers"):
        graphbuilder.predict(run, ROWS[:2].assign(z=words))


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        (
            (reads("x", "stamp", encoding="raw"), dense("y", "x"), head("y", "up")),
            "`stamp` on unscaled",
        ),
        (
            (reads("x", "z"), dense("h", "x", 9), dense("y", "h"), head("y", "stamp", scale=False)),
            "target of `y`",
        ),
    ],
)
def test_a_loss_that_turns_nan_names_its_likely_cause(train, parts, cause):
    with pytest.raises(GraphbuilderError, match=cause):
        train(project(*parts, data={}, optimizer="sgd"), ROWS)
