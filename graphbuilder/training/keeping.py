"""Keeping a plan in its run's folder, so that the run can go on without the user's files."""

import numpy as np
from pydantic import JsonValue

from graphbuilder.data.dataset import Dataset
from graphbuilder.data.storage import write_table
from graphbuilder.network.plan import Fitted, Plan
from graphbuilder.network.verdict import Start
from graphbuilder.project.files import replacing, write_text
from graphbuilder.project.schema import Value
from graphbuilder.training.run import Run


class _Wired(Value):
    arguments: dict[str, dict[str, JsonValue | tuple[int | None, ...]]]
    parameters: int
    starts: dict[str, Start]


def keep_plan(plan: Plan, run: Run) -> None:
    wired = _Wired(arguments=plan.arguments, parameters=plan.parameters, starts=plan.starts)
    write_text(run.plan_file, wired.model_dump_json())
    write_text(run.encodings_file, plan.fitted.model_dump_json())
    write_text(run.reading_file, plan.dataset.table.reading.model_dump_json(indent=2))
    with replacing(run.table_file) as draft:
        write_table(plan.dataset.table, draft)
    with replacing(run.split_file) as draft:
        np.save(draft, plan.dataset.parts)


def fitted_of(run: Run) -> Fitted:
    with run.reading_files():
        return Fitted.model_validate_json(run.encodings_file.read_bytes())


def plan_of(run: Run) -> Plan:
    fitted = fitted_of(run)
    with run.reading_files():
        wired = _Wired.model_validate_json(run.plan_file.read_bytes())
    used = {source.column for source in fitted.sources}
    used.update(name for target in fitted.targets.values() for name in target.columns)
    dataset = Dataset(run.table(names=used), run.parts)
    return Plan(run.project, dataset, fitted, wired.arguments, wired.parameters, wired.starts)
