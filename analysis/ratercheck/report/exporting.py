"""Saves a report's figures, in several processes: matplotlib holds the interpreter's lock.

The helpers are plain subprocesses. A pool of multiprocessing's or joblib's leaves a resource
tracker behind, for which a Jupyter kernel waits two seconds at the end of every page.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import cloudpickle
import joblib

from ratercheck.base.garbage import collect_seldom
from ratercheck.base.output import uninterrupted
from ratercheck.base.progress import track
from ratercheck.plotting import theme
from ratercheck.plotting.plots import Plot
from ratercheck.resampling.workers import chosen_jobs

MAX_PROCESSES = 6  # starting one costs as much as drawing several figures
SAVED = b"saved"

Helper = Callable[[Plot, Path], bool]  # says whether it saved the figure


@contextmanager
def exporter() -> Iterator[Callable[[Path, list[Plot]], None]]:
    """A function that saves into a folder. Its helpers start now, to be ready when it is called."""
    chosen = chosen_jobs()  # the helpers are local, whatever the backend
    processes = min(joblib.cpu_count(), MAX_PROCESSES, chosen if chosen > 0 else MAX_PROCESSES)
    with ExitStack() as running:
        yield partial(_save, [running.enter_context(_helper()) for _ in range(processes - 1)])


@contextmanager
def _helper() -> Iterator[Helper]:
    command = [sys.executable, "-P", "-m", __name__]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    with uninterrupted():  # which it inherits, so that Ctrl-C is left to this process
        process: Any = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
        )

    def save(plot: Plot, folder: Path) -> bool:
        with suppress(OSError):  # it has ended, and so gives no answer
            process.stdin.write(cloudpickle.dumps((plot, folder, settings)))
            process.stdin.flush()
        return bool(process.stdout.readline().strip() == SAVED)

    try:
        settings = theme.users_settings()
        yield save
    finally:
        process.kill()
        with suppress(OSError):
            process.communicate()


def _serve() -> None:
    """What a helper does, until its input ends."""
    collect_seldom()
    import matplotlib as mpl
    from matplotlib.backends import backend_agg, backend_pdf, backend_svg  # noqa: F401

    import_module("ratercheck.kinds.catalogue")  # some kinds draw panels of their own
    theme.settings()
    jobs: Any = sys.stdin.buffer
    while jobs.peek():
        plot, folder, settings = pickle.load(jobs)
        with mpl.rc_context(settings):
            plot.save(folder)
        print(SAVED.decode(), flush=True)


def _save(helpers: list[Helper], folder: Path, plots: list[Plot]) -> None:
    """This process and each helper take the next figure as soon as they are free."""
    waiting, folder = iter(plots), folder.absolute()

    def keep_busy(helper: Helper) -> Plot | None:
        """Returns the figure at which the helper failed, if it did."""
        for plot in waiting:
            if not helper(plot, folder):
                return plot
        return None

    with ThreadPoolExecutor(max(len(helpers), 1)) as threads:
        failures = threads.map(keep_busy, helpers)
        try:
            for plot in track(waiting, "Drawing", len(plots) // (len(helpers) + 1)):
                plot.save(folder)
        finally:
            list(waiting)  # after an error, the helpers get no more
    for plot in filter(None, failures):  # drawn here, an error reaches the user as usual
        plot.save(folder)


if __name__ == "__main__":
    _serve()
