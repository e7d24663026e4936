import keras
import numpy as np
import pytest
import tensorflow as tf
from playwright.sync_api import expect

from graphbuilder.presets import find_preset
from graphbuilder.project.edits import change_training
from graphbuilder.training.run import Run


def train(visitor, name, **training):
    preset = find_preset(name)
    project = change_training(preset.project, **training)
    visitor.open(visitor.workspace.with_file(project, preset.file, preset.data()))
    visitor.button("Train").click()
    expect(visitor.button("model.keras")).to_be_visible()
    visitor.settle()


def tab(visitor, name):
    visitor.page.get_by_role("tab", name=name).click()
    visitor.settle()


def runs(visitor):
    return [Run(folder) for folder in visitor.workspace.runs(visitor.key)]


def test_a_diagnosis_is_acted_on_and_the_two_runs_are_compared(visitor):
    page = visitor.page
    train(visitor, "concrete", learning_rate=1e-7, epochs=15)
    expect(page.get_by_text("strength is no better than the baseline")).to_be_visible()
    visitor.press("This run")
    visitor.type("Run name", "<b>timid</b>")
    visitor.keys("Escape")
    visitor.press("Set the learning rate to 0.001")
    expect(visitor.node("strength")).to_be_visible()
    visitor.button("Train").click()
    expect(page.get_by_text("✓ better than the baseline")).to_be_visible()

    tab(visitor, "Compare runs")
    expect(page.locator(".figures td:first-child")).to_have_text(
        ["1. Run 2", "2. Run 1 · <b>timid</b>"]
    )
    expect(page.get_by_text("Training: learning_rate 1e-07 → 0.001.")).to_be_visible()
    legend = page.locator(".js-plotly-plot:visible").first.locator(".legendtext")
    expect(legend).to_have_text(["Run 1 · <b>timid</b>", "Run 2"])

    visitor.press("This run")
    visitor.type("Up to epoch", 20)
    visitor.button("Train on").click()
    tab(visitor, "Overview")
    expect(page.get_by_text("Trained for 20 epochs")).to_be_visible()
    assert [len(run.history) for run in runs(visitor)] == [15, 15, 20]

    visitor.press("This run")
    visitor.tick("Delete")
    visitor.press("Delete this run")
    visitor.choose("Run", "Run 1 · <b>timid</b>")
    assert len(runs(visitor)) == 2
    visitor.press("This run")
    visitor.press("Put its graph on the canvas")
    visitor.expect_saved(lambda project: project.training.learning_rate, 1e-7)


@pytest.mark.long
def test_a_threshold_goes_into_the_download_and_the_insides_are_shown(visitor, tmp_path):
    page = visitor.page
    train(visitor, "league")
    visitor.tick("Log scale")
    assert page.evaluate("document.querySelector('.js-plotly-plot').layout.yaxis.type") == "log"
    tab(visitor, "Where it is wrong")
    expect(page.get_by_text("Predicted against actual")).to_be_visible()
    visitor.choose("Head", "win")
    page.get_by_role("slider").press("End")
    expect(page.get_by_text("At 0.99: accuracy")).to_be_visible()
    visitor.button("Put it into model.keras").click()
    expect(visitor.button("It is in model.keras")).to_be_visible()
    visitor.expect_saved(lambda project: project.head("win").threshold, 0.99)
    game = {
        "home_team": tf.constant(["Calder United"]),
        "away_team": tf.constant(["Calder United"]),
    }
    answers = keras.models.load_model(visitor.download("model.keras", tmp_path))(game)
    assert 0.5 < np.asarray(answers["probabilities_win"])[0, 1] < 0.99
    assert answers["predicted_win"][0] == "0"

    tab(visitor, "What it learned")
    expect(page.locator(".ytick").get_by_text("home_team")).to_have_count(2)
    visitor.tick("Embeddings")
    first = page.get_by_test_id("glide-cell-1-0").first
    best = first.text_content()
    visitor.tick("Flip the order")
    expect(first).not_to_have_text(best)
    visitor.tick("Inside one row")
    visitor.choose("Node", "strength")
    expect(page.get_by_text("1 × 1 values")).to_be_visible()

    visitor.press("Report")
    report = visitor.download("report.html", tmp_path)
    offline, asked = visitor.context.new_page(), []
    offline.on("request", lambda request: asked.append(request.url))
    offline.goto(report.as_uri())
    expect(offline.locator(".js-plotly-plot .scatterlayer .trace").first).to_be_attached()
    expect(offline.locator(".js-plotly-plot")).to_have_count(9)
    assert [url for url in asked if not url.startswith(("data:", "blob:"))] == [report.as_uri()]
