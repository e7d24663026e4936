import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from graphbuilder.data.dataset import load_dataset
from graphbuilder.data.reading import read_table
from graphbuilder.data.split import TEST, TRAIN, VALIDATION, split_rows
from graphbuilder.errors import GraphbuilderError
from graphbuilder.project.schema import Data, Split
from tests.network.graphs import derived

ROWS = pd.DataFrame(
    {
        "kind": ["common"] * 180 + ["rare"] * 20,
        "patient": np.arange(200) % 40,
        "day": np.random.default_rng(0).permutation(200) // 4,
    }
)


def parts(rows=ROWS, **split):
    return split_rows(read_table(rows), Split(**split))


def test_the_default_is_70_15_15():
    assert np.bincount(parts()).tolist() == [140, 30, 30]


def test_the_shares_can_be_chosen():
    assert np.bincount(parts(validation=0.1, test=0.3)).tolist() == [120, 20, 60]


def test_a_sorted_file_is_shuffled():
    assert set(parts()[:50]) == set(parts()[-50:]) == {TRAIN, VALIDATION, TEST}


def test_only_the_splits_own_seed_moves_a_row():
    more = Data(derived=[derived("week", "day", "/", 7)], kinds={"patient": "category"})
    assert_array_equal(load_dataset(more, ROWS).parts, parts())
    assert (parts(seed=1) != parts()).any()


@pytest.mark.parametrize("seed", range(3))
def test_stratifying_gives_each_part_its_share_of_a_rare_class(seed):
    assert np.bincount(parts(stratify="kind", seed=seed)[180:]).tolist() == [14, 3, 3]


def test_classes_seen_once_are_tested_on_as_often_as_any_row():
    rows = pd.DataFrame({"kind": ["common"] * 1000 + [f"rare {n}" for n in range(1000)]})
    assert 120 < (parts(rows, stratify="kind")[1000:] == TEST).sum() < 180


def test_a_split_by_time_tests_on_the_future_and_keeps_a_day_whole():
    days = ROWS.day.groupby(parts(time="day"))
    assert days.max()[TRAIN] < days.min()[VALIDATION]
    assert days.max()[VALIDATION] < days.min()[TEST]


def test_rows_with_no_time_are_trained_on():
    rows = ROWS.assign(day=ROWS.day.mask(ROWS.index < 10))
    assert set(parts(rows, time="day")[:10]) == {TRAIN}


def test_a_group_stays_in_one_part():
    found = pd.Series(parts(group="patient"))
    assert (found.groupby(ROWS.patient).nunique() == 1).all()
    assert np.bincount(found).tolist() == [140, 30, 30]


def test_rows_with_no_group_are_not_one_group():
    rows = ROWS.assign(patient=ROWS.patient.mask(ROWS.index < 100))
    assert set(parts(rows, group="patient")[:100]) == {TRAIN, VALIDATION, TEST}


def test_no_part_is_empty_however_uneven_the_groups():
    rows = pd.DataFrame({"site": ["big"] * 98 + ["small", "tiny"]})
    for seed in range(6):
        assert sorted(np.bincount(parts(rows, group="site", seed=seed))) == [1, 1, 98]


@pytest.mark.parametrize(
    ("rows", "split", "cause"),
    [
        (ROWS[:2], {}, "has 2 rows"),
        (ROWS, {"group": "kind"}, "has 2 `kind` values"),
        (ROWS, {"time": "kind"}, "no order in time"),
        (ROWS, {"stratify": "kinds"}, "no column `kinds`"),
    ],
)
def test_a_split_that_cannot_be_made_says_why(rows, split, cause):
    with pytest.raises(GraphbuilderError, match=cause):
        parts(rows, **split)
