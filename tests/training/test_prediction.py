"""`predict`, and `model.keras` in plain Keras."""

import json
import shutil
import subprocess
import sys

import keras
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import graphbuilder
from graphbuilder import GraphbuilderError
from graphbuilder.training.predictor import predictor_of
from tests.network.graphs import dense, head, layer, project, reads

TARGETS = ["price", "sale", "band"]
PLAIN_KERAS = """
import json, sys
sys.modules["graphbuilder"] = None
import keras, tensorflow as tf

keras.models.load_model(sys.argv[1] + "/network.keras")
model, columns = keras.models.load_model(sys.argv[1] + "/model.keras"), json.load(sys.stdin)
feed = {key: tf.constant(columns[key], spec.dtype) for key, spec in model.input.items()}
answers = {key: values.tolist() for key, values in model.predict(feed, verbose=0).items()}
dtypes = {key: spec.dtype for key, spec in model.input.items()}
print(json.dumps([dtypes, answers], default=bytes.decode))
"""


@pytest.fixture(scope="module")
def new(houses):
    """Rows with no targets, and with names that training never saw."""
    rows = houses.drop(columns=TARGETS)[:60].copy()
    rows.loc[0, ["model", "agent"]] = "Castle", 999
    rows.loc[1, "rooms/flat"] = 0
    return rows


@pytest.fixture(scope="module")
def predicted(houses_run, new):
    return graphbuilder.predict(houses_run, new)


def test_model_keras_agrees_with_predict_where_graphbuilder_is_absent(houses_run, new, predicted):
    columns = new.rename(columns={"rooms/flat": "rooms_flat"}).astype({"agent": str})
    done = subprocess.run(
        [sys.executable, "-c", PLAIN_KERAS, houses_run.folder],
        input=json.dumps(columns.to_dict("list")),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    dtypes, answers = json.loads(done.stdout)
    assert dtypes == {
        "área <m²>": "float64",
        "rooms_flat": "float64",
        "model": "string",
        "agent": "string",
    }
    assert_allclose(answers["predicted_price"], predicted.predicted_price, rtol=1e-5)
    assert answers["predicted_sale"] == predicted.predicted_sale.tolist()
    assert answers["predicted_band"] == predicted.predicted_band.tolist()
    chances = np.array(answers["probabilities_sale"])
    assert_allclose(chances[:, 1], predicted.probability_sale, atol=1e-5)
    assert_allclose(chances.sum(axis=1), 1, atol=1e-6)


def test_each_row_keeps_its_own_columns_and_gains_the_predictions(new, predicted):
    pd.testing.assert_frame_equal(predicted[new.columns], new)
    assert list(predicted)[new.shape[1] :] == [
        *("predicted_band", "probability_band"),
        *("probability_band_Low", "probability_band_Mid", "probability_band_Top"),
        *("predicted_price", "predicted_sale", "probability_sale"),
    ]
    assert np.isfinite(predicted.predicted_price).all()


def test_the_predicted_class_is_the_likeliest_or_above_the_threshold(predicted):
    chances = predicted.filter(like="probability_band_")
    assert ("probability_band_" + predicted.predicted_band == chances.idxmax(axis=1)).all()
    assert_allclose(predicted.probability_band, chances.max(axis=1))
    assert predicted.probability_sale.between(0.3, 0.5).any()
    assert ((predicted.predicted_sale == "Slow") == (predicted.probability_sale > 0.3)).all()


def test_a_rows_prediction_depends_on_neither_its_company_nor_its_spelling(
    houses_run, new, predicted
):
    row = new[new.model == "Semi"][:1].assign(model=" SEMI").astype({"agent": float}).iloc[:, ::-1]
    alone = graphbuilder.predict(houses_run, row)
    assert_allclose(alone.predicted_price, predicted.predicted_price[row.index], rtol=1e-6)


def test_a_row_with_nothing_known_still_gets_a_prediction(houses_run, new):
    row = new[:1].assign(**dict.fromkeys(["área <m²>", "rooms/flat", "model", "agent"], None))
    assert np.isfinite(graphbuilder.predict(houses_run, row).predicted_price).all()


def test_earlier_predictions_in_the_rows_are_kept_under_another_name(houses_run, new):
    again = graphbuilder.predict(houses_run, new.assign(predicted_price=-1))
    assert (again.earlier_predicted_price == -1).all()
    assert (again.predicted_price > 0).all()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda rows: rows.rename(columns={"agent": "agents"}), "`agent`.*Did you mean `agents`"),
        (lambda rows: rows.assign(**{"rooms/flat": "several"}), "held numbers in training"),
        (lambda rows: rows[:0], "it is empty"),
    ],
)
def test_rows_that_the_model_cannot_take_are_refused_with_the_cause(houses_run, new, spoil, cause):
    with pytest.raises(GraphbuilderError, match=cause):
        graphbuilder.predict(houses_run, spoil(new))


@pytest.mark.parametrize("file", ["model.keras", "encodings.json", "reading.json"])
def test_a_damaged_run_is_called_so(houses_run, new, tmp_path, file):
    copy = shutil.copytree(houses_run.folder, tmp_path / "copy")
    (copy / file).write_bytes((copy / file).read_bytes()[:200])
    with pytest.raises(GraphbuilderError, match="is damaged"):
        graphbuilder.predict(copy, new)


