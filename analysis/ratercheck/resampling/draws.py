"""An estimate with its resampled draws, and the intervals and p-values that follow."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from ratercheck.base.arrays import Floats
from ratercheck.resampling.variances import for_crossed_clusters, satterthwaite

MIN_CLUSTERS = 5
PROBED = 500  # resamples that measure how much the items alone make runs differ
ANY_VALUE = (-math.inf, math.inf)
Limits = tuple[float, float]


@dataclass(frozen=True)
class Interval:
    estimate: float
    low: float
    high: float
    n_items: int
    n_clusters: int
    note: str


@dataclass(frozen=True)
class Spread:
    """A standard error and its degrees of freedom."""

    error: float
    freedom: float

    def margin(self, tail: float) -> float:
        """The half-width of Student's interval that leaves this share in each tail."""
        return -float(stdtrit(self.freedom, tail)) * self.error

    def widened(self, variance: float, freedom: float) -> "Spread":
        """With an independent source of variance added."""
        if not variance > 0:
            return self
        parts = [self.error**2, variance]
        combined = satterthwaite(sum(parts), parts, [self.freedom, freedom])
        return Spread(math.sqrt(sum(parts)), min(combined, self.freedom))


@dataclass(frozen=True)
class Draws:
    """A quantity on the data and in every resample.

    All quantities of a study share their resamples, so arithmetic on them is correctly paired.

    Attributes
    ----------
    possible
        The least and the most that the quantity can be. No limit lies outside.
    crossings
        With crossed clusters, how many there are of each kind.
    by_run
        For each (configuration, run) behind the quantity, what the estimate and the first
        resamples become when that run is given more say; see `runs.mean_over_runs`.
    """

    estimate: float
    values: Floats
    n_items: int
    n_clusters: int
    notes: tuple[str, ...] = ()
    skewed: bool = False
    bounded: bool = False  # the draws hold even though the sample leaves the estimate undefined
    possible: Limits = ANY_VALUE
    crossings: tuple[int, ...] = ()
    by_run: Mapping[tuple[int, int], Floats] = field(default_factory=dict)
    confidence: float = 0.95  # of its interval, unless another is asked for

    @classmethod
    def undefined(cls, reason: str, resamples: int) -> "Draws":
        return cls(math.nan, np.full(resamples, np.nan), 0, 0, (reason,))

    @property
    def probed(self) -> Floats:
        """The estimate and the first resamples, laid out as in `by_run`."""
        return np.append(self.estimate, self.values[:PROBED])

    def __add__(self, other: "Draws") -> "Draws":
        possible = self.possible[0] + other.possible[0], self.possible[1] + other.possible[1]
        return self._with(other, np.add, possible)

    def __sub__(self, other: "Draws") -> "Draws":
        possible = self.possible[0] - other.possible[1], self.possible[1] - other.possible[0]
        return self._with(other, np.subtract, possible)

    def _with(self, other: "Draws", operation: np.ufunc, possible: Limits) -> "Draws":
        """What cancels but for rounding is 0, so that no verdict or p-value rests on its sign."""
        rounding = self._rounding + other._rounding

        def cancelled(both: Sequence[Floats]) -> Floats:
            values = np.asarray(operation(*both))
            values[np.abs(values) <= rounding] = 0
            return values

        return _combine(cancelled, [self, other], possible)

    def map(self, function: Callable[[Any], Any]) -> "Draws":
        """Apply a function that turns, if at all, only at zero."""
        low, high = self.possible
        ends = [float(function(end)) for end in (low, high, min(max(low, 0.0), high))]
        return replace(
            self,
            estimate=float(function(self.estimate)),
            values=function(self.values),
            skewed=False,
            bounded=False,
            possible=(min(ends), max(ends)),
            by_run={run: function(values) for run, values in self.by_run.items()},
        )

    def noted(self, note: str) -> "Draws":
        return replace(self, notes=(*self.notes, note))

    @property
    def _widening(self) -> float:
        """Resampling g clusters finds only (g − 1) / g of the variance."""
        return math.sqrt(self.n_clusters / (self.n_clusters - 1))

    def over_items(self) -> tuple[Floats, float]:
        """The draws as they vary over samples of items, and their degrees of freedom."""
        if self.crossings:
            return for_crossed_clusters(self.values, self.crossings)
        return self.values, self.n_clusters - 1

    def spread(self) -> Spread:
        """The standard error over samples of items and of runs; NaN without an interval."""
        if self.n_clusters < MIN_CLUSTERS:
            return Spread(math.nan, math.nan)
        values, freedom = self.over_items()
        errors = values - self.estimate
        if not math.isfinite(squares := errors @ errors):
            errors = errors[np.isfinite(values)]
            squares = errors @ errors
        if len(errors) < 2:
            return Spread(math.nan, math.nan)
        error = self._widening * math.sqrt(squares / len(errors))
        return Spread(error, freedom).widened(*self._run_variance())

    def _run_variance(self) -> tuple[float, float]:
        """The variance between runs beyond what the items explain, and its degrees of freedom.

        Runs differ partly because each errs on other items, and resampling has counted that. The
        excess is the variance between runs, V with ν degrees of freedom, less a part that is well
        known. So by Satterthwaite's rule it has ν (excess / V)² of its own.
        """
        if not self.by_run:
            return 0.0, 0.0
        moves = np.stack(list(self.by_run.values())) - self.probed
        resampled = moves[:, 1:][:, np.isfinite(moves[:, 1:]).all(axis=0)]
        explained = resampled.var(axis=1).sum() * self._widening**2 if resampled.size else 0.0
        configurations = {configuration for configuration, _ in self.by_run}
        between = float((moves[:, 0] ** 2).sum())
        if not (excess := between - explained) > 1e-24 * self.estimate**2:
            return 0.0, 0.0
        return excess, (len(self.by_run) - len(configurations)) * (excess / between) ** 2

    def _usable(self) -> tuple[Floats, float, list[str]]:
        """The draws in order, or none if they support no interval; their freedom; what to say."""
        notes, nothing = list(self.notes), np.empty(0)
        if (math.isnan(self.estimate) and not self.bounded) or not len(self.values):
            return nothing, 0, notes
        if self.n_clusters < MIN_CLUSTERS:
            reason = notes[:1] if math.isnan(self.estimate) else []
            return nothing, 0, [*reason, f"no interval: fewer than {MIN_CLUSTERS} clusters"]
        if (undefined := np.count_nonzero(np.isnan(self.values)) / len(self.values)) > 0.05:
            notes.append(f"{undefined:.0%} of resamples were undefined")
        values, freedom = self.over_items()
        rising = np.sort(values)
        rising = rising[: np.searchsorted(rising, np.nan)]
        varies = len(rising) and rising[-1] - rising[0] > self._rounding
        if len(rising) and self._run_variance()[0] > 0:
            total, errors = self.spread(), rising - self.estimate
            if not varies:  # the runs alone vary
                errors = ndtri(np.arange(1, len(rising) + 1) / (len(rising) + 1))
            stretch = total.error / (self._widening * math.sqrt(np.mean(errors**2)))
            return self.estimate + stretch * errors, total.freedom, notes
        if not varies:
            return nothing, 0, [*notes, "no interval: the value is the same in every resample"]
        return rising, freedom, notes

    @property
    def _rounding(self) -> float:
        """How far apart floating point may put two draws that are equal.

        That goes with the size of the numbers behind them. A quantity such as kappa is made of
        numbers near 1, even where it is 0 itself.
        """
        size = abs(self.estimate) if math.isfinite(self.estimate) else 0.0
        if self.possible[0] < 0 < self.possible[1] < math.inf:
            size = max(size, min(self.possible[1], 1))
        return 1e-12 * size

    def _tail(self, tail: float, freedom: float) -> float:
        """Φ(√(g / (g − 1)) · t_ν(tail)): the share of draws to leave out, for g clusters."""
        return float(ndtr(self._widening * stdtrit(freedom, tail)))

    def interval(self, confidence: float | None = None) -> Interval:
        """The expanded percentile interval (Hesterberg 2015), widened for few clusters.

        Where a few runs make up most of the variance, its tails lie beyond any draw, and the
        interval is Student's.
        """
        confidence = confidence or self.confidence
        if confidence not in self._intervals:
            self._intervals[confidence] = self._interval(confidence)
        return self._intervals[confidence]

    @cached_property
    def _intervals(self) -> dict[float, Interval]:
        return {}

    def _interval(self, confidence: float) -> Interval:
        rising, freedom, notes = self._usable()
        low = high = math.nan
        if len(rising):
            if freedom < MIN_CLUSTERS - 1:
                margin = self.spread().margin((1 - confidence) / 2)
                low, high = self.estimate - margin, self.estimate + margin
            else:
                tail = self._tail((1 - confidence) / 2, freedom)
                low, high = quantile(rising, tail), quantile(rising, 1 - tail)
            if self.skewed and low > 0:
                # A sample that missed the large errors looks both small and precise. On the log
                # scale the truth may lie as far above the estimate as resamples fall below it.
                high = max(high, self.estimate * (self.estimate / low))
            low, high = self.within_possible(low), self.within_possible(high)
        return Interval(self.estimate, low, high, self.n_items, self.n_clusters, "; ".join(notes))

    def within_possible(self, limit: float) -> float:
        """The limit, or the nearest value that the quantity can take."""
        least, most = min(self.possible[0], self.estimate), max(self.possible[1], self.estimate)
        return min(max(limit, least), most)

    def row(self) -> dict[str, Any]:
        """The columns that every result table has."""
        return dict(vars(self.interval()))

    def p_value(self) -> float:
        """Two-sided, against zero: the confidence at which the interval would just reach it."""
        rising, freedom, _ = self._usable()
        if not len(rising):
            no_difference = self.estimate == 0 and len(self.values) and not self.values.any()
            return 1.0 if no_difference else math.nan
        if freedom < MIN_CLUSTERS - 1:
            return 2 * float(stdtr(freedom, -abs(self.estimate) / self.spread().error))
        step = 1 / (len(rising) + 1)

        def p_of(tail: float) -> float:
            return min(2 * float(stdtr(freedom, ndtri(tail) / self._widening)), 1.0)

        if rising[0] > 0 or rising[-1] < 0:  # beyond what the draws resolve
            by_t = 2 * float(stdtr(freedom, -abs(self.estimate) / (self._widening * rising.std())))
            return min(by_t, p_of(min(step, self._tail(0.02, freedom))))
        places = np.arange(1, len(rising) + 1) * step
        below, above = np.interp(0, rising, places), np.interp(0, -rising[::-1], places)
        return p_of(min(below, above))


