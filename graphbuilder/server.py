"""Starting the app. Streamlit runs in a process of its own, so the core never imports it."""

import errno
import os
import socket
import subprocess
import sys
import time
import webbrowser
from pathlib import Path

from graphbuilder.errors import GraphbuilderError
from graphbuilder.project.workspace import VARIABLE, Workspace

HOST, EVERYWHERE = "127.0.0.1", "0.0.0.0"
LOCAL_NAMES = ["localhost", HOST]
NO_LOGIN = "There is no login: whoever can reach it can read, change and delete every project."
STARTER = "GRAPHBUILDER_STARTER"
"""The environment variable with the id of the command's process, which the server ends with."""
USUAL_PORTS = range(8501, 8601)
OPENING = "GRAPHBUILDER_OPENING"
"""The environment variable that names the project which a new visitor is shown."""


def serve(
    workspace: Workspace, key: str | None, port: int | None, browser: bool, host: str | None = None
) -> None:
    """With `host`, it listens at that address of this machine, and answers to that name."""
    where = host or HOST
    port = _free_port(where, [port] if port else list(USUAL_PORTS))
    command = [sys.executable, "-m", "streamlit", "run", str(_script()), f"--server.port={port}"]
    command += ["--server.headless=true", "--logger.hideWelcomeMessage=true"]
    # Stated here too, as variables meant for another Streamlit app would overrule our settings.
    names = ["*" if host == EVERYWHERE else host] if host else LOCAL_NAMES
    command += [f"--server.address={where}", *(f"--server.allowedHosts={name}" for name in names)]
    command += ["--browser.gatherUsageStats=false"]
    environment = os.environ | {VARIABLE: str(workspace.folder), OPENING: key or ""}
    # The workers' locks are cleared after the server has gone, which is no cause for a warning.
    environment |= {STARTER: str(os.getpid()), "PYTHONWARNINGS": "ignore:resource_tracker"}
    with subprocess.Popen(command, env=environment) as server:
        try:
            while server.poll() is None and not _answers(where, port):
                time.sleep(0.05)
            if server.poll() is None:
                address = f"http://{host if host not in (None, EVERYWHERE) else 'localhost'}:{port}"
                print(f"graphbuilder is at {address}. Ctrl+C stops it.", flush=True)
                print(f"Projects are kept in {workspace.folder}", flush=True)
                if host:
                    print(NO_LOGIN, file=sys.stderr, flush=True)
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


def _free_port(host: str, ports: list[int]) -> int:
    for port in ports:
        try:
            socket.create_server((host, port)).close()
        except OSError as error:
            if error.errno not in (errno.EADDRINUSE, errno.EACCES):
                raise GraphbuilderError(
                    f"`{host}` is not an IPv4 address of this machine."
                ) from None
        else:
            return port
    raise GraphbuilderError(f"Port {ports[0]} is not free. Choose another with `--port`.")


def _answers(host: str, port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST if host == EVERYWHERE else host, port)) == 0
