"""Variance components of a panel, complete or not, and the ICC forms built on them.

The model is y_ij = μ + a_i + b_j + e_ij, for item i and rater j, with independent terms of the
variances σ²_a, σ²_b and σ²_e. There are N ratings of n items by k raters. The raters fall into c
groups that share no item; usually c = 1. In the code, the three variances are `item`, `rater` and
`residual`, and N is `count`.

Henderson's (1953) method III fits some of the terms as constants, by least squares, and equates
the sum of squares left over to its expectation. In Searle's notation, R(·) is the reduction in
the sum of squares due to fitting those terms: R(μ, a) = Σ_i y²_i· / m_i for items with m_i ratings
(`of_items`), R(μ, b) = Σ_j y²_·j / n_j for raters with n_j (`of_raters`), and T = Σ y²_ij
(`squares`). A fit removes its own terms exactly, and one degree of freedom for each constant.

1. Fit the raters. What is left of a rating is a_i + e_ij, less its rater's mean of these. A
   rater's n_j items are distinct, so those are n_j independent terms of variance σ²_a + σ²_e,
   whose sum of squares about their mean expects n_j − 1 times that. Over the raters:

       E[T − R(μ, b)] = (N − k) (σ²_a + σ²_e)

2. Fit the items. By the same argument, as an item's m_i raters are distinct:

       E[T − R(μ, a)] = (N − n) (σ²_b + σ²_e)

3. Fit both (see `offsets`). Only e_ij is left, and n + k − c constants can be told apart:

       E[T − R(μ, a, b)] = (N − n − k + c) σ²_e

The third gives σ²_e, and subtracting it from the first two mean squares gives σ²_a and σ²_b.
Henderson writes those two as differences from the third, such as R(μ, a, b) − R(μ, b), whose
expectation is (N − k) σ²_a + (n − c) σ²_e. That is the same system.

A constant added to one rater moves only the second equation, so it reaches σ²_b alone, whichever
items that rater saw. With c > 1, a difference between whole groups enters no component: the data
cannot tell harsher raters from poorer items. On a complete table this is the classical analysis
of variance. Where raters evidently got items of different levels, `selection` corrects all three.

The ICC forms are McGraw and Wong's (1996). In them, k is instead the harmonic mean of the m_i.
`registry` pairs a name with a model and a formula: icc_c_1 is `two_way` with `icc_consistency`,
icc_a_1 is `two_way` with `icc_agreement`, and icc_1_1 is `one_way` with `icc_consistency`.

Like every formula, these run on many panels ("tables") and resamples at once. `weights.Weights`
says how often each item counts in each resample, and `weights.Setting` holds the weights of the
estimate itself. `resampling.small_counts` may add pseudo-items, which weigh nothing in it.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ratercheck.base.arrays import Floats, Mask
from ratercheck.base.tables import Panel, standardised
from ratercheck.statistics.offsets import Offsets, fit_offsets, within_rows
from ratercheck.statistics.selection import Likeliest, selectivity
from ratercheck.statistics.weights import Features, Setting, Weights, ratio, stack

NO_FREEDOM = 1e-6  # degrees of freedom are sums of weights, so zero may be a little off
NO_ERROR = 1e-9  # of standardised ratings: raters who agree but for their offsets
UNSEEN = 1 / 6  # set by simulation; see `_TwoWay.__call__`


@dataclass(frozen=True)
class Components:
    """Variances due to items, raters and the rest, each (tables, resamples)."""

    item: Floats
    rater: Floats
    residual: Floats
    k: Floats | float  # harmonic mean of the raters per item
    q: Floats | float = 0.0  # how far raters fail to overlap; 0 when everyone rates everything
    unit: Floats | float = 1.0  # multiply the variances by this for the ratings' own units
    rater_shift: Floats | float = 0.0  # how `rater` moves when the raters are drawn anew too

    def one_way(self) -> "Components":
        """A complete table's components when nobody is told apart: rater effects are error.

        The mean square between items is still k σ²_a + σ²_e, but the one subtracted from it is now
        σ²_b + σ²_e. So the items' component loses σ²_b / k.
        """
        item, residual = self.item - self.rater / self.k, self.rater + self.residual
        return Components(item, np.zeros_like(item), residual, self.k)

    def with_sampled_raters(self) -> "Components":
        """The components as they vary over raters like these. The estimate stays the same."""
        return replace(self, rater=self.rater + self.rater_shift)


def icc_consistency(c: Components) -> Floats:
    """σ²_a / (σ²_a + σ²_e)."""
    return ratio(c.item, c.item + c.residual)


def icc_agreement(c: Components) -> Floats:
    """σ²_a / (σ²_a + σ²_b + σ²_e)."""
    return ratio(c.item, c.item + c.rater + c.residual)


def icc_consistency_of_mean(c: Components) -> Floats:
    """σ²_a / (σ²_a + σ²_e / k)."""
    return ratio(c.item, c.item + c.residual / c.k)


def icc_agreement_of_mean(c: Components) -> Floats:
    """σ²_a / (σ²_a + (σ²_b + σ²_e) / k)."""
    return ratio(c.item, c.item + (c.rater + c.residual) / c.k)


def icc_of_uneven_mean(c: Components) -> Floats:
    """σ²_a / (σ²_a + q σ²_b + σ²_e / k): ICC(Q,k̂) of ten Hove, Jorgensen and van der Ark (2024).

    q is 1 / k, less the mean over pairs of items i ≠ h of (the raters that they share) / (m_i m_h).
    """
    return ratio(c.item, c.item + c.q * c.rater + c.residual / c.k)


class _Items:
    """The sums over items that both models need.

    On an incomplete panel an item drawn twice is still one item with one residual, so the
    expected sums of squares use squared weights. On a complete one, copies count as items,
    which gives the classical analysis of variance of each resample.
    """

    def __init__(self, panel: Panel, setting: Setting) -> None:
        value, spread = standardised(panel.value)
        self.panel, self.unit = replace(panel, value=value), np.array([spread**2])
        self.complete = panel.complete
        size, total = panel.sizes.astype(float), panel.row_sums(value)
        # n, T, R(μ, a), N, Σ m²_i and the total, in this order because many need only the first.
        columns = [None, panel.row_sums(value**2), total**2 / size, size, size**2, total]
        self.by_item: Features = stack([setting.totals(panel.item, c) for c in columns])
        self.n, self.inverse_sizes = setting.observed.sums(
            stack([self.by_item[0], setting.totals(panel.item, 1 / size)])
        )
        self.k = ratio(self.n, self.inverse_sizes)


class _OneWay(_Items):
    """Raters are not told apart, so σ²_b is part of σ²_e.

    The sum of squares between items has E = (N − Σ m²_i / N) σ²_a + (n − 1) σ²_e, where item i
    has m_i ratings. That takes each item to have raters of its own.
    """

    def __call__(self, weights: Weights) -> Components:
        n, squares, of_items, count, square_sizes, total = weights.sums(self.by_item)
        square_count = count
        if not self.complete:
            square_count, square_sizes = weights.squared.sums(self.by_item[3:5])
        per_rating = ratio(1.0, count)
        residual = ratio(squares - of_items, count - n, NO_FREEDOM)
        between = of_items - total**2 * per_rating
        item = ratio(
            between - (n - square_count * per_rating) * residual,
            count - square_sizes * per_rating,
            NO_FREEDOM,
        )
        none = np.zeros_like(item)
        return Components(item, none, residual, self.k, none, self.unit, none)


class _TwoWay(_Items):
    """Method III, as the module's docstring states it."""

    def __init__(self, panel: Panel, setting: Setting) -> None:
        super().__init__(panel, setting)
        unit = panel.item[panel.row]

        def by_rater(values: Floats | None) -> Features:
            return setting.totals_by(panel.rater, panel.n_raters, unit, values)

        self.rater_counts, self.rater_totals = by_rater(None), by_rater(self.panel.value)
        self.q, self.rater_freedom = np.zeros(1), panel.raters_used - 1
        self.selectivity = 0.0
        self.corrected: tuple[Floats, Features] | None = None
        if not self.complete:
            shares = setting.observed.sums(by_rater(1 / panel.sizes[panel.row]))
            overlap = (shares**2).sum(axis=0) - self.inverse_sizes
            self.q = 1 / self.k - ratio(overlap, self.n * (self.n - 1))
            real = setting.observed.counts[0, panel.item] > 0  # pseudo-items stay out of the fit
            fit = fit_offsets(fitted := self.panel.where(real[panel.row]))
            self.residuals = _residuals_by_item(self.panel, real, fit, setting)
            selected = selectivity(fitted, fit)
            self.rater_freedom, self.selectivity = fit.freedom, selected.share
            if selected.evident and self._solve(setting.observed)[2][0] > NO_ERROR:
                self._use_likeliest(fitted, fit, setting)
        item, _, residual, self.observed_square = self._solve(setting.observed)
        self.error_share = float(np.nan_to_num(ratio(residual, item + residual)[0]))

    def _use_likeliest(self, panel: Panel, fit: Offsets, setting: Setting) -> None:
        """Take σ²_a and σ²_e by maximum likelihood. Resamples move them by the items' influence."""
        likeliest = Likeliest.of(panel, fit)
        moves = stack([setting.totals(self.panel.item, c) for c in likeliest.influence(self.panel)])
        self.corrected = likeliest.variances[:, None] - setting.observed.sums(moves), moves
        self.rater_shift = likeliest.rater_shift(fit)

    def _solve(self, weights: Weights) -> tuple[Floats, Floats, Floats, Floats]:
        """σ²_a, σ²_b and σ²_e by the three equations above; and the raters' mean square.

        Each rating counts with its item's weight w_i. Then N and n are sums of weights, and on an
        incomplete panel the k of the first equation is Σ_j (Σ w²_i / Σ w_i) over each rater's
        items. The mean square is given per item that a rater scored: σ²_b + σ²_e (k − c) / (N − n).
        """
        totals = weights.sums(self.rater_totals)
        if self.complete:  # every rater's load is n
            n, squares, of_items = weights.sums(self.by_item[:3])
            raters: Floats | int = self.rater_freedom + 1
            count, per_load = raters * n, ratio(1.0, n)
            of_raters = (totals**2).sum(axis=0) * per_load
            left = squares - of_items - of_raters + totals.sum(axis=0) ** 2 * per_load / raters
            freedom = (n - 1) * self.rater_freedom
        else:
            n, squares, of_items, count = weights.sums(self.by_item[:4])
            per_load = 1 / np.maximum(weights.sums(self.rater_counts), 1e-9)
            of_raters = (totals**2 * per_load).sum(axis=0)
            raters = (weights.squared.sums(self.rater_counts) * per_load).sum(axis=0)
            left, freedom = weights.sums(self.residuals)
        residual = np.maximum(ratio(left, freedom, NO_FREEDOM), 0)
        item = ratio(squares - of_raters, count - raters, NO_FREEDOM) - residual
        rater = ratio(squares - of_items, count - n, NO_FREEDOM) - residual
        if self.corrected:
            item, residual = self.corrected[0] + weights.sums(self.corrected[1])
            rater, residual = rater + self.rater_shift, np.maximum(residual, 0)
        square = np.maximum(rater + residual * ratio(self.rater_freedom, count - n), 0)
        return item, rater, residual, square

    def __call__(self, weights: Weights) -> Components:
        item, rater, residual, square = self._solve(weights)
        # Over samples of raters, their mean square is its expectation times χ²(k − c) / (k − c).
        # On an incomplete panel it also moves with the items drawn, and its errors offset those
        # of the other components, so there the resampled one is scaled.
        base = self.observed_square if self.complete else square
        shift = base / weights.rater_noise(max(self.rater_freedom, 1)) - square
        # Where ratings decided who rates, the ends of the scale make the ratings that were never
        # given unlike the rest. No sample shows by how much, so resamples
        # move some variance between σ²_a and σ²_e. Its SD is UNSEEN × selectivity × their sum.
        if self.selectivity and self.error_share > NO_ERROR:
            sd = UNSEEN * self.selectivity / self.error_share  # as a share of σ²_e
            freedom = math.ceil(2 / max(sd, 1e-4) ** 2)
            moved = residual * (weights.rater_noise(freedom) - 1)
            item, residual = item - moved, residual + moved
        return Components(item, rater, residual, self.k, self.q, self.unit, shift)


