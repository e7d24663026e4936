import runpy
import zipfile

import keras
import numpy as np
import pandas as pd
import pytest

import graphbuilder
from graphbuilder import GraphbuilderError
from graphbuilder.drafting.starter import with_starter
from graphbuilder.project.edits import change_data, change_training
from tests.data.test_reading_images import picture
from tests.network.graphs import derived

COUNT = 1500


@pytest.fixture(scope="module")
def orders():
    random = np.random.default_rng(0)
    shop, size = random.integers(60, size=COUNT), random.lognormal(size=COUNT)
    tone = random.choice(["good", "bad"], COUNT)
    price = 10 * (size > 1) + random.normal(0, 5, 60)[shop] + random.normal(0, 0.5, COUNT)
    return pd.DataFrame(
        {
            "Nr": np.arange(COUNT) + 1,
            "shop": shop + 100,
            "Größe (m²)": size,
            "town": [f"town-{n}" for n in random.integers(70, size=COUNT)],
            "paid": random.choice(["card", "cash"], COUNT),
            "extras": ["|".join(random.choice([*"abcdef"], 3)) for _ in range(COUNT)],
            "remark": [f"a {t} one, order {random.integers(900)} of many" for t in tone],
            "currency": "EUR",
            "Prix payé": price,
            "cents": price * 100,
            "val": tone,
        }
    )


def encodings(project):
    return {(c, node.encoding) for node in project.nodes for c in node.columns}


def test_each_column_gets_the_branch_that_suits_it_and_the_rest_is_named(orders):
    project = graphbuilder.starter(orders, ["Prix payé", "val"])
    assert encodings(project) == {
        *(("shop", "quantiles"), ("Größe (m²)", "quantiles"), ("paid", "quantiles")),
        *(("shop", "ids"), ("town", "ids"), ("extras", "tags"), ("remark", "text")),
    }
    assert [(head.node, head.loss) for head in project.heads] == [
        ("prix_paye", "mean_absolute_error"),
        ("val_2", "binary_crossentropy"),
    ]
    for said in (
        "`Nr`: it only numbers",
        "`currency`: it is the same",
        "`cents`: it says the same",
    ):
        assert f"Left out {said}" in project.description
    assert project.data.split.stratify == "val"
    assert all(node.position for node in project.nodes)


def test_it_learns_a_step_names_that_look_like_numbers_and_words(orders, train):
    report = train(graphbuilder.starter(orders, ["Prix payé", "val"]), orders).report["heads"]
    assert report["prix_paye"]["test"]["mae"] < report["prix_paye"]["baseline"]["mae"] / 4
    assert report["val_2"]["test"]["accuracy"] > 0.97


def test_the_user_can_overrule_it(orders):
    project = graphbuilder.starter(orders, "Prix payé", ignore=["remark", "town"], keep="Nr")
    read = {column for column, _ in encodings(project)}
    assert ("Nr" in read, read & {"remark", "town"}) == (True, set())


def test_a_derived_target_is_not_predicted_from_its_own_sources(orders):
    blank = change_data(
        graphbuilder.Project(),
        derived=[derived("dear", "Prix payé", ">", 5)],
        split={"group": "town"},
    )
    project = with_starter(blank, ["dear"], ["cents"], frame=orders)
    assert project.data.split == blank.data.split
    assert {"Prix payé", "town"}.isdisjoint(column for column, _ in encodings(project))
    assert graphbuilder.check(project, orders).problems == []


@pytest.mark.parametrize(
    ("name", "values", "options", "loss"),
    [
        ("y", range(1, 6), {}, "categorical_crossentropy"),
        ("y", range(1, 6), {"read_as": {"y": "number"}}, "mean_absolute_error"),
        ("rating", range(1, 6), {}, "mean_absolute_error"),
        ("account", range(4), {}, "categorical_crossentropy"),
        ("y", range(26), {}, "mean_absolute_error"),
        ("label", range(26), {}, "categorical_crossentropy"),
    ],
)
def test_whole_numbers_are_classes_or_amounts_by_their_name(name, values, options, loss):
    rows = pd.DataFrame({name: [*values] * 10})
    rows["x"] = np.random.default_rng(0).random(len(rows))
    assert graphbuilder.starter(rows, name, **options).heads[0].loss == loss


def test_a_stray_cell_costs_only_itself_and_an_open_question_is_never_guessed():
    rows = pd.DataFrame({"n": ["n.d.", *"1352" * 5], "day": ["03/04/2025", "05/04/2025", ""] * 7})
    rows["y"] = np.random.default_rng(0).random(21)
    project = graphbuilder.starter(rows, "y")
    assert (project.data.kinds, project.nodes[0].columns) == ({"n": "number"}, ("n",))
    assert "1 cell that cannot be read as a number, such as `n.d.`" in project.description
    with pytest.raises(GraphbuilderError, match="`n` holds numbers, but has 1 cell"):
        graphbuilder.starter(rows, "n")
    assert "`day` has dates that can be read in two ways" in project.description
    settled = graphbuilder.starter(rows, "y", read_as={"day": "day first"})
    assert (settled.data.formats, settled.nodes[0].columns) == ({"day": "day first"}, ("n", "day"))


@pytest.mark.parametrize(
    ("target", "options", "cause"),
    [
        ("price", {}, "no column `price`"),
        ("val", {"ignore": "twon"}, "Did you mean `town`"),
        ("currency", {}, "same in every row"),
        ("remark", {}, "neither numbers nor a few classes"),
        ("val", {"read_as": {"shop": "name"}}, "cannot be read as `name`"),
    ],
)
def test_what_cannot_be_done_is_refused_with_the_cause(orders, target, options, cause):
    with pytest.raises(GraphbuilderError, match=cause):
        graphbuilder.starter(orders, target, **options)


def test_a_zip_of_images_trains_and_predicts_a_lone_photo(train, tmp_path):
    with zipfile.ZipFile(tmp_path / "fruit.zip", "w") as archive:
        for n in range(40):
            archive.writestr(f"lime/{n}.png", picture((n, 200 + n, 0), (12, 12)))
            archive.writestr(f"cherry/{n}.png", picture((200 + n, n, 0), (12, 12)))
    project = graphbuilder.starter(tmp_path / "fruit.zip", "label")
    assert encodings(project) == {("image", "pixels")}
    (tmp_path / "new.jpg").write_bytes(picture("red", (90, 70), form="JPEG"))
    rows = graphbuilder.predict(train(change_training(project, epochs=20)), tmp_path / "new.jpg")
    assert rows[["file", "predicted_label"]].to_numpy().tolist() == [["new.jpg", "cherry"]]


def test_marks_that_users_give_to_items_are_numbers():
    user, item = np.random.default_rng(0).integers(50, size=(2, 600))
    rows = pd.DataFrame({"userId": user, "item_id": item, "y": 1 + (user + item) % 5})
    project = graphbuilder.starter(rows, "y")
    assert encodings(project) == {("userId", "ids"), ("item_id", "ids")}
    assert project.heads[0].loss == "mean_absolute_error"


def test_its_script_trains_in_plain_keras(orders, tmp_path):
    project = graphbuilder.starter(orders, ["Prix payé", "val"], ignore="remark")
    script = graphbuilder.code(change_training(project, epochs=6), orders, out=tmp_path / "a.py")
    code = runpy.run_path(script)
    code["main"]()
    model = keras.models.load_model(tmp_path / "a_trained.keras")
    x, y = code["load"](model, "test")
    assert model.optimizer.use_ema
    assert np.abs(model(x)["prix_paye"] - y["prix_paye"]).mean() < np.abs(y["prix_paye"]).mean() / 2
