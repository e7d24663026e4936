"""The whole way, from a file to a model that works without us."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from graphbuilder.presets import find_preset
from graphbuilder.project.edits import change_training
from graphbuilder.training.run import Run

PLAIN_KERAS = """
import json, sys
sys.modules["graphbuilder"] = None  # Any import of it now fails.
import keras, tensorflow as tf
model = keras.models.load_model(sys.argv[1])
flats = {"size": tf.constant([45.0, 115.0], "float64"), "town": tf.constant(["Ayr", "Ely"])}
answers = model(flats)
print(json.dumps({
    "price": answers["predicted_price"].numpy().tolist(),
    "large": [name.decode() for name in answers["predicted_large"].numpy()],
}))
"""


def write_flats(path):
    random = np.random.default_rng(5)
    size, town = random.uniform(30, 130, 600).round(1), random.choice(["Ayr", "Ely"], 600)
    price = 2 * size + 100 * (town == "Ely") + random.normal(0, 3, 600)
    large = np.where(size > 80, "yes", "no")
    rows = {"size": size, "town": town, "price": price.round(), "large": large}
    pd.DataFrame(rows).to_csv(path, index=False)
    return path


def test_a_drawn_model_predicts_without_graphbuilder(visitor, tmp_path):
    page = visitor.page
    visitor.arrive()
    visitor.upload(write_flats(tmp_path / "flats.csv"))
    expect(page.get_by_text("600 rows, 4 columns")).to_be_visible()
    visitor.press("Draw your own")

    visitor.drop("Input", 400, 90)
    visitor.choose("Columns", "size", "town")
    visitor.drop("Dense", 400, 260)
    visitor.wire("input", "dense")
    for name, x in (("price", 240), ("large", 560)):
        visitor.drop("Dense", x, 450)
        visitor.type("Name", name)
        visitor.wire("dense", name)
        visitor.choose("Target", name)
    expect(visitor.field("Loss")).to_have_value("binary_crossentropy")
    expect(visitor.node("dense")).to_contain_text("(None, 32)")
    expect(visitor.node("dense")).to_contain_text(f"{2 * 32 + 32} params")
    expect(page.get_by_text(f"{96 + 33 + 33} parameters · ready to train")).to_be_visible()

    page.get_by_text("Diagram", exact=True).click()
    expect(page.get_by_role("img", name="plot_model")).to_be_visible()
    page.get_by_text("Summary", exact=True).click()
    expect(page.get_by_text("Total params: 162")).to_be_visible()

    visitor.press("Training settings")
    visitor.type("Epochs", 30)
    visitor.type("Learning rate", 0.01)
    page.keyboard.press("Escape")
    visitor.button("Train").click()
    expect(page.get_by_text("✓ better than the baseline")).to_have_count(2)
    expect(page.locator(".js-plotly-plot")).to_have_count(3)
    assert Run(visitor.workspace.runs(visitor.key)[0]).project.training.learning_rate == 0.01

    model = visitor.download("model.keras", tmp_path)
    done = subprocess.run(
        [sys.executable, "-c", PLAIN_KERAS, model], capture_output=True, text=True, cwd=tmp_path
    )
    assert done.returncode == 0, done.stderr
    answers = json.loads(done.stdout)
    assert answers["large"] == ["no", "yes"]
    assert np.allclose(answers["price"], [2 * 45, 2 * 115 + 100], atol=12)
    assert visitor.download("network.keras", tmp_path).read_bytes().startswith(b"PK")

    drawn, first = visitor.project, visitor.key
    file = visitor.download("project.json", tmp_path)
    assert json.loads(file.read_text())["data"]["file"] == "flats.csv"
    visitor.go("Start")
    visitor.upload(file, chooser=1)
    expect(page.get_by_text("162 parameters · ready to train")).to_be_visible()
    assert visitor.key != first
    assert visitor.project == drawn


def test_a_run_outlives_a_reload_and_stop_keeps_its_best_epoch(visitor):
    page, preset = visitor.page, find_preset("passengers")
    project = visitor.workspace.with_file(preset.project, preset.file, preset.data())
    visitor.open(change_training(project, epochs=1_000_000, patience=None))
    visitor.button("Train").click()
    expect(page.get_by_text("of 1,000,000, about")).to_be_visible()
    page.reload()
    expect(page.get_by_text("of 1,000,000, about")).to_be_visible()
    points = "document.querySelector('.js-plotly-plot')?.data?.[1]?.y"
    before = page.wait_for_function(f"{points} && JSON.stringify({points}).length").json_value()
    page.wait_for_function(f"JSON.stringify({points} ?? '').length > {before}")

    visitor.button("Stop").click()
    expect(visitor.button("model.keras")).to_be_visible()
    run = Run(visitor.workspace.runs(visitor.key)[0])
    best = run.history.set_index("epoch")["val_loss"].idxmin()
    expect(page.get_by_text(f"Kept epoch {best}, the best")).to_be_visible()


@pytest.mark.long
def test_a_graph_with_no_data_trains_on_synthetic_data(visitor):
    visitor.arrive()
    visitor.press("Start with no data")
    visitor.drop("Input", 400, 90)
    visitor.type("shape", 6)
    visitor.drop("Dense", 400, 260)
    visitor.wire("input", "dense")
    visitor.press("Attach a head")
    expect(visitor.page.get_by_text("7 parameters · ready to train")).to_be_visible()
    visitor.button("Train").click()
    expect(visitor.page.get_by_text("✓ better than the baseline")).to_be_visible()
    expect(visitor.page.get_by_text("The data was synthetic")).to_be_visible()
