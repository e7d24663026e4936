"""Starting the app. Streamlit runs in a process of its own, so the core never imports it."""

import os
import socket
import subprocess
import sys
import time
import webbrowser
from pathlib import Path

from graphbuilder.errors import GraphbuilderError
from graphbuilder.project.workspace import VARIABLE, Workspace

HOST = "127.0.0.1"
USUAL_PORTS = range(8501, 8601)
OPENING = "GRAPHBUILDER_OPENING"
"""The environment variable that names the project which a new visitor is shown."""


def serve(workspace: Workspace, key: str | None, port: int | None, browser: bool) -> None:
    port = _free_port([port] if port else list(USUAL_PORTS))
    command = [sys.executable, "-m", "streamlit", "run", str(_script()), f"--server.port={port}"]
    command += ["--server.headless=true", "--logger.hideWelcomeMessage=true"]
    environment = os.environ | {VARIABLE: str(workspace.folder), OPENING: key or ""}
    with subprocess.Popen(command, env=environment) as server:
        try:
            while server.poll() is None and not _answers(port):
                time.sleep(0.05)
            if server.poll() is None:
                address = f"http://localhost:{port}"
                print(f"graphbuilder is at {address}. Ctrl+C stops it.", flush=True)
                print(f"Projects are kept in {workspace.folder}", flush=True)
                if browser:
                    webbrowser.open(address)
            if server.wait() > 0:
                raise GraphbuilderError("The app's server ended with an error, shown above.")
        except KeyboardInterrupt:
            pass
        finally:
            server.terminate()


def _script() -> Path:
    """A wheel carries the app inside the package. In a checkout, it is beside it."""
    package = Path(__file__).parent
    return package / "_app/app.py" if (package / "_app").is_dir() else package.parent / "app.py"


def _free_port(ports: list[int]) -> int:
    for port in ports:
        try:
            socket.create_server((HOST, port)).close()
        except OSError:
            continue
        return port
    raise GraphbuilderError(f"Port {ports[0]} is not free. Choose another with `--port`.")


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0
