"""Texts, tags and images, from raw cells to `model.keras`."""

import runpy

import keras
import numpy as np
import pandas as pd
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal

import graphbuilder
from graphbuilder.data.tags import find_separator
from graphbuilder.network.planning import make_plan
from graphbuilder.training.examples import examples_of
from tests.network.graphs import dense, head, layer, project, reads, sharing

IN_ORDER = {"split": {"time": "when"}}
"""Of 40 rows, the first 28 train."""


def table(**columns):
    rows = pd.DataFrame({name: np.resize(np.array(v, object), 40) for name, v in columns.items()})
    return rows.assign(when=range(40), y=np.linspace(0, 1, 40))


def encoded(drawn, rows):
    inputs = examples_of(make_plan(drawn, rows)).for_fit(np.arange(40))[0]
    return {name: tensor.numpy() for name, tensor in inputs.items()}


def reader(*middle, **keys):
    return project(
        reads("x", "say", encoding="text", **keys),
        layer("Embedding", "words", "x", output_dim=4, mask_zero=True),
        *(middle or [layer("GlobalAveragePooling1D", "gist", "words")]),
        dense("y", "gist"),
        head("y", "y"),
        data=IN_ORDER,
        epochs=2,
    )


def test_a_word_has_one_id_whatever_its_case_and_marks_and_new_words_are_unknown():
    rows = table(say=["Été, ÉTÉ “été”!", "red sky", ""])
    rows.loc[39, "say"] = "Red novel novel"
    ids = encoded(reader(length=4), rows)["x"]
    summer, red, sky = 2, 3, 4
    assert ids[:3].tolist() == [[summer] * 3 + [0], [red, sky, 0, 0], [1, 0, 0, 0]]
    assert ids[39].tolist() == [red, 1, 1, 0]


def test_two_texts_that_share_an_embedding_share_their_words():
    drawn = reader(
        reads("other", "reply", encoding="text"),
        sharing("other_words", "words", "other"),
        layer("Concatenate", "both", "words", "other_words", axis=1),
        layer("GlobalAveragePooling1D", "gist", "both"),
    )
    ids = encoded(drawn, table(say=["one two"], reply=["two two three"]))
    assert (ids["x"][0].tolist(), ids["other"][0].tolist()) == ([3, 2], [2, 2, 4])


@pytest.mark.parametrize(
    "middle",
    [
        [
            layer("LSTM", "steps", "words", units=4, return_sequences=True),
            layer("Embedding", "again", "x", output_dim=2, mask_zero=True),
            layer("Concatenate", "both", "steps", "again"),
            layer("Dropout", "fewer", "both", rate=0.1),
            layer("GRU", "gist", "fewer", units=3, bidirectional=True),
        ],
        [
            layer("MultiHeadAttention", "seen", "words", "words", num_heads=2, key_dim=2),
            layer("Add", "sum", "words", "seen"),
            layer("LayerNormalization", "norm", "sum"),
            layer("GlobalAveragePooling1D", "gist", "norm"),
        ],
        [
            layer("LSTM", "steps", "words", units=4, return_sequences=True),
            layer("MultiHeadAttention", "seen", "steps", "steps", num_heads=2, key_dim=2),
            layer("Add", "sum", "steps", "seen"),
            layer("Attention", "again", "sum", "sum"),
            layer("GlobalAveragePooling1D", "gist", "again"),
        ],
    ],
)
def test_padding_changes_no_answer_after_saving_importing_or_as_code(middle, tmp_path):
    rows = table(say=["red sky", "sky", "sky red sky"])
    short, long = (reader(*middle, length=length) for length in (3, 9))
    expected, ids = make_plan(short, rows).build()(encoded(short, rows))["y"], encoded(long, rows)
    assert np.ptp(expected) > 1e-4
    make_plan(long, rows).build().save(tmp_path / "network.keras")
    saved = keras.models.load_model(tmp_path / "network.keras")
    assert_allclose(saved(ids)["y"], expected, atol=1e-6)

    file = graphbuilder.import_model(tmp_path / "network.keras", out=tmp_path / "project.json")
    script = runpy.run_path(str(graphbuilder.code(file, out=tmp_path / "model.py")))
    script["load_weights"](built := script["build_model"]())
    assert_allclose(built(ids)["y"], expected, atol=1e-6)


