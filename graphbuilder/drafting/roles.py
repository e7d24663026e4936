"""What each column is good for, judged on the training rows."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from graphbuilder.data.dataset import Dataset
from graphbuilder.data.derived import lineage
from graphbuilder.data.spoilers import Spoiler, spoilers
from graphbuilder.data.table import Array, Column
from graphbuilder.data.tags import find_separator, split_tags
from graphbuilder.errors import listed
from graphbuilder.network.aiming import may_be_ratings
from graphbuilder.network.losses import Loss

Role = Literal["features", "ids", "text", "tags", "image", "array"]
MANY = 40
"""More names than this get an Embedding, and fewer are one-hot."""
ID_NAME = re.compile(r"(?i:(^|[\W_])id)$|[a-z](Id|ID)$|(?i:user|item|movie|product)id$")
JUDGED_ROWS = 100_000
JUDGED_CLASSES = 12


@dataclass
class Roles:
    columns: dict[Role, list[Column]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def __getitem__(self, role: Role) -> list[Column]:
        return self.columns.get(role, [])


def misfits(dataset: Dataset, targets: Collection[str], group: str | None) -> dict[str, Spoiler]:
    """The columns that a model of these targets should not read, or should read with care."""
    answer, found = lineage(targets, dataset.derived), dict(spoilers(dataset.table, tuple(targets)))
    for name, column in dataset.table.columns.items():
        if name in targets or (name in found and found[name].is_certain):
            continue
        if lineage([name], dataset.derived) & answer:
            found[name] = Spoiler(name, "is tied to the target by a derived column")
        elif name == group:
            found[name] = Spoiler(name, "splits the rows, so no test row has a known value of it")
        elif reason := _flaw(column, dataset.training):
            found[name] = Spoiler(name, reason)
        elif column.has_stray_cells:
            found[name] = Spoiler(name, "has stray cells, which will count as missing", False)
    return found


def _flaw(column: Column, training: Array) -> str | None:
    if column.doubt and not column.has_stray_cells:
        return "can be read in more than one way"
    if column.missing[training].all():
        return "is empty in the training rows"
    if column.kind == "array" and column.missing.any():
        return "is an array with missing values"
    if column.kind == "category" and column.distinct > MANY and not _holds_tags(column):
        counts = np.bincount(column.labels[0][training & ~column.missing])
        if counts[counts > 1].sum() < counts.sum() / 5:
            return "has names that seldom repeat"
    if column.kind == "text" and not _has_common_words(column, training):
        return "has words that seldom repeat"
    return None


def _has_common_words(column: Column, training: Array) -> bool:
    texts = pd.Series(column.values[training][:2000], dtype="str")
    words = texts.str.findall(r"[^\s]*[^\W_][^\s]*").explode().dropna()
    return bool(words.duplicated().mean() > 0.1)


def assign_roles(dataset: Dataset, names: Iterable[str], targets: Mapping[Column, Loss]) -> Roles:
    roles, twofold = Roles(), []
    rows = np.flatnonzero(dataset.training)[:JUDGED_ROWS]
    answers = [_as_numbers(t, loss, rows) for t, loss in targets.items() if t.kind != "array"]
    for column in map(dataset.table.__getitem__, names):
        role = _role(column)
        roles.columns.setdefault(role, []).append(column)
        is_open = role == "features" and _may_be_names(column)
        if is_open and any(_acts_as_names(column.values[rows], answer) for answer in answers):
            roles.columns.setdefault("ids", []).append(column)
            twofold.append(column.name)
    if twofold:
        roles.notes.append(
            f"Single values of {listed(twofold)} matter as names do, so they also get an Embedding."
        )
    return roles


def _role(column: Column) -> Role:
    if column.kind == "array":
        return "image" if _holds_images(column.values) else "array"
    if column.kind == "text":
        return "text"
    if column.kind == "category" and _holds_tags(column):
        return "tags"
    if column.kind == "category":
        return "ids" if column.distinct > MANY else "features"
    return "ids" if _may_be_names(column) and ID_NAME.search(column.name) else "features"


def _holds_images(values: Array) -> bool:
    is_grey = values.ndim == 3 and (values.dtype == np.uint8 or values.shape[1] == values.shape[2])
    has_channels = values.ndim == 4 and values.shape[3] <= 4
    return (is_grey or has_channels) and min(values.shape[1:3]) >= 8 and values.min() >= 0


def _holds_tags(column: Column) -> bool:
    """Few labels in many combinations."""
    names = column.labels[1][:: 1 + column.distinct // 2000]
    if (separator := find_separator(names)) == " ":
        return False
    tags = [[tag.strip() for tag in split_tags(name, separator)] for name in names]
    distinct = len({tag for row in tags for tag in row})
    return sum(len(row) > 1 for row in tags) > len(names) / 3 and distinct < len(names) / 1.5


def _may_be_names(column: Column) -> bool:
    values = column.values[~column.missing]
    return (
        column.kind == "number"
        and MANY < column.distinct < len(values) / 3
        and not (values % 1).any()
    )


def _as_numbers(target: Column, loss: Loss, rows: Array) -> pd.DataFrame:
    """Ranks for amounts, so that outliers do not decide, and 0 or 1 for the commonest classes."""
    if not loss.classes or target.distinct == 2 or may_be_ratings(target):
        values = (
            target.values
            if target.is_numeric
            else np.where(target.missing, np.nan, target.labels[0])
        )
        return pd.DataFrame(values[rows]).rank(pct=True)
    codes = target.labels[0][rows, None]
    commonest = np.argsort(-np.bincount(codes[codes >= 0]))[:JUDGED_CLASSES]
    return pd.DataFrame(np.where(codes < 0, np.nan, codes == commonest))


def _acts_as_names(values: Array, answers: pd.DataFrame) -> bool:
    """Whether a value's mean answer differs from its two neighbours' far more than by chance."""
    known = ~np.isnan(values) & answers.notna().all(axis=1).to_numpy()
    groups = answers[known].groupby(values[known])
    means, counts = groups.mean().to_numpy(), groups.size().to_numpy()
    if not MANY < len(counts) < counts.sum():
        return False
    noise = np.sum((answers[known] - groups.transform("mean")).to_numpy() ** 2)
    bends = np.sum(np.diff(means, 2, axis=0) ** 2, axis=1) / np.convolve(
        1 / counts, [1, 4, 1], "valid"
    )
    # The median, as a few steps must not count. By chance it is 0.45 of the noise for one answer,
    # and nears 1 for many.
    bar = (0.6 if means.shape[1] == 1 else 1.3) * (1 + 8 / np.sqrt(len(counts)))
    return bool(np.median(bends) * (counts.sum() - len(counts)) > bar * noise)
