import numpy as np
import pandas as pd
import pytest

from tests.network.graphs import dense, derived, head, ids, layer, project, reads


@pytest.fixture(scope="session")
def houses():
    """In time order, so that rows 0 to 139 train, 140 to 169 validate, and the rest test."""
    random, count = np.random.default_rng(0), 200
    area, rooms = random.uniform(40, 200, count), random.integers(1, 6, count)
    price = 2000 * area + random.normal(0, 9000, count)
    return pd.DataFrame(
        {
            "listed": pd.date_range("2021-01-01", periods=count).strftime("%Y-%m-%d"),
            "área <m²>": area,
            "rooms/flat": np.where(random.random(count) < 0.1, np.nan, rooms),
            "model": random.choice(["Semi", "semi ", "Détaché", "[UNK]", ""], count),
            "agent": random.integers(100, 108, count),
            "price": np.where(random.random(count) < 0.3, np.nan, price),
            "sale": np.where(area + random.normal(0, 20, count) > 150, "Slow", "Quick"),
            "band": np.array(["Low", "Mid", "Top"])[np.digitize(area, [90, 160])],
        }
    )


@pytest.fixture(scope="session")
def houses_run(houses, train, tmp_path_factory):
    """One run with awkward names, gaps, a derived column, ids, and three kinds of head."""
    file = tmp_path_factory.mktemp("data") / "houses.csv"
    houses.to_csv(file, index=False)
    drawn = project(
        reads("house", "área <m²>", "per_room", "model"),
        ids("agent", "agent"),
        layer("Embedding", "skill", "agent", output_dim=2),
        layer("Flatten", "flat", "skill"),
        layer("Concatenate", "joined", "house", "flat"),
        dense("body", "joined", 16, "relu"),
        dense("spare", "body", 3),
        dense("price", "body"),
        dense("sale", "body"),
        dense("band", "body", None, "softmax"),
        head("price", "price", "mse", weight=2, metrics=["rmse"]),
        head("sale", "sale", "bce", threshold=0.3, metrics=["precision", "auc"]),
        head("band", "band", "sparse_categorical_crossentropy"),
        data={
            "derived": [derived("per_room", "área <m²>", "/", "rooms/flat")],
            "split": {"time": "listed"},
        },
        epochs=12,
        learning_rate=0.02,
    )
    run = train(drawn, file)
    file.unlink()
    return run
