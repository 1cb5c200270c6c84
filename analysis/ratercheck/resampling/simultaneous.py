"""Intervals that hold for a whole family of quantities at once (max-t; Westfall and Young 1993).

In each resample, every quantity's error is divided by its standard error, and the largest is
kept. A high percentile of that maximum says how small each single interval's tails must be.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr

from ratercheck.base.arrays import Floats
from ratercheck.resampling.draws import MIN_CLUSTERS, Draws, quantile


def standardised_errors(draws: Draws) -> Floats:
    """The size of each resample's error in standard errors; 0 where it says nothing."""
    if draws.n_clusters < MIN_CLUSTERS:
        return np.zeros(len(draws.values))
    sizes = np.abs(draws.over_items()[0] - draws.estimate)
    n_known, squares = len(sizes), sizes @ sizes
    if not np.isfinite(squares):
        known = np.isfinite(sizes)
        sizes[~known] = 0
        n_known, squares = int(known.sum()), sizes @ sizes
    if squares:
        sizes *= np.sqrt(n_known / squares)
    return sizes


def tail_of(largest: Floats, confidence: float) -> float:
    """The share to leave in each tail of each interval, from every resample's largest error."""
    alone = (1 - confidence) / 2
    if not len(largest):
        return alone
    return min(float(ndtr(-quantile(np.sort(largest), confidence))), alone)


def margins(family: Sequence[Draws]) -> list[float]:
    """Half-widths that hold for all of these at once; NaN for one that has no interval."""
    largest = np.zeros(len(family[0].values))
    for draws in family:
        np.maximum(largest, standardised_errors(draws), out=largest)
    tail = tail_of(largest, family[0].confidence)
    return [draws.spread().margin(tail) for draws in family]
