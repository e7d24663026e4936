"""Reading a stranger's `.keras` file as plain JSON, before Keras may touch it.

Keras makes whatever a config names, and that has run code in the past. So every class that the
file names must be one that is known to hold none.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from graphbuilder.errors import GraphbuilderError, listed
from graphbuilder.network.layers import LAYERS

CONTAINERS = {"Functional", "Sequential", "Bidirectional", "TimeDistributed"}
PASSAGES = {"InputLayer", "Identity"}
VALUES = {"__keras_tensor__", "__tuple__", "__slice__", "__ellipsis__", "__numpy__", "__tensor__"}
VALUE_MODULES = ("keras.initializers", "keras.regularizers", "keras.constraints")
POLICIES = {("keras", "DTypePolicy"), ("keras", "FloatDTypePolicy")}
OPERATIONS = ("keras.src.ops.numpy", "keras.src.ops.core")
"""Masks are made of these. One that does more is refused later, by name."""
LAYER_MODULES = ("keras", "keras.layers", "keras.src.models.functional")
ABS = {"module": "keras.ops", "class_name": "function", "config": "abs", "registered_name": "abs"}


def screened_config(path: Path) -> dict[str, Any]:
    config = _config(path)
    entries = list(_entries({k: v for k, v in config.items() if k != "compile_config"}))
    names = {str(entry["class_name"]) for entry in _entries(config)}
    has_function = any(entry["class_name"] == "function" and entry != ABS for entry in entries)
    if names & {"Lambda", "__lambda__"} or has_function:
        raise GraphbuilderError(
            f"`{path.name}` carries code, in a Lambda layer or a function of its own, so it was "
            "not opened. Build that step from Keras's own layers, and save the model again."
        )
    if config["class_name"] not in ("Functional", "Sequential"):
        raise GraphbuilderError(
            f"`{path.name}` holds a `{config['class_name']}`, which has no graph to draw. "
            "Only Functional and Sequential models have one."
        )
    if lacking := sorted({str(entry["class_name"]) for entry in entries if not _is_known(entry)}):
        raise GraphbuilderError(
            f"`{path.name}` uses {listed(lacking)}, which graphbuilder does not offer."
        )
    return config


def _config(path: Path) -> dict[str, Any]:
    try:
        with ZipFile(path) as file:
            if file.namelist().count("config.json") != 1:
                raise KeyError
            config = json.loads(file.read("config.json"))
            return {**config, "class_name": str(config["class_name"])}
    except OSError as error:
        raise GraphbuilderError(f"Cannot read `{path}`: {error.strerror or error}.") from None
    except (BadZipFile, KeyError, ValueError, TypeError, RecursionError):
        raise GraphbuilderError(
            f"`{path.name}` is not a `.keras` file. If it is an older `.h5` model, load it in "
            'Keras 3 and save it with `model.save("model.keras")`.'
        ) from None


def _entries(config: Any) -> Iterator[dict[str, Any]]:
    """Everything in it that names a class."""
    pending = [config]
    while pending:
        part = pending.pop()
        if isinstance(part, dict):
            if "class_name" in part:
                yield part
            pending.extend(part.values())
        elif isinstance(part, list):
            pending.extend(part)


def _is_known(entry: dict[str, Any]) -> bool:
    module, name = entry.get("module"), entry["class_name"]
    if not isinstance(name, str) or not isinstance(module, str | None):
        return False
    if entry == ABS or (module is None and name in VALUES):
        return True
    if entry.get("registered_name") not in (None, name):
        return False
    if module in LAYER_MODULES and (name in LAYERS or name in CONTAINERS | PASSAGES):
        return True
    is_compiling = module in ("keras.losses", "keras.metrics", "keras.optimizers")
    return is_compiling or module in VALUE_MODULES + OPERATIONS or (module, name) in POLICIES
