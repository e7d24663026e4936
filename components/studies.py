"""Asking a worker about a finished run, once, and only when the answer is to be shown."""

from concurrent.futures import Future
from functools import lru_cache
from pathlib import Path
from typing import Any

import streamlit as st

from components.services import workers
from components.text import notice
from graphbuilder.training.run import Run
from graphbuilder.workers import failure


def study(question: str, run: Run, *arguments: object) -> Any:
    """The answer, or None once the page says why there is none."""
    job = _asked(question, run.folder, run.report_file.stat().st_mtime_ns, *arguments)
    with st.spinner("Asking the model…"):
        error = job.exception()
    if error:
        _asked.cache_clear()
        notice(failure(error), "problem")
        return None
    return job.result()


@lru_cache(maxsize=16)
def _asked(question: str, run: Path, version: int, *arguments: object) -> Future[Any]:
    return workers().study(question, run, *arguments)
