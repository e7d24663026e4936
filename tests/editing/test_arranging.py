from itertools import combinations

import pytest

from graphbuilder.editing.arranging import arranged, fold
from graphbuilder.editing.blocks import group, rename_block, ungroup
from graphbuilder.editing.cards import Box, Cards
from graphbuilder.editing.copies import duplicate, repeat, twin
from graphbuilder.editing.layout import tidied
from graphbuilder.editing.outline import outlined
from graphbuilder.editing.palette import palette
from graphbuilder.editing.shorthand import add_entry
from graphbuilder.editing.stepping import neighbour
from graphbuilder.errors import GraphbuilderError
from graphbuilder.presets import all_presets
from graphbuilder.project.edits import unplaced
from tests.network.graphs import dense, layer, project, shaped

PRESETS = {name: tidied(preset.project) for name, preset in all_presets().items()}


def overlaps(drawn):
    boxes = Cards(drawn).boxes
    return [(a, b) for a, b in combinations(boxes, 2) if boxes[a].touches(boxes[b])]


def chain(length):
    return project(shaped("n0", 4), *(dense(f"n{n}", f"n{n - 1}", 4) for n in range(1, length)))


@pytest.mark.parametrize("name", PRESETS)
def test_no_edit_at_any_node_of_a_preset_puts_one_card_on_another(name):
    drawn, entries = PRESETS[name], palette({})
    assert overlaps(drawn) == []
    for node in drawn.nodes:
        edited = [duplicate(drawn, [node.id]), twin(drawn, [node.id])]
        edited.append(add_entry(drawn, entries["Dense"], sources=[node.id]))
        for at, source in enumerate(node.inputs):
            block = add_entry(drawn, entries["Residual block"], "", [source], [(node.id, at)])
            edited += [block, fold(arranged(block), ["residual_add"], folded=False)]
        assert [overlaps(arranged(one)) for one in edited] == [[]] * len(edited), node.id


def test_a_long_chain_goes_on_in_columns_and_a_first_input_lies_left():
    whole = Box.around(Cards(tidied(chain(40))).boxes.values())
    assert 0.7 < whole.width / whole.height < 2
    boxes = Cards(
        tidied(project(shaped("a", 1), shaped("b", 1), layer("Add", "s", "b", "a")))
    ).boxes
    assert boxes["b"].x < boxes["a"].x


def test_folding_closes_the_gap_and_unfolding_restores_the_drawing():
    drawn = tidied(group(chain(6), ["n1", "n2", "n3"]))
    folded = fold(drawn, ["n2"], folded=True)
    assert list(Cards(folded).by_id) == ["n0", "block:block", "n4", "n5"]
    assert folded.node("n4").position.y < drawn.node("n4").position.y - 200
    assert fold(folded, ["n1"], folded=False) == drawn
    assert unplaced(ungroup(folded, ["n1", "n2", "n3"])) == chain(6)


def test_a_block_cannot_take_anothers_name():
    drawn = group(group(tidied(chain(5)), ["n1", "n2"]), ["n3", "n4"])
    with pytest.raises(GraphbuilderError, match="already a block called `block`"):
        rename_block(drawn, "block_2", "block")


def test_arrow_keys_follow_wires_and_then_go_sideways():
    cards = Cards(PRESETS["league"])
    assert neighbour(cards, None, "down") == "home"
    assert neighbour(cards, "away", "down") == "away_strength"
    assert neighbour(cards, "away_strength", "left") == "strength"
    assert neighbour(cards, "home", "up") == "home"


def test_a_large_model_with_keras_names_folds_where_it_branches_and_joins():
    parts = shaped("x", 4), dense("dense", "x", 4), dense("dense_1", "dense", 4)
    small = project(*parts, layer("Add", "add", "x", "dense_1"))
    assert outlined(small) == small
    blocks = Cards(outlined(repeat(small, ["dense", "dense_1", "add"], 20))).blocks
    assert [[node.type for node in nodes] for nodes in blocks.values()] == [
        ["Dense", "Dense", "Add"]
    ] * 20


def test_a_block_takes_in_the_nodes_between_those_that_were_chosen():
    [nodes] = Cards(group(tidied(chain(6)), ["n1", "n3"])).blocks.values()
    assert [node.id for node in nodes] == ["n1", "n2", "n3"]
