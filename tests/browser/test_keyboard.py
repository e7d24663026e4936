"""The canvas with no mouse."""

import pytest
from playwright.sync_api import expect

from graphbuilder.presets import find_preset
from graphbuilder.project.schema import Project
from tests.browser.graphs import dense, graph, names


@pytest.mark.long
def test_a_model_with_two_branches_is_typed_mended_and_trained(visitor):
    preset = find_preset("league")
    visitor.open(visitor.workspace.with_file(Project(), preset.file, preset.data()))
    visitor.write("input home_team\nembedding 1 name=strength\n")
    visitor.keys("Control+Shift+D", "ArrowUp", "Enter")
    expect(visitor.field("Columns")).to_be_focused()
    expect(visitor.field("Name")).to_have_value("input_2")
    visitor.write("away_team")
    visitor.keys("ArrowDown", "Enter")
    visitor.expect_saved(lambda project: project.node("input_2").columns, ("away_team",))
    visitor.keys("Escape", "Escape", "Escape", "ArrowDown", "ArrowRight")
    expect(visitor.field("Name")).to_have_value("input_2")
    visitor.keys("ArrowDown", "ArrowLeft")
    visitor.write("subtract\n")
    visitor.keys("ArrowUp", "ArrowRight")
    visitor.write(">subtract second\n")
    visitor.expect_wires(subtract=["strength", "strength_2"])
    visitor.keys("ArrowDown")
    visitor.write("@home_points\n")
    visitor.keys("F8", "Control+.")
    expect(visitor.page.get_by_text("ready to train")).to_be_visible()
    visitor.keys("Control+Enter")
    expect(visitor.page.get_by_text("Test MAE")).to_be_visible()


def test_a_question_mark_lists_the_keys(visitor):
    visitor.open(graph())
    visitor.keys("?")
    keys = visitor.page.get_by_role("dialog", name="Keys")
    expect(keys).to_contain_text("Duplicate Ctrl+D")
    visitor.keys("Escape")
    expect(keys).to_have_count(0)


def test_fifty_edits_as_fast_as_the_keys_repeat_are_all_there_after_a_reload(visitor):
    visitor.open(graph(dense("one", "a")))
    visitor.select("one")
    start = visitor.project.node("one").position
    keyboard = visitor.page.keyboard
    for key, times in (("ArrowDown", 20), ("d", 30)):
        keyboard.down("Control")
        for _ in range(times):
            keyboard.down(key)
        keyboard.up(key)
        keyboard.up("Control")
    visitor.page.reload()
    expect(visitor.page.locator("[data-testid^=node-one]")).to_have_count(31)
    visitor.settle()
    assert [node.position.y for node in visitor.project.nodes[2:]] == [start.y + 20 * 16] * 31


def test_lines_typed_without_waiting_form_one_chain_even_across_a_reload(visitor):
    visitor.open(Project())
    visitor.page.keyboard.type("input 4\n" + "".join(f"dense {n}\n" for n in range(1, 13)))
    visitor.page.reload()
    expect(visitor.node("dense_12")).to_contain_text("(None, 12)")
    nodes = visitor.project.nodes
    assert [node.inputs for node in nodes[1:]] == [(name,) for name in names(visitor.project)[:-1]]


def test_undo_and_redo_work_from_a_form_and_from_the_other_views(visitor):
    def params(project):
        return project.node("one").params

    visitor.open(graph(dense("one", "a")))
    visitor.select("one")
    visitor.field("units").fill("9")
    visitor.keys("Enter", "Control+z")
    expect(visitor.field("units")).to_have_value("2")
    visitor.keys("Control+Shift+Z")
    visitor.expect_saved(params, {"units": 9})

    visitor.field("units").press_sequentially("5")
    visitor.keys("Control+z")
    expect(visitor.field("units")).to_have_value("9")
    assert params(visitor.project) == {"units": 9}

    visitor.view("Summary")
    visitor.keys("Control+z")
    visitor.expect_saved(params, {"units": 2})
    visitor.view("Canvas")
    visitor.write('layers.Dense(5, name="top")\n')
    visitor.expect_wires(top=["one"])
