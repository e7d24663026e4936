"""Project files: reading them with plain errors, and writing them whole or not at all."""

import json
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from graphbuilder.errors import GraphbuilderError
from graphbuilder.project.schema import FORMAT, Project

MOST_PROJECT_BYTES = 20 * 10**6
DRAFTS = ".*-*-*"
"""The names that files have while they are written."""


def load_project(path: Path) -> Project:
    """The project in `path`, with its files' paths made absolute."""
    try:
        with path.open("rb") as file:
            content = file.read(MOST_PROJECT_BYTES + 1)
    except OSError as error:
        raise GraphbuilderError(f"Cannot read the project `{path}`: {error.strerror}.") from None
    project = parse_project(content, path.name)
    return project.relocated(lambda stored: os.path.normpath(path.resolve().parent / stored.file))


# An editor looks at its file several times for each edit.
@lru_cache(maxsize=4)
def parse_project(content: bytes, name: str) -> Project:
    if len(content) > MOST_PROJECT_BYTES:
        raise GraphbuilderError(
            f"`{name}` has more than {MOST_PROJECT_BYTES / 10**6:g} MB, the limit for a project."
        )
    try:
        document = json.loads(content)
        # Half of a surrogate pair is valid JSON, but no text that could be shown or saved.
        json.dumps(document, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        raise GraphbuilderError(
            f"`{name}` is not a project file, because it is not valid JSON "
            f"(line {error.lineno}, column {error.colno}: {error.msg.lower()})."
            + (" A table goes in as data." if error.pos == 0 else "")
        ) from None
    except ValueError, RecursionError:
        raise GraphbuilderError(
            f"`{name}` is not a project file, because it is not JSON text."
        ) from None
    if not isinstance(document, dict) or not document.keys() & {"format", "nodes"}:
        raise GraphbuilderError(f"`{name}` is JSON, but not a project file: it has no `nodes`.")
    if isinstance(version := document.get("format"), int) and version > FORMAT:
        raise GraphbuilderError(
            f"`{name}` has format {version}, and this graphbuilder reads format {FORMAT}. "
            "Open it with a newer graphbuilder."
        )
    return validated(document, f"`{name}`")


def validated(document: dict[str, Any], name: str) -> Project:
    try:
        return Project.model_validate(document)
    except ValidationError as error:
        faults = explained(error, document)
        raise GraphbuilderError(f"{name} is not a valid project. {faults}") from None


def explained(error: ValidationError, document: Any = None) -> str:
    """What the schema refused, in a sentence or a few."""
    sentences: dict[str, str] = {}
    for fault in error.errors():
        place = _place(fault, document)
        if fault["type"] == "missing":
            sentence = f"`{place}` is missing."
        elif fault["type"] == "extra_forbidden":
            sentence = f"`{place}` is not a known key."
        elif fault["type"] == "too_long":
            limit = fault["ctx"]["max_length"]
            sentence = f"`{place}` has {len(fault['input']):,} entries, and the limit is {limit:,}."
        elif fault["type"] == "value_error":
            reason = str(fault["ctx"]["error"])
            sentence = f"In `{place}`, {reason}." if place else f"{reason[0].upper()}{reason[1:]}."
        else:
            wanted = fault["msg"].replace("Input ", "it ", 1).replace("tuple", "list")
            sentence = f"`{place}` is {str(fault['input'])[:40] or 'empty'}, but {wanted}."
        sentences.setdefault(place, sentence)
    return " ".join(list(sentences.values())[:5])


def _place(fault: ErrorDetails, document: Any) -> str:
    """Where a fault is, with a node's id in place of its index: `nodes.hidden.inputs`."""
    steps = []
    for step in fault["loc"]:
        if isinstance(document, list) and isinstance(step, int):
            document = document[step]
            named = document if isinstance(document, dict) else {}
            steps.append(str(named.get("id") or named.get("node") or named.get("name") or step))
        elif isinstance(document, dict) or not steps:
            document = (document or {}).get(step)
            steps.append(str(step))
    return ".".join(steps)


def project_json(project: Project) -> str:
    document = {"format": FORMAT, **project.model_dump(mode="json", exclude_defaults=True)}
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"


def save_project(project: Project, path: Path) -> None:
    write_text(path, project_json(project))


def save_beside(project: Project, path: Path) -> None:
    """With relative paths to its files, so that they can all move together."""
    folder = path.resolve().parent
    save_project(project.relocated(lambda s: os.path.relpath(Path(s.file).resolve(), folder)), path)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` once it is whole."""
    draft = path.parent / f".{os.getpid()}-{threading.get_ident()}-{path.name}"
    try:
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            yield draft
            draft.replace(path)
    finally:
        if draft.exists():
            draft.unlink()


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise GraphbuilderError(f"Cannot write `{path}`: {error.strerror or error}.") from None
