import pytest

from graphbuilder.errors import GraphbuilderError
from graphbuilder.project import edits
from graphbuilder.project.editor import Editor
from graphbuilder.project.schema import Project
from graphbuilder.project.workspace import Workspace

TOWERS = Project.model_validate(
    {
        "nodes": [
            {"id": "x", "type": "Input"},
            {"id": "a", "type": "Dense", "params": {"units": 3}, "inputs": ["x"]},
            {"id": "b", "shares": "a", "inputs": ["a"]},
            {"id": "c", "shares": "a", "inputs": ["b"]},
        ],
        "heads": [{"node": "a", "loss": "mse"}],
    }
)


def layers(project):
    return {node.id: node.shares or node.params for node in project.nodes[1:]}


def test_a_new_name_reaches_wires_sharers_and_heads():
    project = edits.rename_node(TOWERS, "a", "tower")
    assert project.node("b").inputs == ("tower",)
    assert layers(project) == {"tower": {"units": 3}, "b": "tower", "c": "tower"}
    assert project.heads[0].node == "tower"


@pytest.mark.parametrize(("name", "cause"), [("b", "already a node"), ("größe", "ASCII")])
def test_a_name_that_is_taken_or_that_keras_cannot_bear_is_refused(name, cause):
    with pytest.raises(GraphbuilderError, match=cause):
        edits.rename_node(TOWERS, "a", name)


def test_a_shared_layer_outlives_the_node_that_owned_it():
    project = edits.remove_node(TOWERS, "a")
    assert layers(project) == {"b": {"units": 3}, "c": "b"}
    assert project.heads == ()


def test_a_setting_made_on_a_sharer_changes_the_one_layer():
    assert layers(edits.set_param(TOWERS, "c", "units", 9))["a"] == {"units": 9}


def test_an_owner_that_stops_sharing_leaves_the_others_together():
    assert layers(edits.unshare(TOWERS, "a")) == {"a": {"units": 3}, "b": {"units": 3}, "c": "b"}


def test_undo_and_redo_walk_through_saved_projects():
    saved = [TOWERS]
    editor = Editor(lambda: saved[-1], saved.append)
    for epochs in (5, 6):
        editor.apply(lambda project, epochs=epochs: edits.change_training(project, epochs=epochs))
    editor.undo()
    editor.undo()
    editor.redo()
    assert [project.training.epochs for project in saved] == [50, 5, 6, 5, 50, 5]


def test_a_refused_value_is_explained_and_changes_nothing():
    editor = Editor(lambda: TOWERS, lambda _: None)
    with pytest.raises(GraphbuilderError, match=r"`epochs` is 0, but it should be greater"):
        editor.apply(lambda project: edits.change_training(project, epochs=0))
    assert (editor.project, len(editor.past)) == (TOWERS, 0)


def test_an_edit_that_cannot_be_saved_is_not_made():
    def save(_):
        raise GraphbuilderError("The disk is full.")

    editor = Editor(lambda: TOWERS, save)
    with pytest.raises(GraphbuilderError):
        editor.apply(lambda project: edits.remove_node(project, "c"))
    assert editor.project == TOWERS


def test_two_servers_on_one_workspace_keep_each_others_edits(tmp_path):
    workspace = Workspace(tmp_path)
    key = workspace.add(TOWERS)
    first, second = workspace.edit(key), workspace.edit(key)
    first.apply(lambda project: edits.change_training(project, epochs=7))
    second.apply(lambda project: edits.change_training(project, seed=3))
    assert (workspace.load(key).training.epochs, workspace.load(key).training.seed) == (7, 3)
