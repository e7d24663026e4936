"""A sweep in words, for the terminal and the page alike."""

from collections import Counter
from collections.abc import Iterator

from graphbuilder.errors import counted
from graphbuilder.network.losses import find_metric
from graphbuilder.project.schema import Choice, Project
from graphbuilder.sweeping.knobs import knobs
from graphbuilder.sweeping.ledger import FEWEST_COMPARED, Ledger
from graphbuilder.sweeping.ranges import written

SETTINGS = ["setting", "range", "as drawn", "best", "mattered"]


def standing(ledger: Ledger) -> Iterator[str]:
    """Which trial leads and by how much, and what became of the others."""
    first = ledger.trials[0] if ledger.drawn and ledger.trials else None
    if best := ledger.best:
        told = f"Trial {best.number} is the best, with a relative error of {best.error:.3f}."
        if best == first:
            told += " It is the model as drawn."
        elif first and first.state == "finished":
            told += f" The model as drawn has {first.error:.3f}."
        yield told
    if best and len(ledger.ranges) > 1 and len(ledger.ended) < FEWEST_COMPARED:
        yield f"Which settings mattered shows from {FEWEST_COMPARED} trials on."
    if pruned := sum(trial.state == "pruned" for trial in ledger.trials):
        yield f"Pruning cut {counted(pruned, 'trial')} short, for being behind most others."
    if failures := Counter(t.message for t in ledger.trials if t.state == "failed"):
        yield f"{counted(failures.total(), 'trial')} failed. {failures.most_common(1)[0][0]}"


def ranking(ledger: Ledger) -> str:
    measures = (f"`{m.head}` {find_metric(m.metric).label}" for m in ledger.measures)
    return (
        f"The relative error comes from the validation rows, by {', '.join(measures)}. "
        "0 is perfect, and 1 is no better than always giving the same answer."
    )


def settings(ledger: Ledger, project: Project) -> Iterator[list[str]]:
    """The rows under `SETTINGS`, the setting that mattered most first."""
    known, best = knobs(project), ledger.best
    for key in sorted(ledger.ranges, key=lambda key: -ledger.importance.get(key, 0)):
        drawn, share = known[key].value, ledger.importance.get(key)
        yield [
            key,
            written(ledger.ranges[key]),
            written(drawn) if isinstance(drawn, Choice) else "",
            written(best.values[key]) if best else "",
            "" if share is None else f"{share:.0%}",
        ]
