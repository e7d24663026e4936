import pytest

import graphbuilder
from graphbuilder.editing import wires
from graphbuilder.editing.arranging import fold
from graphbuilder.editing.blocks import group
from graphbuilder.editing.copies import clip, duplicate, paste, repeat, twin
from graphbuilder.editing.layout import tidied
from graphbuilder.editing.wires import Port
from graphbuilder.errors import GraphbuilderError
from graphbuilder.project.edits import unshare
from graphbuilder.project.schema import Project, Stored
from tests.network.graphs import dense, head, layer, project, shaped, sharing

RESIDUAL = tidied(
    project(
        shaped("x", 4),
        dense("wide", "x", 8),
        dense("back", "wide"),
        layer("Add", "sum", "x", "back"),
        dense("y", "sum", 1),
        head("y"),
    )
)
BLOCK = ["wide", "back", "sum"]
BLOCK_WEIGHTS = (4 * 8 + 8) + (8 * 4 + 4)


def wiring(drawn):
    return {node.id: list(node.inputs) for node in drawn.nodes}


def test_a_repeated_block_follows_itself_with_weights_of_its_own():
    thrice = repeat(RESIDUAL, BLOCK, 3)
    assert wiring(thrice)["sum_3"] == ["sum_2", "back_3"]
    assert wiring(thrice)["y"] == ["sum_3"]
    assert graphbuilder.check(thrice).parameters == 3 * BLOCK_WEIGHTS + 5


def test_a_head_moves_to_the_last_repeat():
    assert [h.node for h in repeat(RESIDUAL, ["y"], 2).heads] == ["y_2"]


@pytest.mark.parametrize(
    ("names", "times", "words"),
    [(["x", "wide"], 2, "Leave `x` out"), (["sum"], 2, "reads 2 nodes"), (BLOCK, 999, "1 to 50")],
)
def test_what_cannot_follow_itself_says_why(names, times, words):
    with pytest.raises(GraphbuilderError, match=words):
        repeat(RESIDUAL, names, times)


def test_a_twin_adds_no_weights_until_it_is_unshared():
    pair = twin(RESIDUAL.changed(heads=[]), BLOCK)
    assert wiring(pair)["sum_2"] == ["x_2", "back_2"]
    assert graphbuilder.check(pair).parameters == BLOCK_WEIGHTS + 5
    apart = unshare(pair, "x_2", "wide_2", "back_2", "sum_2")
    assert graphbuilder.check(apart).parameters == 2 * BLOCK_WEIGHTS + 5


def test_copies_share_among_themselves_and_never_with_their_originals():
    drawn = tidied(project(shaped("x", 2), dense("a", "x", 2), sharing("b", "a", "a")))
    both, lone = duplicate(drawn, ["a", "b"]), duplicate(drawn, ["b"])
    assert both.node("b_2").shares == "a_2"
    assert (lone.node("b_2").type, lone.node("b_2").shares) == ("Dense", None)


def test_a_paste_keeps_heads_and_loses_outside_wires():
    pasted = paste(Project(), clip(RESIDUAL, ["sum", "back", "y"]))
    assert wiring(pasted) == {"back": [], "sum": ["", "back"], "y": ["sum"]}
    assert pasted.heads == RESIDUAL.heads


def test_a_copy_keeps_earlier_weights_only_where_they_are_the_same_file():
    trained = RESIDUAL.changed(weights=Stored(file="a.npz"))
    other = RESIDUAL.changed(weights=Stored(file="b.npz"))
    assert paste(trained, clip(trained, ["wide"])).node("wide_2").weights_name == "wide"
    assert paste(other, clip(trained, ["wide"])).node("wide_2").weights_name == ""


@pytest.mark.parametrize(
    ("gone", "reader", "inputs"),
    [(["wide"], "back", ["x"]), (BLOCK, "y", ["x"]), (["sum"], "y", []), (BLOCK[:2], "sum", ["x"])],
)
def test_deleting_closes_the_chain_only_where_one_node_fed_it(gone, reader, inputs):
    assert wiring(wires.remove(RESIDUAL, gone))[reader] == inputs


def test_a_folded_blocks_one_wire_stands_for_its_shortcut_too():
    drawn = fold(group(RESIDUAL, BLOCK), BLOCK, folded=True)
    cut = wires.remove(drawn, [], [Port("block:block", 0, "x")])
    assert (wiring(cut)["wide"], wiring(cut)["sum"]) == ([], ["back"])
    again = wires.connect(cut, ["x"], Port("block:block", 0))
    assert (wiring(again)["wide"], wiring(again)["sum"]) == (["x"], ["back", "x"])


def test_a_wire_that_is_no_longer_there_takes_no_other_with_it():
    with pytest.raises(GraphbuilderError, match="had changed"):
        wires.remove(RESIDUAL, [], [Port("sum", 0, "back")])


def test_no_gesture_makes_a_cycle():
    with pytest.raises(GraphbuilderError, match="would make a cycle"):
        wires.connect(RESIDUAL, ["y"], Port("wide", 0))
