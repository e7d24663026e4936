import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

import keras
import numpy as np
from hypothesis import assume, event, given
from hypothesis import strategies as st

import graphbuilder
from graphbuilder.editing import blocks, copies, wires
from graphbuilder.editing.arranging import arranged
from graphbuilder.editing.layout import tidied
from graphbuilder.editing.palette import palette
from graphbuilder.editing.shorthand import add_entry
from graphbuilder.errors import GraphbuilderError
from graphbuilder.network.calls import arguments_for, construction
from graphbuilder.network.layers import LAYERS
from graphbuilder.project import edits
from graphbuilder.project.graph import Graph
from graphbuilder.project.workspace import Workspace
from tests.properties.strategies import any_graphs, is_sound, share, table_graphs


@share(0.2)
@given(any_graphs())
def test_a_graph_with_no_problems_builds_and_trains(train, drawn):
    assume(is_sound(drawn))
    run = train(drawn)
    assert run.status.state == "finished"
    assert int(keras.models.load_model(run.network_file).optimizer.iterations) == 3


def keras_refuses(drawn):
    """Each layer is called on real rows, with none of our checks."""
    graph, values = Graph(drawn), {}
    try:
        for name in (name for name in graph.order if name in graph.live):
            node, inputs = graph.nodes[name], [values[source] for source in graph.sources[name]]
            kind = LAYERS[node.type]
            if not inputs:
                values[name] = keras.ops.zeros((2, *(size or 32 for size in node.params["shape"])))
                continue
            given = inputs if kind.spreads or len(inputs) == 1 else [inputs]
            made = construction(kind, name, node.params).made()
            values[name] = made(*given, **arguments_for("call", kind, node.params))
    except Exception:
        return True
    return False


@share(1.5)
@given(any_graphs())
def test_a_graph_that_keras_refuses_has_a_problem_on_a_node(drawn):
    problems, is_refused = graphbuilder.check(drawn).problems, keras_refuses(drawn)
    event(f"refused by Keras: {is_refused}")
    assert not is_refused or any(problem.node for problem in problems)


def any_edit(draw, drawn):
    names = [node.id for node in drawn.nodes]
    some = draw(st.lists(st.sampled_from(names), min_size=1, max_size=3, unique=True))
    one, entry = draw(st.sampled_from(names)), draw(st.sampled_from(list(palette({}).values())))
    on_some = (copies.duplicate, copies.twin, wires.remove, blocks.group, blocks.toggle_fold)
    return draw(
        st.sampled_from(
            [
                *(partial(edit, names=some) for edit in on_some),
                partial(add_entry, entry=entry, sources=some),
                partial(wires.connect, names=some, port=wires.Port(one, 0)),
                partial(copies.repeat, names=some, times=2),
                partial(copies.paste, clipped=copies.clip(drawn, some)),
                partial(edits.rename_node, old=one, new=draw(st.text("ab_ é", max_size=2))),
                partial(edits.set_param, name=one, param="units", value=draw(st.integers(0, 9))),
                partial(edits.rename_project, name=draw(st.text(max_size=4))),
                lambda project: edits.unshare(project, *some),
                tidied,
            ]
        )
    )


@given(any_graphs() | table_graphs(), st.data())
def test_each_edit_is_saved_as_it_is_and_undo_returns_each_earlier_project(drawn, data):
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder))
        key = workspace.add(tidied(drawn))
        editor = workspace.edit(key)
        versions = [editor.project]
        for _ in range(6):
            if not editor.project.nodes:
                break
            edit = any_edit(data.draw, editor.project)
            with suppress(GraphbuilderError):
                editor.apply(lambda project, edit=edit: arranged(edit(project)))
            assert workspace.load(key) == editor.project
            assert Graph(editor.project).cycles() == []
            versions += [editor.project] if editor.project != versions[-1] else []
        for earlier in versions[-2::-1]:
            editor.undo()
            assert editor.project == earlier == workspace.load(key)
        for later in versions[1:]:
            editor.redo()
            assert editor.project == later
        assert np.isfinite([node.position.x for node in editor.project.nodes]).all()
