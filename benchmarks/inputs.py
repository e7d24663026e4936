"""A made-up table of any length, and a graph of any size."""

from pathlib import Path

import numpy as np
import pandas as pd

from graphbuilder.project.schema import Project


def write_rows(count: int, path: Path) -> None:
    """Twenty columns: fourteen numbers, five categories and a date."""
    random = np.random.default_rng(0)
    rows = pd.DataFrame({f"n{n}": random.normal(50, 20, count).round(1 + n % 4) for n in range(13)})
    for names in (2, 5, 12, 200, 5000):
        rows[f"c{names}"] = np.array([f"name {n}" for n in range(names)])[
            random.integers(names, size=count)
        ]
    rows["day"] = np.datetime64("2020-01-01") + random.integers(1500, size=count)
    rows["y"] = (
        rows.n0 * (rows.c2 == "name 0") + abs(rows.n1 - 50) + random.normal(size=count)
    ).round(2)
    rows.to_csv(path, index=False)


def stacked(project: Project, size: int) -> Project:
    """Its first Input and head, with residual blocks of four nodes between them."""
    first = project.nodes[0].changed(id="row").model_dump()
    nodes = [first, {"id": "n0", "type": "Dense", "params": {"units": 32}, "inputs": ["row"]}]
    kinds = ("Add", "Dense", "LayerNormalization", "Dense")
    for n in range(1, size - 3):
        kind, params = kinds[n % 4], {"units": 32} if n % 2 else {}
        inputs = [f"n{n - 1}"] if n % 4 else [f"n{n - 4}", f"n{n - 1}"]
        nodes.append({"id": f"n{n}", "type": kind, "params": params, "inputs": inputs})
    nodes.append(
        {"id": "last", "type": "Dense", "params": {"units": 9}, "inputs": [f"n{size - 4}"]}
    )
    head = project.heads[0].changed(node="out", towers=False)
    nodes.append({"id": "out", "type": "Dense", "inputs": ["last"]})
    return project.changed(nodes=nodes, heads=[head])
