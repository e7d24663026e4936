"""The canvas under the mouse."""

from itertools import pairwise

import pytest
from playwright.sync_api import expect

from graphbuilder.project.edits import move_nodes
from graphbuilder.project.schema import Position, Project
from tests.browser.graphs import dense, graph, layer, names

CHAIN = graph(dense("one", "a"), dense("two", "one"), dense("three", "two"))


def apart(visitor, *cards):
    boxes = sorted((visitor.node(name).bounding_box() for name in cards), key=lambda b: b["y"])
    return all(b["y"] > a["y"] + a["height"] for a, b in pairwise(boxes))


def test_the_palette_is_searched_and_enter_adds_after_the_selection(visitor):
    visitor.open(graph())
    visitor.select("a")
    visitor.page.get_by_label("Find a layer").fill("drop")
    expect(visitor.page.locator(".palette-entry").first).to_have_text("Dropout")
    expect(visitor.page.get_by_test_id("palette-Dense")).to_have_count(0)
    visitor.page.get_by_label("Find a layer").press("Enter")
    visitor.expect_wires(dropout=["a"])
    visitor.keys("Control+z")
    visitor.expect_saved(names, ["a", "b"])


def test_a_click_on_one_of_many_selected_cards_selects_it_alone(visitor):
    visitor.open(CHAIN)
    visitor.keys("Control+a")
    visitor.select("two")
    visitor.keys("Delete")
    visitor.expect_saved(names, ["a", "b", "one", "three"])


def test_a_wire_dropped_in_the_open_offers_the_next_layer_and_the_one_before(visitor):
    visitor.open(graph(layer("lone", "Flatten")))
    x, y = visitor.middle("out-a")
    visitor.drag((x, y), (x, y + 150))
    expect(visitor.page.get_by_role("option", name="Input")).to_have_count(0)
    visitor.page.get_by_role("option", name="Embedding").click()
    visitor.expect_wires(embedding=["a"])
    visitor.settle()
    assert visitor.middle("in-embedding-0") == pytest.approx((x, y + 150), abs=8)

    x, y = visitor.middle("in-lone-0")
    visitor.drag((x, y), (x, y - 90))
    visitor.write("input 5,5\n")
    visitor.expect_wires(lone=["input"])


def test_a_node_dropped_on_a_wire_goes_into_it_and_deleting_it_closes_the_chain(visitor):
    visitor.open(graph(*CHAIN.nodes[2:], layer("spare", "ReLU")))
    visitor.hold(visitor.middle("palette-Dense"), visitor.middle("wire-two-0"))
    expect(visitor.page.locator("[data-opening=true]")).to_have_count(1)
    visitor.page.mouse.up()
    visitor.expect_wires(dense=["one"], two=["dense"])
    visitor.settle()
    visitor.drag(visitor.middle("node-spare"), visitor.middle("wire-dense-0"))
    visitor.expect_wires(spare=["one"], dense=["spare"])
    assert apart(visitor, "one", "spare", "dense", "two", "three")

    visitor.keys(".")
    visitor.box_select("spare", "dense", "two")
    visitor.keys("Delete")
    visitor.expect_saved(names, ["a", "b", "one", "three"])
    visitor.expect_wires(three=["one"])


def test_either_end_of_a_wire_is_moved_or_pulled_off(visitor):
    visitor.open(graph(dense("one", "a"), layer("other", "ReLU")))
    visitor.drag(visitor.middle("in-one-0"), visitor.middle("node-other"))
    visitor.expect_wires(one=[], other=["a"])
    visitor.keys("Control+z")
    x, y = visitor.middle("out-a")
    visitor.drag((x, y + 18), visitor.middle("node-b"))
    visitor.expect_wires(one=["b"], other=[])
    x, y = visitor.middle("in-one-0")
    visitor.drag((x, y), (x, y + 220))
    visitor.expect_wires(one=[])


def test_a_merges_inputs_are_reordered_by_dragging_or_in_the_form(visitor):
    visitor.open(graph(dense("c", "b"), layer("all", "Concatenate", "a", "b", "c")))
    visitor.drag(visitor.middle("in-all-2"), visitor.middle("in-all-0"))
    visitor.expect_wires(all=["c", "a", "b"])
    visitor.select("all")
    visitor.button("Move up").last.click()
    visitor.expect_wires(all=["c", "b", "a"])


def test_a_wire_that_would_make_a_cycle_is_refused_as_it_is_dragged(visitor):
    visitor.open(CHAIN)
    drawn = visitor.project
    visitor.hold(visitor.middle("out-three"), visitor.middle("node-one"))
    expect(visitor.page.get_by_text("That would make a cycle: one feeds three")).to_be_visible()
    visitor.page.mouse.up()
    visitor.settle()
    assert visitor.project == drawn


def test_a_drag_asks_the_server_nothing_until_it_ends(visitor):
    sent = []
    visitor.page.on("websocket", lambda s: s.on("framesent", lambda frame: sent.append(frame)))
    visitor.open(CHAIN)
    before, (x, y), count = (
        visitor.project.node("two").position,
        visitor.middle("node-two"),
        len(sent),
    )
    visitor.hold((x, y), (x + 240, y))
    visitor.page.wait_for_timeout(300)
    assert visitor.middle("node-two")[0] > x + 190
    assert not any(b"outbox" in frame for frame in sent[count:])
    visitor.page.mouse.up()
    visitor.expect_saved(lambda project: project.node("two").position.x > before.x + 190, True)
    assert any(b"outbox" in frame for frame in sent[count:])


