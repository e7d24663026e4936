"""One line on how the project stands: its size, or what is in the way of training."""

import streamlit as st

from components.desk import Desk
from components.text import heading
from graphbuilder.errors import counted


def standing(desk: Desk) -> None:
    with st.container(key="standing"):
        heading(desk.project.name, _state(desk))


def _state(desk: Desk) -> str:
    verdict = desk.verdict.answer
    if failure := desk.verdict.failure:
        return f"The drawing is saved, but it cannot be checked. {failure}"
    if verdict is None:
        return "Loading Keras…"
    facts = [counted(verdict.parameters, "parameter")] if verdict.parameters else []
    if len(verdict.problems) == 1 and verdict.problems[0].node is None:
        facts.append(verdict.problems[0].message)
    else:
        count = len(verdict.problems)
        facts.append(counted(count, "problem") if count else "ready to train")
    return " · ".join(facts)
