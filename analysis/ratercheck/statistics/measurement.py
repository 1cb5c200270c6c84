"""Agreement in the scale's own units (Bland and Altman 1999; de Vet et al. 2006)."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ratercheck.base.arrays import Floats
from ratercheck.base.tables import Pair, centre_and_spread, standardised
from ratercheck.statistics.components import Components
from ratercheck.statistics.sums import summed
from ratercheck.statistics.weights import Features, Setting, Weights, ratio, stack

Z = 1.96  # as published; it holds 95% of normal differences, whatever an interval's confidence


@dataclass(frozen=True)
class Differences:
    """Of the candidate less the reference, each (pairs, resamples). `variance` divides by n."""

    n: Floats
    mean: Floats
    variance: Floats

    @property
    def sd(self) -> Floats:
        return np.sqrt(self.variance * ratio(self.n, self.n - 1))


def _powers(pair: Pair, setting: Setting) -> Features:
    value = standardised(pair.candidate - pair.reference)[0]
    return stack([setting.totals(pair.item, column) for column in (None, value, value**2)])


def differences(pairs: Sequence[Pair], setting: Setting) -> Callable[[Weights], Differences]:
    placing = [centre_and_spread(pair.candidate - pair.reference) for pair in pairs]
    centre, unit = np.array(placing).T[..., None]
    powers = summed(_powers, pairs, setting, alike=1)

    def summarise(weights: Weights) -> Differences:
        n, total, squares = powers(weights)
        mean = ratio(total, n)
        variance = np.maximum(ratio(squares, n) - mean**2, 0)
        return Differences(n, centre + mean * unit, variance * unit**2)

    return summarise


def lower_limit(d: Differences) -> Floats:
    """d̄ − 1.96 s_d."""
    return d.mean - Z * d.sd


def upper_limit(d: Differences) -> Floats:
    """d̄ + 1.96 s_d."""
    return d.mean + Z * d.sd


def sem(c: Components) -> Floats:
    """√σ²_e. In the one-way model that includes the raters' offsets: √(σ²_b + σ²_e)."""
    return np.sqrt(np.maximum(c.residual, 0) * c.unit)


def sdc(c: Components) -> Floats:
    """1.96 √2 SEM: the least change between two ratings that error seldom explains."""
    return Z * math.sqrt(2) * sem(c)


def sem_of_pair(d: Differences) -> Floats:
    """For two raters, the variance within items is half the mean of d²."""
    return np.sqrt((d.variance + d.mean**2) / 2)


def sdc_of_pair(d: Differences) -> Floats:
    return Z * math.sqrt(2) * sem_of_pair(d)


def consistency_sem_of_pair(d: Differences) -> Floats:
    """s_d / √2."""
    return d.sd / math.sqrt(2)
