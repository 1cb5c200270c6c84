"""Statistics of a reference and a candidate that need only means and second moments."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ratercheck.base.arrays import Floats, Ints
from ratercheck.base.compiling import kernel
from ratercheck.base.tables import Pair, Table, centre_and_spread
from ratercheck.statistics.components import Components
from ratercheck.statistics.kernels import about_means, add_moments
from ratercheck.statistics.sums import summed
from ratercheck.statistics.weights import Features, Setting, Weights, ratio, stack


@dataclass(frozen=True)
class Moments:
    """Weighted moments with divisor n, each (pairs, resamples), on a pair's common scale."""

    n: Floats
    shift: Floats  # candidate's mean − reference's mean
    second: Sequence[Floats]  # s_xx, s_yy and s_xy
    within: Sequence[Floats]  # the same about each pooled rater's own mean
    standard: Sequence[Floats]  # `within`, on each side's own scale

    def components(self, *, within: bool = False) -> Components:
        """The two columns' variance components, as a two-way analysis of variance gives them.

        With k = 2 and moments s divided by n − 1, the mean squares are MS_R = (s_xx + s_yy) / 2 +
        s_xy for items, MS_E = (s_xx + s_yy) / 2 − s_xy, and MS_C = n (ȳ − x̄)² / 2 for raters. So
        σ²_a = (MS_R − MS_E) / 2 = s_xy, σ²_e = MS_E, and σ²_b = (MS_C − MS_E) / n.
        """
        xx, yy, xy = self.within if within else self.second
        return Components(*_two_way(self.n, self.shift, xx, yy, xy), 2.0)


@kernel
def _two_way(
    n: Floats, shift: Floats, xx: Floats, yy: Floats, xy: Floats
) -> tuple[Floats, Floats, Floats]:
    item, rater, residual = np.empty_like(n), np.empty_like(n), np.empty_like(n)
    for t in range(n.shape[0]):
        for b in range(n.shape[1]):
            per_freedom = 1 / (n[t, b] - 1) if n[t, b] > 1 else np.nan
            error = ((xx[t, b] + yy[t, b]) / 2 - xy[t, b]) * per_freedom  # MS_E / n
            item[t, b] = xy[t, b] * n[t, b] * per_freedom
            rater[t, b] = shift[t, b] ** 2 / 2 - error
            residual[t, b] = error * n[t, b]
    return item, rater, residual


def _rescaled(moments: Sequence[Floats], x: Floats, y: Floats) -> tuple[Floats, Floats, Floats]:
    return moments[0] * x**2, moments[1] * y**2, moments[2] * (x * y)


def _powers(pair: Pair, setting: Setting, shift: Floats) -> Floats:
    features = np.zeros((6, setting.observed.n_units))
    add_moments(pair.item, pair.reference, pair.candidate, shift, features)
    return features


