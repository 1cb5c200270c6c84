"""Saves a report's figures, in several processes: matplotlib holds the interpreter's lock."""

import gc
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import joblib
from joblib.externals.loky import ProcessPoolExecutor

from ratercheck.base.garbage import collect_seldom
from ratercheck.base.output import uninterrupted
from ratercheck.base.progress import track
from ratercheck.plotting import theme
from ratercheck.plotting.plots import Plot
from ratercheck.resampling.workers import chosen_jobs

MAX_PROCESSES = 6  # starting one costs as much as drawing several figures


@contextmanager
def exporter() -> Iterator[Callable[[Path, list[Plot]], None]]:
    """A function that saves into a folder. Its helpers start now, to be ready when it is called."""
    chosen = chosen_jobs()  # the helpers are local, whatever the backend
    helpers = min(joblib.cpu_count(), MAX_PROCESSES, chosen if chosen > 0 else MAX_PROCESSES) - 1
    pool = ProcessPoolExecutor(
        max(helpers, 1), initializer=_ready, initargs=[theme.users_settings()]
    )
    with pool:
        if helpers:
            with uninterrupted():  # which they inherit, so that Ctrl-C is left to this process
                pool.submit(int)  # a first task starts them
        yield partial(_save, pool, helpers)


def _ready(settings: dict[Any, Any]) -> None:
    collect_seldom()
    import matplotlib as mpl
    from matplotlib.backends import backend_agg, backend_pdf, backend_svg  # noqa: F401

    import_module("ratercheck.kinds.catalogue")  # some kinds draw panels of their own
    mpl.rcParams.update(settings)
    theme.settings()
    gc.freeze()


def _save(pool: ProcessPoolExecutor, helpers: int, folder: Path, plots: list[Plot]) -> None:
    """This process and each helper take the next figure as soon as they are free."""
    waiting, folder = iter(plots), folder.absolute()

    def keep_a_helper_busy() -> None:
        for plot in waiting:
            pool.submit(plot.save, folder).result()

    with ThreadPoolExecutor(max(helpers, 1)) as threads:
        busy = [threads.submit(keep_a_helper_busy) for _ in range(helpers)]
        try:
            for plot in track(waiting, "Drawing", len(plots) // (helpers + 1)):
                plot.save(folder)
        finally:
            list(waiting)  # after an error, the helpers get no more
        for helper in busy:
            helper.result()
