import numpy as np
import pandas as pd
import pytest

from graphbuilder.data.overview import distribution
from graphbuilder.data.reading import read_table
from graphbuilder.data.spoilers import spoilers

random, COUNT = np.random.default_rng(0), 400
PRICE = random.uniform(10, 99, COUNT).round(2)
LEFT = random.random(COUNT) < 0.2


def reason(cells, target=PRICE, name="x"):
    found = spoilers(read_table(pd.DataFrame({name: cells, "y": target})), ("y",)).get(name)
    return found and (found.reason.split(" `")[0], found.is_certain)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (np.arange(COUNT) + 5001, "only numbers the rows"),
        (random.permutation(COUNT), "only numbers the rows"),
        (np.arange(COUNT) * 5 // 4, "only numbers the rows"),
        ([f"INV-{n}" for n in range(COUNT)], "only names the rows"),
        (["Same", "same "] * (COUNT // 2), "is the same in every row"),
        ([None] * COUNT, "is empty"),
        (np.log(PRICE * 1.2), "says the same as"),
    ],
)
def test_a_useless_column_or_a_copy_is_found(cells, expected):
    assert reason(cells) == (expected, True)


def test_scattered_whole_numbers_number_the_rows_only_if_their_name_says_so():
    cells = np.sort(random.choice(10**7, COUNT, replace=False))
    assert reason(cells, name="population") is None
    assert reason(cells, name="customerID") == ("only numbers the rows", True)


@pytest.mark.parametrize(
    ("cells", "target"),
    [
        (PRICE + random.normal(0, 1, COUNT), PRICE),
        (np.where(LEFT, PRICE, np.nan), LEFT),
        (np.where(LEFT, random.choice(["moved", "price"], COUNT), "stays"), LEFT),
    ],
)
def test_a_near_copy_is_pointed_out_but_left_to_the_user(cells, target):
    assert reason(cells, target) == ("all but gives", False)


@pytest.mark.parametrize(
    ("cells", "target"),
    [
        (PRICE + random.normal(0, 10, COUNT), PRICE),
        (random.integers(150, size=COUNT).astype(str), LEFT),
        (PRICE, np.arange(COUNT) < 2),
        (np.where(PRICE > 50, "x", None), LEFT),
    ],
)
def test_an_honest_column_is_left_alone(cells, target):
    assert reason(cells, target) is None


def test_planned_measurements_are_only_suspected_of_numbering_the_rows():
    assert reason(np.arange(20, 120), PRICE[:100]) == ("may only number the rows", False)


def test_a_distribution_counts_every_filled_cell():
    table = read_table(pd.DataFrame({"n": [*range(31), None], "c": [*"b" * 9, *"A" * 22, "?"]}))
    bars = distribution(table["n"])
    assert (bars[0][0], bars[-1][0], sum(count for _, count in bars)) == ("0", "30", 31)
    assert distribution(table["c"]) == [("A", 22), ("b", 9)]
