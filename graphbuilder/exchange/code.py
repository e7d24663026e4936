"""A project as the Keras script that a teacher would write. It never imports graphbuilder."""

import builtins
import keyword
from collections.abc import Iterator
from dataclasses import dataclass

import black

from graphbuilder.network.calls import Call, arguments_for, construction, written
from graphbuilder.network.compiling import loss_call, metric_calls, optimizer_call, plateau_call
from graphbuilder.network.heads import Classes, Numbers
from graphbuilder.network.layers import INPUT, LAYERS, NORMALIZATION
from graphbuilder.network.masks import mask_arguments, mask_call
from graphbuilder.network.survey import Survey
from graphbuilder.project.graph import Graph

RESERVED = ("keras", "layers", *dir(builtins))


@dataclass(frozen=True)
class _Code:
    """Stands for itself where a value is written."""

    text: str

    def __repr__(self) -> str:
        return self.text


def script(survey: Survey, data_file: str) -> str | None:
    """While the project has problems, only `build_model`. None if Keras can build nothing of it."""
    if not (outputs := survey.outputs()):
        return None
    builder = list(_builder(survey, outputs))
    if survey.problems():
        lines = ["import keras", "from keras import layers", *builder]
    else:
        lines = [*_preamble(survey, data_file), *builder, *_loader(survey), *_main(survey)]
    return black.format_str("\n".join(lines), mode=black.Mode(line_length=96))


def _preamble(survey: Survey, data_file: str) -> Iterator[str]:
    rows = "cleaned and encoded" if survey.project.data else "synthetic"
    yield f'"""Builds a Keras model, trains it on the {rows} rows beside it, and saves it."""'
    yield "\nfrom pathlib import Path\n"
    yield "import keras\nimport numpy as np\nfrom keras import layers\n"
    yield f"DATA = Path(__file__).with_name({written(data_file)})"


def _builder(survey: Survey, outputs: list[str]) -> Iterator[str]:
    graph = survey.graph
    used = graph.upstream(outputs)
    names = _variables(graph)
    made: set[str] = set()
    pending: list[str] = []

    def mask(maker: str) -> _Code:
        variable, source = names[f"{maker} mask"], _Code(names[graph.sources[maker][0]])
        if variable not in made:
            made.add(variable)
            pending.append(
                "    # Keras would lose track of the padding on the way, so it is passed."
            )
            pending.append(f"    {variable} = {written(mask_call(graph, maker, source))}")
        return _Code(variable)

    yield "def build_model():"
    order = _reading_order(graph, outputs)
    inputs = [name for name in order if graph.nodes[name].type == INPUT.name]
    for name in inputs:
        yield f"    {names[name]} = {written(construction(INPUT, name, survey.arguments[name]))}"
    yield ""
    for name in (name for name in order if name not in inputs):
        owner, arguments = graph.owner(name), survey.arguments[name]
        kind = LAYERS[str(owner.type)]
        layer = written(construction(kind, owner.id, arguments))
        if len(used.intersection(graph.calls(name))) > 1:
            if (variable := names[f"{owner.id} layer"]) not in made:
                made.add(variable)
                yield "    # Made once and called more than once, so the calls share their weights."
                yield f"    {variable} = {layer}"
            layer = variable
        sources = ", ".join(names[source] for source in graph.sources[name])
        given = [sources if kind.spreads or len(graph.sources[name]) == 1 else f"[{sources}]"]
        masks = mask_arguments(graph, name, mask)
        yield from pending
        pending.clear()
        options = arguments_for("call", kind, arguments) | masks
        given += [f"{option}={written(value)}" for option, value in options.items()]
        yield f"    {names[name]} = {layer}({', '.join(given)})"
    ends = [{name: _Code(names[name]) for name in part} for part in (inputs, outputs)]
    yield f"\n    return keras.Model(inputs={ends[0]}, outputs={ends[1]})"


def _reading_order(graph: Graph, outputs: list[str]) -> list[str]:
    """Each branch in one piece, first inputs first."""
    order: dict[str, None] = {}
    pending = outputs[::-1]
    while pending:
        if unmet := [source for source in graph.sources[pending[-1]] if source not in order]:
            pending.append(unmet[0])
        else:
            order[pending.pop()] = None
    return list(order)


def _variables(graph: Graph) -> dict[str, str]:
    """A Python name for each node, and under `<id> layer` and `<id> mask` for those."""

    def will_do(name: str) -> bool:
        return name.isidentifier() and not keyword.iskeyword(name) and name not in RESERVED

    names = {name: name for name in graph.nodes if will_do(name)}
    parts = [f"{name} {part}" for name in graph.nodes for part in ("layer", "mask")]
    for key in [*sorted(graph.nodes.keys() - names), *parts]:
        name = key.replace(" ", "_")
        name = f"node_{name}" if name[0].isdigit() else name
        while not will_do(name) or name in names.values():
            name += "_"
        names[key] = name
    return names