@pytest.fixture(scope="module")
def arrays(tmp_path_factory):
    random = np.random.default_rng(0)
    columns = {
        "image": random.integers(256, size=(40, 2, 3), dtype="uint8"),
        "words": random.integers(5, size=(40, 2)),
        **{name: random.normal(size=40) for name in ("left", "right")},
        **{name: random.integers(2, size=40) for name in ("red", "round")},
    }
    file = tmp_path_factory.mktemp("arrays") / "rows.npz"
    np.savez(file, **columns)
    return file, columns


@pytest.fixture(scope="module")
def arrays_run(arrays, train):
    drawn = project(
        reads("image", "image", encoding="raw"),
        reads("words", "words", encoding="raw"),
        layer("Embedding", "table", "words", output_dim=3),
        layer("Add", "sum", "image", "table"),
        layer("Flatten", "flat", "sum"),
        *(dense(name, "flat") for name in ("copy", "place", "looks")),
        head("copy", reconstructs="image"),
        head("place", ["left", "right"]),
        head("looks", ["red", "round"], "bce"),
        epochs=1,
    )
    return train(drawn, arrays[0])


def test_arrays_several_targets_and_a_reconstruction_agree_with_the_network(arrays, arrays_run):
    file, columns = arrays
    rows = graphbuilder.predict(arrays_run, file)
    network = keras.models.load_model(arrays_run.network_file)
    outputs = network({name: columns[name].astype("float32") for name in ("image", "words")})
    copy, place, looks = (outputs[name].numpy() for name in ("copy", "place", "looks"))
    facts = arrays_run.report["heads"]["place"]

    assert "image" not in rows
    errors = ((copy - columns["image"].reshape(40, 6)) ** 2).mean(axis=1)
    assert_allclose(rows.error_copy, errors, rtol=1e-4)
    both = rows[["predicted_place_left", "predicted_place_right"]]
    assert_allclose(both, place * facts["scale"] + facts["shift"], rtol=1e-4)
    assert rows.predicted_looks_round.tolist() == np.where(looks[:, 1] > 0, "1", "0").tolist()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"words": np.full((40, 2), -1)}, "holds -1, but the Embedding takes .* 0 to 4"),
        ({"words": np.full((40, 2), 5)}, "holds 5"),
        ({"image": np.zeros((40, 3, 2))}, r"shape \(3, 2\), but had \(2, 3\)"),
        ({"image": np.full((40, 2, 3), np.nan)}, "missing in 40 rows"),
        (
            {"image": np.full((40, 2, 3), 300.5)},
            "holds 300.5, which does not fit uint8",
        ),
    ],
)
def test_raw_values_that_keras_would_misread_are_refused(
    arrays, arrays_run, tmp_path, changes, cause
):
    np.savez(tmp_path / "new.npz", **arrays[1] | changes)
    with pytest.raises(GraphbuilderError, match=cause):
        graphbuilder.predict(arrays_run, tmp_path / "new.npz")


def test_names_that_training_never_saw_are_pointed_out(houses_run, houses):
    assert graphbuilder.predict(houses_run, houses).attrs["surprises"] == []
    new = houses.head(3).assign(model=["SEMI", "Barn", "Barn"])
    [note] = graphbuilder.predict(houses_run, new).attrs["surprises"]
    assert "`model`" in note
    assert "2 rows: `Barn`" in note


def test_many_slices_get_the_answers_that_one_gets(houses_run, houses, monkeypatch):
    at_once = graphbuilder.predict(houses_run, houses)
    examiner = predictor_of(houses_run).examiner
    monkeypatch.setattr(examiner, "fitted", examiner.fitted.changed(rows_at_once=7))
    pd.testing.assert_frame_equal(graphbuilder.predict(houses_run, houses), at_once, rtol=1e-4)


def test_a_frame_gets_classes_of_the_type_that_its_targets_have(train):
    a = np.random.default_rng(0).normal(size=300)
    rows = pd.DataFrame({"a": a, "digit": (a > 0) * 1, "flag": a > 0, "gappy": (a > 0) * 1.0})
    rows = rows.assign(text=rows.digit.astype(str), code=np.where(a > 0, "07", "12"))
    rows.loc[0, "gappy"] = None
    alone, together = ["digit", "text", "code"], ["flag", "gappy"]
    parts = [part for n in alone for part in (dense(n, "x", 1, "sigmoid"), head(n, n, "bce"))]
    parts += [dense("both", "x", 2, "sigmoid"), head("both", together, "bce")]
    run = train(project(reads("x", "a"), *parts, epochs=10, learning_rate=0.1), rows)
    given = graphbuilder.predict(run, rows)
    for name in [*alone, *together]:
        predicted = given[f"predicted_{'both_' * (name in together)}{name}"]
        assert (predicted == rows[name]).mean() > 0.9, name
    unlabelled = graphbuilder.predict(run, rows[["a"]])
    assert unlabelled.predicted_digit.equals(given.predicted_digit)
