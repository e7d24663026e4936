"""A table's rows as a person would look at them."""

import numpy as np
import pandas as pd

from graphbuilder.data.images import is_picture, picture_url
from graphbuilder.data.table import Table

PICTURES = "pictures"
"""The entry of `attrs` that names the columns whose cells are the addresses of pictures."""


def shown_rows(table: Table, most: int) -> pd.DataFrame:
    cells, pictures = {}, []
    for name, column in table.columns.items():
        if column.kind != "array":
            cells[name] = column.cells_at(np.arange(min(most, table.rows)))
        elif is_picture(column.values[0]):
            cells[name] = list(map(picture_url, column.values[:most]))
            pictures.append(name)
    rows = pd.DataFrame(cells, index=range(min(most, table.rows)))
    rows.attrs[PICTURES] = pictures
    return rows