def _loader(survey: Survey) -> Iterator[str]:
    yield "def load(model, part):"
    if _is_weighted(survey):
        yield '    """Inputs, targets and row weights. A row with no target has the weight 0."""'
    else:
        yield '    """The inputs and targets of "train", "validation" or "test"."""'
    yield "    with np.load(DATA) as arrays:"
    yield '        x = {name: arrays[f"{part}/x/{name}"] for name in model.input}'
    yield '        y = {name: arrays[f"{part}/y/{name}"] for name in model.output}'
    if _is_weighted(survey):
        yield '        weights = {name: arrays[f"{part}/weights/{name}"] for name in model.output}'
    yield f"    return {_data_names(survey)}"
    if survey.project.weights or _measures(survey):
        yield "def load_weights(model):"
        yield '    """Weights from earlier training, and what each Normalization has measured."""'
        yield "    with np.load(DATA) as arrays:"
        yield "        for layer in model.layers:"
        yield '            keys = [f"start/{layer.name}/{n}" for n in range(len(layer.weights))]'
        yield "            if keys and keys[0] in arrays:"
        yield "                layer.set_weights([arrays[key] for key in keys])"
        if _measures(survey):
            yield "            if isinstance(layer, layers.Normalization):"
            yield "                layer.finalize_state()"


def _main(survey: Survey) -> Iterator[str]:
    training, heads, targets = survey.project.training, survey.heads, survey.scaled_targets()
    yield "def main():"
    yield f"    keras.utils.set_random_seed({training.seed})"
    yield "    model = build_model()"
    if survey.project.weights or _measures(survey):
        yield "    load_weights(model)"
    yield f'    {_data_names(survey)} = load(model, "train")\n'
    for name, target in targets.items():
        if target.towers:
            yield f"    # Each tower of {name} learns the target. Predict by their mean."
        if isinstance(target, Numbers) and (target.shift, target.scale) != ((0,), (1,)):
            scale, shift = (_rounded(part) for part in (target.scale, target.shift))
            yield f"    # In its own units, {name} is the output * {scale} + {shift}."
        elif isinstance(target, Classes) and target.columns:
            yield f"    # {name} gives {_classes_told(target)}."
    if training.schedule == "cosine":
        rows = f"len(y[{written(min(heads))}])"
        yield f"    steps = {training.epochs} * int(np.ceil({rows} / {training.batch_size}))"
    losses = {name: _code(loss_call(heads[name], t)) for name, t in targets.items()}
    metrics = {name: list(map(_code, metric_calls(heads[name], t))) for name, t in targets.items()}
    yield f"    model.compile(optimizer={written(optimizer_call(training, _Code('steps')))},"
    yield f"        loss={losses},"
    if len(heads) > 1 or heads[min(heads)].weight != 1:
        yield f"        loss_weights={ {name: heads[name].weight for name in targets} },"
    if scored := {name: calls for name, calls in metrics.items() if calls}:
        yield f"        {'weighted_metrics' if _is_weighted(survey) else 'metrics'}={scored},"
    yield "    )"
    yield f"    model.fit(x, y, {'sample_weight=weights,' if _is_weighted(survey) else ''}"
    yield '        validation_data=load(model, "validation"),'
    yield f"        epochs={training.epochs}, batch_size={training.batch_size},"
    averaging = Call("callbacks.SwapEMAWeights", (), {"swap_on_epoch": True})
    callbacks = [averaging if training.ema_momentum else None, plateau_call(training)]
    if training.patience is not None:
        options = {"patience": training.patience, "restore_best_weights": True}
        callbacks.append(Call("callbacks.EarlyStopping", (), options))
    if any(callbacks):
        yield f"        callbacks={[_code(call) for call in callbacks if call]},"
    yield "        verbose=2,\n    )\n"
    yield f'    {_data_names(survey)} = load(model, "test")'
    weights = "sample_weight=weights, " if _is_weighted(survey) else ""
    yield f'    print("Test:", model.evaluate(x, y, {weights}return_dict=True, verbose=0))'
    yield '    model.save(Path(__file__).with_name(f"{Path(__file__).stem}_trained.keras"))'
    yield 'if __name__ == "__main__":\n    main()'


def _code(call: Call) -> _Code:
    return _Code(written(call))


def _classes_told(target: Classes) -> str:
    if target.form == "binary":
        return f"a score for the class {target.classes[target.positive or 0]!r}"
    return f"a score for each class, in this order: {list(target.classes)!r}"


def _rounded(values: tuple[float, ...]) -> str:
    text = ", ".join(f"{value:.6g}" for value in values[:8]) + (", ..." if values[8:] else "")
    return text if len(values) == 1 else f"[{text}]"


def _is_weighted(survey: Survey) -> bool:
    table = survey.dataset and survey.dataset.table
    has_gaps = table and not all(t.labelled(table).all() for t in survey.targets.values())
    return bool(has_gaps or any(head.class_weight for head in survey.heads.values()))


def _data_names(survey: Survey) -> str:
    return "x, y, weights" if _is_weighted(survey) else "x, y"


def _measures(survey: Survey) -> bool:
    return any(survey.graph.owner(name).type == NORMALIZATION.name for name in survey.graph.live)
