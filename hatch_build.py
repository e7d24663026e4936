"""Builds the canvas while the wheel is built, and puts the app in the wheel."""

import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

APP = ("app.py", "pages", "components", ".streamlit")


class CanvasBuildHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        npm(root / "frontend", "ci", "--include=dev")
        npm(root / "frontend", "run", "build")
        # An editable install serves the app from the checkout.
        if version == "standard":
            for file in app_files(root):
                target = "graphbuilder/_app" / file.relative_to(root)
                build_data["force_include"][str(file)] = target.as_posix()


def npm(folder: Path, *arguments: str) -> None:
    if not (program := shutil.which("npm")):
        raise SystemExit("graphbuilder builds its canvas with Node.js, but npm is not on the PATH.")
    subprocess.run([program, *arguments], cwd=folder, check=True)


def app_files(root: Path) -> Iterator[Path]:
    for name in APP:
        part = root / name
        for path in sorted(part.rglob("*")) if part.is_dir() else [part]:
            # Streamlit keeps a developer's own credentials beside the app's settings.
            private = path.name == "secrets.toml"
            if not (path.is_dir() or private or "__pycache__" in path.parts):
                yield path
