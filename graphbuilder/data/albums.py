"""A zip of images as a table: in a folder for each class, or named by a table beside them."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePosixPath
from unicodedata import normalize

import pyarrow as pa

from graphbuilder.data.images import SUFFIXES, Shape, read_images
from graphbuilder.data.sheet import Sheet, as_text
from graphbuilder.data.table import Reading
from graphbuilder.errors import GraphbuilderError, counted, listed
from graphbuilder.project.edits import free_name

Content = Callable[[str], bytes]


def folders_sheet(
    files: list[str], content: Content, size: Shape | None, like: Reading | None
) -> Sheet:
    """Each image's `file`, its pixels, and as its `label` the folder that it is in."""
    names = {"file": files}
    if len(set(folders := [PurePosixPath(file).parent.name for file in files])) > 1:
        names["label"] = folders
    trained = [name for name, column in like.columns.items() if column.shape] if like else []
    image = trained[0] if len(trained) == 1 else "image"
    images, notes = read_images(files, content, _shape(image, size, like))
    columns = {name: pa.array(cells, pa.large_string()) for name, cells in names.items()}
    return Sheet({**columns, image: images}, notes, names=frozenset(names), images=(image,))


def with_images(
    table: Sheet, files: list[str], content: Content, size: Shape | None, like: Reading | None
) -> Sheet | None:
    """The table with an array for each column that names image files. None if no column does."""
    if not (index := _index(files)):
        return None
    naming = {}
    for name, column in table.columns.items():
        if isinstance(column, pa.Array):
            cells = as_text(column).to_pylist()
            found = [index.get(_key(cell), []) for cell in cells]
            distinct = {match[0] for match in found if match}
            is_spelt_out = any(
                m and c.lower().endswith(SUFFIXES) for c, m in zip(cells, found, strict=True)
            )
            # A column of small numbers may happen to name `1.png` and `2.png`.
            if is_spelt_out or len(distinct) > len(cells) / 2:
                naming[name] = cells, found
    if not naming:
        return None
    columns, notes, images, used = dict(table.columns), list(table.notes), [], set()
    for name, (cells, found) in naming.items():
        _check_matches(name, cells, found)
        image = free_name("image" if len(naming) == 1 else f"{name}_image", columns)
        named = [match[0] for match in found]
        columns[image], resized = read_images(named, content, _shape(image, size, like))
        notes += [f"`{image}` holds the images that `{name}` names.", *resized]
        images.append(image)
        used.update(named)
    if unused := [file for file in files if file not in used]:
        notes.append(f"No row names {counted(len(unused), 'image')}: {listed(unused, most=3)}.")
    return replace(
        table, columns=columns, notes=notes, names=frozenset(naming), images=tuple(images)
    )


def _shape(column: str, size: Shape | None, like: Reading | None) -> Shape | None:
    trained = like.columns.get(column) if like else None
    return trained.shape if trained and trained.shape else size


def _key(path: str) -> str:
    return normalize("NFC", path).strip().replace("\\", "/").removeprefix("./").casefold()


def _index(files: list[str]) -> dict[str, list[str]]:
    """The files that a cell may mean: by any end of their path, with or without the suffix."""
    index = defaultdict(list)
    for file in files:
        parts = _key(file).split("/")
        for end in ("/".join(parts[start:]) for start in range(len(parts))):
            index[end].append(file)
            index[end.rpartition(".")[0]].append(file)
    return index | {_key(file): [file] for file in files}


def _check_matches(name: str, cells: list[str], found: list[list[str]]) -> None:
    for row, (cell, files) in enumerate(zip(cells, found, strict=True), 1):
        start = f"`{name}` says `{cell}` in row {row:,}"
        if not files:
            raise GraphbuilderError(
                f"{start}, but the zip has no such image. Add it, or remove the row."
            )
        if len(files) > 1:
            raise GraphbuilderError(
                f"{start}, which may be {listed(files, 'or', most=3)}. Give its folder too."
            )
