"""Krippendorff's (2011) alpha at the nominal, interval and ratio levels. Ordinal is a rank."""

from collections.abc import Callable, Sequence

import numpy as np

from ratercheck.base.arrays import Floats
from ratercheck.base.errors import InputError
from ratercheck.base.tables import Panel, Table, levels, standardised
from ratercheck.statistics.sums import summed
from ratercheck.statistics.weights import Features, Setting, Weights, ratio, stack

MAX_RATIO_VALUES = 2000  # the ratio distance has no shortcut: it needs every pair of values


def _alpha(n: Floats, observed: Floats, expected: Floats) -> Floats:
    """α = 1 − D_o / D_e, for a distance δ² and the n ratings of items rated at least twice.

    D_o = observed / n, where `observed` adds, for each item u with m_u ratings, δ² over its ordered
    pairs, divided by m_u − 1. D_e = expected / (n (n − 1)), where `expected` adds δ² over all
    ordered pairs of ratings. Both are divided by n² here, so that a negligible D_e is seen as such.
    """
    pairs = np.maximum(n * n, 1)
    return 1 - ratio((n - 1) * observed / pairs, expected / pairs)


def interval_alpha(tables: Sequence[Table], setting: Setting) -> Callable[[Weights], Floats]:
    """δ² = (c − k)². Over the ordered pairs of m values, that adds up to 2 (m Σ x² − (Σ x)²)."""

    def features(table: Table, setting: Setting) -> Features:
        panel = table.panel()
        value, size = standardised(panel.value)[0], panel.sizes.astype(float)
        total, squares = panel.row_sums(value), panel.row_sums(value**2)
        within = 2 * (size * squares - total**2) / (size - 1)
        return stack([setting.totals(panel.item, c) for c in (size, total, squares, within)])

    sums = summed(features, tables, setting)

    def summarise(weights: Weights) -> Floats:
        n, total, squares, within = sums(weights)
        return _alpha(n, within, 2 * (n * squares - total**2))

    return summarise


def _ratio_distances(values: Floats) -> Floats:
    """δ² = ((c − k) / (c + k))²."""
    if len(values) > MAX_RATIO_VALUES:
        raise InputError(
            f"Alpha at the ratio level takes at most {MAX_RATIO_VALUES:,} distinct values, not "
            f"{len(values):,}. Round the ratings, or use the interval level on their logarithms."
        )
    if (values < 0).any():
        raise InputError("The ratio level has no negative ratings. Use the interval level.")
    both = values[:, None] + values
    return ((values[:, None] - values) / np.where(both > 0, both, 1)) ** 2


class _ByValue:
    """Alpha from how often each distinct value was given. The nominal δ² is 1 if c ≠ k."""

    def __init__(self, panel: Panel, setting: Setting) -> None:
        level = levels(panel.value)
        values = np.zeros(level.max(initial=0) + 1)
        values[level] = panel.value
        table = _ratio_distances(values) if setting.options.level == "ratio" else None
        within = panel.pair_means(
            lambda a, b: (
                1.0 * (level[a] != level[b]) if table is None else table[level[a], level[b]]
            )
        )
        self.distances = table
        self.within = setting.totals_by(
            np.zeros_like(panel.item), 1, panel.item, within * panel.sizes
        )
        self.counts = setting.totals_by(level, len(values), panel.item[panel.row], None)

    def __call__(self, weights: Weights) -> Floats:
        counts = weights.sums(self.counts)
        n = counts.sum(axis=0)
        others = n - counts if self.distances is None else self.distances @ counts
        return _alpha(n, weights.sums(self.within)[0], np.einsum("kb,kb->b", counts, others))


def alpha_by_value(tables: Sequence[Table], setting: Setting) -> Callable[[Weights], Floats]:
    prepared = [_ByValue(table.panel(), setting) for table in tables]
    return lambda weights: np.array([alpha(weights) for alpha in prepared])
