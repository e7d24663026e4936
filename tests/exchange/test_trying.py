import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import graphbuilder
from graphbuilder.exchange.trying import try_row
from graphbuilder.project.edits import change_training

TYPED = {"weight": "1.250,5", "rate": "12%", "sent": "03.04.2025", 'to "/"': "LIMA", "n": ""}


@pytest.fixture(scope="module")
def run(train, tmp_path_factory):
    random, count = np.random.default_rng(0), 120
    weight = random.uniform(500, 2000, count)
    rows = pd.DataFrame(
        {
            "weight": weight.round(3),
            "rate": [f"{n}%" for n in random.integers(40, size=count)],
            "sent": pd.date_range("2025-01-01", periods=count).strftime("%d.%m.%Y"),
            'to "/"': random.choice(["Oslo", "Lima"], count),
            "n": random.integers(5, size=count),
            "cost": (weight / 10 + random.normal(0, 20, count)).round(2),
            "late": random.choice(["yes", "no"], count),
        }
    )
    rows.to_csv(
        file := tmp_path_factory.mktemp("data") / "a.csv", sep=";", decimal=",", index=False
    )
    return train(change_training(graphbuilder.starter(file, ["cost", "late"]), epochs=5))


def test_the_form_starts_from_a_test_row_and_typing_it_back_changes_nothing(run):
    trial = try_row(run, 0, {})
    cells = {question.column: question.cell for question in trial.questions}
    assert list(cells) == list(TYPED)
    stored = pd.read_parquet(run.table_file)[np.load(run.split_file) == 2]
    [row] = stored[stored.weight == float(cells["weight"].replace(",", "."))].to_dict("records")
    assert trial.answers[1].truth == row["late"]
    assert (trial.surprises, trial.questions[3].choices) == ([], ("Lima", "Oslo"))
    assert try_row(run, 0, cells).snippet == trial.snippet != try_row(run, 1, {}).snippet


def test_the_form_the_file_and_the_snippet_in_plain_keras_agree(run):
    trial = try_row(run, 0, TYPED)
    day = pd.Timestamp("2025-04-03")
    clean = pd.DataFrame([[1250.5, 12, day, "Lima", None]], columns=list(TYPED))
    expected = graphbuilder.predict(run, clean).iloc[0]
    assert float(trial.answers[0].value) == pytest.approx(expected.predicted_cost, rel=1e-3)
    assert dict(trial.answers[1].chances)["yes"] == pytest.approx(expected.probability_late)
    code = f"import sys; sys.modules['graphbuilder'] = None\n{trial.snippet}"
    said = subprocess.check_output([sys.executable, "-c", code], cwd=run.folder, text=True)
    answers = dict(line.split(" ", 1) for line in said.splitlines())
    assert float(answers["predicted_cost"].strip("[]")) == pytest.approx(expected.predicted_cost)


def test_a_cell_that_cannot_be_read_is_named_and_stays_in_the_form(run):
    trial = try_row(run, 0, {"weight": "heavy"})
    assert ("`heavy`" in trial.refusal, trial.questions[0].cell) == (True, "heavy")


def test_new_names_far_values_and_new_gaps_are_counted(run):
    rows = pd.DataFrame([TYPED | {"n": "1"}] * 4)
    rows['to "/"'], rows["weight"] = ["Pune", "pune", "Rome", "oslo"], [2100, 9000, 600, None]
    assert graphbuilder.predict(run, rows).attrs["surprises"] == [
        '`to "/"` has names that training never or seldom saw, in 3 rows: `Pune` and `Rome`. '
        "They count as unknown.",
        f"`weight` is far outside its training range of {span(run)} in 1 row, as far as 9,000 "
        "in row 2.",
        "`weight` is empty in 1 row, and never was in training.",
    ]


def span(run):
    weights = pd.read_parquet(run.table_file).weight[np.load(run.split_file) == 0]
    return f"{weights.min():,} to {weights.max():,}"
