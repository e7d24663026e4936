"""Reading a stranger's `.keras` file as plain JSON, before Keras may touch it.

Keras makes whatever a config names, and that has run code in the past. So every class that the
file names must be one that is known to hold none, and Keras gets a copy with only that config.
"""

import json
import shutil
import zlib
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from graphbuilder.data.limits import check_bytes
from graphbuilder.errors import GraphbuilderError, listed
from graphbuilder.network.layers import LAYERS
from graphbuilder.project.files import MOST_PROJECT_BYTES
from graphbuilder.project.schema import MOST_NODES

CONFIG, WEIGHTS = "config.json", "model.weights.h5"
LAYER_MODULES = ("keras", "keras.layers", "keras.src.models.functional")
OTHER_CLASSES = {"Functional", "Sequential", "Bidirectional", "TimeDistributed"}
OTHER_CLASSES |= {"InputLayer", "Identity", "DTypePolicy", "FloatDTypePolicy"}
VALUES = {"__keras_tensor__", "__tuple__", "__slice__", "__ellipsis__", "__numpy__", "__tensor__"}
PLAIN_MODULES = (
    "keras.initializers",
    "keras.regularizers",
    "keras.constraints",
    "keras.src.ops.numpy",
)
"""No class of these takes a function. Masks are made of the operations."""
CASTS = {("keras.src.ops.core", "Cast"), ("keras.src.ops.core", "ConvertToTensor")}
ABS = {"module": "keras.ops", "class_name": "function", "config": "abs", "registered_name": "abs"}
MOST_NESTING = 100
"""Of a config's lists and dicts. A model within a model takes about 3."""
DAMAGE = (BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)
DAMAGE_TO_JSON = (KeyError, ValueError, TypeError, AttributeError)


def screen(path: Path, copy: Path) -> dict[str, Any]:
    """Write a safe copy of the model, and return what it was compiled with, as plain data."""
    try:
        with ZipFile(path) as file:
            _check_sizes(path, file)
            config = json.loads(file.read(CONFIG))
            compiled = config.get("compile_config")
            _check(path, config)
            with ZipFile(copy, "w") as safe:
                safe.writestr(CONFIG, json.dumps(config))
                with file.open(WEIGHTS) as old, safe.open(WEIGHTS, "w", force_zip64=True) as new:
                    shutil.copyfileobj(old, new)
    except OSError as error:
        raise GraphbuilderError(f"Cannot read `{path}`: {error.strerror or error}.") from None
    except (*DAMAGE, *DAMAGE_TO_JSON):
        raise GraphbuilderError(
            f"`{path.name}` is not a `.keras` file. If it is an older `.h5` model, load it in "
            'Keras 3 and save it with `model.save("model.keras")`.'
        ) from None
    return compiled if isinstance(compiled, dict) else {}


def _check_sizes(path: Path, file: ZipFile) -> None:
    check_bytes(file.getinfo(WEIGHTS).file_size, f"The weights in `{path.name}` have", "")
    if file.getinfo(CONFIG).file_size > MOST_PROJECT_BYTES:
        limit = f"{MOST_PROJECT_BYTES / 10**6:g} MB"
        raise GraphbuilderError(f"The graph in `{path.name}` takes more than {limit}, the limit.")


def _check(path: Path, config: dict[str, Any]) -> None:
    """Refuse what is not known. Takes every `compile_config` out, as Keras need not make those."""
    if (
        sum("inbound_nodes" in entry or "build_config" in entry for entry in _entries(config))
        > MOST_NODES
    ):
        raise GraphbuilderError(f"`{path.name}` has more than {MOST_NODES:,} layers, the limit.")
    has_lambda = any(entry["class_name"] in ("Lambda", "__lambda__") for entry in _entries(config))
    for entry in list(_entries(config)):
        entry.pop("compile_config", None)
    unknown = [entry for entry in _entries(config) if not _is_known(entry)]
    functions = [entry for entry in unknown if entry["class_name"] == "function"]
    if has_lambda or any(not str(f.get("module")).startswith("keras.") for f in functions):
        raise GraphbuilderError(
            f"`{path.name}` carries code, in a Lambda layer or a function of its own, so it was "
            "not opened. Build that step from Keras's own layers, and save the model again."
        )
    if config["class_name"] not in ("Functional", "Sequential"):
        raise GraphbuilderError(
            f"`{path.name}` holds a `{config['class_name']}`, which has no graph to draw. "
            "Only Functional and Sequential models have one."
        )
    if config.get("config", {}).get("name") == "predictor" and unknown:
        raise GraphbuilderError(
            f"`{path.name}` is a run's model with its encodings, which cannot be drawn. "
            "Import the run's `network.keras`, or open its `project.json`."
        )
    if unknown:
        names = sorted(set(map(_name, unknown)))
        raise GraphbuilderError(
            f"`{path.name}` uses {listed(names)}, which graphbuilder does not offer."
        )


def _name(entry: dict[str, Any]) -> str:
    if entry["class_name"] == "function":
        return f"{entry['module']}.{entry.get('config')}"
    is_operation = str(entry.get("module")).startswith("keras.src.ops")
    return f"ops.{str(entry['class_name']).lower()}" if is_operation else str(entry["class_name"])


def _entries(config: Any) -> Iterator[dict[str, Any]]:
    """Everything in it that names a class."""
    level = [config]
    for _ in range(MOST_NESTING):
        yield from (part for part in level if isinstance(part, dict) and "class_name" in part)
        holders = (part for part in level if isinstance(part, dict | list))
        level = [v for h in holders for v in (h.values() if isinstance(h, dict) else h)]
    if level:
        raise GraphbuilderError(
            f"The model's graph is nested more than {MOST_NESTING} deep, the limit."
        )


def _is_known(entry: dict[str, Any]) -> bool:
    module, name = entry.get("module"), entry["class_name"]
    if entry == ABS or (module is None and name in VALUES):
        return True
    if entry.get("registered_name") not in (None, name):
        return False
    if module in PLAIN_MODULES:
        # Keras would hand back a function of that name just as well.
        return isinstance(getattr(import_module(module), name, None), type)
    return (module, name) in CASTS or (
        module in LAYER_MODULES and name in {*LAYERS, *OTHER_CLASSES}
    )
