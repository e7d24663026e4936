"""What the catalogue knows about one kind of layer."""

import json
import re
from dataclasses import dataclass, field
from typing import Literal

from pydantic import JsonValue

from graphbuilder.errors import suggestion
from graphbuilder.network.setting import Setting


@dataclass(frozen=True)
class LayerType:
    name: str
    """The Keras class."""
    family: str
    summary: str
    does: Literal["supplies", "learns", "moves", "blends", "sums", "activates", "computes"]
    """What becomes of values. "moves" rearranges them unchanged, "blends" picks or averages them
    and so keeps their range, and "sums" adds or subtracts them."""
    settings: tuple[Setting, ...] = ()
    start: dict[str, JsonValue] = field(default_factory=dict)
    """The arguments of a node fresh from the palette."""
    start_without_data: dict[str, JsonValue] = field(default_factory=dict)
    """More of them, for the blanks that data would fill."""
    caption: tuple[str, ...] = ()
    """What a node shows of its arguments. A part is left out unless its argument is set."""
    ports: tuple[str, ...] = ("",)
    """A label for each wire that it takes."""
    optional_ports: int = 0
    many: bool = False
    """Whether its one port takes two wires or more."""
    spreads: bool = False
    """Whether Keras takes its inputs as separate arguments, and not as one list."""
    masks: tuple[str, ...] = ()
    """The arguments by which it is told of padding: one for each port, or one list for all."""
    axes: int | None = None
    """How many axes a row must have: 2 for a sequence, 3 for an image."""
    ending: str | None = None
    """The activation that it amounts to, while none of its arguments is set."""
    xla: Literal["suits", "compiles slowly", "convolves", "harms"] = "suits"
    """On the CPU."""
    mismatch: str = ""
    """What to say when Keras refuses the shapes: {0}, {1} or {all} stand for the inputs."""

    @property
    def has_weights(self) -> bool:
        return self.setting("trainable") is not None

    @property
    def keeps_shape(self) -> bool:
        return self.family in ("Activation", "Regularize", "Normalize")

    @property
    def stem(self) -> str:
        """A new node's name, as Keras would choose it: `max_pooling2d`."""
        return re.sub(r"(?<=[a-z])(?=[A-Z])(?!LU)|(?<=\dD)(?=T)", "_", self.name).lower()

    @property
    def width(self) -> str | None:
        """The argument that sets the size of its last axis."""
        return next((n for n in ("units", "filters", "output_dim") if self.setting(n)), None)

    def setting(self, name: str) -> Setting | None:
        return next((setting for setting in self.settings if setting.name == name), None)

    def faults(self, node: str, params: dict[str, JsonValue]) -> list[str]:
        faults = []
        for name, value in params.items():
            if (setting := self.setting(name)) is None:
                known = [setting.name for setting in self.settings]
                advice = suggestion(name, known) if known else "Remove it."
                faults.append(f"`{node}` sets `{name}`, which {self.name} does not take. {advice}")
            elif value is not None and (refusal := setting.refusal(value)):
                shown = json.dumps(value, ensure_ascii=False)[:40]
                faults.append(f"`{node}` has {shown} as its `{name}`. {refusal}")
        return faults

    def described(self, params: dict[str, JsonValue]) -> str:
        values = {
            name: setting.written(value)
            for name, value in params.items()
            if (setting := self.setting(name)) and value is not None and value is not False
        }
        parts = []
        for part in self.caption:
            try:
                parts.append(part.format_map(values))
            except KeyError:
                continue
        return " · ".join(parts)
