"""Damaged files get a message: never a traceback, and never a hang."""

import io
import json
import tempfile
from contextlib import suppress
from copy import deepcopy
from functools import cache
from pathlib import Path
from zipfile import ZipFile

import keras
import pytest
from hypothesis import event, given, settings
from hypothesis import strategies as st

import graphbuilder
from graphbuilder.editing.arranging import arranged
from graphbuilder.errors import GraphbuilderError
from graphbuilder.presets import find_preset
from graphbuilder.project.files import load_project, parse_project, project_json
from tests.properties.strategies import share

WORDS = [
    "",
    "x",
    "Dense",
    "Input",
    "relu",
    "ids",
    "raw",
    "text",
    "mse",
    "a/b",
    "\0",
    "\ud800",
    "../..",
    "home",
]
LEAVES = st.sampled_from([None, True, False, 0, -1, 2, 1.5, 10**12, 1e308, 10**400, *WORDS])
VALUES = st.recursive(
    LEAVES,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(WORDS), inner, max_size=2)
    ),
    max_leaves=4,
)
KEYS = [
    "type",
    "shares",
    "params",
    "inputs",
    "columns",
    "encoding",
    "group",
    "target",
    "reconstructs",
]
KEYS += ["positive", "towers", "class_weight", "metrics", "shape", "units", "weights", "position"]
IN_TIME = 60_000


def holders(document):
    parts = document.values() if isinstance(document, dict) else document
    inner = (part for part in parts if isinstance(part, dict | list) and part)
    return [document, *(holder for part in inner for holder in holders(part))]


@st.composite
def damaged(draw, document):
    document = deepcopy(document)
    for _ in range(draw(st.integers(1, 2))):
        holder = draw(st.sampled_from(holders(document)))
        key = draw(
            st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder)))
        )
        way = draw(st.sampled_from(["replace", "replace", "remove", "add"]))
        if way == "remove":
            del holder[key]
        else:
            is_new = way == "add" and isinstance(holder, dict)
            holder[draw(st.sampled_from(KEYS)) if is_new else key] = draw(VALUES)
    return document


@st.composite
def scratched(draw, content):
    at = draw(st.integers(0, len(content) - 1))
    return (
        content[:at] + draw(st.binary(max_size=4)) + draw(st.sampled_from([content[at + 1 :], b""]))
    )


@pytest.fixture(scope="module")
def projects(tmp_path_factory):
    folder = tmp_path_factory.mktemp("presets")
    loaded = [
        load_project(find_preset(name).write(folder / name))
        for name in ("league", "tickets", "doodles")
    ]
    unfed = loaded[0].changed(data=None, heads=[])
    return [json.loads(project_json(project)) for project in (*loaded, unfed)]


@settings(share(3), deadline=IN_TIME)
@given(st.data())
def test_a_damaged_project_is_refused_or_can_be_drawn_checked_and_saved(projects, data):
    document = data.draw(st.sampled_from(projects))
    whole = json.dumps(document).encode()
    content = data.draw(damaged(document).map(lambda d: json.dumps(d).encode()) | scratched(whole))
    try:
        project = parse_project(content, "project.json")
    except GraphbuilderError as error:
        event("refused")
        assert "project.json" in str(error)  # noqa: PT017
        return
    assert parse_project(project_json(project).encode(), "again") == project
    assert all(node.position for node in arranged(project).nodes)
    assert all(problem.message for problem in graphbuilder.check(project).problems)


CELLS = st.one_of(
    st.sampled_from(
        [
            "",
            " ",
            "NA",
            "?",
            "-",
            "inf",
            "1e999",
            "-0",
            "1,5",
            "1.234,5",
            "1,234",
            "$3",
            "5 %",
            "(2)",
        ]
    ),
    st.sampled_from(
        [
            "2025-02-30",
            "03/04/2025",
            "9999-12-31",
            "0001-01-01",
            "12:30",
            "Jan 2020",
            "total",
            '"',
            "=1",
        ]
    ),
    st.text("0123456789.,-+e/:% ", max_size=22),
    st.text(max_size=5),
)


@settings(share(3), deadline=IN_TIME)
@given(
    st.integers(1, 3).flatmap(
        lambda n: st.lists(st.lists(CELLS, min_size=n, max_size=n), max_size=9)
    ),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-16", "cp1252"]),
    st.sampled_from([None, "number", "date", "category", "day first", "decimal comma"]),
)
def test_any_cells_are_read_or_refused(rows, separator, encoding, how):
    lines = [separator.join(row) for row in ([*"abc"][: len(rows[0])] if rows else [], *rows)]
    with tempfile.TemporaryDirectory() as folder, suppress(GraphbuilderError):
        (file := Path(folder, "t.csv")).write_bytes("\n".join(lines).encode(encoding, "replace"))
        found = graphbuilder.inspect(file, read_as=how and {"a": how})
        event("read")
        assert all(0 <= column["missing"] <= found["rows"] for column in found["columns"])


@cache
def saved_model():
    layers, x = keras.layers, keras.Input((5,), dtype="int32")
    steps = layers.LSTM(2, return_sequences=True)(layers.Embedding(9, 2, mask_zero=True)(x))
    tower = keras.Sequential([layers.Conv1D(2, 2), layers.Flatten(), layers.Dense(2, "relu")])
    model = keras.Model(x, layers.Dense(1, name="y")(layers.Add()([tower(steps), tower(steps)])))
    model.compile("adam", {"y": "mse"}, loss_weights={"y": 2}, metrics=["mae"])
    with tempfile.TemporaryDirectory() as folder:
        model.save(file := Path(folder, "m.keras"))
        with ZipFile(file) as parts:
            return {name: parts.read(name) for name in parts.namelist()}


def zipped(parts):
    with ZipFile(content := io.BytesIO(), "w") as file:
        for name, part in parts.items():
            file.writestr(name, part)
    return content.getvalue()


@settings(share(1), deadline=IN_TIME)
@given(st.data())
def test_a_damaged_model_is_refused_or_becomes_a_project(data):
    parts = saved_model()
    configs = damaged(json.loads(parts["config.json"])).map(
        lambda c: {"config.json": json.dumps(c)}
    )
    weights = scratched(parts["model.weights.h5"]).map(lambda w: {"model.weights.h5": w})
    content = data.draw(
        (configs | weights).map(lambda new: zipped(parts | new)) | scratched(zipped(parts))
    )
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "m.keras")).write_bytes(content)
        with suppress(GraphbuilderError):
            assert load_project(graphbuilder.import_model(file, out=Path(folder, "p.json"))).nodes
            event("imported")
