"""The other ways to start the app: from a wheel, from a git URL, and with `streamlit run`."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.driver import Visitor, app_command, free_port, serving

ROOT = Path(__file__).parents[2]


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def repository(tmp_path):
    """The working tree as a fresh clone would have it: with no canvas bundle."""
    folder = tmp_path / "repository"
    for name in run("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    run("git", *author, "-c", "commit.gpgsign=false", "commit", "-m", "Copy", cwd=folder)
    return folder


def install(source, folder):
    """A Python that has graphbuilder from `source`, and borrows this one's other packages."""
    venv.create(folder, symlinks=True)
    python = folder / "bin/python"
    packages = Path(sysconfig.get_path("purelib", vars={"base": folder}))
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", source)
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return python


def train_a_preset(visitor):
    visitor.arrive()
    visitor.press("Open passengers")
    expect(visitor.node("body")).to_contain_text("(None, 16)")
    visitor.button("Train").click()
    expect(visitor.button("model.keras")).to_be_visible()
    visitor.context.close()


@pytest.mark.long
@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_copy_serves_the_app_and_trains(browser, repository, tmp_path, way):
    source = f"git+{repository.as_uri()}"
    if way == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", repository, cwd=tmp_path)
        [source] = tmp_path.glob("graphbuilder-*.whl")
    python = install(source, tmp_path / "environment")
    shutil.rmtree(repository)
    where = run(python, "-c", "import graphbuilder; print(graphbuilder.__file__)", cwd=tmp_path)
    assert Path(where).is_relative_to(tmp_path / "environment")

    port, workspace = free_port(), tmp_path / "workspace"
    command = [python.with_name("graphbuilder"), *app_command(port, workspace)[3:]]
    with serving(command, port, cwd=tmp_path):
        train_a_preset(Visitor(browser, port, workspace))


def test_streamlit_run_serves_the_app_and_trains_with_no_graphviz(browser, tmp_path):
    port = free_port()
    command = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.headless=true"]
    environment = os.environ | {"GRAPHBUILDER_WORKSPACE": str(tmp_path), "PATH": ""}
    with serving([*command, f"--server.port={port}"], port, cwd=ROOT, env=environment):
        train_a_preset(Visitor(browser, port, tmp_path))
    [diagram] = tmp_path.rglob("diagram.svg")
    assert "passenger" in diagram.read_text()
