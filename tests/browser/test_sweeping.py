from playwright.sync_api import expect

from graphbuilder.presets import find_preset
from graphbuilder.project.edits import change_training
from graphbuilder.project.schema import Span
from graphbuilder.sweeping.sweep import Sweep


def test_ranges_are_given_swept_stopped_and_the_best_put_on_the_canvas(visitor):
    page, preset = visitor.page, find_preset("passengers")
    drawn = change_training(preset.project, epochs=5, learning_rate=1e-6)
    hidden = next(node.id for node in drawn.nodes if node.type == "Dense")
    visitor.open(visitor.workspace.with_file(drawn, preset.file, preset.data()))
    visitor.select(hidden)
    visitor.tick("Ranges for a sweep")
    visitor.choose("Give a range to", f"{hidden}.units")
    visitor.type(f"`{hidden}.units`", "0 to 9")
    expect(page.get_by_text("must be a whole number from 1")).to_be_visible()
    visitor.type(f"`{hidden}.units`", "3 to 9")
    visitor.expect_saved(lambda p: p.node(hidden).ranges, {"units": Span(low=3, high=9)})

    visitor.go("Sweep")
    visitor.choose("Give a range to", "learning_rate")
    visitor.type("Trials", 500)
    # Start takes what was typed just before it, with no Enter.
    visitor.field("`learning_rate`").fill("0.01 to 0.03")
    visitor.button("Start").click()
    expect(page.get_by_text("is the best, with a relative error")).to_be_visible()
    visitor.button("Stop").click()
    expect(visitor.button("Go on to 500 trials")).to_be_visible()
    sweep = Sweep(visitor.workspace.runs(visitor.key, "sweeps")[0])
    best = sweep.ledger.best
    assert sweep.ledger.ranges["learning_rate"] == Span(low=0.01, high=0.03)

    visitor.press("See its results")
    expect(visitor.button("model.keras")).to_be_visible()
    visitor.go("Sweep")
    visitor.press("Put the best on the canvas")
    expect(visitor.node(hidden)).to_contain_text(f"units {best.values[f'{hidden}.units']}")
    assert visitor.project.training.learning_rate == best.values["learning_rate"]

    visitor.select(hidden)
    visitor.keys("Delete")
    visitor.expect_saved(lambda p: hidden in {node.id for node in p.nodes}, False)
    visitor.go("Sweep")
    expect(page.get_by_text("The canvas has changed since this sweep")).to_be_visible()
    visitor.press("Replace the canvas with the best")
    expect(visitor.node(hidden)).to_contain_text(f"units {best.values[f'{hidden}.units']}")
