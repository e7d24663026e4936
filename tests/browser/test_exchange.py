"""Models with text and tags, as code, and from Keras."""

import keras
import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from graphbuilder.presets import all_presets, find_preset
from graphbuilder.training.run import Run


@pytest.mark.long
def test_the_tickets_model_is_drawn_from_an_empty_canvas_and_trains(visitor, tmp_path):
    page = visitor.page
    (tmp_path / "tickets.csv").write_bytes(find_preset("tickets").data())
    visitor.arrive()
    visitor.upload(tmp_path / "tickets.csv")
    visitor.press("Draw your own")

    def add(layer, name, x, y, *sources):
        visitor.drop(layer, x, y)
        visitor.type("Name", name)
        for source in sources:
            visitor.wire(source, name)

    for name, x in (("title", 140), ("body", 400), ("tags", 660)):
        add("Input", name, x, 60)
        visitor.choose("Columns", name)
        visitor.choose("Encoding", "tags" if name == "tags" else "text")
    for name, x in (("title", 140), ("body", 400)):
        add("Embedding", f"{name}_words", x, 200, name)
        visitor.tick("mask_zero")
        add("LSTM", f"{name}_gist", x, 340, f"{name}_words")
    add("Concatenate", "ticket", 400, 480, "title_gist", "body_gist", "tags")
    for target, x in (("priority", 250), ("department", 550)):
        visitor.drop("Dense", x, 620)
        visitor.wire("ticket", "dense")
        visitor.choose("Target", target)
    visitor.type("Weight", 0.3)
    expect(page.get_by_text("parameters · ready to train")).to_be_visible()
    page.screenshot(path=tmp_path / "canvas.png")
    visitor.press("Training settings")
    visitor.type("Epochs", 4)
    visitor.type("Learning rate", 0.01)
    page.keyboard.press("Escape")

    visitor.view("Code")
    expect(page.get_by_text('loss_weights={"department": 0.3, "priority": 1.0}')).to_be_visible()
    assert "mask_zero=True" in visitor.download("model.py", tmp_path).read_text()
    assert "train/x/tags" in np.load(visitor.download("model_data.npz", tmp_path))
    page.screenshot(path=tmp_path / "code.png")
    visitor.button("Train").click()
    expect(page.get_by_text("✓ better than the baseline")).to_have_count(2)


@pytest.mark.long
def test_an_uploaded_model_is_cut_frozen_and_given_a_new_head(visitor, tmp_path):
    page, layers = visitor.page, keras.layers
    base = keras.Sequential(
        [keras.Input((2,)), layers.Dense(16, "relu", name="early"), layers.Dense(8, name="late")],
        name="base",
    )
    model = keras.Sequential([keras.Input((2,), name="x"), base, layers.Dense(5, name="top")])
    model.save(tmp_path / "theirs.keras")
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 2)), columns=["a", "b"])
    rows.eval("total = a + b").to_csv(tmp_path / "rows.csv", index=False)

    visitor.arrive()
    visitor.upload(tmp_path / "theirs.keras", chooser=1)
    expect(visitor.node("late")).to_contain_text("earlier weights")
    expect(page.get_by_test_id("frame-base")).to_be_visible()
    visitor.go("Data")
    visitor.upload(tmp_path / "rows.csv")
    visitor.press("Draw your own")
    visitor.select("x")
    visitor.choose("Columns", "a", "b")
    visitor.select("late")
    visitor.press("Cut off all below")
    page.keyboard.down("Control")
    visitor.select("early")
    page.keyboard.up("Control")
    visitor.press("Freeze")
    visitor.drop("Dense", 150, 600)
    visitor.wire("late", "dense")
    visitor.choose("Target", "total")
    expect(visitor.node("total")).to_contain_text("starts afresh")
    expect(visitor.node("early")).to_contain_text("earlier weights · frozen")
    page.screenshot(path=tmp_path / "canvas.png")

    visitor.button("Train").click()
    expect(page.get_by_text("Earlier weights are kept in early and late.")).to_be_visible()
    expect(page.get_by_text("Starting afresh (it is new): total.")).to_be_visible()
    network = keras.models.load_model(Run(visitor.workspace.runs(visitor.key)[0]).network_file)
    for layer in base.layers:
        assert np.array_equal(network.get_layer(layer.name).kernel, layer.kernel)

    visitor.go("Build")
    page.locator(".react-flow__pane").click(position={"x": 20, "y": 120})
    visitor.press("Start from…")
    visitor.press("Run 1")
    expect(visitor.node("total")).to_contain_text("earlier weights")


def test_a_model_that_carries_code_is_refused(visitor, tmp_path):
    keras.Sequential([keras.Input((2,)), keras.layers.Lambda(lambda x: x)]).save(
        tmp_path / "a.keras"
    )
    visitor.arrive()
    visitor.upload(tmp_path / "a.keras", chooser=1)
    expect(visitor.page.get_by_role("alert")).to_contain_text("carries code")


def test_the_gallery_has_a_picture_of_every_preset(visitor):
    visitor.arrive()
    expect(visitor.page.get_by_role("img", name="The graph of")).to_have_count(len(all_presets()))
