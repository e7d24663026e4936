"""A real server, and a visitor who uses it with the mouse and the keyboard."""

import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.parse import parse_qs, urlparse

from playwright.sync_api import expect, sync_playwright

from graphbuilder.project.workspace import Workspace

TIMEOUT_MS = 90_000
SIDES = ("x", "width"), ("y", "height")
expect.set_options(timeout=TIMEOUT_MS)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serving(command, port, **options):
    with subprocess.Popen([str(part) for part in command], **options) as server:
        try:
            deadline = time.monotonic() + TIMEOUT_MS / 1000
            while not _answers(port):
                assert server.poll() is None, "the server ended"
                assert time.monotonic() < deadline, "the server never answered"
                time.sleep(0.1)
            yield server
        finally:
            server.terminate()


def _answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def app_command(port, workspace):
    options = ["--no-browser", "--port", port, "--workspace", workspace]
    return [sys.executable, "-m", "graphbuilder", "app", *options]


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium-headless-shell"))


class Visitor:
    def __init__(self, browser, port, workspace, context=None):
        self.context = context or browser.new_context(viewport={"width": 1440, "height": 900})
        self.context.set_default_timeout(TIMEOUT_MS)
        self.page = self.context.new_page()
        self.address = f"http://localhost:{port}"
        self.workspace = Workspace(workspace)

    @property
    def key(self):
        return parse_qs(urlparse(self.page.url).query)["project"][0]

    @property
    def project(self):
        """As it is saved on disk."""
        return self.workspace.load(self.key)

    def expect_saved(self, read, expected):
        """Wait until `read(project)` is `expected` on disk."""
        deadline = time.monotonic() + TIMEOUT_MS / 1000
        while read(self.project) != expected and time.monotonic() < deadline:
            self.page.wait_for_timeout(50)
        assert read(self.project) == expected

    def in_another_tab(self):
        other = Visitor(None, urlparse(self.address).port, self.workspace.folder, self.context)
        other.page.goto(self.page.url)
        expect(other.page.locator(".stage")).to_have_attribute("data-fitted", "true")
        other.settle()
        return other

    def arrive(self):
        self.page.goto(self.address)

    def open(self, project, page="build"):
        self.page.goto(f"{self.address}/{page}?project={self.workspace.add(project)}")
        if page == "build":
            expect(self.page.locator(".stage")).to_have_attribute("data-fitted", "true")
            expect(self.page.get_by_text("Loading Keras")).to_have_count(0)
        self.settle()

    def settle(self):
        """Wait until Python has answered everything, and the page has stopped changing."""
        quiet = """() => {
            const host = document.querySelector('[data-testid=stApp]');
            const roots = [...document.querySelectorAll('*')].map((e) => e.shadowRoot);
            const busy = '[data-pending]:not([data-pending="0"]), [data-fitted=false]';
            const view = roots.map((root) => root?.querySelector('.react-flow__viewport'))
                .find(Boolean)?.style.transform;
            const still = view === window.lastView;
            window.lastView = view;
            const calm = still && host?.dataset.testScriptState === 'notRunning'
                && !document.querySelector('[data-testid=stSkeleton], [data-stale=true]')
                && !roots.some((root) => root?.querySelector(busy));
            window.calmSince = calm ? window.calmSince ?? performance.now() : null;
            // An expander scrolls as it opens, which would close a list that was opened in it.
            const opening = [...document.querySelectorAll('details')]
                .some((expander) => expander.getAnimations().length);
            return calm && !opening && performance.now() - window.calmSince > 250;
        }"""
        self.page.evaluate("window.calmSince = null")
        self.page.wait_for_function(quiet, polling=25)

    def button(self, name):
        # A button with a tooltip is on the page twice, one of them hidden.
        return self.page.get_by_role("button").filter(has=self.page.get_by_text(name, exact=True))

    def press(self, name):
        self.button(name).click()
        self.settle()

    def go(self, page):
        self.page.get_by_test_id("stTopNavLink").filter(has_text=page).click()
        self.settle()

    def upload(self, path, chooser=0):
        self.page.locator("input[type=file]").nth(chooser).set_input_files(path)

    def download(self, name, folder):
        with self.page.expect_download() as download:
            self.button(name).click()
        download.value.save_as(folder / name)
        return folder / name

    def field(self, label):
        return self.page.get_by_label(label, exact=True).and_(self.page.locator("input"))

    def type(self, label, text):
        self.field(label).fill(str(text))
        self.field(label).press("Enter")
        self.settle()

    def choose(self, label, *options):
        for option in options:
            self.field(label).click()
            self.field(label).fill(option)
            self.page.get_by_role("option", name=option, exact=True).click()
            self.settle()
            self.field(label).blur()

    def view(self, name):
        self.page.locator(".st-key-view").get_by_text(name, exact=True).click()
        self.settle()

    def tick(self, label):
        self.page.get_by_text(label, exact=True).click()
        self.settle()

    def node(self, name):
        return self.page.get_by_test_id(f"node-{name}")

    def select(self, name):
        self.node(name).click(position={"x": 60, "y": 22})
        self.settle()

    def drop(self, layer, x, y):
        """Drag a layer from the palette to a point of the canvas."""
        if not self.page.get_by_test_id(f"palette-{layer}").is_visible():
            self.page.get_by_label("Find a layer").fill(layer)
        stage = self.page.locator(".stage").bounding_box()
        self.drag(self.middle(f"palette-{layer}"), (stage["x"] + x, stage["y"] + y))

    def wire(self, source, target, port=0):
        self.drag(self.middle(f"out-{source}"), self.middle(f"in-{target}-{port}"))

    def click_wire(self, target, index):
        self.page.mouse.click(*self.middle(f"wire-{target}-{index}"))
        self.settle()

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.settle()

    def write(self, text):
        """Type on the canvas, as fast as the browser takes it."""
        self.page.keyboard.type(text)
        self.settle()

    def middle(self, test_id):
        box = self.page.get_by_test_id(test_id).bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def hold(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=6)

    def drag(self, start, end):
        self.hold(start, end)
        self.page.mouse.up()
        self.settle()

    def box_select(self, *names):
        boxes = [self.node(name).bounding_box() for name in names]
        start = min(b["x"] for b in boxes) - 8, min(b["y"] for b in boxes) - 12
        end = [max(b[at] + b[size] for b in boxes) + 8 for at, size in SIDES]
        self.page.keyboard.down("Shift")
        self.drag(start, end)
        self.page.keyboard.up("Shift")

    def expect_wires(self, **inputs):
        """The nodes with these names read these nodes."""

        def read(project):
            return {node.id: list(node.inputs) for node in project.nodes if node.id in inputs}

        self.expect_saved(read, inputs)
