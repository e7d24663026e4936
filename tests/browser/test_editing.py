from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from graphbuilder.presets import find_preset
from graphbuilder.project.edits import unplaced
from graphbuilder.project.schema import Project
from tests.browser.graphs import dense, graph


def test_a_subtract_shows_which_input_is_first_and_can_swap_them(visitor):
    visitor.open(graph({"id": "gap", "type": "Subtract"}))
    expect(visitor.page.get_by_test_id("in-gap-0")).to_have_text("first +")
    visitor.wire("a", "gap", port=1)
    visitor.wire("b", "gap", port=0)
    visitor.expect_saved(lambda project: project.node("gap").inputs, ("b", "a"))

    visitor.select("gap")
    visitor.press("Swap the inputs")
    visitor.expect_saved(lambda project: project.node("gap").inputs, ("a", "b"))


def test_wires_and_nodes_are_deleted_and_come_back_with_undo(visitor):
    visitor.open(graph({"id": "sum", "type": "Add", "inputs": ["a", "b"]}, dense("out", "sum")))
    drawn = visitor.project
    visitor.click_wire("sum", 0)
    visitor.keys("Delete")
    visitor.expect_saved(lambda project: project.node("sum").inputs, ("b",))
    expect(visitor.node("sum")).to_contain_text("has 1 input")
    expect(visitor.node("out")).to_have_attribute("data-state", "waiting")

    visitor.select("sum")
    visitor.keys("Delete")
    expect(visitor.node("sum")).to_have_count(0)
    visitor.expect_saved(lambda project: project.node("out").inputs, ("b",))
    visitor.keys("Control+z")
    visitor.keys("Control+z")
    visitor.expect_saved(lambda project: project, drawn)


def test_a_shared_layer_is_counted_once_and_edited_from_either_node(visitor):
    visitor.open(graph(dense("left", "a"), dense("right", "b")))
    expect(visitor.page.get_by_text("16 parameters")).to_be_visible()
    visitor.select("right")
    visitor.choose("Shares the weights of", "left")
    expect(visitor.page.get_by_text("8 parameters")).to_be_visible()
    visitor.type("units", 5)
    expect(visitor.node("left")).to_contain_text("(None, 5)")
    visitor.choose("Shares the weights of", "No other node")
    expect(visitor.page.get_by_text("40 parameters")).to_be_visible()


def test_a_problem_shows_on_its_node_and_holds_back_training(visitor):
    gap = {"id": "gap", "type": "Subtract", "inputs": ["left", "right"]}
    visitor.open(graph(dense("left", "a", 3), dense("right", "b", 5), gap))
    expect(visitor.node("gap")).to_contain_text("right (5 values) from left (3 values)")
    visitor.press("Train")
    expect(visitor.page.get_by_text("It cannot train yet")).to_be_visible()
    assert visitor.workspace.runs(visitor.key) == []


def test_a_refused_name_is_explained_and_the_field_goes_back(visitor):
    visitor.open(graph())
    visitor.select("a")
    visitor.type("Name", "two words")
    expect(visitor.page.get_by_text("cannot be a node's name")).to_be_visible()
    expect(visitor.field("Name")).to_have_value("a")


def test_a_value_that_was_typed_is_saved_by_a_click_on_the_canvas(visitor):
    visitor.open(graph(dense("left", "a"), dense("right", "b")))
    visitor.select("left")
    visitor.field("units").fill("7")
    visitor.select("right")
    visitor.expect_saved(lambda project: [n.params["units"] for n in project.nodes[2:]], [7, 2])
    visitor.select("left")
    visitor.keys("Control+z")
    expect(visitor.field("units")).to_have_value("2")


def test_a_burst_of_gestures_loses_none_and_survives_a_reload(visitor):
    visitor.open(Project())
    for _ in range(20):
        visitor.page.get_by_test_id("palette-Dense").click()
    visitor.page.reload()
    expect(visitor.page.locator("[data-testid^=node-dense]")).to_have_count(20)
    visitor.settle()
    assert len(visitor.project.nodes) == 20


@contextmanager
def holding_back(visitor, *scripts):
    # Playwright's own routing would pause every request of the page, and not only these.
    chromium, held = visitor.context.new_cdp_session(visitor.page), []
    chromium.on("Fetch.requestPaused", lambda request: held.append(request["requestId"]))
    chromium.send("Fetch.enable", {"patterns": [{"urlPattern": f"*/{s}.*js*"} for s in scripts]})
    yield
    assert held
    for request in held:
        chromium.send("Fetch.continueRequest", {"requestId": request})
    chromium.send("Fetch.disable")


OUT_OF_ORDER = """async () => {
    const {default: mount} = await import("/canvas/canvas.js?second-copy");
    const parentElement = document.body.appendChild(document.createElement("div"));
    const reply = (number, name) => ({
        stamp: {server: "one", number},
        acknowledged: {},
        drawing: {
            project: "p", revision: 0, cards: [], selection: [], problems: [],
            palette: [{key: name, name, family: "Core", summary: ""}],
        },
    });
    mount({data: reply(2, "Newer"), parentElement, setStateValue() {}});
    mount({data: reply(1, "Older"), parentElement, setStateValue() {}})();
}"""


def test_a_drawing_that_was_overtaken_neither_shows_nor_blanks_the_canvas(visitor):
    """Streamlit mounts such a drawing all the same, and unmounts it at once."""
    visitor.arrive()
    visitor.page.evaluate(OUT_OF_ORDER)
    expect(visitor.page.get_by_test_id("palette-Newer")).to_be_attached()


def test_fields_that_load_slowly_change_nothing(visitor):
    preset = find_preset("league")
    key = preset.add_to(visitor.workspace)
    drawn = visitor.workspace.load(key)
    with holding_back(visitor, "Selectbox", "Checkbox", "Multiselect", "NumberInput", "TextInput"):
        visitor.page.goto(f"{visitor.address}/build?project={key}")
        visitor.node("win").click()
        expect(visitor.button("Remove the head")).to_be_visible()
        visitor.page.get_by_text("Summary", exact=True).click()
        expect(visitor.page.get_by_text("Total params")).to_be_visible()
    expect(visitor.field("activation")).to_have_value("sigmoid")
    visitor.page.get_by_text("Canvas", exact=True).click()
    visitor.settle()
    assert unplaced(visitor.project) == drawn


@pytest.mark.parametrize(
    "nodes",
    [
        [{"id": "x", "type": "Dens", "inputs": ["a", "gone"]}],
        [{"id": "x", "type": "Dense", "params": {"units": "many", "size": 1, "activation": 3}}],
        [{"id": "x", "shares": "x", "inputs": ["x"]}],
        [
            {"id": "x", "type": "Subtract", "inputs": ["a", "b", "y"]},
            {"id": "y", "type": "Add", "inputs": ["b", "a", "x"]},
        ],
    ],
)
def test_a_faulty_file_opens_with_its_problem_and_stays_as_it_is(visitor, nodes):
    visitor.open(graph(*nodes))
    expect(visitor.node("x")).to_have_attribute("data-state", "problem")
    visitor.select("x")
    expect(visitor.field("Name")).to_have_value("x")
    visitor.select("a")
    assert unplaced(visitor.project) == graph(*nodes)
