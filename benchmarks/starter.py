"""The starter against scikit-learn's default gradient boosting, on public tables."""

from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Annotated

import numpy as np
import pandas as pd
import typer
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

import graphbuilder
from benchmarks.public_tables import HELD_OUT, TUNING, PublicTable
from graphbuilder.network.backend import load_keras

SETS = {"held-out": HELD_OUT, "tuning": TUNING}
FOLDS = 5
MOST_TREE_CATEGORIES = 255


def trees(table: PublicTable, rows: pd.DataFrame, is_test: np.ndarray) -> np.ndarray:
    inputs = rows.drop(columns=table.target)
    for name in inputs.select_dtypes(exclude="number"):
        names = inputs[name].astype("category")
        inputs[name] = names if names.nunique() <= MOST_TREE_CATEGORIES else names.cat.codes
    kind = HistGradientBoostingClassifier if table.has_classes else HistGradientBoostingRegressor
    model = kind(random_state=0).fit(inputs[~is_test], rows[table.target][~is_test])
    return model.predict(inputs[is_test])


def starter(
    table: PublicTable, rows: pd.DataFrame, is_test: np.ndarray
) -> tuple[np.ndarray, float]:
    """Its predictions, and the seconds from the file to the saved run."""
    with TemporaryDirectory() as folder:
        rows[~is_test].to_csv(file := Path(folder, "rows.csv"), index=False)
        started = perf_counter()
        project = graphbuilder.starter(file, table.target)
        run = graphbuilder.train(project, out=Path(folder, "run"))
        seconds = perf_counter() - started
        answers = graphbuilder.predict(run, rows[is_test].drop(columns=table.target))
        return answers[f"predicted_{project.heads[0].node}"].to_numpy(), seconds


def errors(table: PublicTable, truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    if table.has_classes:
        return (truth.astype(str) != predicted.astype(str)).astype(float)
    return np.abs(truth - predicted.astype(float))


def measure(table: PublicTable, test_rows: int) -> float:
    """Print the table's line, and return the ratio of the two errors."""
    rows, pairs, times = table.rows(), [], []
    fold = np.random.default_rng(0).permutation(len(rows)) % FOLDS
    for number in range(min(FOLDS, int(np.ceil(test_rows * FOLDS / len(rows))))):
        truth = rows[table.target][fold == number].to_numpy()
        predicted, seconds = starter(table, rows, fold == number)
        boosted = trees(table, rows, fold == number)
        pairs.append([errors(table, truth, predicted), errors(table, truth, boosted)])
        times.append(seconds)
    ours, theirs = np.concatenate(pairs, axis=1)
    noise = (ours - theirs).std() / np.sqrt(len(ours)) / theirs.mean()
    print(
        f"| `{table.source}` | {len(rows):,} | {'wrong' if table.has_classes else 'MAE'} "
        f"| {theirs.mean():.4g} | {ours.mean():.4g} "
        f"| {ours.mean() / theirs.mean():.2f} ± {noise:.2f} | {max(times):.0f} |",
        flush=True,
    )
    return ours.mean() / theirs.mean()


def main(
    names: Annotated[
        list[str] | None, typer.Argument(help="held-out, tuning, or single tables by name.")
    ] = None,
    test_rows: Annotated[int, typer.Option(help="Use more folds until so many are tested.")] = 1500,
) -> None:
    """Print a Markdown table. With no argument, for the held-out tables."""
    load_keras()
    known = SETS | {table.name: (table,) for table in HELD_OUT + TUNING}
    print("| table | rows | error | trees | starter | ratio | seconds |")
    print("|---|--:|---|--:|--:|--:|--:|")
    ratios = [measure(table, test_rows) for name in names or ["held-out"] for table in known[name]]
    print(f"\nGeometric mean of the ratios: {geometric_mean(ratios):.3f}")


if __name__ == "__main__":
    typer.run(main)
