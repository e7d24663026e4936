"""Reading an Embedding's table: in order, on a map, and by nearness. It needs no Keras."""

import pandas as pd

from graphbuilder.network.flow import layer_type
from graphbuilder.network.layers import EMBEDDING
from graphbuilder.project.graph import Graph
from graphbuilder.project.schema import Project

MAPPED, NEIGHBOURS = 400, 10


def embeddings_of(project: Project) -> list[str]:
    graph = Graph(project)
    return sorted({graph.owner(n).id for n in graph.live if layer_type(graph, n) is EMBEDDING})


def vectors(table: pd.DataFrame) -> pd.DataFrame:
    return table.filter(regex=r"^value_\d+$")


def ranked(table: pd.DataFrame, flip: bool = False) -> pd.DataFrame:
    """By its one value, the highest first, or else the commonest first."""
    by = "value_1" if vectors(table).shape[1] == 1 else "rows"
    return table.sort_values([by, "name"], ascending=[flip, True], ignore_index=True)


def mapped(table: pd.DataFrame) -> pd.DataFrame:
    """The commonest names, with `x` and `y` along the two directions in which they differ most."""
    # Here, so that a page waits for it only when it needs it.
    from sklearn.decomposition import PCA

    common = table.nlargest(MAPPED, "rows")
    values = vectors(common).to_numpy()
    if values.shape[1] > 2 and len(values) > 1:
        values = PCA(2, random_state=0).fit_transform(values)
    return common.assign(x=values[:, 0], y=values[:, 1])


def neighbours(table: pd.DataFrame, row: int) -> pd.DataFrame:
    """By cosine distance, or on a single dimension by plain distance."""
    from sklearn.metrics import pairwise_distances

    values = vectors(table)
    metric = "cosine" if values.shape[1] > 1 else "euclidean"
    distances = pairwise_distances(values.loc[[row]], values, metric=metric)[0]
    others = table.drop(columns=values.columns).assign(distance=distances).drop(index=row)
    return others.nsmallest(NEIGHBOURS, "distance")