def test_a_selection_is_duplicated_and_pasted_into_another_project(visitor):
    visitor.open(CHAIN)
    visitor.box_select("one", "two")
    visitor.keys("Control+c", "Control+d")
    visitor.expect_wires(one_2=["a"], two_2=["one_2"])
    visitor.open(Project())
    visitor.keys("Control+v")
    visitor.expect_saved(names, ["one", "two"])
    visitor.expect_wires(one=[], two=["one"])
    expect(visitor.node("two")).to_be_in_viewport()


def test_a_node_is_renamed_in_place_and_the_menu_acts_on_what_was_clicked(visitor):
    visitor.open(CHAIN)
    visitor.node("two").dblclick()
    field = visitor.page.get_by_label("New name")
    expect(field).to_have_value("two")
    assert field.bounding_box()["y"] == pytest.approx(
        visitor.node("two").bounding_box()["y"], abs=4
    )
    visitor.write("middle\n")
    visitor.expect_wires(middle=["one"], three=["middle"])
    visitor.node("one").click(button="right")
    visitor.page.get_by_role("option", name="Delete").click()
    visitor.expect_wires(middle=["a"])


def test_tidying_lays_out_and_fits_and_the_minimap_moves_the_view(visitor):
    heap = {name: Position(x=3000 * at, y=0) for at, name in enumerate(names(CHAIN))}
    visitor.open(move_nodes(CHAIN, heap))
    expect(visitor.node("three")).not_to_be_in_viewport()
    visitor.page.get_by_label("Tidy up").click()
    expect(visitor.node("three")).to_be_in_viewport(ratio=0.99)
    visitor.settle()
    assert apart(visitor, "a", "one", "two", "three")

    expect(visitor.page.locator(".react-flow__minimap rect")).to_have_count(5)
    before, (x, y) = visitor.middle("node-one"), visitor.middle("rf__minimap")
    visitor.drag((x, y), (x + 30, y))
    assert visitor.middle("node-one")[0] < before[0] - 100
    visitor.page.get_by_label("Fit to view").click()
    visitor.settle()
    assert visitor.middle("node-one") == pytest.approx(before, abs=2)


def test_a_tower_becomes_a_siamese_pair_whose_layers_light_up_together(visitor):
    visitor.open(CHAIN)
    expect(visitor.page.get_by_text("20 parameters")).to_be_visible()
    visitor.box_select("one", "three")
    visitor.press("Duplicate with shared weights")
    visitor.expect_wires(one_2=["a_2"], two_2=["one_2"], three_2=["two_2"])
    expect(visitor.node("three_2")).to_contain_text("(None, 2)")
    expect(visitor.page.get_by_text("20 parameters")).to_be_visible()

    visitor.keys("Escape", "Escape", ".")
    visitor.node("two_2").hover()
    expect(visitor.page.locator("[data-lit=true] .card-name")).to_have_text(["two", "two_2"])
    expect(visitor.page.locator("[data-lit=true] .card-shared")).to_have_text(["two", "two"])
    visitor.box_select("one_2", "three_2")
    visitor.keys("Control+u")
    expect(visitor.page.get_by_text("40 parameters")).to_be_visible()


def test_wires_show_shapes_and_heads_their_loss_and_weight(visitor):
    visitor.open(graph(dense("one", "a", 7), dense("two", "one"), heads=["two"]))
    expect(visitor.page.locator(".wire-flow")).to_have_text(["3", "7"])
    visitor.select("two")
    visitor.type("Weight", 0.25)
    expect(visitor.node("two").locator(".card-head")).to_have_text("syntheticmse× 0.25")
    page = "https://keras.io/api/layers/core_layers/dense/"
    expect(visitor.page.get_by_role("link", name="keras.io")).to_have_attribute("href", page)
    visitor.page.get_by_label("Help for activation").hover()
    expect(visitor.page.locator("a[href$='/layers/activations/']")).to_be_visible()


def test_a_problem_leads_to_its_node_and_one_click_mends_it(visitor):
    gap = layer("gap", "Subtract", "left", "right")
    drawn = graph(dense("left", "a", 3), dense("right", "b", 5), gap, heads=["gap"])
    spots = {name: Position(x=0, y=900 * at) for at, name in enumerate(names(drawn))}
    visitor.open(move_nodes(drawn, spots))
    expect(visitor.node("gap")).not_to_be_in_viewport()
    visitor.page.get_by_text("1 to mend").click()
    visitor.page.locator(".problem-list").get_by_text("subtracts").click()
    expect(visitor.node("gap")).to_be_in_viewport(ratio=0.99)
    expect(visitor.field("Name")).to_have_value("gap")

    visitor.node("gap").get_by_role("button", name="Match the widths at 3").dblclick()
    expect(visitor.page.get_by_text("ready to train")).to_be_visible()
    assert visitor.project.node("right").params["units"] == 3
    visitor.keys("Escape", "Control+z")
    visitor.expect_saved(lambda project: project.node("right").params["units"], 5)