def _residuals_by_item(panel: Panel, real: Mask, fit: Offsets, setting: Setting) -> Features:
    """Each item's share of the residual sum of squares and of its freedom.

    The offsets are fitted once. They minimise that sum, so fitting them again in a resample
    would change it only to second order.

    The split among items is our own, and moves no estimate. An item's freedom d_i is m_i − 1,
    less about (1 − 1 / m_i) / C_jj for each of its raters' offsets; the d_i are floored, and
    then rescaled to add up to N − n − k + c. Fitting ties together the residuals of items that
    share a rater, which resampling cannot see: it finds a variance in proportion to
    Σ d²_i / (m_i − 1) where the true one is to Σ d_i. So each item's departure from its expected
    share is stretched by √(Σ d_i / Σ (d²_i / (m_i − 1))), which is near 1 unless raters have only
    a few items each.
    """
    squares = panel.row_sums(within_rows(panel, panel.value - fit.offset[panel.rater]) ** 2)
    spare = panel.sizes - 1.0
    total = spare[real].sum() - fit.freedom
    used = panel.row_sums(1 / np.maximum(fit.information, 0.5)[panel.rater]) * spare / panel.sizes
    freedom = np.zeros(len(panel))
    if total > 0:
        # The floor keeps a share for items whose freedom the approximation would use up.
        freedom = np.where(real, np.maximum(spare - used, spare / 100), spare)
        freedom[real] *= total / freedom[real].sum()
        stretch = np.sqrt(total / (freedom**2 / np.maximum(spare, 1))[real].sum())
        expected = freedom * squares[real].sum() / total
        squares = np.where(real, expected + stretch * (squares - expected), squares)
    return stack([setting.totals(panel.item, c) for c in (squares, freedom)])


def _summary(
    model: type[_OneWay | _TwoWay],
) -> Callable[[Sequence[Panel], Setting], Callable[[Weights], Components]]:
    def prepare(panels: Sequence[Panel], setting: Setting) -> Callable[[Weights], Components]:
        fits = [model(panel, setting) for panel in panels]

        def summarise(weights: Weights) -> Components:
            parts = [vars(fit(weights)).values() for fit in fits]
            return Components(*map(np.array, zip(*parts, strict=True)))

        return summarise

    return prepare


one_way = _summary(_OneWay)
two_way = _summary(_TwoWay)
