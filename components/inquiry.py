"""Asking a worker about a project that keeps changing, without making the page wait."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path
from threading import Lock
from time import monotonic
from typing import Any

import streamlit as st

from graphbuilder.project.edits import unplaced
from graphbuilder.project.schema import Project
from graphbuilder.workers import failure

LONGEST_WAIT_SECONDS = 3
PATIENCE_SECONDS = 0.06
"""How long a page holds back an edit, in the hope of showing its answer with it."""


class Inquiry[Answer]:
    """Has one question out at a time, so that a burst of edits leaves no queue behind."""

    def __init__(self, ask: Callable[[Project], Future[Answer]]) -> None:
        self._ask = ask
        # A page's run may still be here when the next one arrives.
        self._lock = Lock()
        self._pending: tuple[object, Future[Answer]] | None = None
        self._is_quick = True
        """Whether the last answer came in time to be worth waiting for."""
        self._answered: object = None
        self.answer: Answer | None = None
        """The latest answer, which may be about the project as it was a moment ago."""
        self.failure: str | None = None

    @property
    def current(self) -> bool:
        return self._pending is None

    def follow(self, project: Project) -> None:
        """Catch up with `project`. If that takes a while, the page is drawn again afterwards."""
        with self._lock:
            awaited = self._catch_up(unplaced(project), PATIENCE_SECONDS * self._is_quick)
        with st.container(key=f"unseen-{id(self)}"):
            if awaited:
                _rerun_when_done(awaited)

    def wait_for(self, project: Project) -> Answer | None:
        """The answer about just this project, or None if it is long in coming."""
        with self._lock:
            return None if self._catch_up(unplaced(project), LONGEST_WAIT_SECONDS) else self.answer

    def _catch_up(self, project: Project, patience: float) -> Future[Answer] | None:
        # An upload can supply a missing file and leave the project as it was.
        question = (project, [Path(stored.file).exists() for stored in project.files.values()])
        while self._pending or self._answered != question:
            asked, future = self._pending = self._pending or (question, self._timed(project))
            if not wait([future], patience).done:
                return future
            error = future.exception()
            self.answer, self.failure = (None, failure(error)) if error else (future.result(), None)
            self._answered, self._pending = asked, None
        return None

    def _timed(self, project: Project) -> Future[Answer]:
        def note_time(_: object) -> None:
            self._is_quick = monotonic() - asked < PATIENCE_SECONDS * 1.5

        asked, future = monotonic(), self._ask(project)
        future.add_done_callback(note_time)
        return future


@st.fragment(run_every=0.1)
def _rerun_when_done(future: Future[Any]) -> None:
    if future.done():
        st.rerun()
