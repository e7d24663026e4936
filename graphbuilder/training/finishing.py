"""What a run leaves when it ends: its models, and what was found out about them."""

import json
from contextlib import suppress
from dataclasses import asdict
from importlib.metadata import PackageNotFoundError, version
from platform import python_version
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from graphbuilder.data.split import PARTS, TEST, VALIDATION
from graphbuilder.data.table import Array
from graphbuilder.judging.evaluation import Findings
from graphbuilder.judging.evidence import dead_units, suspects
from graphbuilder.judging.examiner import Examiner
from graphbuilder.network.diagram import diagram
from graphbuilder.network.plan import Plan
from graphbuilder.network.pretrained import save_weights
from graphbuilder.network.standalone import standalone_model
from graphbuilder.project.files import replacing, write_text
from graphbuilder.project.graph import Graph
from graphbuilder.training.examples import examples_of
from graphbuilder.training.progress import Moment
from graphbuilder.training.run import Run
from graphbuilder.training.trainer import Trainer


def finish(trainer: Trainer, run: Run, kept: Moment) -> None:
    trainer.progress.return_to(kept)
    with trainer.averaged():
        _save(trainer.plan, trainer.network, run, kept.epoch)


def _save(plan: Plan, network: keras.Model, run: Run, kept: int) -> None:
    fitted, examples = plan.fitted, examples_of(plan)
    model = standalone_model(network, fitted)
    with replacing(run.network_file) as draft:
        network.save(draft)
    with replacing(run.model_file) as draft:
        model.save(draft)
    layers = {layer.name: layer for layer in network.layers}
    save_weights(run.weights_file, layers, Graph(plan.project), fitted.encodings, fitted.targets)
    write_text(run.diagram_file, diagram(network))

    baselines = {n: t.baseline(examples.known_truth(n)) for n, t in fitted.targets.items()}
    with replacing(run.baselines_file) as draft:
        # By place, as a head may have the name of one of `savez`'s own arguments.
        np.savez(draft, *baselines.values(), allow_pickle=False)
    examiner, table, heads = Examiner(model, fitted), plan.dataset.table, plan.heads.values()
    validation, test = (
        examiner.evaluate(table, examples.rows(part), heads, baselines)
        for part in (VALIDATION, TEST)
    )
    findings = Findings(
        validation=validation,
        test=test,
        dead=dead_units(plan, network),
        suspects=suspects(table, fitted, validation),
    )
    write_text(run.findings_file, findings.model_dump_json())
    write_text(run.report_file, json.dumps(_report(plan, findings, kept), indent=2) + "\n")


def baselines_of(run: Run, heads: list[str]) -> dict[str, Array]:
    with run.reading_files(), np.load(run.baselines_file) as arrays:
        return dict(zip(heads, arrays.values(), strict=True))


def _report(plan: Plan, findings: Findings, kept: int) -> dict[str, Any]:
    def rows(chosen: Array) -> dict[str, int]:
        counts = np.bincount(plan.dataset.parts[chosen], minlength=len(PARTS))
        return dict(zip(PARTS, counts.tolist(), strict=True))

    def scores(head: str) -> dict[str, Any]:
        parts = {"validation": findings.validation[head], "test": findings.test[head]}
        return {
            **{p: {name: s.value for name, s in e.scores.items()} for p, e in parts.items()},
            "baseline": {name: score.baseline for name, score in parts["test"].scores.items()},
            "ranges": {
                p: {name: s.range for name, s in e.scores.items()} for p, e in parts.items()
            },
            "standing": {part: evaluation.standing for part, evaluation in parts.items()},
        }

    table = plan.dataset.table
    return {
        "rows": rows(np.ones(table.rows, bool)),
        "best_epoch": kept,
        "synthetic": plan.project.data is None,
        "starts": {name: asdict(start) for name, start in plan.starts.items()},
        "heads": {
            name: target.facts() | {"rows": rows(target.labelled(table))} | scores(name)
            for name, target in plan.fitted.targets.items()
        },
        "versions": _versions(),
    }


def _versions() -> dict[str, str]:
    found = {"python": python_version(), "tensorflow": tf.__version__}
    for package in ("keras", "numpy", "pandas", "scikit-learn", "graphbuilder"):
        # A checkout that was never installed has no version of its own.
        with suppress(PackageNotFoundError):
            found[package] = version(package)
    return found
