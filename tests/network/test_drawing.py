from functools import partial

import pandas as pd
import pytest

from graphbuilder.data.reading import read_table
from graphbuilder.network import aiming, drawing
from graphbuilder.project.editor import Editor
from graphbuilder.project.schema import Data, Project

TABLE = read_table(
    pd.DataFrame(
        {
            "price": [1.5, 2.25, 7.0, 3.5, 1.0, 9.0],
            "sold": ["yes", "no", "no", "yes", "no", "no"],
            "flag": [0, 1, 1, 0, 0, 1],
            "town": ["Ayr", "Ely", "Rye", "Ayr", "Ely", "Rye"],
            "digit": [0, 1, 2, 3, 1, 2],
            "year": [2001, 2002, 2003, 2001, 2002, 2003],
        }
    )
)


def drawn(*layers, data=True):
    project = Project(data=Data() if data else None)
    for name, kind in (layer.split(":") for layer in layers):
        project = drawing.add_layer(project, name, kind)
    return project


def merged(kind):
    project = drawn("a:Input", "b:Input", f"m:{kind}")
    return drawing.connect(drawing.connect(project, "a", "m", 0), "b", "m", 1)


def test_a_subtracts_second_wire_stays_second_when_the_first_goes():
    project = drawing.erase(merged("Subtract"), wires=[("m", 0)])
    assert project.node("m").inputs == ("", "b")
    assert drawing.connect(project, "a", "m", 0) == merged("Subtract")


def test_an_add_closes_the_gap_of_a_deleted_node():
    project = drawing.erase(merged("Add"), nodes=["a"])
    assert [(node.id, node.inputs) for node in project.nodes] == [("b", ()), ("m", ("b",))]


def test_a_new_wire_into_a_dense_takes_the_old_ones_place():
    project = drawn("a:Input", "b:Input", "d:Dense")
    project = drawing.connect(drawing.connect(project, "a", "d"), "b", "d")
    assert project.node("d").inputs == ("b",)


def test_an_input_gives_ids_to_an_embedding_unless_another_layer_reads_it():
    project = drawn("a:Input", "b:Input", "d:Dense", "e:Embedding")
    project = drawing.connect(project, "b", "d")
    assert drawing.connect(project, "a", "e").node("a").encoding == "ids"
    assert drawing.connect(project, "b", "e").node("b").encoding == "features"


def test_with_no_data_a_new_layer_states_what_data_would_have():
    project = drawn("a:Input", "e:Embedding", data=False)
    assert project.node("a").params == {"shape": [4]}
    assert "input_dim" in project.node("e").params
    assert "input_dim" not in drawn("e:Embedding").node("e").params


@pytest.mark.parametrize(
    ("target", "loss", "params"),
    [
        ("price", "mean_squared_error", {}),
        ("year", "mean_squared_error", {}),
        ("sold", "binary_crossentropy", {"activation": "sigmoid"}),
        ("flag", "binary_crossentropy", {"activation": "sigmoid"}),
        ("town", "sparse_categorical_crossentropy", {"activation": "softmax"}),
        ("digit", "sparse_categorical_crossentropy", {"activation": "softmax"}),
    ],
)
def test_a_head_gets_the_loss_and_activation_that_suit_its_target(target, loss, params):
    project = aiming.attach_head(drawn("d:Dense"), "d", (target,), TABLE)
    assert (project.head("d").loss, project.node("d").params) == (loss, params)


def test_the_activation_follows_a_new_target_or_loss():
    project = aiming.attach_head(drawn("d:Dense"), "d", ("town",), TABLE)
    project = aiming.attach_head(project, "d", ("price",), TABLE)
    assert project.node("d").params == {}
    assert aiming.change_loss(project, "d", "poisson").node("d").params == {
        "activation": "softplus"
    }


def test_a_head_leaves_alone_what_the_user_set_and_a_dense_that_feeds_others():
    own = {"id": "d", "type": "Dense", "params": {"units": 1, "activation": "tanh"}}
    project = Project.model_validate({"data": {}, "nodes": [own]})
    assert aiming.attach_head(project, "d", ("price",), TABLE).nodes == project.nodes
    project = drawing.connect(drawn("d:Dense", "next:Dense"), "d", "next")
    assert aiming.attach_head(project, "d", ("price",), TABLE).nodes == project.nodes


def test_training_stratifies_by_the_class_target_and_undo_cannot_move_the_split():
    saved = [drawn("a:Dense", "b:Dense")]
    editor = Editor(lambda: saved[-1], saved.append)
    for node, target in (("a", "price"), ("b", "town"), ("b", "sold")):
        editor.apply(partial(aiming.attach_head, name=node, target=(target,), table=TABLE))
    editor.apply(aiming.pinning_split(editor.project, TABLE), undoable=False)
    editor.undo()
    editor.apply(aiming.pinning_split(editor.project, TABLE), undoable=False)
    assert editor.project.head("b").target == ("town",)
    assert editor.project.data.split.stratify == "sold"


def test_a_name_that_nobody_chose_follows_the_target():
    project = drawn("dense_2:Dense", "mine:Dense", "town:Input", "sold:Dense")
    assert aiming.name_for(project, "dense_2", ("Price (€)",)) == "price"
    assert aiming.name_for(project, "dense_2", ("town",)) == "town_2"
    assert aiming.name_for(project, "mine", ("price",)) == "mine"
    project = aiming.attach_head(project, "sold", ("sold",), TABLE)
    assert aiming.name_for(project, "sold", ("flag",)) == "flag"


def test_with_no_data_the_size_follows_the_loss():
    project = aiming.attach_head(drawn("d:Dense", data=False), "d")
    assert project.node("d").params == {"units": 1}
    project = aiming.change_loss(project, "d", "sparse_categorical_crossentropy")
    assert project.node("d").params == {"units": 3, "activation": "softmax"}


def test_a_dense_is_as_it_was_once_its_head_is_gone():
    project = aiming.attach_head(drawn("d:Dense"), "d", ("sold",), TABLE)
    assert aiming.detach_head(project, "d").nodes == drawn("d:Dense").nodes


def test_a_head_keeps_its_settings_for_another_target_of_the_same_kind():
    head = {"node": "d", "target": "price", "loss": "mae", "metrics": "rmse", "scale": False}
    project = drawn("d:Dense").changed(heads=[head])
    moved = aiming.attach_head(project, "d", ("year",), TABLE).head("d")
    assert moved == project.head("d").changed(target="year")


def test_wires_and_heads_that_lead_nowhere_can_be_cleared():
    nodes = [{"id": "a", "type": "Input"}, {"id": "m", "type": "Add", "inputs": ["gone", "a"]}]
    project = Project.model_validate({"nodes": nodes, "heads": [{"node": "lost", "loss": "mse"}]})
    cleared = drawing.erase(project, drawing.absentees(project))
    assert (cleared.node("m").inputs, cleared.heads) == (("a",), ())