def quantile(rising: Floats, share: float) -> float:
    """Of B sorted draws, the kth stands at k / (B + 1); NumPy's default would draw the tails in."""
    place = min(max(share * (len(rising) + 1), 1), len(rising))
    below, above = float(rising[int(place) - 1]), float(rising[math.ceil(place) - 1])
    return below + place % 1 * (above - below)


def combine(
    function: Callable[[Floats], Any], parts: Sequence[Draws], possible: Limits = ANY_VALUE
) -> Draws:
    """Apply a function of several quantities, given along the first axis, to every resample."""
    return _combine(lambda values: function(np.asarray(values)), parts, possible)


def _combine(function: Callable[[Any], Any], parts: Sequence[Draws], possible: Limits) -> Draws:
    """The same for a function that can take a list, which spares copying the draws."""
    estimates = np.array([part.estimate for part in parts])
    undefined = [part for part in parts if math.isnan(part.estimate)]
    notes = dict.fromkeys(note for part in undefined or parts for note in part.notes)
    crossed = [part.crossings for part in parts if part.crossings]
    by_run = {}
    if runs := list(dict.fromkeys(run for part in parts for run in part.by_run)):
        usual = [part.probed for part in parts]
        moved = [
            [part.by_run.get(run, own) for run in runs]
            for part, own in zip(parts, usual, strict=True)
        ]
        by_run = dict(zip(runs, function(np.array(moved)), strict=True))
    return Draws(
        float(function(estimates)),
        function([part.values for part in parts]),
        min(part.n_items for part in parts),
        min(part.n_clusters for part in parts),
        tuple(notes),
        possible=possible,
        crossings=tuple(map(min, zip(*crossed, strict=True))),
        by_run=by_run,
        confidence=parts[0].confidence,
    )


def mean(parts: Sequence[Draws]) -> Draws:
    if len(parts) == 1:
        return parts[0]
    average = _combine(_average, parts, _hull(parts))
    return replace(average, skewed=True) if all(part.skewed for part in parts) else average


def _average(values: Sequence[Floats]) -> Floats:
    total = values[0] + values[1]
    for more in values[2:]:
        total += more
    total /= len(values)
    return total


def median(parts: Sequence[Draws]) -> Draws:
    return combine(lambda values: np.median(values, axis=0), parts, _hull(parts))


def _hull(parts: Sequence[Draws]) -> Limits:
    return min(part.possible[0] for part in parts), max(part.possible[1] for part in parts)
