"""A process that holds TensorFlow, and is there again whenever it has ended."""

import gc
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

import psutil
from loky import BrokenProcessPool, ProcessPoolExecutor

from graphbuilder.errors import GraphbuilderError
from graphbuilder.network.backend import load_keras
from graphbuilder.processes import after_end_of

NICENESS = 5
"""Any more, and a run would starve beside another busy program."""
TRAINERS_JOBS = 20
"""TensorFlow keeps some megabytes for each network of a new shape that it has trained."""


class Worker:
    """It starts with its first job. A `trainer` gives way to others, and is renewed when idle."""

    def __init__(self, trainer: bool = False, jobs: int | None = None) -> None:
        self._lock, self._trainer, self._closed = threading.RLock(), trainer, False
        self._most_jobs = jobs or TRAINERS_JOBS
        self._start()
        self.deaths = 0

    def _start(self) -> None:
        # loky replaces a worker that has grown by this much. By default, one large table would do.
        growth = {"LOKY_MAX_MEMORY_LEAK_SIZE": str(psutil.virtual_memory().total // 4)}
        arguments = os.getpid(), self._trainer
        self._pool = ProcessPoolExecutor(1, initializer=_warm_up, initargs=arguments, env=growth)
        self._jobs = 0

    def submit[Answer](self, work: Callable[..., Answer], *arguments: Any) -> Future[Answer]:
        with self._lock:
            try:
                job = self._pool.submit(work, *arguments)
            except BrokenProcessPool:
                self._start()
                self.deaths += 1
                job = self._pool.submit(work, *arguments)
            self._jobs, self._latest = self._jobs + 1, job
            if self._trainer and self._jobs > self._most_jobs:
                job.add_done_callback(self._renew)
            return job

    def _renew(self, job: Future[Any]) -> None:
        with self._lock:
            is_idle = job is self._latest and not self._closed
            if is_idle and not isinstance(job.exception(), BrokenProcessPool):
                self._pool.shutdown(wait=False)
                self._start()
                self.submit(int)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        self._pool.shutdown(kill_workers=True)


def _warm_up(server: int, is_trainer: bool) -> None:
    if is_trainer:
        # A run takes every core that is idle, and gives way to the editor.
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", NICENESS))
    # Ctrl+C reaches the whole process group, and the server is the one to act on it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    after_end_of(server, lambda: os._exit(1))
    with suppress(GraphbuilderError):
        load_keras()
        import graphbuilder.training.recording  # noqa: F401
    # A full collection would walk all of TensorFlow's objects, in the middle of some answer.
    gc.freeze()
