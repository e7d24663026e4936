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
    def __init__(self, load: Callable[[], Project], save: Callable[[Project], None]) -> None:
        self.project = load()
        self.revision = 0
        """Counts the changes, so that each of those who share the editor can tell another's."""
        self.past: deque[Project] = deque(maxlen=UNDO_DEPTH)
        self.future: deque[Project] = deque()
        self._load, self._save = load, save
        self.lock = RLock()

    def refresh(self) -> None:
        """Take up what another program has saved. A file that cannot be read takes no edits."""
        with self.lock:
            saved = self._load()
            if saved != self.project:
                self.past.append(self.project)
                self.project, self.revision = saved, self.revision + 1

    def apply(self, edit: Edit, *, undoable: bool = True) -> None:
        """Apply an edit. If it is refused, or cannot be saved, nothing changes.

        One that is not undoable is made to the earlier and later versions too.
        """
        with self.lock:
            self.refresh()
            before = self.project
            try:
                after = edit(before)
            except ValidationError as error:
                raise GraphbuilderError(explained(error)) from None
            if after != before:
                self._become(after)
            if not undoable:
                self.past = deque(map(edit, self.past), UNDO_DEPTH)
                self.future = deque(map(edit, self.future))
            elif after != before:
                self.past.append(before)
                self.future.clear()

    def undo(self) -> None:
        self._step(self.past, self.future)

    def redo(self) -> None:
        self._step(self.future, self.past)

    def _step(self, source: deque[Project], sink: deque[Project]) -> None:
        with self.lock:
            self.refresh()
            if source:
                before = self.project
                self._become(source[-1])
                source.pop()
                sink.append(before)

    def _become(self, project: Project) -> None:
        self._save(project)
        self.project, self.revision = project, self.revision + 1
