"""What all of the server's visitors share: the workspace, the workers and the open projects."""

import asyncio
import gc
import os
import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cache, partial

import streamlit as st
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.types import ASGIApp

from graphbuilder.processes import after_end_of
from graphbuilder.project.editor import Editor
from graphbuilder.project.schema import Project
from graphbuilder.project.workspace import Workspace
from graphbuilder.server import LOCAL_NAMES, STARTER
from graphbuilder.workers import Workers

FIRST_PAGE_SECONDS = 1.5
"""For so long the first page has the cores to itself, before TensorFlow begins to load."""


@cache
def workspace() -> Workspace:
    return Workspace.at()


@cache
def workers() -> Workers:
    return Workers()


@dataclass
class Clipboard:
    held: Project | None = None


@cache
def clipboard() -> Clipboard:
    """One for all tabs and projects."""
    return Clipboard()


editors: dict[str, Editor] = {}


def editor(key: str) -> Editor:
    """One for each project, so that two tabs edit the same value and undo outlives a reload."""
    return editors.get(key) or editors.setdefault(key, workspace().edit(key))


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    warming = asyncio.get_running_loop().call_later(FIRST_PAGE_SECONDS, workers().warm_up)
    gc.freeze()
    if starter := os.environ.get(STARTER):
        after_end_of(int(starter), partial(signal.raise_signal, signal.SIGTERM))
    try:
        yield
    finally:
        warming.cancel()
        workers().close()


def known_hosts_only(app: ASGIApp) -> ASGIApp:
    """Streamlit checks the Host of its socket, but serves pages and downloads to any."""
    return TrustedHostMiddleware(app, st.get_option("server.allowedHosts") or LOCAL_NAMES)
