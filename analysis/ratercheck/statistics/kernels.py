"""Compiled loops. Resamples run along the last axis, where the processor does many at once.

Large work arrays come zeroed from the caller: NumPy asks for huge pages, and numba does not.
"""

import numpy as np

from ratercheck.base.arrays import Counts, Exact, Floats, Ints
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
def add_rows(weights: Counts, unit: Ints, pattern: Ints, out: Counts) -> None:
    for row in range(len(unit)):
        target, source = out[pattern[row]], weights[unit[row]]
        for b in range(len(source)):
            target[b] += source[b]


@kernel
def _undo_tree(tree: Counts) -> None:
    """Turn a Fenwick tree's partial sums back into each level's own weight."""
    for node in range(len(tree) - 1, 0, -1):
        parent = node + (node & -node)
        if parent < len(tree):
            for b in range(tree.shape[1]):
                tree[parent, b] -= tree[node, b]


@kernel
def pair_counts(weight: Counts, major: Ints, minor: Ints, tree: Counts) -> Floats:
    """Sweep patterns sorted by (major, minor) with a Fenwick tree over the minor level.

    Returns the total weight; the sums of squared weights per major level, minor level and
    pattern (which count the ties); and the weight of discordant pairs.
    """
    lanes = weight.shape[1]
    out = np.zeros((5, lanes))
    total, major_ties, minor_ties, both_ties, discordant = out[0], out[1], out[2], out[3], out[4]
    n_minor = len(tree) - 1
    run, above = np.zeros(lanes), np.zeros(lanes, np.float32)
    for p in range(len(major)):
        w = weight[p]
        if p and major[p] != major[p - 1]:
            run[:] = 0
        above[:] = 0
        node = n_minor - 1 - minor[p]  # the tree runs from the highest level down
        while node:
            branch = tree[node]
            for b in range(lanes):
                above[b] += branch[b]
            node &= node - 1
        for b in range(lanes):
            mass = np.float64(w[b])
            discordant[b] += mass * above[b]
            both_ties[b] += mass * mass
            major_ties[b] += mass * (2 * run[b] + mass)
            run[b] += mass
        node = n_minor - minor[p]
        while node <= n_minor:
            branch = tree[node]
            for b in range(lanes):
                branch[b] += w[b]
            node += node & -node
    _undo_tree(tree)
    for node in range(1, n_minor + 1):
        for b in range(lanes):
            mass = np.float64(tree[node, b])
            total[b] += mass
            minor_ties[b] += mass * mass
    return out


@kernel
def midrank_sums(
    weight: Counts, source: Ints, starts: Ints, level: Ints, lists: Ints, owner: Ints, rank: Exact
) -> Floats:
    """Rank each list of levels by its cumulative weights, and compare ranks within patterns.

    Pattern p weighs weight[source[p]], has the levels level[starts[p]:starts[p + 1]], and is in the
    list owner[p]. List j has the levels from lists[j] to lists[j + 1]. Returns the total weight of
    the ratings, the spreads of the even and of the odd lists, and the scatter; see `Midranks`.
    """
    lanes = weight.shape[1]
    for p in range(len(source)):
        for entry in range(starts[p], starts[p + 1]):
            target, w = rank[level[entry]], weight[source[p]]
            for b in range(lanes):
                target[b] += w[b]
    totals, cubes = _to_midranks(rank, lists)
    scatter = np.zeros(totals.shape)
    _add_scatter(weight, source, starts, level, rank, owner, scatter)
    out = np.zeros((4, lanes))
    for j in range(len(lists) - 1):
        for b in range(lanes):
            total = totals[j, b]
            scale = 1 / (total * total) if total else 0.0
            out[0, b] += total
            out[1 + j % 2, b] += (total * total * total - cubes[j, b]) / 12 * scale
            out[3, b] += scatter[j, b] * scale
    return out


@kernel
def _to_midranks(mass: Exact, lists: Ints) -> tuple[Floats, Floats]:
    """Turn each level's weight into its midrank. Returns each list's Σ weight and Σ weight³."""
    totals = np.zeros((len(lists) - 1, mass.shape[1]))
    all_cubes = np.zeros(totals.shape)
    for j in range(len(lists) - 1):
        below, cubes = totals[j], all_cubes[j]
        for at in range(lists[j], lists[j + 1]):
            own = mass[at]
            for b in range(len(own)):
                weight = np.float64(own[b])
                own[b] = below[b] + weight / 2
                below[b] += weight
                cubes[b] += weight * weight * weight
    return totals, all_cubes


@kernel
def _add_scatter(
    weight: Counts, source: Ints, starts: Ints, level: Ints, rank: Exact, owner: Ints, out: Floats
) -> None:
    """Add to out[owner[p]] each pattern's squared rank differences, over its m ratings less one.

    With d a midrank less the pattern's first, its pairs add up to m Σ d² − (Σ d)².
    """
    lanes = weight.shape[1]
    sums, squares = np.zeros(lanes), np.zeros(lanes)  # over those between the first and the last
    for p in range(len(source)):
        first, last = rank[level[starts[p]]], rank[level[starts[p + 1] - 1]]
        for entry in range(starts[p] + 1, starts[p + 1] - 1):
            midrank = rank[level[entry]]
            for b in range(lanes):
                d = np.float64(midrank[b] - first[b])
                sums[b] += d
                squares[b] += d * d
        size, w, scatter = starts[p + 1] - starts[p], weight[source[p]], out[owner[p]]
        share = 1 / (size - 1)
        for b in range(lanes):
            d = np.float64(last[b] - first[b])
            scatter[b] += w[b] * (size * (squares[b] + d * d) - (sums[b] + d) ** 2) * share
        if size > 2:
            sums[:] = 0
            squares[:] = 0
