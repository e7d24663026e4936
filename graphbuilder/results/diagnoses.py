"""Why a run did as it did, in plain words, with the edit that would help.

They go by the training and validation rows alone, so that acting on one leaves the test fair.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from graphbuilder.data.derived import lineage
from graphbuilder.errors import counted, listed, rounded
from graphbuilder.judging.evaluation import Evaluation, Findings
from graphbuilder.network.verdict import Remedy
from graphbuilder.project.edits import change_head
from graphbuilder.project.schema import Head, Project
from graphbuilder.results import cures
from graphbuilder.results.shares import loss_shares
from graphbuilder.training.run import Run

BLOWN_UP = 3
"""A training loss that ends so many times its least, and above its first, has diverged."""
RISEN, RISEN_OF_FIRST, GAP_OF_FIRST = 0.1, 0.05, 0.35
FALLING, FALLING_OF_FIRST = 0.05, 0.02
STEADY, BARELY = 0.5, 0.005
"""A slow fall counts if it has kept this share of its mean pace, and is more than barely one."""
DROWNED_SHARE, DROWNED_SKILL = 0.04, 0.8
FEWEST_OF_A_CLASS, FEWEST_ROWS = 4, 30
DEAD_SHARE, EVEN = 0.6, 0.5
ALIKE, PERFECT_SKILL = 0.97, 0.985


@dataclass(frozen=True)
class Diagnosis:
    kind: str
    title: str
    evidence: str
    remedy: Remedy | None = None
    epochs: int | None = None
    """Where the remedy is to go on: how many to train in all."""


def diagnose(run: Run) -> list[Diagnosis]:
    project, history, status = run.project, run.history, run.status
    if diverged := _diverged(project, history, status.ending == "diverged"):
        return [diverged]
    if status.state != "finished":
        return []
    findings, kept = run.findings, run.report["best_epoch"]
    found = [*_dead(project, findings), *_drowned(project, history, findings)]
    improving = [] if status.ending == "patience" else list(_still_improving(project, history))
    found += improving
    is_explained = bool(found)
    for head in project.heads:
        if head.weight:
            evaluation = findings.validation[head.node]
            found += _leak(project, head, evaluation, findings)
            found += _overfitting(project, head, history, kept, bool(improving))
            found += _no_better(project, head, evaluation, is_explained)
            found += _never_predicted(head, evaluation)
    labels = [one.remedy and one.remedy.label for one in found]
    return [
        replace(one, remedy=None) if labels[place] in labels[:place] else one
        for place, one in enumerate(found)
    ]


def _diverged(project: Project, history: pd.DataFrame, is_nan: bool) -> Diagnosis | None:
    losses = history["loss"].to_numpy() if len(history) else np.zeros(1)
    if is_nan:
        evidence = "Its steps grew until they overflowed."
    elif losses[-1] > max(losses[0], BLOWN_UP * losses.min()) and losses.min() > 0:
        evidence = (
            f"The training loss rose from {rounded(losses.min())} to {rounded(losses[-1])}. "
            "A high learning rate or unscaled inputs do that."
        )
    else:
        return None
    return Diagnosis("diverged", "Training diverged", evidence, cures.calmer(project))


def _still_improving(project: Project, history: pd.DataFrame) -> Iterator[Diagnosis]:
    losses, span = history["val_loss"].to_numpy(), max(len(history) // 5, 1)
    if len(losses) < 2:
        evidence = "One epoch is seldom enough, and shows nothing of where the loss is heading."
    else:
        before, now = losses[:-span].min(), losses[-span:].min()
        is_falling = before - now > max(FALLING * abs(now), FALLING_OF_FIRST * abs(losses[0]))
        pace = (losses[0] - now) / (len(losses) - 1)
        is_steady = before - now > max(STEADY * pace * span, BARELY * abs(now))
        if not (is_falling or is_steady) or losses[-1] > before:
            return
        evidence = (
            f"After epoch {len(losses) - span:,}, the validation loss still fell from "
            f"{rounded(before)} to {rounded(now)}."
        )
    epochs = max(2 * len(losses), project.training.epochs, len(losses) + 10)
    yield Diagnosis("improving", "It was still improving when it stopped", evidence, epochs=epochs)


def _overfitting(
    project: Project, head: Head, history: pd.DataFrame, kept: int, is_improving: bool
) -> Iterator[Diagnosis]:
    train, val = (history[f"{part}{head.node}_loss"].to_numpy() for part in ("", "val_"))
    best, scale = int(val.argmin()), max(abs(val[0]), abs(train[0]))
    end = float(np.median(val[-3:]))
    has_risen = end - val[best] > max(RISEN * abs(val[best]), RISEN_OF_FIRST * scale)
    has_gap = val[kept - 1] - train[kept - 1] > GAP_OF_FIRST * scale
    if has_risen and train[-1] < min(train[best] - RISEN * abs(train[best]), end):
        evidence = (
            f"After epoch {best + 1:,} its validation loss rose from {rounded(val[best])} to "
            f"{rounded(end)}, while its training loss fell to {rounded(train[-1])}."
        )
    elif has_gap and train[kept - 1] < train[0] / 2 and not is_improving:
        evidence = (
            f"In the kept epoch its loss is {rounded(train[kept - 1])} on the training rows, but "
            f"{rounded(val[kept - 1])} on the validation rows."
        )
    else:
        return
    evidence += " It is learning its rows by heart. More rows would help most."
    title = f"`{head.node}` is overfitting"
    yield Diagnosis("overfitting", title, evidence, cures.steadier(project, head))


def _no_better(
    project: Project, head: Head, evaluation: Evaluation, is_explained: bool
) -> Iterator[Diagnosis]:
    # A head may rank the rows well, and still seldom pass its threshold.
    by_chance = {"auc": 0.5, "r2": 0}
    ranges = (
        (evaluation.scores[n].range, least)
        for n, least in by_chance.items()
        if n in evaluation.scores
    )
    if evaluation.standing == "better" or any(sure and sure[0] > least for sure, least in ranges):
        return
    rows, usual = counted(evaluation.rows, "validation row"), evaluation.main == "mae"
    guess = "the median" if usual else "the commonest class"
    if evaluation.rows < FEWEST_ROWS and (evaluation.skill or 0) > 0:
        evidence = f"With only {rows}, nothing shows that it beats always answering {guess}."
        remedy = None
    else:
        evidence = f"On {rows}, always answering {guess} does about as well, or better. "
        cause, remedy = cures.stronger(project, head)
        evidence += "What is said above may be why." if is_explained and not remedy else cause
    yield Diagnosis("baseline", f"`{head.node}` is no better than the baseline", evidence, remedy)


def _drowned(project: Project, history: pd.DataFrame, findings: Findings) -> Iterator[Diagnosis]:
    shares = loss_shares(history, project.heads)
    loudest = str(shares.median().idxmax())
    for head in project.heads:
        share = float(shares[head.node].median())
        is_learned = (findings.validation[head.node].skill or 0) >= DROWNED_SKILL
        if head.weight and max(share, shares[head.node].iloc[0]) < DROWNED_SHARE and not is_learned:
            weight = float(f"{head.weight * shares[loudest].median() / max(share, 1e-12):.1g}")
            loud = project.head(loudest)
            # Raising a weight far above 1 would act like a larger learning rate.
            name, weight = (
                (head.node, weight)
                if weight <= 10 or loud is None
                else (loudest, float(f"{loud.weight * head.weight / weight:.1g}"))
            )
            yield Diagnosis(
                "drowned",
                f"`{head.node}` is drowned by `{loudest}`",
                f"It makes up {share:.1%} of the loss, so it has hardly a say in what they share.",
                Remedy(
                    f"Give `{name}` the weight {weight:g}",
                    partial(change_head, name=name, weight=weight),
                ),
            )


def _never_predicted(head: Head, evaluation: Evaluation) -> Iterator[Diagnosis]:
    never = [c for c in evaluation.classes if c.rows >= FEWEST_OF_A_CLASS and not c.predicted]
    if not never:
        return
    rows = counted(sum(figures.rows for figures in never), "validation row")
    evidence, remedy = f"That would be the right answer in {rows}.", None
    if evaluation.cuts and head.threshold != EVEN:
        evidence += f" Its threshold is {head.threshold:g}."
        even = partial(change_head, name=head.node, threshold=EVEN)
        remedy = Remedy(f"Set the threshold to {EVEN:g}", even)
    elif evaluation.confusion and head.class_weight is None and len(head.target) <= 1:
        evidence += " Another threshold would help too." if evaluation.cuts else ""
        balance = partial(change_head, name=head.node, class_weight="balanced")
        remedy = Remedy("Balance the class weights", balance)
    title = f"`{head.node}` never predicts {listed((figures.name for figures in never), 'or', 4)}"
    yield Diagnosis("unpredicted", title, evidence, remedy)


def _dead(project: Project, findings: Findings) -> Iterator[Diagnosis]:
    dead = {name: n for name, n in findings.dead.items() if n[0] >= DEAD_SHARE * n[1]}
    if dead:
        name = max(dead, key=lambda name: dead[name][0] / dead[name][1])
        share = "All" if all(count == units for count, units in dead.values()) else "Most"
        is_hasty = project.training.learning_rate > cures.FAST
        yield Diagnosis(
            "dead",
            f"{share} relu units of {listed(dead, most=4)} are dead",
            f"{dead[name][0]:,} of the {counted(dead[name][1], 'unit')} of `{name}` give 0 for "
            "every training row that was tried, and so no longer learn. A high learning rate or "
            "unscaled inputs do that.",
            cures.usual_rate() if is_hasty else cures.leaky(list(dead)),
        )


def _leak(
    project: Project, head: Head, evaluation: Evaluation, findings: Findings
) -> Iterator[Diagnosis]:
    suspect = findings.suspects.get(head.node)
    if suspect is None or project.data is None or evaluation.rows < FEWEST_ROWS:
        return
    title = f"`{head.node}` is so good that a column may leak the answer"
    good = f"It avoids {evaluation.skill:.0%} of the baseline's error"
    question = "Would you know it at the time of a prediction?"
    if suspect.likeness >= ALIKE:
        column, derived = suspect.column, project.data.derived
        read = {
            c for node in project.nodes for c in node.columns if column in lineage([c], derived)
        }
        evidence = f"{good}, and `{column}` alone all but gives the target away. {question}"
        has_others = any(c not in read for node in project.nodes for c in node.columns)
        yield Diagnosis(
            "leak", title, evidence, cures.without(column, read) if has_others else None
        )
    elif (evaluation.skill or 0) >= PERFECT_SKILL and evaluation.rows >= 3 * FEWEST_ROWS:
        evidence = f"{good}. Look at which column matters most, under What it learned. {question}"
        yield Diagnosis("leak", title, evidence)
