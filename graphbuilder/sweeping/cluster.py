"""Trials on a Ray cluster. The rows go there once, and outcomes come back as values."""

import logging
import os
import socket
from concurrent.futures import Future
from functools import partial
from typing import Any, Self
from urllib.parse import urlsplit

from graphbuilder.errors import GraphbuilderError
from graphbuilder.network.plan import Plan
from graphbuilder.sweeping.cargo import deliver, packed
from graphbuilder.sweeping.ledger import Order, Outcome
from graphbuilder.sweeping.machine import WORKERS_TRIALS

ANSWER_SECONDS = 5
ADDRESSES = "Give `auto`, or the head node's `HOST:6379` or `ray://HOST:10001`."


class Cluster:
    def __init__(self, plan: Plan, address: str) -> None:
        self._ray = ray = _loaded_ray()
        self._connects = not (address == "auto" and ray.is_initialized())
        if self._connects:
            _connect(ray, address)
        self._cargo = ray.put(packed(plan))
        # The sweep itself runs a lost trial again, as it does on one machine.
        self._task = ray.remote(max_retries=0, max_calls=WORKERS_TRIALS)(deliver)
        self._jobs: dict[Future[Outcome], object] = {}

    @property
    def room(self) -> int:
        """A trial for each GPU, or else for each core. A cluster may grow meanwhile."""
        resources = self._ray.cluster_resources()
        return max(1, int(resources.get("GPU") or resources.get("CPU", 0)))

    def submit(self, order: Order) -> Future[Outcome]:
        gpus = int(bool(self._ray.cluster_resources().get("GPU")))
        reference = self._task.options(num_gpus=gpus).remote(self._cargo, order)
        self._jobs = {job: held for job, held in self._jobs.items() if not job.done()}
        self._jobs[job := reference.future()] = reference
        return job

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._connects:
            self._ray.shutdown()
        else:
            for reference in self._jobs.values():
                self._ray.cancel(reference, force=True)


def _loaded_ray() -> Any:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray
    except ImportError:
        raise GraphbuilderError(
            "Ray is not installed. In graphbuilder's folder, run `pip install '.[ray]'`."
        ) from None
    return ray


def _connect(ray: Any, address: str) -> None:
    try:
        if address != "auto":
            parts = urlsplit(address if "://" in address else f"//{address}")
            if not (parts.hostname and parts.port):
                raise ValueError("It names no port")
            # Ray would keep trying for minutes.
            socket.create_connection((parts.hostname, parts.port), ANSWER_SECONDS).close()
        join = partial(ray.init, address, logging_level=logging.ERROR, log_to_driver=False)
        try:
            join()
        except ConnectionAbortedError:
            # The process that the head starts for a client sometimes dies at once (ray #63202).
            join()
    except (OSError, ValueError, RuntimeError) as error:
        reason = str(getattr(error, "strerror", None) or error).partition("\n")[0].rstrip(".")
        raise GraphbuilderError(
            f"Cannot reach a Ray cluster at `{address}`: {reason}. {ADDRESSES}"
        ) from None
