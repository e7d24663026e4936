import numpy as np
import pandas as pd
import pytest

from tests.network.graphs import dense, derived, head, ids, layer, project, reads


def shop_rows(count, seed):
    random = np.random.default_rng(seed)
    size, age, shop = (
        random.normal(size=count),
        random.normal(size=count),
        random.integers(12, size=count),
    )

    def noisy(values):
        return values + random.normal(0, 0.6, count)

    return pd.DataFrame(
        {
            "size": size,
            "age": age,
            "noise": random.normal(size=count),
            "shop": [f"<i>Shop</i> {n}" for n in shop],
            "paid": 100 + 20 * noisy(2 * size + shop / 4),
            "cost": random.uniform(0, 5, count).round(1),
            "sold": np.where(
                random.random(count) < 0.1, "", np.where(noisy(age) > 0.5, "Yes", "No")
            ),
            "band": np.array(["Low", "Mid", "Top"])[np.digitize(noisy(size), [-0.5, 0.7])],
            "big": (noisy(size) > 0).astype(int),
            "old": (noisy(age) > 1).astype(int),
        }
    )


@pytest.fixture(scope="session")
def shops():
    return shop_rows(900, seed=0)


@pytest.fixture(scope="session")
def new_shops():
    return shop_rows(400, seed=1)


@pytest.fixture(scope="session")
def shops_run(shops, train):
    """A head of every kind, and a target that is derived."""
    drawn = project(
        reads("facts", "size", "age", "noise"),
        ids("shop", "shop"),
        layer("Embedding", "style", "shop", output_dim=3),
        layer("Flatten", "flat", "style"),
        layer("Concatenate", "all", "facts", "flat"),
        dense("body", "all", 24, "relu"),
        layer("Dropout", "thinned", "body", rate=0.05),
        *(dense(name, "thinned") for name in ("gain", "sold", "band", "tags", "copy")),
        head("gain", "gain"),
        head("sold", "sold", "bce"),
        head("band", "band", "scce"),
        head("tags", ["big", "old"], "bce"),
        head("copy", reconstructs="facts", weight=0.1),
        data={"derived": [derived("gain", "paid", "-", "cost")]},
        epochs=20,
        learning_rate=0.01,
    )
    return train(drawn, shops)
