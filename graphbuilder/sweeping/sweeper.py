"""Handing out a sweep's trials, noting what comes of them, and making a run of the best."""

from collections import Counter
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from pathlib import Path
from tempfile import TemporaryDirectory

from graphbuilder.errors import GraphbuilderError, counted
from graphbuilder.network.plan import Plan
from graphbuilder.network.planning import make_plan
from graphbuilder.project.edits import free_name
from graphbuilder.project.files import replacing, writing
from graphbuilder.project.schema import Project
from graphbuilder.sweeping import searching
from graphbuilder.sweeping.cluster import Cluster
from graphbuilder.sweeping.knobs import with_values
from graphbuilder.sweeping.ledger import Ledger, Order, Outcome, Trial
from graphbuilder.sweeping.machine import Machine
from graphbuilder.sweeping.measuring import measured
from graphbuilder.sweeping.sweep import Sweep
from graphbuilder.training.keeping import keep_plan
from graphbuilder.training.recording import Recorder, restored
from graphbuilder.training.run import Run
from graphbuilder.training.status import Status

Watcher = Callable[[Sweep, Status], None]

LISTENING_SECONDS = 0.2
ATTEMPTS = 3
"""At a trial whose worker is lost. It may be the trial that ends its workers."""


class Sweeper:
    def __init__(
        self, plan: Plan, sweep: Sweep, ledger: Ledger, trials: int, watch: Watcher | None = None
    ) -> None:
        """`trials` counts those of the ledger too."""
        self.plan, self.sweep, self.watch = plan, sweep, watch
        self.ledger = ledger.changed(planned=max(trials, len(ledger.ended)))
        self._space = searching.space_of(plan.project, ledger.ranges)
        cut = [trial for trial in ledger.trials if trial.state == "running"]
        self._waiting = cut[: self.ledger.planned - len(ledger.ended)]
        """Those that were cut off, and are to be run again."""
        self._losses: Counter[int] = Counter()

    def search(self, place: Machine | Cluster) -> None:
        """However this ends, the sweep's status says so."""
        with self.sweep.recording_failure():
            self.sweep.record(self.ledger)
            self._run_trials(place)
            ended, stopped = counted(len(self.ledger.ended), "trial"), self.sweep.stopping
            if not (best := self.ledger.best):
                told = "Stopped before any trial had finished." if stopped else self._no_best()
                self.sweep.fail(told, "stopped" if stopped else None)
                raise GraphbuilderError(told)
            self._announce(Status(state="saving", done=1))
            if best.number != self.ledger.kept or not self.sweep.best.folder.exists():
                self._keep(best)
            told = f"Stopped after {ended}." if stopped else f"Ran {ended}."
            told += " The ranges hold no other values." * self.ledger.is_exhausted
            ending = "stopped" if stopped else None
            self._announce(Status(state="finished", done=1).changed(message=told, ending=ending))

    def _run_trials(self, place: Machine | Cluster) -> None:
        running: dict[Future[Outcome], Trial] = {}
        while True:
            ended, planned = len(self.ledger.ended), self.ledger.planned
            told = f"{ended:,} of {counted(planned, 'trial')} done"
            self._announce(Status(state="training", done=ended / planned, message=told))
            if self.sweep.stopping:
                return
            while len(running) < place.room and (trial := self._next_trial()):
                order = Order(project=self._project(trial), trial=trial, ledger=self.ledger)
                running[place.submit(order)] = trial
            if not running:
                return
            for job in wait(running, LISTENING_SECONDS, FIRST_COMPLETED).done:
                self._note(running.pop(job), job)

    def _next_trial(self) -> Trial | None:
        if self._waiting:
            return self._waiting.pop(0)
        if (count := len(self.ledger.trials)) >= self.ledger.planned or self.ledger.is_exhausted:
            return None
        seed, drawn = self.plan.project.training.seed, None if count else self.ledger.drawn
        if (values := drawn or searching.suggestion(self.ledger, self._space, seed)) is None:
            self._record(self.ledger.changed(is_exhausted=True))
            return None
        self._record(self.ledger.with_trial(trial := Trial(number=count + 1, values=values)))
        return trial

    def _project(self, trial: Trial) -> Project:
        return measured(with_values(self.plan.project, trial.values), self.ledger.measures)

    def _note(self, trial: Trial, job: Future[Outcome]) -> None:
        if error := job.exception():
            self._losses[trial.number] += 1
            if self._losses[trial.number] < ATTEMPTS:
                self._waiting.append(trial)
                return
            reason = str(error).strip().rpartition("\n")[2]
            told = f"Its worker was lost {ATTEMPTS} times: {reason}"
            trial, checkpoint = trial.changed(state="failed", message=told), None
        else:
            trial, checkpoint = job.result()
            if self._losses[trial.number] and not trial.message:
                trial = trial.changed(message="It was run again, as its worker was lost.")
        before, ledger = self.ledger.best, self.ledger.with_trial(trial)
        if (is_best := ledger.best == trial) and checkpoint:
            with replacing(self.sweep.checkpoint_file(trial.number)) as draft:
                draft.write_bytes(checkpoint)
        self._record(ledger.changed(importance=searching.importance(ledger, self._space)))
        if is_best and before:
            self.sweep.checkpoint_file(before.number).unlink(missing_ok=True)

    def _keep(self, best: Trial) -> None:
        """From the trial's own checkpoint, so that the run is the very model that won."""
        project, folder = self._project(best), self.sweep.folder
        plan = make_plan(project, self.plan.dataset)
        with writing(folder), TemporaryDirectory(prefix=".staged-", dir=folder) as staged:
            keep_plan(plan, run := Run.create(Path(staged, "best"), project))
            with self.sweep.reading_files():
                checkpoint = self.sweep.checkpoint_file(best.number).read_bytes()
            run.checkpoint_file.write_bytes(checkpoint)
            Recorder(restored(plan, run), run).train()
            if (earlier := self.sweep.best.folder).exists():
                # Nothing overwrites a run.
                taken = {file.name for file in folder.iterdir()}
                earlier.rename(folder / free_name("earlier_best", taken))
            run.folder.rename(earlier)
        self._record(self.ledger.changed(kept=best.number))

    def _no_best(self) -> str:
        reasons = Counter(trial.message for trial in self.ledger.ended)
        return f"Every trial failed. {reasons.most_common(1)[0][0]}"

    def _record(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self.sweep.record(ledger)

    def _announce(self, status: Status) -> None:
        self.sweep.announce(status)
        if self.watch:
            self.watch(self.sweep, status)
