"""Adding a layer or a block in one line, such as `dense 64 tanh x3`."""

import ast
import re
from collections.abc import Sequence

from graphbuilder.data.spoilers import spoilers
from graphbuilder.data.table import Table
from graphbuilder.editing.copies import repeat
from graphbuilder.editing.palette import Entry
from graphbuilder.errors import GraphbuilderError, suggestion
from graphbuilder.network.drawing import Place, choose_columns
from graphbuilder.network.encoding_names import ENCODING_SUMMARIES
from graphbuilder.network.flow import layer_type
from graphbuilder.network.layer_type import LayerType
from graphbuilder.network.layers import EMBEDDING, INPUT
from graphbuilder.network.setting import Setting
from graphbuilder.network.splicing import splice
from graphbuilder.project import edits
from graphbuilder.project.graph import Graph
from graphbuilder.project.schema import Project

TIMES = r"(?:^|\s)[x×](\d{1,6})(?=\s|$)"
NAME = r"(?:^|\s)name=([^\s\"']*)(?=\s|$)"
REST = "*"


def add_entry(
    project: Project,
    entry: Entry,
    words: str = "",
    sources: Sequence[str] = (),
    places: Sequence[Place] = (),
    table: Table | None = None,
) -> Project:
    """Add an entry between `sources` and `places`. `words` set up its first node."""
    known, before = len(project.nodes), project
    project = entry.add(project)
    first, layer = project.nodes[known].id, layer_type(Graph(project), project.nodes[known].id)
    joins = len(project.nodes) == known + 1 and layer and (layer.many or layer.ports[1:])
    if sources[1:] and not joins and not entry.starts:
        # What takes one input is added after each source.
        for source in sources:
            fed = [(name, at) for name, at in places if before.node(name).inputs[at] == source]
            before = add_entry(before, entry, words, [source], fed, table)
        return before
    name, words = _taken(NAME, words)
    times, words = (None, words) if entry.starts else _taken(TIMES, words)
    if layer and words.startswith("("):
        project = _as_in_keras(project, first, layer, words)
    elif layer is INPUT and table and words:
        project = _with_columns(project, first, words, table)
    elif layer:
        project = _with_settings(project, first, layer, words)
    if name is not None:
        project = edits.rename_node(project, first, name)
    names = [node.id for node in project.nodes[known:]]
    project = splice(project, names, sources, () if entry.starts and sources else places)
    return repeat(project, names, int(times)) if times else project


def _taken(pattern: str, words: str) -> tuple[str | None, str]:
    found = re.search(pattern, words)
    return found[1] if found else None, re.sub(pattern, "", words, count=1).strip()


def _with_settings(project: Project, name: str, layer: LayerType, text: str) -> Project:
    """Numbers fill the common arguments in Keras's order, and a word finds its own."""
    words = re.sub(r"\s*([,=])\s*", r"\1", text).split()
    numbers = [word for word in words if re.match(r"(?i)[-.\d(\[]|none\b", word)]
    slots = [s for s in layer.settings if not s.advanced and s.form not in ("flag", "choice")]
    # The data sizes an Embedding's table, so a lone number is its width.
    slots = slots[1:] if layer is EMBEDDING and len(numbers) == 1 else slots
    if len(numbers) > len(slots):
        raise GraphbuilderError(f"{layer.name} has no use for `{numbers[len(slots)]}`.")
    given = list(zip(slots, numbers, strict=False))
    given += [_named(layer, word) for word in words if word not in numbers]
    for setting, typed in given:
        is_flag = setting.form == "flag"
        value = setting.read(typed.capitalize() if is_flag else typed)
        project = edits.set_param(project, name, setting.name, value)
    return project


def _as_in_keras(project: Project, name: str, layer: LayerType, call: str) -> Project:
    """The arguments of a call, such as `(64, activation="relu")`, on Keras's own defaults."""
    try:
        parsed = ast.parse(f"layer{call if call.endswith(')') else f'{call})'}", mode="eval").body
    except SyntaxError, ValueError:
        parsed = None
    common = [setting.name for setting in layer.settings if not setting.advanced]
    if not isinstance(parsed, ast.Call) or len(parsed.args) > len(common):
        raise GraphbuilderError(f"`{call}` cannot be read as the arguments of {layer.name}.")
    given = dict(zip(common, parsed.args, strict=False)) | {
        str(k.arg): k.value for k in parsed.keywords
    }
    typed = {key: ast.unparse(value).strip("'") for key, value in given.items()}
    if (activation := layer.setting("activation")) and not activation.required:
        project = edits.set_param(project, name, "activation", None)
    for key, text in typed.items():
        if key != "name":
            setting = layer.setting(key) or _named(layer, f"{key}={text}")[0]
            project = edits.set_param(
                project, name, key, None if text == "None" else setting.read(text)
            )
    return edits.rename_node(project, name, typed["name"]) if "name" in typed else project


def _named(layer: LayerType, word: str) -> tuple[Setting, str]:
    key, equals, value = word.lower().partition("=")
    if (setting := layer.setting(key)) and (equals or setting.form == "flag"):
        return setting, value or "True"
    common = [setting for setting in layer.settings if not setting.advanced]
    for setting in common:
        if key in setting.choices and not equals:
            return setting, key
    choices = [choice for setting in common for choice in setting.choices]
    advice = suggestion(key, [*choices, *(setting.name for setting in layer.settings)])
    raise GraphbuilderError(f"{layer.name} has no use for `{word}`. {advice}")


def _with_columns(project: Project, name: str, text: str, table: Table) -> Project:
    """Columns, separated by commas if their names have spaces, and perhaps an encoding last."""
    spelt = {column.lower(): column for column in table.columns} | {c: c for c in table.columns}
    rest, _, last = text.rpartition(" ")
    encoding = last if last in ENCODING_SUMMARIES and last not in spelt else None
    text = rest if encoding else text
    words = [text] if text.lower() in spelt else text.split("," if "," in text else None)
    used = {c for node in project.nodes for c in node.columns}
    used |= {c for head in project.heads for c in head.target}
    used |= (
        {c for c, spoiler in spoilers(table).items() if spoiler.is_certain}
        if REST in words
        else set()
    )
    columns: list[str] = []
    for word in filter(None, map(str.strip, words)):
        if word == REST:
            fit = (c for c, column in table.columns.items() if column.kind not in ("text", "array"))
            columns += [column for column in fit if column not in used]
        else:
            columns.append(table[spelt.get(word) or spelt.get(word.lower(), word)].name)
    project = choose_columns(project, name, list(dict.fromkeys(columns)), table)
    return edits.change_node(project, name, encoding=encoding) if encoding else project
