"""Asking a worker about a project that keeps changing, without making the page wait."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Generic, TypeVar

import streamlit as st

from graphbuilder.project.edits import unplaced
from graphbuilder.project.schema import Project

Answer = TypeVar("Answer")
PATIENCE_SECONDS = 0.12


class Inquiry(Generic[Answer]):
    """Has one question out at a time, so that a burst of edits leaves no queue behind."""

    def __init__(self, ask: Callable[[Project], Future[Answer]]) -> None:
        self._ask = ask
        self._pending: tuple[Project, Future[Answer]] | None = None
        self._answered: Project | None = None
        self.answer: Answer | None = None
        """The latest answer, which may be about the project as it was a moment ago."""
        self.failure: BaseException | None = None

    @property
    def current(self) -> bool:
        return self._pending is None

    def follow(self, project: Project) -> None:
        """Catch up with `project`. If that takes a while, the page is drawn again afterwards."""
        self._catch_up(unplaced(project))
        with st.container(key=f"unseen-{id(self)}"):
            if self._pending:
                _rerun_when_done(self._pending[1])

    def final(self, project: Project) -> Answer | None:
        """The answer about `project`, however long it takes."""
        self._catch_up(unplaced(project), patience=None)
        return self.answer

    def _catch_up(self, project: Project, patience: float | None = PATIENCE_SECONDS) -> None:
        while self._pending or self._answered != project:
            asked, future = self._pending = self._pending or (project, self._ask(project))
            if not wait([future], patience).done:
                return
            self.failure = future.exception()
            self.answer = None if self.failure else future.result()
            self._answered, self._pending = asked, None


@st.fragment(run_every=0.1)
def _rerun_when_done(future: Future[Answer]) -> None:
    if future.done():
        st.rerun()
