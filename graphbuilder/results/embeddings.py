"""What an Embedding learned, by the user's own names."""

import numpy as np
import pandas as pd

from graphbuilder.data.split import TRAIN
from graphbuilder.data.table import first_spellings
from graphbuilder.errors import GraphbuilderError, suggestion
from graphbuilder.network.encodings import Encoding, Ids
from graphbuilder.network.feed import source_tensors
from graphbuilder.network.flow import embeddings_fed
from graphbuilder.network.plan import Fitted
from graphbuilder.network.words import Words
from graphbuilder.project.graph import Graph
from graphbuilder.results.neighbours import embeddings_of, ranked
from graphbuilder.training.keeping import fitted_of
from graphbuilder.training.run import Run


def embedding_table(run: Run, node: str) -> pd.DataFrame:
    """`name`, the training `rows` that have it, and `value_1` on. Several columns add `column`."""
    run.require_finished()
    graph, fitted, known = Graph(run.project), fitted_of(run), embeddings_of(run.project)
    owner = graph.owner(node).id if node in graph.nodes else node
    if owner not in known:
        raise GraphbuilderError(f"The model has no Embedding `{node}`. {suggestion(node, known)}")
    with run.reading_files(), np.load(run.weights_file) as weights:
        values = weights[f"{owner}/0"]
    inputs = {n: e for n, e in fitted.encodings.items() if owner in embeddings_fed(graph, n)}

    used = [source.column for source in fitted.sources]
    table = run.table(np.flatnonzero(run.parts == TRAIN), used)
    columns = source_tensors(fitted.sources, table)
    encoded = fitted.changed(encodings=inputs).encoded(columns).values()
    ids = np.sort(np.hstack([np.reshape(part, (table.rows, -1)) for part in encoded]), axis=1)
    once = ids[np.diff(ids, axis=1, prepend=-1) > 0]
    seen = np.bincount(once, minlength=len(values))

    names = _names(list(inputs.values()), fitted) or {
        n: (str(n), "") for n in np.flatnonzero(seen).tolist()
    }
    rows = list(names)
    frame = pd.DataFrame({"name": [name for name, _ in names.values()], "rows": seen[rows]})
    if len({column for _, column in names.values()}) > 1:
        frame["column"] = [column for _, column in names.values()]
    vectors = pd.DataFrame(values[rows]).rename(columns=lambda n: f"value_{int(n) + 1}")
    return ranked(pd.concat([frame, vectors], axis=1))


def _names(encodings: list[Encoding], fitted: Fitted) -> dict[int, tuple[str, str]]:
    """The name behind each id, and its column. Raw ids have none."""
    first = encodings[0]
    if isinstance(first, Words):
        # Of a word's spellings, the shortest has no punctuation, and the last is in lower case.
        spellings = sorted(first.ids, key=lambda spelling: (-len(spelling), spelling))
        return {first.ids[spelling]: (spelling, "") for spelling in spellings}
    if not isinstance(first, Ids):
        return {}
    spelt = {source.column: first_spellings(source.spellings) for source in fitted.sources}
    return {
        number: (spelt.get(column, {}).get(name, name).strip(), column)
        for column, ids in zip(first.columns, first.ranges, strict=True)
        for name, number in ids.items()
    }
