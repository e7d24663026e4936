"""What each of the canvas's gestures does at a desk."""

from collections.abc import Callable, Collection
from functools import partial

from components import canvas_format as wire
from components import services
from components.desk import Desk
from components.fields import whole_number
from graphbuilder.editing import arranging, blocks, copies, wires
from graphbuilder.editing.cards import Cards, spot
from graphbuilder.editing.layout import tidied
from graphbuilder.editing.palette import palette
from graphbuilder.editing.shorthand import add_entry
from graphbuilder.editing.stepping import neighbour
from graphbuilder.editing.wires import Port
from graphbuilder.errors import GraphbuilderError
from graphbuilder.network.aiming import aim_at
from graphbuilder.network.splicing import outlets, places_fed
from graphbuilder.project import edits
from graphbuilder.project.graph import Graph
from graphbuilder.project.schema import Project

ON_SELECTION: dict[str, Callable[[Project, Collection[str]], Project]] = {
    "duplicate": copies.duplicate,
    "twin": copies.twin,
    "unshare": lambda project, names: edits.unshare(project, *names),
    "group": blocks.group,
    "ungroup": blocks.ungroup,
    "fold": blocks.toggle_fold,
    "cut": wires.remove,
}


def act(desk: Desk, gesture: wire.Gesture, selection: list[str]) -> list[str]:
    desk.look()
    cards = Cards(desk.project)
    desk.selection = cards.names(selection)
    desk.attempt(partial(_act, desk, cards, gesture))
    return desk.selection


def _act(desk: Desk, cards: Cards, gesture: wire.Gesture) -> None:
    def names(ids: list[str] | None) -> list[str]:
        return desk.selection if ids is None else cards.names(ids)

    if gesture["kind"] == "add":
        _add(desk, cards, gesture, names(gesture["sources"]))
    elif gesture["kind"] == "connect":
        sources = names(None if gesture["source"] is None else [gesture["source"]])
        desk.apply(partial(wires.connect, names=sources, port=Port(**gesture["port"])))
    elif gesture["kind"] == "moveEnd":
        desk.apply(
            partial(wires.move_end, wire=Port(**gesture["wire"]), to=Port(**gesture["port"]))
        )
    elif gesture["kind"] == "moveStart":
        desk.apply(partial(wires.move_start, wire=Port(**gesture["wire"]), card=gesture["source"]))
    elif gesture["kind"] == "insert":
        into, at = Port(**gesture["wire"]), spot(**gesture["position"])
        desk.apply(partial(wires.insert, card=gesture["card"], wire=into, at=at))
    elif gesture["kind"] == "remove":
        cut = [Port(**port) for port in gesture["wires"]]
        desk.apply(partial(wires.remove, names=names(gesture["cards"]), wires=cut))
    elif gesture["kind"] == "move":
        desk.apply(partial(arranging.shift, names=set(names(gesture["cards"])), **gesture["by"]))
    elif gesture["kind"] == "select":
        desk.selection = cards.names(gesture["cards"])
    elif gesture["kind"] == "step":
        _step(desk, cards, gesture)
    elif gesture["kind"] == "paste":
        if (clipped := services.clipboard().held) is None:
            raise GraphbuilderError(
                "Nothing has been copied yet. Select some nodes, and copy them."
            )
        desk.apply(partial(copies.paste, clipped=clipped, at=spot(**gesture["position"])))
    elif gesture["kind"] == "visit" or gesture["kind"] == "mend":
        _on_problem(desk, gesture)
    elif gesture["kind"] == "rename" or gesture["kind"] == "head" or gesture["kind"] == "repeat":
        _on_typed(desk, gesture)
    else:
        _command(desk, gesture["kind"])


def _command(desk: Desk, kind: str) -> None:
    if kind in ("copy", "cut") and desk.selection:
        services.clipboard().held = copies.clip(desk.project, desk.selection)
        if copies.parted(desk.project, desk.selection):
            desk.news = "Once pasted, it will have weights of its own, and no longer share them."
    if kind in ON_SELECTION and desk.selection:
        desk.apply(lambda project: ON_SELECTION[kind](project, desk.selection))
    elif kind == "tidy":
        desk.apply(tidied)
    elif kind == "undo":
        desk.undo()
    elif kind == "redo":
        desk.redo()
    elif kind == "train":
        desk.wants_training = True
    elif kind == "dismiss":
        desk.refusal, desk.selection = None, []


def _add(desk: Desk, cards: Cards, gesture: wire.Add, after: list[str]) -> None:
    if (entry := palette(services.workspace().blocks()).get(gesture["entry"])) is None:
        raise GraphbuilderError("That block has been deleted from the palette.")
    sources = outlets(cards.graph, after)
    places = places_fed(cards.graph, sources) if gesture["between"] else []
    if port := gesture["port"]:
        source, places = wires.resolved(cards, Port(**port))
        sources = [source] if port["source"] else []
    words, at = gesture["words"], gesture["position"]
    edit = partial(add_entry, entry=entry, words=words, sources=sources, places=places)
    desk.apply(partial(edit, table=desk.table()), at=spot(**at) if at else None)


def _step(desk: Desk, cards: Cards, gesture: wire.Step) -> None:
    shown = cards.showing(desk.selection)
    card = neighbour(cards, shown[-1] if shown else None, gesture["direction"])
    kept = [other for other in shown if other != card and gesture["extend"]]
    desk.selection = cards.names([*kept, card] if card else [])


def _on_typed(desk: Desk, gesture: wire.Typed) -> None:
    names, text = desk.selection, gesture["text"]
    if not names:
        return
    if gesture["kind"] == "repeat":
        times = whole_number(text)
        desk.apply(partial(copies.repeat, names=names, times=1 if times is None else times))
    elif gesture["kind"] == "head":
        end, table = (outlets(Graph(desk.project), names) or names)[-1], desk.table()
        desk.apply(partial(aim_at, name=end, target=(text,) if table else (), table=table))
    elif len(names) > 1 and (block := blocks.whole_block(desk.project, names)):
        desk.apply(partial(blocks.rename_block, old=block, new=text.strip()))
    else:
        desk.apply(partial(edits.rename_node, old=names[-1], new=text.strip()))


def _on_problem(desk: Desk, gesture: wire.OnProblem) -> None:
    # A remedy fits only the project that was checked, and a second click must not apply it again.
    if (verdict := desk.verdict.wait_for(desk.project)) is None:
        raise GraphbuilderError("Keras has not checked this drawing yet. Try again in a moment.")
    problems = [problem for facts in verdict.nodes.values() for problem in facts.problems]
    if meant := gesture["problem"]:
        problems = [p for p in problems if (p.node, p.message) == (meant["node"], meant["message"])]
    elif gesture["kind"] == "mend":
        problems = [p for p in problems if p.node in desk.selection] + verdict.problems
    else:
        problems = [problem for problem in verdict.problems if problem.node]
        seen = [at for at, problem in enumerate(problems) if problem.node in desk.selection]
        problems = problems[seen[-1] + 1 :] + problems if seen else problems
    if gesture["kind"] == "mend":
        if remedy := next((problem.remedy for problem in problems if problem.remedy), None):
            desk.apply(remedy.apply)
    elif problems and (node := problems[0].node):
        desk.apply(partial(arranging.fold, names=[node], folded=False))
        desk.selection = [node]
