"""The few lines of plain Keras that get a row's answers from `model.keras`."""

import io
from collections.abc import Iterator
from math import isnan

import numpy as np

from graphbuilder.data.table import Column, Table, date_name
from graphbuilder.network.calls import written
from graphbuilder.network.feed import Source
from graphbuilder.training.answers import ARRAYS_FILE
from graphbuilder.training.predictor import array_of


def snippet(sources: tuple[Source, ...], table: Table) -> str:
    arrays = _arrays(sources, table)
    lines = [
        "import keras",
        *(["import numpy as np"] if arrays else []),
        "import tensorflow as tf\n",
        'model = keras.models.load_model("model.keras")',
        *([f'arrays = np.load("{ARRAYS_FILE}")'] if arrays else []),
        *_image_hints(arrays, table),
        "rows = {  # Each column has an entry for each row, here for one.",
        *(f"    {entry}" for entry in _entries(sources, table)),
        "}",
        "for name, values in model(rows).items():",
        "    print(name, values.numpy())",
    ]
    return "\n".join(lines) + "\n"


def snippet_arrays(sources: tuple[Source, ...], table: Table) -> bytes | None:
    if not (arrays := _arrays(sources, table)):
        return None
    np.savez(file := io.BytesIO(), *(column.values for column in arrays))
    return file.getvalue()


def _arrays(sources: tuple[Source, ...], table: Table) -> list[Column]:
    return [table[source.column] for source in sources if table[source.column].kind == "array"]


def _image_hints(arrays: list[Column], table: Table) -> Iterator[str]:
    if shapes := [s for column in arrays if (s := table.reading.columns[column.name].shape)]:
        mode, size = "rgb" if shapes[0][2] == 3 else "grayscale", shapes[0][:2]
        yield "# In place of such an array, for an image file of your own:"
        yield f'#   image = keras.utils.load_img("photo.jpg", "{mode}", {size}, "bilinear")'
        yield '#   keras.utils.img_to_array(image, dtype="uint8")[None]'


def _entries(sources: tuple[Source, ...], table: Table) -> Iterator[str]:
    for source in sources:
        column, remark = table[source.column], ""
        if column.kind == "array":
            values = f'arrays["arr_{_arrays(sources, table).index(column)}"]'
        elif source.dtype == "string":
            values = written(array_of(source.tensor(column)).tolist())
        else:
            cells = ('float("nan")' if isnan(v) else repr(v) for v in column.values.tolist())
            values = f"[{', '.join(cells)}]"
            if column.kind == "date" and not column.missing[0]:
                remark = f"  # {date_name(column.values[0])}, in days since 1970"
        dtype = "" if source.dtype == "string" else f', "{source.dtype}"'
        yield f"{written(source.key)}: tf.constant({values}{dtype}),{remark}"
