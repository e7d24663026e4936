"""What a sweep finds, and how it ends and goes on."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import graphbuilder
from graphbuilder import GraphbuilderError
from graphbuilder.network.planning import make_plan
from graphbuilder.project.edits import add_node, change_node, change_training, rename_node, set_head
from graphbuilder.project.schema import Span, Stored
from graphbuilder.sweeping import searching, trying
from graphbuilder.sweeping.defaults import sensible_ranges
from graphbuilder.sweeping.ledger import Ledger, Trial
from tests.network.graphs import dense, head, project, reads, shaped
from tests.properties.strategies import weights

pytestmark = pytest.mark.usefixtures("in_this_process")
RATES = {"learning_rate": (1e-4, 1e-3, 0.03)}


def test_the_best_trial_is_a_run_like_any_other(drawn, rows, train, tmp_path):
    drawn = change_training(drawn, ranges=RATES)
    sweep = graphbuilder.sweep(drawn, out=tmp_path / "sweep", trials=10)
    assert sweep.status.message == "Ran 3 trials. The ranges hold no other values."
    trials = pd.read_csv(tmp_path / "sweep/trials.csv")
    assert trials.learning_rate.tolist() == [0.03, 1e-3, 1e-4]
    assert trials.trial.iloc[-1] == 1
    assert sweep.ledger.next_plan is None
    assert sweep.is_of(change_training(drawn, learning_rate=0.5, ranges={}))
    assert not sweep.is_of(change_training(drawn, epochs=3))
    with pytest.raises(GraphbuilderError, match=r"Did you mean `.*best`"):
        graphbuilder.predict(sweep.folder, rows)

    validation = rows[140:170]
    mae = (graphbuilder.predict(sweep.best, validation).predicted_y - validation.y).abs().mean()
    plain = (validation.y - rows.y[:140].median()).abs().mean()
    assert trials.relative_error[0] == pytest.approx(mae / plain, rel=1e-4)
    assert weights(sweep.best) == weights(train(change_training(drawn, learning_rate=0.03)))
    assert len(graphbuilder.resume(sweep.best, epochs=12).history) == 12


def test_the_test_rows_have_no_say(drawn, rows, tmp_path):
    drawn = change_training(drawn, epochs=2, ranges={"learning_rate": (1e-4, 0.03)})
    spoilt = rows.assign(y=rows.y.where(rows.when < 170, -rows.y))
    first, second = (
        graphbuilder.sweep(drawn, frame, out=tmp_path / name, trials=2).trials
        for name, frame in (("first", rows), ("second", spoilt))
    )
    pd.testing.assert_frame_equal(first.drop(columns="seconds"), second.drop(columns="seconds"))


def test_a_loss_weight_cannot_win_by_shrinking_the_loss(drawn, rows, tmp_path):
    drawn = add_node(change_training(drawn, optimizer="sgd", learning_rate=0.1), dense("up", "x"))
    drawn = set_head(drawn, head("up", "up", "bce", ranges={"weight": (1e-9, 5.0)}))
    sweep = graphbuilder.sweep(drawn, out=tmp_path / "sweep", trials=2)
    best = sweep.trials.iloc[0]
    assert best["up.head.weight"] == 5
    given = graphbuilder.predict(sweep.best, rows[140:170])
    assert best.val_up_auc == pytest.approx(roc_auc_score(given.up, given.probability_up), abs=0.01)


def test_a_rare_class_is_ranked_by_its_true_auc(tmp_path):
    random = np.random.default_rng(1)
    rows = pd.DataFrame({"when": range(40_000), "a": random.normal(size=40_000)})
    rows["y"] = random.random(len(rows)) < 1 / (1 + np.exp(7 - 0.7 * rows.a))
    ranges = {"class_weight": ("none", "balanced")}
    parts = reads("x", "a"), dense("y", "x", 1, "sigmoid"), head("y", "y", "bce", ranges=ranges)
    drawn = project(*parts, data={"split": {"time": "when"}}, epochs=8, learning_rate=0.01)
    sweep = graphbuilder.sweep(drawn, rows, out=tmp_path / "sweep")
    given = graphbuilder.predict(sweep.best, rows[28_000:34_000])
    true = roc_auc_score(given.y, given.probability_y)
    # With one input, every model puts the rows in the same order.
    assert sweep.trials.val_y_auc.tolist() == pytest.approx([true] * 2, abs=0.002)
    assert sweep.trials.relative_error.tolist() == pytest.approx([1.5 - true] * 2, abs=0.002)


def test_a_failed_trial_does_not_end_it(drawn, tmp_path, monkeypatch):
    monkeypatch.setattr(
        trying,
        "make_plan",
        lambda p, d: 1 / 0 if p.training.learning_rate == 1 else make_plan(p, d),
    )
    drawn = change_training(drawn, optimizer="sgd", ranges={"learning_rate": (1e9, 1.0, 0.01)})
    trials = graphbuilder.sweep(drawn, out=tmp_path / "sweep").trials.set_index("learning_rate")
    assert trials.state.to_dict() == {0.01: "finished", 1.0: "failed", 1e9: "failed"}
    assert "stopped being a number" in trials.message[1e9]
    assert "ZeroDivisionError" in trials.message[1.0]


def test_when_every_trial_fails_it_says_why(drawn, tmp_path):
    drawn = change_node(drawn, "y", params={"units": 1}, ranges={"units": (2, 3)})
    with pytest.raises(GraphbuilderError, match=r"Every trial failed\. `y`"):
        graphbuilder.sweep(drawn, out=tmp_path / "sweep")


def test_it_is_stopped_and_goes_on_and_overwrites_no_run(drawn, tmp_path):
    def stop(sweep, status):
        if status.message.startswith("1 of"):
            sweep.stop()

    drawn, out = change_training(drawn, ranges=RATES), tmp_path / "sweep"
    sweep = graphbuilder.sweep(drawn, out=out, trials=3, watch=stop)
    assert sweep.status.message == "Stopped after 1 trial."
    first, model = sweep.ledger.trials[0], sweep.best.model_file.read_bytes()
    sweep = graphbuilder.sweep(drawn, out=out, trials=3)
    assert (sweep.ledger.trials[0], len(sweep.trials)) == (first, 3)
    assert sweep.best.project.training.learning_rate == 0.03
    assert (out / "earlier_best/model.keras").read_bytes() == model
    assert len(list(out.glob("*.npz"))) == 1


def test_it_goes_on_only_with_the_same_project_and_rows(drawn, rows, tmp_path):
    out = graphbuilder.sweep(drawn, out=tmp_path / "sweep", trials=1).folder
    before = (out / "ledger.json").read_bytes()
    with pytest.raises(GraphbuilderError, match="another project"):
        graphbuilder.sweep(change_training(drawn, epochs=3), out=out)
    with pytest.raises(GraphbuilderError, match="other data"):
        graphbuilder.sweep(drawn, rows.assign(y=-rows.y), out=out)
    with pytest.raises(GraphbuilderError, match="overwrites nothing"):
        graphbuilder.sweep(drawn, out=out / "best")
    assert (out / "ledger.json").read_bytes() == before


def test_every_trial_gets_the_synthetic_rows_of_the_graph_as_drawn(train, tmp_path):
    parts = shaped("x", 3), dense("body", "x", 2, "tanh"), dense("y", "body", 1), head("y")
    drawn = change_node(project(*parts, epochs=1), "body", ranges={"units": (9,)})
    best = graphbuilder.sweep(drawn, out=tmp_path / "sweep").best
    assert best.project.node("body").params["units"] == 9
    assert best.table_file.read_bytes() == train(drawn).table_file.read_bytes()


def test_trials_start_from_the_project_s_weights(drawn, train, tmp_path):
    taught = train(change_training(drawn, learning_rate=0.03))
    drawn = change_training(drawn, epochs=1).changed(weights=Stored(file=str(taught.weights_file)))
    sweep = graphbuilder.sweep(drawn, out=tmp_path / "sweep", trials=1)
    assert sweep.trials.relative_error[0] < 0.3
    assert "body.units" not in sweep.trials
    # A new layer's width would cost the one after it its weights.
    renamed = rename_node(drawn, "body", "fresh")
    plan = make_plan(change_node(renamed, "fresh", pretrained=None))
    assert plan.kept == ["y"]
    assert "fresh.units" not in sensible_ranges(plan)


def ledger_of(trials, **ranges):
    return Ledger(fingerprint="", ranges=ranges, measures=(), drawn=None, trials=trials)


def test_a_trial_that_is_behind_is_pruned_early(drawn, tmp_path):
    drawn = change_training(drawn, ranges={"learning_rate": (1e-7,)})
    sweep = graphbuilder.sweep(drawn, out=tmp_path / "sweep", trials=1)
    good = {
        "state": "finished",
        "error": 0.1,
        "curve": [0.1] * 10,
        "values": {"learning_rate": 1e-7},
    }
    trials = [Trial(number=n, **good) for n in range(1, 5)]
    cut = Trial(number=5, values={"learning_rate": 1e-7})
    sweep.record(sweep.ledger.changed(trials=[*trials, cut]))
    last = graphbuilder.sweep(drawn, out=sweep.folder, trials=5).ledger.trials[-1]
    assert (last.state, last.epochs) == ("pruned", 2)


def test_the_search_closes_in_on_what_matters(drawn):
    ranges = {"learning_rate": Span(low=1e-6, high=1), "body.units": Span(low=1, high=500)}
    ledger, space = ledger_of((), **ranges), searching.space_of(drawn, ranges)
    for number in range(1, 41):
        values = searching.suggestion(ledger, space, seed=0)
        error = abs(np.log10(values["learning_rate"]) + 2)
        ledger = ledger.with_trial(
            Trial(number=number, values=values, state="finished", error=error)
        )
    # At random, the median would be 1.5.
    assert np.median([trial.error for trial in ledger.trials[20:]]) < 1
    assert searching.importance(ledger, space)["learning_rate"] > 0.6


def test_nothing_mattered_where_no_trial_beat_the_baseline(drawn):
    ranges = {"learning_rate": Span(low=1e-6, high=1), "body.units": Span(low=1, high=500)}
    trials = [
        Trial(number=n, values={"learning_rate": n / 20, "body.units": n}, error=1 + 2 * (n == 5))
        for n in range(1, 13)
    ]
    ledger = ledger_of([trial.changed(state="finished") for trial in trials], **ranges)
    assert searching.importance(ledger, searching.space_of(drawn, ranges)) == {}
