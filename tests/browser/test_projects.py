"""Projects: the list, a restart, and two tabs."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.driver import Visitor, app_command, free_port, serving
from tests.browser.graphs import dense, graph, layer, names


def test_a_project_is_listed_with_its_result_renamed_copied_and_deleted(visitor, tmp_path):
    page, workspace = visitor.page, visitor.workspace
    visitor.open(graph(dense("out", "a", 1), heads=["out"]).changed(training={"epochs": 2}))
    key = visitor.key
    visitor.button("Train").click()
    expect(page.get_by_text("Test MAE")).to_be_visible()
    visitor.go("Start")
    row = page.locator(f".st-key-row-{key}")
    expect(row).to_contain_text("Run 1: out MAE")

    row.get_by_role("button", name="More").click()
    visitor.type("Project name", "![x](http://localhost:9/x.png)")
    expect(row).to_contain_text("![x](http://localhost:9/x.png)")
    assert names(workspace.load(key)) == [
        node["id"]
        for node in json.loads(visitor.download("project.json", tmp_path).read_text())["nodes"]
    ]
    visitor.press("Duplicate")
    copy = workspace.projects()[0]
    assert workspace.load(copy).nodes == workspace.load(key).nodes
    expect(page.locator(f".st-key-row-{copy}")).to_contain_text("(copy)")

    def delete():
        page.keyboard.press("Escape")
        row.get_by_role("button", name="More").click()
        visitor.press("Delete")
        expect(row).to_have_count(0)

    delete()
    visitor.press("Undo")
    expect(row).to_contain_text("Run 1: out MAE")
    delete()
    page.goto(f"{visitor.address}/build?project={key}")
    expect(page.get_by_text("This project has been deleted")).to_be_visible()
    visitor.go("Start")
    page.get_by_text("1 deleted").click()
    visitor.press("Delete for good")
    visitor.press("Yes, delete it")
    assert not workspace.project_file(key).parent.exists()


@pytest.mark.parametrize(
    ("page", "advice"),
    [
        ("data", "Give this project a data file"),
        ("build", "Drag an Input here to begin"),
        ("results", "Draw a model, and press Train"),
        ("predict", "There is no trained model yet"),
    ],
)
def test_an_empty_page_says_what_to_do(visitor, page, advice):
    visitor.page.goto(f"{visitor.address}/{page}")
    expect(visitor.page.get_by_role("link", name="Choose a file or a preset")).to_be_visible()
    visitor.open(graph().changed(nodes=[]), page)
    expect(visitor.page.get_by_text(advice)).to_be_visible()


@pytest.mark.long
def test_an_open_page_goes_on_after_the_server_is_killed_and_started_again(browser, tmp_path):
    port = free_port()
    visitor = Visitor(browser, port, tmp_path)
    with serving(app_command(port, tmp_path), port):
        visitor.open(graph(dense("one", "a", 7), layer("two", "Dropout", "one", rate=0.5)))
        visitor.select("one")
        visitor.type("units", 8)
        drawn, spot = visitor.project, visitor.middle("node-two")
    with serving(app_command(port, tmp_path), port):
        visitor.select("two")
        expect(visitor.field("rate")).to_have_value("0.5")
        assert visitor.project == drawn
        visitor.write("relu\n")
        visitor.expect_wires(relu=["two"])
        visitor.keys("Control+z")
        visitor.page.reload()
        expect(visitor.node("one")).to_contain_text("(None, 8)")
        assert visitor.middle("node-two") == pytest.approx(spot, abs=2)
    visitor.context.close()


def test_two_tabs_see_each_others_edits_and_are_told(visitor):
    visitor.open(graph(dense("one", "a")))
    other = visitor.in_another_tab()
    other.select("one")
    other.write("dropout\n")
    expect(visitor.node("dropout")).to_be_visible()
    expect(visitor.page.get_by_text("changed in another tab")).to_be_visible()

    visitor.keys("Control+z")
    expect(visitor.page.get_by_text("took back a change made in another tab")).to_be_visible()
    expect(other.node("dropout")).to_have_count(0)


def test_an_edit_in_a_tab_that_has_fallen_behind_keeps_both_and_says_so(visitor):
    visitor.open(graph(dense("one", "a")))
    visitor.select("one")
    visitor.workspace.save(visitor.key, graph(dense("one", "a"), dense("theirs", "b")))
    visitor.type("units", 5)
    expect(visitor.page.get_by_text("Your edit was made on top of that")).to_be_visible()
    assert "theirs" in names(visitor.project)
    assert visitor.project.node("one").params == {"units": 5}
