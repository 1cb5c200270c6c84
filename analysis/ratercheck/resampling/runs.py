"""Repeated runs of one configuration, as one quantity."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ratercheck.base.reasons import Note
from ratercheck.resampling.draws import Draws, combine
from ratercheck.resampling.engine import SMALL_TABLE


def mean_over_runs(runs: dict[int, Draws], configuration: int) -> Draws:
    """The runs' mean, weighted by their items, and ready to allow for their being a sample.

    With shares w_r and departures d_r from the mean, the mean's variance over runs is estimated
    by Σ (w_r d_r)² / (1 − Σ w²_r), which is s² / R for equal shares. Each run's term is kept as
    a move of the mean, in `by_run`. Arithmetic carries the moves along, so a contrast or a mean
    over dimensions gets its own variance over runs.
    """
    if len(runs) == 1:
        return next(iter(runs.values()))
    runs = {number: run for number, run in runs.items() if not _too_short(run)} or runs
    parts = list(runs.values())
    emptiest, fullest = (end(parts, key=lambda run: run.n_items) for end in (min, max))
    if len(parts) == 1 or not emptiest.n_items:
        return emptiest
    shares = np.array([run.n_items for run in parts]) / sum(run.n_items for run in parts)
    average = combine(lambda values: _weighted(values, parts), parts)
    centre, reach = average.probed, shares / np.sqrt(1 - shares @ shares)
    by_run = {
        (configuration, number): centre + factor * np.nan_to_num(run.probed - centre)
        for (number, run), factor in zip(runs.items(), reach, strict=True)
    }
    if len(parts) == 2:
        average = average.noted(Note.TWO_RUNS)
    return replace(
        fullest,
        estimate=average.estimate,
        values=average.values,
        notes=average.notes,
        bounded=False,
        by_run=by_run if np.isfinite(average.estimate) else {},
    )


def _too_short(run: Draws) -> bool:
    """Undefined for want of items, and for no other reason."""
    if not run.n_items:
        return run.notes == (Note.NO_ITEMS,)
    return bool(np.isnan(run.estimate)) and run.n_items < SMALL_TABLE


def _weighted(values: Any, runs: Sequence[Draws]) -> Any:
    """A short run that is undefined in a resample must not take the others with it."""
    items = np.array([run.n_items for run in runs], float)
    weight = np.where(np.isnan(values.T) & (items < SMALL_TABLE), 0, items)
    total = weight.sum(axis=-1)
    return np.where(weight > 0, values.T * weight, 0).sum(axis=-1) / np.where(total, total, np.nan)
