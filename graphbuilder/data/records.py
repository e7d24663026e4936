"""Files whose values have types of their own: Parquet, JSON lines and NumPy's arrays."""

import io
import json

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from graphbuilder.data.limits import check_bytes, check_size
from graphbuilder.data.sheet import Sheet, arrays_sheet, frame_sheet, objects_frame
from graphbuilder.data.table import Reading
from graphbuilder.errors import GraphbuilderError

DAMAGED = "it is damaged or cut short. Copy or download it again."
RECORDS = 'Save one object on each line, such as {"name": "Ada", "age": 36}.'


def parquet_sheet(content: bytes, like: Reading | None) -> Sheet:
    try:
        facts = parquet.read_metadata(pa.BufferReader(content))
        check_size(facts.num_columns, facts.num_rows)
        groups = map(facts.row_group, range(facts.num_row_groups))
        check_bytes(sum(group.total_byte_size for group in groups), "it unpacks to")
        frame = pd.read_parquet(io.BytesIO(content), dtype_backend="numpy_nullable")
    except (pa.ArrowException, OSError) as error:
        raise GraphbuilderError(DAMAGED) from error
    is_named = any(name is not None for name in frame.index.names)
    return frame_sheet(frame.reset_index(allow_duplicates=True) if is_named else frame, like)


def json_sheet(text: str, like: Reading | None) -> Sheet:
    """An object on each line, or one list of objects."""
    is_list, records = text.lstrip().startswith("["), []
    mend = _with_whole_letters if "\\ud" in text.lower() else None
    for number, line in enumerate([text] if is_list else text.split("\n")):
        try:
            records += [json.loads(line, object_hook=mend)] if line.strip() else []
        except (ValueError, RecursionError) as error:
            place = number + getattr(error, "lineno", 1)
            raise GraphbuilderError(
                f"line {place:,} is not a whole JSON value. {RECORDS}"
            ) from None
    rows = records[0] if is_list else records
    if not rows or not all(isinstance(row, dict) for row in rows) or _is_document(rows):
        raise GraphbuilderError(f"it is a JSON document, but not a list of rows. {RECORDS}")
    return frame_sheet(objects_frame(rows), like)


def _with_whole_letters(row: dict[str, object]) -> dict[str, object]:
    """A text that was cut short may end in half an emoji, which no encoding can hold."""
    return {
        k: v.encode(errors="replace").decode() if isinstance(v, str) else v for k, v in row.items()
    }


def _is_document(rows: list[dict[str, object]]) -> bool:
    """One object of lists or objects is a table in some other layout, or no table."""
    return len(rows) == 1 and any(
        isinstance(value, list) and any(isinstance(part, dict) for part in value)
        for value in rows[0].values()
    )


def npz_sheet(content: bytes, like: Reading | None) -> Sheet:
    try:
        with np.load(io.BytesIO(content), allow_pickle=False) as archive:
            return arrays_sheet(dict(archive), like)
    except (ValueError, MemoryError) as error:
        raise GraphbuilderError(
            "an array in it is damaged or holds Python objects, which are not safe to load. "
            "Save it again with arrays of numbers or strings."
        ) from error
