"""Numbers as ramps between their quantiles, on which a network can learn steps as a tree does.

This is the piecewise-linear encoding. Beside its ramps, each number keeps a robustly scaled value.
"""

from typing import Self

import numpy as np
from keras import ops

from graphbuilder.data.table import Array
from graphbuilder.network.feed import Tensor
from graphbuilder.project.schema import Value

HEIGHT = 0.6
"""Of a ramp. At 1, a column's many ramps would drown a category's single 1."""
BOUND = 4.0
"""The scaled value nears this smoothly, so that an outlier cannot swamp a row."""


class Ramps(Value):
    bins: int
    columns: tuple[int, ...] = ()
    """For each ramp, the place of the number that it reads."""
    starts: tuple[float, ...] = ()
    ends: tuple[float, ...] = ()
    means: tuple[float, ...] = ()

    @classmethod
    def fit(cls, scaled: list[Array], bins: int) -> Self:
        ramps = [
            (place, *ramp) for place, values in enumerate(scaled) for ramp in _ramps(values, bins)
        ]
        parts = zip(("columns", "starts", "ends", "means"), zip(*ramps, strict=True), strict=False)
        return cls.model_validate({"bins": bins, **dict(parts)})

    def widen(self, scaled: Tensor) -> list[Tensor]:
        bounded = ops.divide(scaled, ops.sqrt(ops.add(ops.square(scaled / BOUND), 1)))
        if not self.columns:
            return [bounded]
        starts, ends, means = np.array([self.starts, self.ends, self.means], "float32")
        read = ops.take(scaled, np.array(self.columns, "int32"), axis=1)
        climbed = ops.clip(ops.multiply(ops.subtract(read, starts), 1 / (ends - starts)), 0, 1)
        return [bounded, ops.subtract(climbed, means) * HEIGHT]


def _ramps(values: Array, bins: int) -> list[tuple[float, float, float]]:
    distinct, counts = np.unique(values.astype("float32").round(12), return_counts=True)
    if len(distinct) < 3:
        return []
    # A value that fills many rows, such as 0, would otherwise use up most of the bins.
    capped = np.minimum(counts, len(values) / bins)
    shares = np.linspace(0, 1, bins + 1)
    edges = np.unique(np.quantile(distinct, shares, weights=capped, method="inverted_cdf"))
    return [
        (start, end, np.average(np.clip((distinct - start) / (end - start), 0, 1), weights=counts))
        for start, end in zip(edges[:-1].tolist(), edges[1:].tolist(), strict=True)
    ]