def _round_placing(values: Floats) -> tuple[float, float]:
    """A centre and a spread in round binary numbers, which a few missing items seldom change.

    The centre is within a standard deviation of the mean, as that is at least spread / √(2 n).
    """
    centre, spread = centre_and_spread(values)
    if not spread:
        return centre, spread
    exponent = math.frexp(spread)[1]
    step = math.ldexp(1, exponent - 1 - len(values).bit_length() // 2)
    return centre - math.remainder(centre, step), math.ldexp(1, exponent)


def moments(pairs: Sequence[Pair], setting: Setting) -> Callable[[Weights], Moments]:
    shifts, placing = np.empty((len(pairs), 4)), np.empty((3, len(pairs)))
    for at, pair in enumerate(pairs):
        (x_centre, x_spread), (y_centre, y_spread) = map(_round_placing, pair.sides)
        shifts[at] = x_centre, x_spread and 1 / x_spread, y_centre, y_spread and 1 / y_spread
        common = max(x_spread, y_spread) or abs(y_centre - x_centre) or 1.0
        if not (x_spread or y_spread or centre_and_spread(np.array([x_centre, y_centre]))[1]):
            y_centre = x_centre
        placing[:, at] = x_spread / common, y_spread / common, (y_centre - x_centre) / common
    powers = summed(_powers, pairs, setting, shifts, alike=3)
    grouped = {
        at: _group_features(pair, pair.group, setting, shifts[at])
        for at, pair in enumerate(pairs)
        if pair.group is not None
    }

    def summarise(weights: Weights) -> Moments:
        sums = np.ascontiguousarray(powers(weights))
        shift, *common = about_means(sums, placing)
        n, x, xx, y, yy, xy = sums  # x and y are still sums; the others are now central moments
        for at, by_group in grouped.items():
            size, gx, gy = weights.sums(by_group).reshape(3, -1, n.shape[1])
            share, per_row = 1 / np.maximum(size, 1e-9), ratio(1.0, n[at])
            for moment, of_groups, of_all in (
                (xx, gx * gx, x[at] * x[at]),
                (yy, gy * gy, y[at] * y[at]),
                (xy, gx * gy, x[at] * y[at]),
            ):
                between_groups = (of_groups * share).sum(axis=0) - of_all * per_row
                moment[at] -= between_groups * per_row
        within = _rescaled((xx, yy, xy), *placing[:2, :, None]) if grouped else common
        return Moments(n, shift, common, within, (xx, yy, xy))

    return summarise


def _group_features(pair: Pair, group: Ints, setting: Setting, shift: Floats) -> Features:
    x_centre, x_factor, y_centre, y_factor = shift
    columns = None, (pair.reference - x_centre) * x_factor, (pair.candidate - y_centre) * y_factor
    return stack([setting.totals_by(group, int(group.max()) + 1, pair.item, c) for c in columns])


def pearson(m: Moments) -> Floats:
    """r = s_xy / √(s_xx s_yy). Pooled raters' moments are about each rater's own mean."""
    xx, yy, xy = m.standard
    return correlation(xy, xx, yy)


def correlation(xy: Floats, xx: Floats, yy: Floats) -> Floats:
    return xy * np.sqrt(ratio(1.0, xx) * ratio(1.0, yy))


def ccc(m: Moments) -> Floats:
    """ρ_c = 2 s_xy / (s_xx + s_yy + (ȳ − x̄)²), with moments divided by n (Lin 1989)."""
    xx, yy, xy = m.second
    return np.where(m.n > 1, ratio(2 * xy, xx + yy + m.shift**2), np.nan)


RowScore = Callable[..., Floats]
MeanSummary = Callable[[Sequence[Table], Setting], Callable[[Weights], Floats]]


def mean_of(score: RowScore) -> MeanSummary:
    """The summary that averages a score given to each row."""

    def features(table: Table, setting: Setting) -> Features:
        return stack([setting.totals(table.item, own) for own in (None, score(table, setting))])

    def prepare(tables: Sequence[Table], setting: Setting) -> Callable[[Weights], Floats]:
        sums = summed(features, tables, setting, alike=1)

        def summarise(weights: Weights) -> Floats:
            n, total = sums(weights)
            return ratio(total, n)

        return summarise

    return prepare


def error(pair: Pair, _: Setting) -> Floats:
    """y − x, whose mean is the bias."""
    return pair.candidate - pair.reference


def squared_error(pair: Pair, setting: Setting) -> Floats:
    """(y − x)², whose mean is the MSE."""
    errors = error(pair, setting)
    return np.square(errors, out=errors)


def absolute_error(pair: Pair, setting: Setting) -> Floats:
    """|y − x|, whose mean is the MAE."""
    errors = error(pair, setting)
    return np.abs(errors, out=errors)


def row_mean(table: Table, _: Setting) -> Floats:
    return table.panel().means


def share_within_tolerance(table: Table, setting: Setting) -> Floats:
    """The share of each row's pairs of ratings with |x − y| ≤ the tolerance."""
    panel = table.panel()
    value = panel.value
    # 0.4 − 0.1 is a little over 0.3 in floating point.
    limit = (setting.options.tolerance or 0.0) + 1e-13 * np.abs(value).max(initial=0)
    return panel.pair_means(lambda a, b: (np.abs(value[a] - value[b]) <= limit).astype(float))
