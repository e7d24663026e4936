"""Knowing whether another process still runs."""

import threading
import time
from collections.abc import Callable

import psutil


def identity(number: int | None = None) -> tuple[int, float] | None:
    """A running process's id, and when it began, as ids are used again. By default, this one's."""
    try:
        process = psutil.Process(number)
        # On Linux, both times move whenever the system's clock is set.
        began = round(process.create_time() - psutil.LINUX * psutil.boot_time(), 2)
        return None if process.status() == "zombie" else (process.pid, began)
    except psutil.Error:
        return None


def after_end_of(number: int, action: Callable[[], object]) -> None:
    """However that process ends, and so also when it is killed."""

    def watch(first: object) -> None:
        while first and identity(number) == first:
            time.sleep(0.5)
        action()

    threading.Thread(target=watch, args=(identity(number),), daemon=True).start()
