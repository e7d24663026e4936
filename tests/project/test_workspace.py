import pytest

from graphbuilder.errors import GraphbuilderError
from graphbuilder.project.schema import Node, Project
from graphbuilder.project.workspace import Workspace


def test_purging_a_project_takes_its_rows_unless_another_uses_them(tmp_path):
    workspace = Workspace(tmp_path)
    first = workspace.add(workspace.with_file(Project(), "rows.csv", b"a\n1\n"))
    second = workspace.duplicate(first)
    unrelated = workspace.keep("other.csv", b"b\n2\n")
    workspace.delete(second)
    assert (workspace.projects(), workspace.projects(deleted=True)) == ([first], [second])

    workspace.purge(first)
    assert len(list(tmp_path.rglob("rows.csv"))) == 1
    workspace.purge(second)
    assert [str(file) for file in tmp_path.rglob("*.csv")] == [unrelated.file]


def test_a_saved_block_replaces_none_of_the_same_name(tmp_path):
    workspace, block = Workspace(tmp_path), Project(name="step", nodes=[Node(id="a", type="ReLU")])
    assert [workspace.save_block(block), workspace.save_block(block)] == ["step", "step_2"]
    (tmp_path / "blocks/damaged.json").write_text("{")
    assert [saved.name for saved in workspace.blocks().values()] == ["step", "step_2"]


def test_purging_keeps_what_an_undo_needs_and_no_edit_brings_the_project_back(tmp_path):
    workspace = Workspace(tmp_path)
    key = workspace.add(workspace.with_file(Project(), "rows.csv", b"a\n1\n"))
    editor = workspace.edit(key)
    workspace.purge(key, [editor.project])
    assert len(list(tmp_path.rglob("rows.csv"))) == 1
    with pytest.raises(GraphbuilderError, match="has no project"):
        editor.apply(lambda project: project.changed(name="Back"))
    assert workspace.projects() == []
