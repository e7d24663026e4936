"""Runs side by side: which is best, whether that is a fair question, and what differs."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

from graphbuilder.data.derived import lineage
from graphbuilder.errors import listed
from graphbuilder.project.edits import unplaced
from graphbuilder.project.schema import Data, Project, Value
from graphbuilder.training.headlines import Headline, headlines
from graphbuilder.training.run import Run


@dataclass(frozen=True)
class Entry:
    """One run's head for some target. Runs are matched by target, whatever their nodes' names."""

    run: Run
    validation: Headline
    test: Headline


def entries(runs: Sequence[Run]) -> dict[str, list[Entry]]:
    """For each target and main metric, the runs that learn it, the best in validation first."""
    found: dict[str, list[Entry]] = {}
    for run in runs:
        report, project = run.report, run.project
        pairs = zip(headlines(report, "validation"), headlines(report), strict=True)
        for validation, test in pairs:
            if test.standing and (head := project.head(test.head)):
                aim = head.aim if project.data else head.node
                found.setdefault(f"{aim} ({test.metric.label})", []).append(
                    Entry(run, validation, test)
                )
    return {aim: sorted(rivals, key=_badness) for aim, rivals in found.items()}


def _badness(entry: Entry) -> float:
    line = entry.validation
    if line.score is None:
        return inf
    return -line.score if line.metric.higher_is_better else line.score


def unfairness(runs: Sequence[Run]) -> list[str]:
    """Why the scores of some of these runs are not of the same rows as the first one's."""
    first, *others = runs
    marks, told = _data_marks(first), []
    for run in others:
        own = _data_marks(run)
        odd = [what for what in marks if own.get(what, marks[what]) != marks[what]]
        if odd:
            told.append(
                f"{run.title} has {odd[0]} than {first.title}, so their scores do not compare."
            )
    return told


def _data_marks(run: Run) -> dict[str, object]:
    project = run.project
    data = project.data or Data()
    marks: dict[str, object]
    with run.reading_files():
        rows = data.fingerprint or hashlib.sha256(run.table_file.read_bytes()).digest()
        marks = {"other data": (rows, data.sheet), "another split": run.split_file.read_bytes()}
    for target in (name for head in project.heads for name in head.target):
        sources = lineage([target], data.derived)
        made = [column for column in data.derived if column.name in sources]
        marks[f"another `{target}`"] = made, [data.formats.get(name) for name in sorted(sources)]
    for node in (project.node(head.reconstructs) for head in project.heads if head.reconstructs):
        marks[f"another `{node.id}`"] = node.columns, node.encoding
    return marks


def changes(before: Project, after: Project) -> list[str]:
    """What differs in the graph and the settings, a phrase each."""
    old, new = ({node.id: node for node in unplaced(p).nodes} for p in (before, after))
    told = [f"Removed {listed(gone)}." for gone in [[n for n in old if n not in new]] if gone]
    told += [
        f"Added `{name}`, a {node.type or f'second call of `{node.shares}`'}."
        for name, node in new.items()
        if name not in old
    ]
    for name in (name for name in new if name in old):
        told += _differences(f"`{name}`", _flat(old[name]), _flat(new[name]))
    for name in dict.fromkeys(head.node for head in (*before.heads, *after.heads)):
        was, now = before.head(name), after.head(name)
        if was and now:
            told += _differences(f"The head on `{name}`", _flat(was), _flat(now))
        else:
            told.append(f"{'Attached' if now else 'Removed'} the head on `{name}`.")
    told += _differences("Training", _flat(before.training), _flat(after.training))
    data = [_flat(p.data or Data(), "file", "fingerprint") for p in (before, after)]
    told += _differences("Data", *data)
    for key in ("data", "weights"):
        files = [p.files.get(key) for p in (before, after)]
        if len({stored and (stored.fingerprint or stored.file) for stored in files}) > 1:
            told.append(f"It has other {'starting weights' if key == 'weights' else key}.")
    return told


def _flat(value: Value, *left_out: str) -> dict[str, Any]:
    fields = value.model_dump(mode="json", exclude={"pretrained", "ranges", *left_out})
    for nested in ("params", "split"):
        fields |= fields.pop(nested, None) or {}
    return fields


def _differences(what: str, old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[str]:
    def written(value: Any) -> str:
        if isinstance(value, list):
            return ", ".join(map(written, value)) or "none"
        return "none" if value is None else str(value)

    for key in {**old, **new}:
        if old.get(key) != new.get(key):
            yield f"{what}: {key} `{written(old.get(key))}` → `{written(new.get(key))}`."


def restored(project: Project, run: Project) -> Project:
    """The project as it was when it was trained, under the name that it has now."""
    return run.changed(name=project.name)
