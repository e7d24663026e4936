import keras
import pytest
from playwright.sync_api import expect

from graphbuilder.project.schema import Project
from tests.browser.graphs import dense, graph, layer, names


def test_a_selection_is_grouped_folded_repeated_and_saved_for_other_projects(visitor):
    page = visitor.page
    nodes = dense("one", "a", 3), layer("two", "ReLU", "one"), dense("out", "two")
    visitor.open(graph(*nodes))
    visitor.box_select("one", "two")
    visitor.keys("Control+g")
    visitor.type("Block name", "<b>step</b>")
    before = visitor.middle("node-two")
    title = page.locator(".frame-name").bounding_box()
    visitor.drag((title["x"] + 9, title["y"] + 9), (title["x"] - 91, title["y"] + 9))
    assert visitor.middle("node-two") == (before[0] - 100, before[1])

    page.get_by_label("Fold <b>step</b>").click()
    expect(visitor.node("block:<b>step</b>")).to_contain_text("2 layers · Dense(None, 3)12 params")
    expect(visitor.node("one")).to_have_count(0)
    visitor.press("Save to the palette")
    visitor.type("Times", 3)
    visitor.press("Repeat")
    visitor.expect_wires(one_2=["two"], one_3=["two_2"], out=["two_3"])
    expect(page.get_by_text(f"{3 * 12 + 8} parameters")).to_be_visible()
    page.reload()
    expect(page.locator("[data-folded=true]")).to_have_count(3)

    visitor.open(graph())
    visitor.drop("<b>step</b>", 400, 600)
    visitor.wire("b", "block:<b>step</b>")
    visitor.expect_wires(one=["b"], two=["one"])
    visitor.node("block:<b>step</b>").dblclick()
    expect(visitor.node("two")).to_contain_text("(None, 3)")
    visitor.keys("Control+Shift+G", "Escape")
    expect(page.locator(".frame")).to_have_count(0)

    page.locator(".st-key-inspector").get_by_text("Your blocks").click()
    visitor.press("Remove")
    visitor.press("Remove it from the palette for good")
    expect(page.get_by_test_id("palette-<b>step</b>")).to_have_count(0)


def test_ready_blocks_come_wired_from_the_palette(visitor):
    visitor.open(Project())
    for block in ("Text branch", "Dense block", "Residual block"):
        visitor.page.get_by_test_id(f"palette-{block}").click()
    expect(visitor.node("block:residual")).to_contain_text("(None, 64)")
    visitor.expect_wires(
        dense_block_dense=["text_mean"], residual_add=["dense_block_dropout", "residual_back"]
    )
    assert len(names(visitor.project)) == 10


@pytest.mark.long
def test_an_imported_resnet_is_two_dozen_cards_that_can_be_read(visitor, tmp_path):
    page = visitor.page
    keras.applications.ResNet50(weights=None, input_shape=(32, 32, 3)).save(tmp_path / "r.keras")
    visitor.arrive()
    visitor.upload(tmp_path / "r.keras", chooser=1)
    expect(visitor.node("block:conv5_block3")).to_contain_text(
        "(None, 1, 1, 2048)", timeout=120_000
    )
    expect(page.locator(".card")).to_have_count(22)
    for card in page.locator(".card").all():
        expect(card).to_be_in_viewport(ratio=0.99)
        assert card.bounding_box()["width"] > 140
    visitor.node("block:conv3_block2").dblclick()
    expect(visitor.node("conv3_block2_2_conv")).to_be_in_viewport()
