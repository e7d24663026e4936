"""Beginning a sweep, or taking one up again on the same project and rows."""

import hashlib

from graphbuilder.errors import GraphbuilderError
from graphbuilder.network.plan import Plan
from graphbuilder.sweeping.cargo import starting_weights
from graphbuilder.sweeping.defaults import sensible_ranges
from graphbuilder.sweeping.knobs import knobs
from graphbuilder.sweeping.ledger import Ledger
from graphbuilder.sweeping.measuring import measures_of
from graphbuilder.sweeping.ranges import holds, stated_ranges
from graphbuilder.sweeping.sweep import Sweep, essence

ELSEWHERE = "so its trials would not compare. Name a new folder."


def ledger_for(plan: Plan, sweep: Sweep) -> Ledger:
    """The one that the folder has, or else a new one. It writes nothing."""
    if not sweep.status_file.exists():
        sweep.require_unused()
    elif essence(sweep.project) != essence(plan.project):
        raise GraphbuilderError(f"The sweep `{sweep.folder}` is of another project, {ELSEWHERE}")
    elif ledger := sweep.ledger:
        if ledger.fingerprint != _fingerprint(plan):
            raise GraphbuilderError(f"The sweep `{sweep.folder}` had other data, {ELSEWHERE}")
        return ledger
    ranges, known = stated_ranges(plan.project) or sensible_ranges(plan), knobs(plan.project)
    drawn = {key: known[key].value for key in ranges}
    return Ledger.model_validate(
        {
            "fingerprint": _fingerprint(plan),
            "ranges": ranges,
            "measures": list(measures_of(plan)),
            "drawn": drawn if all(holds(ranges[key], drawn[key]) for key in ranges) else None,
        }
    )


def _fingerprint(plan: Plan) -> str:
    digest = hashlib.sha256(plan.dataset.parts.tobytes() + starting_weights(plan.project))
    for name, column in plan.dataset.table.columns.items():
        is_named = column.values.dtype == object
        values, names = column.labels if is_named else (column.values, [])
        digest.update(repr([name, *names]).encode() + values.tobytes())
    return digest.hexdigest()