@pytest.mark.parametrize(
    ("cells", "separator"),
    [
        (["a|b", "c, d|e"], "|"),
        (["a, b", "c"], ","),
        (["a b", "b a", "a", "b"], " "),
        (["New York", "Cape Town"], "|"),
    ],
)
def test_the_separator_of_tags_is_found(cells, separator):
    assert find_separator(cells) == separator


def test_model_keras_takes_raw_texts_and_padded_tags(train):
    rows = table(say=["Red sky", "", "sky"], tags=["Old; new", "", "new", "big;old;OLD"])
    drawn = reader(
        layer("GlobalAveragePooling1D", "pooled", "words"),
        reads("tags", "tags", encoding="tags"),
        layer("Concatenate", "gist", "pooled", "tags"),
    )
    # The places are big, new and old.
    assert encoded(drawn, rows)["tags"][:4].tolist() == [[0, 1, 1], [0, 0, 0], [0, 1, 0], [1, 0, 1]]
    run = train(drawn, rows)
    given = {
        "say": tf.constant(["Red sky", "", "sky"]),
        "tags": tf.constant([["Old", "new"], ["", ""], ["new", "unheard of"]]),
    }
    answers = keras.models.load_model(run.model_file).predict(given, verbose=0)["predicted_y"]
    assert np.isfinite(answers).all()
    assert_allclose(answers, graphbuilder.predict(run, rows).predicted_y[:3], atol=1e-6)
    assert "Red sky" not in run.encodings_file.read_text()


def test_images_are_scaled_get_a_channel_and_are_augmented_in_training_only(train, tmp_path):
    images = np.random.default_rng(0).integers(0, 200, (40, 6, 6), "uint8")
    np.savez(tmp_path / "rows.npz", image=images, y=np.eye(3)[np.arange(40) % 3], when=range(40))
    drawn = project(
        reads("x", "image", encoding="pixels"),
        layer("RandomFlip", "flip", "x"),
        layer("RandomRotation", "turn", "flip", factor=0.3),
        layer("Conv2D", "conv", "turn", filters=2, kernel_size=3),
        layer("Flatten", "flat", "conv"),
        dense("y", "flat", None, "softmax"),
        head("y", "y", "categorical_crossentropy", metrics=["top_3_accuracy"]),
        data=IN_ORDER,
        epochs=1,
    )
    run = train(drawn, tmp_path / "rows.npz")
    network, model = map(keras.models.load_model, (run.network_file, run.model_file))
    expected = network({"x": images[..., None] / 255}, training=False)["y"]
    answers = model({"image": images})
    assert_allclose(answers["probabilities_y"], expected, atol=1e-6)
    assert_array_equal(answers["predicted_y"].numpy().astype(int), np.argmax(expected, axis=1))
    assert run.report["heads"]["y"]["test"]["top_3_accuracy"] == 1


def test_grey_bytes_reach_a_rescaling_unchanged_and_are_never_scaled_twice(tmp_path):
    images = np.random.default_rng(0).integers(256, size=(20, 5, 5), dtype="uint8")
    np.savez(tmp_path / "a.npz", image=images, y=np.arange(20.0))

    def verdict(encoding):
        drawn = project(
            reads("x", "image", encoding=encoding),
            layer("Rescaling", "scaled", "x", scale=1 / 255),
            layer("GlobalAveragePooling2D", "mean", "scaled"),
            dense("y", "mean"),
            head("y", "y"),
        )
        return graphbuilder.check(drawn, tmp_path / "a.npz")

    assert (verdict("raw").problems, verdict("raw").shapes["x"]) == ([], (None, 5, 5, 1))
    [problem] = verdict("pixels").problems
    assert "`scaled` would scale down again" in problem.message
