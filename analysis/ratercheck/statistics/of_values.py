"""Statistics of a few values that change from one resample to the next, such as systems' means.

Elsewhere the values are fixed and the weights vary. Here each summary is made from the values
themselves, (systems, resamples), and the registered formula is then applied to it as usual.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ratercheck.base.arrays import Floats, Ints
from ratercheck.base.compiling import kernel
from ratercheck.base.tables import Pair
from ratercheck.statistics import moments, ranks
from ratercheck.statistics.registry import STATISTICS, Statistic
from ratercheck.statistics.sums import summed
from ratercheck.statistics.weights import Features, Setting, Weights, ratio, stack

TIED = 1e-11  # of the values' size: means that are equal may differ by this much in rounding
MEANS_AT_ONCE = 64  # systems × pairs: enough to make each call worth while, and still cached


def _products(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.einsum("sr,sr->r", a, b))


def _moments(x: Floats, y: Floats) -> moments.Moments:
    unit = np.maximum(np.abs(x).max(axis=0), np.abs(y).max(axis=0)).clip(1e-150)
    x_mean, y_mean, factor = x.mean(axis=0), y.mean(axis=0), 1 / (len(x) * unit**2)
    dx, dy = x - x_mean, y - y_mean
    second = _products(dx, dx) * factor, _products(dy, dy) * factor, _products(dx, dy) * factor
    n, shift = np.full(x.shape[1], float(len(x))), (y_mean - x_mean) / unit
    rows = [moment[None] for moment in second]
    return moments.Moments(n[None], shift[None], rows, rows, rows)


@kernel
def _sign(first: float, second: float) -> float:
    gap, tied = first - second, TIED * abs(first)
    return 1.0 * (gap > tied) - 1.0 * (gap < -tied)


@kernel
def _concordance(x: Floats, y: Floats) -> Floats:
    """Sums over every two systems, whose order is a on one side and b on the other."""
    totals = np.zeros((4, x.shape[1]))
    lead, untied_x, untied_y, both_tied = totals[0], totals[1], totals[2], totals[3]
    for i in range(len(x)):
        for j in range(i):
            for at in range(x.shape[1]):
                a, b = _sign(x[i, at], x[j, at]), _sign(y[i, at], y[j, at])
                lead[at] += a * b
                untied_x[at] += a * a
                untied_y[at] += b * b
                both_tied[at] += (1 - a * a) * (1 - b * b)
    return totals


@kernel
def _places(values: Floats) -> Floats:
    """How many systems each lies above, less how many it lies below."""
    places = np.zeros(values.shape)
    for i in range(len(values)):
        for j in range(i):
            for at in range(values.shape[1]):
                order = _sign(values[i, at], values[j, at])
                places[i, at] += order
                places[j, at] -= order
    return places


def _where_known(results: Floats, x: Floats, y: Floats) -> Floats:
    return np.where(np.isnan(x + y).any(axis=0), np.nan, results)


def _pair_counts(x: Floats, y: Floats) -> ranks.PairCounts:
    concordance, untied_x, untied_y, both_tied = _where_known(_concordance(x, y), x, y)
    everything = np.full(x.shape[1], len(x) * (len(x) - 1) / 2)
    return ranks.PairCounts(concordance, untied_x, untied_y, both_tied, everything)


def _midranks(x: Floats, y: Floats) -> ranks.Midranks:
    rx, ry = _places(x), _places(y)
    squares = np.array([_products(own, own) for own in (rx, ry, rx - ry)])
    of_x, of_y, of_gaps = _where_known(squares, x, y)
    return ranks.Midranks(np.array(2.0 * len(x)), of_x, of_y, of_gaps, np.array(2.0))


def _mean_of(score: moments.RowScore) -> Callable[[Floats, Floats], Floats]:
    return lambda x, y: score(Pair(np.arange(len(x)), x, y), None).mean(axis=0)


def _summary(name: str) -> Any:
    method = STATISTICS[name].pair
    return method and method[0]


_SUMMARIES: dict[Any, Callable[[Floats, Floats], Any]] = {
    moments.moments: _moments,
    ranks.pair_counts: _pair_counts,
    ranks.ranks_by_rater: _midranks,
    _summary("mse"): _mean_of(moments.squared_error),
    _summary("mae"): _mean_of(moments.absolute_error),
    _summary("bias"): _mean_of(moments.error),
}


def supports(statistic: Statistic) -> bool:
    return statistic.pair is not None and statistic.pair[0] in _SUMMARIES


@dataclass(frozen=True)
class Values:
    """Both sides, each (systems, resamples). Statistics that name one summary share it."""

    reference: Floats
    candidate: Floats
    _summaries: dict[Any, Any] = field(default_factory=dict)

    def score(self, statistic: Statistic) -> Floats:
        """The statistic down each column; NaN where a value is."""
        assert statistic.pair
        summary, formula = statistic.pair
        if summary not in self._summaries:
            self._summaries[summary] = _SUMMARIES[summary](self.reference, self.candidate)
        return formula(self._summaries[summary]).ravel()


def _totals(pair: Pair, setting: Setting, system: Ints) -> Features:
    columns, n_systems = (None, *pair.sides), int(system.max()) + 1
    return stack([setting.totals_by(system, n_systems, pair.item, c) for c in columns])


Means = list[tuple[list[int], Values]]  # some pairs' places, and their resamples side by side


def _group_means(pairs: Sequence[Pair], setting: Setting) -> Callable[[Weights], Means]:
    """Both sides' means, for pairs whose `group` is each row's system."""
    systems = [np.unique(np.asarray(pair.group), return_inverse=True)[1] for pair in pairs]
    together: dict[tuple[int, int], list[int]] = {}
    for place, system in enumerate(systems):
        size = int(system.max()) + 1
        together.setdefault((size, place * size // MEANS_AT_ONCE), []).append(place)
    totals = [
        summed(_totals, [pairs[at] for at in own], setting, [systems[at] for at in own], alike=size)
        for (size, _), own in together.items()
    ]

    def summarise(weights: Weights) -> Means:
        means = []
        for ((size, _), places), sums in zip(together.items(), totals, strict=True):
            n, x, y = sums(weights).reshape(3, size, -1)
            means.append((places, Values(ratio(x, n), ratio(y, n))))
        return means

    return summarise


@dataclass(frozen=True)
class _OfMeans:
    statistic: Statistic

    def __call__(self, means: Means) -> Floats:
        rows = {}
        for places, values in means:
            scores = values.score(self.statistic).reshape(len(places), -1)
            rows.update(zip(places, scores, strict=True))
        return np.array([rows[place] for place in range(len(rows))])


def of_group_means(statistic: Statistic) -> Statistic:
    """The statistic on the means of a pair's groups, as items or clusters are resampled."""
    family = "rank" if statistic.scale_free else statistic.family  # so that it stays scale-free
    method = _group_means, _OfMeans(statistic)
    return replace(statistic, pair=method, panel=None, ranked=None, family=family)
