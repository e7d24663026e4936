"""How a run stands at this moment."""

from typing import Literal

from graphbuilder.project.schema import Training, Value

State = Literal["queued", "preparing", "training", "saving", "finished", "failed"]
Ending = Literal["epochs", "patience", "stopped", "diverged"]
DOINGS = {
    "queued": "Waiting for an earlier run or sweep to end",
    "preparing": "Encoding the rows and compiling",
    "saving": "Scoring the test rows and saving the model",
    "finished": "Finished",
    "failed": "Failed",
}


class Status(Value):
    state: State
    epoch: int = 0
    """How many epochs have ended."""
    done: float = 0
    """The share of all planned epochs that is done, the current one's part included."""
    seconds_left: float | None = None
    """If patience does not end the run sooner."""
    message: str = ""
    """Why the run ended, or how far a sweep is."""
    ending: Ending | None = None
    gpu: str | None = None
    """The one that it trains on."""
    owner: tuple[int, float] | None = None
    """The process that is to finish the run: its id, and when it began, as ids are reused."""

    @property
    def is_done(self) -> bool:
        """It ended by itself, and not by Stop or a fault."""
        return self.state == "finished" and self.ending != "stopped"

    @property
    def active(self) -> bool:
        return self.state not in ("finished", "failed")

    def sentence(self, training: Training) -> str:
        if self.message or self.state != "training":
            return self.message or DOINGS[self.state]
        epoch = f"Epoch {min(self.epoch + 1, training.epochs):,} of {training.epochs:,}"
        epoch += " on the GPU" if self.gpu else ""
        if self.seconds_left is None:
            return epoch
        bound = "about" if training.patience is None else "at most"
        return f"{epoch}, {bound} {_duration(self.seconds_left)} left"


def _duration(seconds: float) -> str:
    if seconds < 60:
        return f"{max(1, round(seconds))} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"
