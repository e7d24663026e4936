"""One argument of a Keras layer: which values it takes, and how a person writes them."""

import ast
import re
from dataclasses import dataclass, replace
from math import inf, isfinite
from typing import Any, Literal

from pydantic import JsonValue

from graphbuilder.errors import GraphbuilderError, suggestion

LARGEST = 2**31 - 1
PENALTIES = ("l1", "l2")
LISTS = ("shape", "target_shape", "dims", "noise_shape")
"""The arguments for which Keras wants a list, even of one."""
Form = (
    Literal["flag", "choice", "count", "integer", "number"]
    | Literal["window", "integers", "numbers", "shape", "penalty"]
)


@dataclass(frozen=True)
class Setting:
    name: str
    form: Form
    help: str
    default: JsonValue = None
    choices: tuple[str, ...] = ()
    required: bool = False
    advanced: bool = False
    below: float = inf
    """For a number: it must be at least 0, and less than this."""
    goes_to: Literal["layer", "call", "wrapper", "wiring"] = "layer"

    def but(self, **changes: Any) -> Setting:
        return replace(self, **changes)

    def refusal(self, value: JsonValue) -> str | None:
        """What the value should have been, if it will not do."""
        match self.form:
            case "flag" if type(value) is not bool:
                return "It must be true or false."
            case "choice" if value not in self.choices:
                return suggestion(str(value), self.choices)
            case "count" if not _is_count(value):
                return f"It must be a whole number from 1 to {LARGEST:,}."
            case "integer" if type(value) is not int:
                return "It must be a whole number."
            case "number" if not _is_amount(value, self.below):
                limit = f", and below {self.below:g}" if self.below < inf else ""
                return f"It must be a number from 0 up{limit}."
            case "window" if not all(map(_is_count, _leaves(value) or [0])):
                return "It must be a whole number from 1 up, or one for each axis."
            case "integers" if not all(type(n) is int for n in _leaves(value)):
                return "It must be a whole number, or a list of them."
            case "numbers" if not all(map(_is_number, _leaves(value) or [None])):
                return "It must be a number, or a list of them."
            case "shape" if not _is_shape(value):
                return "It must list one row's sizes, such as [4] or [28, 28]."
            case "penalty" if not _is_penalty(value):
                return 'It must be "l1" or "l2", or give strengths, such as {"l2": 0.001}.'
        return None

    def written(self, value: JsonValue) -> str:
        """The value as one would type it."""
        if isinstance(value, dict):
            return ", ".join(f"{name}={strength}" for name, strength in value.items())
        if isinstance(value, list):
            lone = len(value) < 2 and self.form != "shape"
            return str(value) if lone else ", ".join(map(str, value))
        return "" if value is None else str(value)

    def read(self, text: str) -> JsonValue:
        """What was typed, as a value. Nothing typed is None."""
        if not (text := text.strip()):
            return None
        try:
            value = _penalty(text) if self.form == "penalty" else _literal(text)
        except ValueError, SyntaxError, TypeError:
            value = text
        if self.name in LISTS and not isinstance(value, list):
            value = [value]
        if refusal := self.refusal(value):
            hint = "Type l2, or l2=0.001." if self.form == "penalty" else refusal
            raise GraphbuilderError(f"`{self.name}` cannot be `{text}`. {hint}")
        return value


def _literal(text: str) -> JsonValue:
    def listed(value: Any) -> JsonValue:
        return [listed(part) for part in value] if isinstance(value, list | tuple) else value

    commas = re.sub(r"(?<=\d)(\s*[x×]\s*|\s+)(?=\d)", ",", text)
    return listed(ast.literal_eval(re.sub(r"(?i)none|null|any", "None", commas)))


def _penalty(text: str) -> JsonValue:
    if "=" not in text:
        return text.lower()
    pairs = (pair.lower().split("=") for pair in text.split(","))
    return {name.strip(): float(strength) for name, strength in pairs}


def _leaves(value: JsonValue) -> list[JsonValue]:
    return (
        [leaf for part in value for leaf in _leaves(part)] if isinstance(value, list) else [value]
    )


def _is_count(value: JsonValue) -> bool:
    return type(value) is int and 1 <= value <= LARGEST


def _is_number(value: JsonValue) -> bool:
    return type(value) is int or (type(value) is float and isfinite(value))


def _is_amount(value: JsonValue, below: float = inf) -> bool:
    return isinstance(value, int | float) and _is_number(value) and 0 <= value < below


def _is_shape(value: JsonValue) -> bool:
    return isinstance(value, list) and bool(value) and all(n is None or _is_count(n) for n in value)


def _is_penalty(value: JsonValue) -> bool:
    if isinstance(value, dict):
        return bool(value) and all(n in PENALTIES and _is_amount(v) for n, v in value.items())
    return value in PENALTIES
