"""Both themes, on a small screen and a large one."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from graphbuilder.presets import find_preset
from graphbuilder.project.edits import set_param

AXE = Path(__file__).parents[2] / "frontend/node_modules/axe-core/axe.min.js"
FAINT_TEXTS = """async () => {
    const found = await axe.run({runOnly: ["color-contrast"]});
    const faint = found.violations.flatMap((rule) => rule.nodes);
    const read = found.passes.flatMap((rule) => rule.nodes).length;
    return [read, faint.map(({html, any}) => `${html.slice(0, 90)} ${any[0].data.contrastRatio}`)];
}"""


def expect_readable(page):
    page.wait_for_timeout(600)  # For fades to end.
    page.evaluate(AXE.read_text(encoding="utf-8") + "; null")
    read, faint = page.evaluate(FAINT_TEXTS)
    assert read > 10
    assert faint == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.parametrize(
    ("theme", "width", "height"),
    [pytest.param("light", 1920, 1080, marks=pytest.mark.long), ("dark", 1280, 720)],
)
def test_text_has_the_contrast_of_wcag_aa_and_the_editor_fills_the_screen(
    visitor, theme, width, height
):
    page, preset = visitor.page, find_preset("league")
    page.emulate_media(color_scheme=theme)
    page.set_viewport_size({"width": width, "height": height})
    project = visitor.workspace.with_file(preset.project, preset.file, preset.data())
    visitor.open(set_param(project, "win", "activation", "relu"))
    expect(visitor.node("win")).to_contain_text("Use sigmoid")
    canvas = page.get_by_test_id("canvas").bounding_box()
    assert height - 30 < canvas["y"] + canvas["height"] <= height
    visitor.select("win")
    page.get_by_text("1 to mend").click()
    expect_readable(page)
    visitor.write("d")
    expect_readable(page)
    visitor.keys("Escape")
    for name in ("Data", "Start"):
        visitor.go(name)
        expect_readable(page)
