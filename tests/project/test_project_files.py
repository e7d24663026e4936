import pytest

from graphbuilder.data.intake import with_upload
from graphbuilder.errors import GraphbuilderError
from graphbuilder.project.files import load_project, parse_project, project_json
from graphbuilder.project.schema import Data, Project
from graphbuilder.project.workspace import Workspace, portable

ROWS = b"a,b\n1,2\n3,4\n5,6\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"nodes": [', "not valid JSON .line 1"),
        (b"\x89PNG\xff\xfe\xfd", "not JSON text"),
        (b"[1, 2]", "it has no `nodes`"),
        (b'{"format": 7}', "has format 7"),
        (b'{"nodes": [{"id": "d", "input": []}]}', "`nodes.d.input` is not a known key"),
        (b'{"nodes": [{"id": "d"}, {"id": "d"}]}', "than one node has the id `d`"),
        (b'{"nodes": [], "heads": [{"node": "d"}]}', "`heads.d.loss` is missing"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(content, cause):
    with pytest.raises(GraphbuilderError, match=cause):
        parse_project(content, "project.json")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_project_comes_back_as_it_was_however_an_editor_saved_it(encoding):
    project = Project.model_validate(
        {
            "name": "Größe",
            "data": {"derived": [{"name": "d", "left": "1", "op": "==", "right": {"text": "2"}}]},
            "nodes": [{"id": "m", "type": "Subtract", "inputs": ["", "b"], "position": [1, 2]}],
            "training": {"patience": None},
        }
    )
    assert parse_project(project_json(project).encode(encoding), "project.json") == project


def test_the_data_file_is_found_beside_the_project(tmp_path):
    (tmp_path / "project.json").write_text('{"nodes": [], "data": {"file": "in/rows.csv"}}')
    assert load_project(tmp_path / "project.json").data.file == str(tmp_path / "in/rows.csv")


def test_a_downloaded_project_finds_its_file_again_after_the_workspace_moved(tmp_path):
    workspace = Workspace(tmp_path / "old")
    download = portable(workspace.with_file(Project(), "rows.csv", ROWS))
    assert download.data.file == "rows.csv"
    key = workspace.add(download)
    moved = Workspace(workspace.folder.rename(tmp_path / "new"))
    assert (tmp_path / moved.load(key).data.file).read_bytes() == ROWS


def test_an_uploaded_project_reaches_no_file_outside_the_workspace(tmp_path):
    (tmp_path / "private.csv").write_bytes(ROWS)
    workspace = Workspace(tmp_path / "workspace")
    data = Data(file=str(tmp_path / "private.csv"), fingerprint="../..")
    held = tmp_path / workspace.load(workspace.add(Project(data=data))).data.file
    assert held.is_relative_to(workspace.folder)
    assert not held.exists()


def test_an_upload_that_is_no_table_is_not_kept(tmp_path):
    with pytest.raises(GraphbuilderError, match=r"photo\.csv"):
        with_upload(Project(), Workspace(tmp_path), "photo.csv", b"\x89PNG\r\n\x1a\n\0\0\0\r")
    assert list(tmp_path.rglob("*.csv")) == []


def test_a_new_file_keeps_only_the_kinds_of_its_own_columns(tmp_path):
    project = Project(data=Data(kinds={"a": "category", "gone": "text"}))
    assert with_upload(project, Workspace(tmp_path), "rows.csv", ROWS).data.kinds == {
        "a": "category"
    }
