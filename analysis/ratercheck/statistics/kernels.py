"""Compiled loops. Resamples run along the last axis, where the processor does many at once.

Large work arrays come from the caller: NumPy asks for huge pages, and numba does not.
"""

import numpy as np

from ratercheck.base.arrays import Counts, Floats, Ints
from ratercheck.base.compiling import kernel, summing_kernel


@summing_kernel
def few_sums(features: Floats, counts: Counts) -> Floats:
    """features @ counts.T, without first widening every count to a double."""
    out = np.zeros((len(features), len(counts)))
    for start in range(0, counts.shape[1], 512):
        for resample in range(len(counts)):
            weight = counts[resample, start : start + 512]
            for at in range(len(features)):
                feature, total = features[at, start : start + 512], 0.0
                for unit in range(len(weight)):
                    total += feature[unit] * weight[unit]
                out[at, resample] += total
    return out


@summing_kernel
def sparse_sums(starts: Ints, unit: Ints, values: Floats, by_unit: Counts, out: Floats) -> None:
    """The same for features in compressed rows, and counts that are (units, resamples)."""
    for feature in range(len(out)):
        total = out[feature]
        for at in range(starts[feature], starts[feature + 1]):
            value, weight = values[at], by_unit[unit[at]]
            for resample in range(len(total)):
                total[resample] += value * weight[resample]


@kernel
def add_moments(unit: Ints, x: Floats, y: Floats, shift: Floats, out: Floats) -> None:
    """Add 1, x, xx, y, yy and xy of the standardised values to their units' columns."""
    x_centre, x_factor, y_centre, y_factor = shift[0], shift[1], shift[2], shift[3]
    start = 0
    while start < len(unit):
        sx = sy = sxx = syy = sxy = 0.0
        end = start
        while end < len(unit) and unit[end] == unit[start]:
            a, b = (x[end] - x_centre) * x_factor, (y[end] - y_centre) * y_factor
            sx, sy, sxx, syy, sxy = sx + a, sy + b, sxx + a * a, syy + b * b, sxy + a * b
            end += 1
        for feature, total in enumerate((float(end - start), sx, sxx, sy, syy, sxy)):
            out[feature, unit[start]] += total
        start = end


@kernel
def about_means(sums: Floats, placing: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Turn the weighted sums of `add_moments`, (6, tables, resamples), into central moments.

    Those on each side's own scale replace the sums of xx, yy and xy. `placing` has each table's
    units of x and y on their common scale, and y's origin less x's. On that scale, returns the
    mean of y less that of x, and the same three moments.
    """
    out = np.empty((4, sums.shape[1], sums.shape[2]))
    for t in range(sums.shape[1]):
        x_unit, y_unit, offset = placing[0, t], placing[1, t], placing[2, t]
        n, x, xx, y, yy, xy = sums[0, t], sums[1, t], sums[2, t], sums[3, t], sums[4, t], sums[5, t]
        shift = out[0, t]
        for b in range(len(n)):
            share = 1 / n[b] if n[b] else np.nan
            x_mean, y_mean = x[b] * share, y[b] * share
            xx[b] = xx[b] * share - x_mean * x_mean
            yy[b] = yy[b] * share - y_mean * y_mean
            xy[b] = xy[b] * share - x_mean * y_mean
            shift[b] = offset + y_mean * y_unit - x_mean * x_unit
        for b in range(len(n)):
            out[1, t, b] = xx[b] * (x_unit * x_unit)
            out[2, t, b] = yy[b] * (y_unit * y_unit)
            out[3, t, b] = xy[b] * (x_unit * y_unit)
    return out[0], out[1], out[2], out[3]


@kernel
def transposed(counts: Counts, out: Counts) -> Counts:
    """Copy counts.T to `out` in tiles that stay cached, which NumPy's own copy does not."""
    for first_unit in range(0, counts.shape[1], 64):
        for first in range(0, len(counts), 32):
            tile = counts[first : first + 32, first_unit : first_unit + 64]
            for unit in range(tile.shape[1]):
                target = out[first_unit + unit, first : first + 32]
                for resample in range(len(target)):
                    target[resample] = tile[resample, unit]
    return out
