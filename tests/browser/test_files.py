import pytest
from playwright.sync_api import expect

from graphbuilder.project.schema import Derived, Project
from graphbuilder.project.workspace import Workspace, portable

MARKUP = "![x](http://localhost:9/x.png) <img src=//localhost:9/y> **b**"


def uploaded(visitor, tmp_path, text):
    (tmp_path / "rows.csv").write_text(text)
    visitor.arrive()
    visitor.upload(tmp_path / "rows.csv")
    expect(visitor.button("Draw your own")).to_be_visible()
    visitor.settle()


@pytest.mark.parametrize(
    ("chooser", "content", "cause"),
    [(0, b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "Cannot read"), (1, b"{nodes", "not valid JSON")],
)
def test_a_file_of_the_wrong_kind_gets_a_sentence(visitor, tmp_path, chooser, content, cause):
    (tmp_path / "odd.csv").write_bytes(content)
    before = visitor.workspace.projects()
    visitor.arrive()
    visitor.upload(tmp_path / "odd.csv", chooser)
    expect(visitor.page.get_by_role("alert").filter(has_text=cause)).to_be_visible()
    assert visitor.workspace.projects() == before


def test_a_project_without_its_data_asks_for_the_file(visitor, tmp_path):
    rows = b"a,b\n1,2\n3,4\n5,7\n"
    project = Project.model_validate({"nodes": [{"id": "x", "type": "Input", "columns": ["a"]}]})
    visitor.open(portable(Workspace(tmp_path / "elsewhere").with_file(project, "rows.csv", rows)))
    expect(visitor.page.locator(".notice").filter(has_text="rows.csv")).to_be_visible()
    visitor.go("Data")
    (tmp_path / "rows.csv").write_bytes(rows)
    visitor.upload(tmp_path / "rows.csv")
    visitor.press("Draw your own")
    expect(visitor.node("x")).to_contain_text("(None, 1)")


def test_the_data_page_settles_a_doubt_derives_a_column_and_splits(visitor, tmp_path):
    rows = "".join(f"0{1 + n % 9}/04/2025,{n},{n % 4}\n" for n in range(40))
    uploaded(visitor, tmp_path, "day,home,away\n" + rows)
    expect(visitor.page.get_by_role("alert")).to_contain_text("day")
    visitor.press("Day first")
    expect(visitor.page.get_by_role("alert")).to_have_count(0)

    visitor.choose("Column", "home")
    visitor.choose("Operator", "-")
    visitor.choose("Column or value", "away")
    visitor.field("Name of the new column").fill("margin")
    visitor.press("Add")
    visitor.choose("Rows", "In time order")
    visitor.type("Test %", 25)
    expect(visitor.page.get_by_text("40 rows, 4 columns")).to_be_visible()
    visitor.expect_saved(lambda p: (p.data.split.time, p.data.split.test), ("day", 0.25))
    data = visitor.project.data
    assert data.formats == {"day": "day first"}
    assert data.derived == (Derived(name="margin", left="home", op="-", right="away"),)


def test_markup_in_a_name_stays_text_on_every_page(visitor, tmp_path):
    uploaded(visitor, tmp_path, f"x,{MARKUP}\n" + "".join(f"{n},{n / 7}\n" for n in range(40)))
    visitor.press("Draw your own")
    visitor.type("Project name", MARKUP)
    visitor.drop("Input", 400, 90)
    visitor.choose("Columns", "x")
    visitor.drop("Dense", 400, 260)
    visitor.wire("input", "dense")
    visitor.choose("Target", MARKUP)
    expect(visitor.page.locator(".card-head")).to_contain_text(MARKUP)
    visitor.button("Train").click()
    expect(visitor.page.get_by_text("Test MAE")).to_be_visible()
    expect(visitor.page.get_by_text(MARKUP)).to_have_count(2)
    visitor.go("Start")
    expect(visitor.page.get_by_text(MARKUP)).to_have_count(1)
