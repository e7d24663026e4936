"""An open project: every edit is saved at once, and can be undone."""

from collections import deque
from collections.abc import Callable
from threading import RLock

from pydantic import ValidationError

from graphbuilder.errors import GraphbuilderError
from graphbuilder.project.edits import Edit
from graphbuilder.project.files import explained
from graphbuilder.project.schema import Project

UNDO_DEPTH = 500


class Editor:
    def __init__(self, project: Project, save: Callable[[Project], None]) -> None:
        self.project = project
        self.past: deque[Project] = deque(maxlen=UNDO_DEPTH)
        self.future: deque[Project] = deque()
        self._save = save
        self._lock = RLock()

    def apply(self, edit: Edit, *, undoable: bool = True) -> None:
        """Apply an edit. If it is refused, or cannot be saved, nothing changes."""
        with self._lock:
            before = self.project
            try:
                after = edit(before)
            except ValidationError as error:
                raise GraphbuilderError(explained(error)) from None
            if after == before:
                return
            self._become(after)
            if undoable:
                self.past.append(before)
                self.future.clear()

    def undo(self) -> None:
        self._step(self.past, self.future)

    def redo(self) -> None:
        self._step(self.future, self.past)

    def _step(self, source: deque[Project], sink: deque[Project]) -> None:
        with self._lock:
            if source:
                before = self.project
                self._become(source[-1])
                source.pop()
                sink.append(before)

    def _become(self, project: Project) -> None:
        self._save(project)
        self.project = project
