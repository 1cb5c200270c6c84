"""Statistics of a few values that change from one resample to the next, such as systems' means.

Elsewhere the values are fixed and the weights vary. Here each summary is made from the values
themselves, (systems, resamples), and the registered formula is then applied to it as usual.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ratercheck.base.arrays import Exact, Floats, Ints
from ratercheck.base.compiling import kernel
from ratercheck.base.tables import Pair
from ratercheck.statistics import moments, ranks
from ratercheck.statistics.registry import STATISTICS, Statistic
from ratercheck.statistics.sums import summed
from ratercheck.statistics.weights import Features, Setting, Weights, ratio, stack

TIED = 1e-11  # of the values' size: means that are equal may differ by this much in rounding
MEANS_AT_ONCE = 128  # systems × pairs: enough to make each call worth while, and still cached

Formula = Callable[[Any], Floats]


@dataclass(frozen=True)
class Values:
    """Both sides, each (systems, resamples). Statistics that name one summary share it."""

    reference: Floats
    candidate: Floats
    _summaries: dict[Any, Any] = field(default_factory=dict)

    @cached_property
    def places(self) -> tuple[Exact, Exact]:
        return _places(self.reference), _places(self.candidate)

    def score(self, statistic: Statistic) -> Floats:
        """The statistic down each column; NaN where a value is."""
        return self.apply(*_method(statistic))

    def apply(self, summarise: "Summary", formula: Formula) -> Floats:
        if summarise not in self._summaries:
            self._summaries[summarise] = summarise(self)
        return formula(self._summaries[summarise]).ravel()


Summary = Callable[[Values], Any]


def _products(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.einsum("sr,sr->r", a, b))


def _moments(values: Values) -> moments.Moments:
    x, y = values.reference, values.candidate
    x_mean, y_mean = x.mean(axis=0), y.mean(axis=0)
    dx, dy = x - x_mean, y - y_mean
    squares = np.array([[_products(dx, dx)], [_products(dy, dy)], [_products(dx, dy)]]) / len(x)
    # In units of the values' size, so that what is left of equal values counts as negligible.
    size = np.maximum(x_mean**2 + squares[0], y_mean**2 + squares[1]).clip(1e-300)
    second, shift = list(squares / size), (y_mean - x_mean) / np.sqrt(size)
    return moments.Moments(np.full(size.shape, float(len(x))), shift, second, second, second)


@kernel
def _places(values: Floats) -> Exact:
    """How many systems each lies above, less how many it lies below; NaN for a NaN."""
    places = np.empty(values.shape, np.float32)
    for i in range(len(values)):
        for at in range(values.shape[1]):
            places[i, at] = np.nan if np.isnan(values[i, at]) else 0
        for j in range(i):
            for at in range(values.shape[1]):
                gap, tied = values[i, at] - values[j, at], TIED * abs(values[i, at])
                order = np.float32(gap > tied) - np.float32(gap < -tied)
                places[i, at] += order
                places[j, at] -= order
    return places


@kernel
def _concordance(x: Exact, y: Exact) -> Exact:
    """Sums over every two systems, whose order by place is a on one side and b on the other."""
    totals, one = np.zeros((4, x.shape[1]), np.float32), np.float32(1)
    lead, untied_x, untied_y, untied_both = totals[0], totals[1], totals[2], totals[3]
    for i in range(len(x)):
        for j in range(i):
            for at in range(x.shape[1]):
                a = np.maximum(np.minimum(x[i, at] - x[j, at], one), -one)
                b = np.maximum(np.minimum(y[i, at] - y[j, at], one), -one)
                lead[at] += a * b
                untied_x[at] += a * a
                untied_y[at] += b * b
                untied_both[at] += a * a * b * b
    return totals


def _pair_counts(values: Values) -> ranks.PairCounts:
    lead, untied_x, untied_y, untied_both = _concordance(*values.places).astype(float)
    everything = np.full(len(lead), math.comb(len(values.reference), 2), float)
    both_tied = everything - untied_x - untied_y + untied_both
    return ranks.PairCounts(lead, untied_x, untied_y, both_tied, everything)


def _midranks(values: Values) -> ranks.Midranks:
    x, y = (side.astype(float) for side in values.places)
    of_x, of_y = _products(x, x), _products(y, y)
    of_gaps = of_x + of_y - 2 * _products(x, y)
    return ranks.Midranks(np.array(2.0 * len(x)), of_x, of_y, of_gaps, np.array(2.0))


def _mean_of(score: moments.RowScore) -> Callable[[Values], Floats]:
    def mean(values: Values) -> Floats:
        pair = Pair(np.arange(len(values.reference)), values.reference, values.candidate)
        return score(pair, None).mean(axis=0)

    return mean


def _summary(name: str) -> Any:
    method = STATISTICS[name].pair
    return method and method[0]


_SUMMARIES: dict[Any, Summary] = {
    moments.moments: _moments,
    ranks.pair_counts: _pair_counts,
    ranks.ranks_by_rater: _midranks,
    _summary("mse"): _mean_of(moments.squared_error),
    _summary("mae"): _mean_of(moments.absolute_error),
    _summary("bias"): _mean_of(moments.error),
}


def supports(statistic: Statistic) -> bool:
    return statistic.pair is not None and statistic.pair[0] in _SUMMARIES


def _method(statistic: Statistic) -> tuple[Summary, Formula]:
    assert statistic.pair
    summary, formula = statistic.pair
    return _SUMMARIES[summary], formula


def _totals(pair: Pair, setting: Setting, system: Ints) -> Features:
    columns, n_systems = (None, *pair.sides), int(system.max()) + 1
    return stack([setting.totals_by(system, n_systems, pair.item, c) for c in columns])


Means = list[tuple[list[int], Values]]  # some pairs' places, and their resamples side by side


def _group_means(pairs: Sequence[Pair], setting: Setting) -> Callable[[Weights], Means]:
    """Both sides' means, for pairs whose `group` is each row's system."""
    systems = [np.unique(np.asarray(pair.group), return_inverse=True)[1] for pair in pairs]
    # Neighbouring pairs with as many systems are scored in one call, a few at a time.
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
            share = ratio(1.0, n)
            means.append((places, Values(x * share, y * share)))
        return means

    return summarise


@dataclass(frozen=True)
class _OfMeans:
    """It holds the method itself: in another process, a statistic's summary is only a copy."""

    summarise: Summary
    formula: Formula

    def __call__(self, means: Means) -> Floats:
        rows: dict[int, Floats] = {}
        for places, values in means:
            scores = values.apply(self.summarise, self.formula).reshape(len(places), -1)
            rows.update(zip(places, scores, strict=True))
        return np.array([rows[place] for place in range(len(rows))])


def of_group_means(statistic: Statistic) -> Statistic:
    """The statistic on the means of a pair's groups, as items or clusters are resampled."""
    family = "rank" if statistic.scale_free else statistic.family  # so that it stays scale-free
    method = _group_means, _OfMeans(*_method(statistic))
    return replace(statistic, pair=method, panel=None, ranked=None, family=family)
