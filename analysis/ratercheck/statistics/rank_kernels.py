"""Compiled loops for statistics of order. Arrays of weights have the resamples on their last axis.

Rows that are added up together come as `Members`, so that weights are read where they lie and
nothing large is written at random places.
"""

from typing import NamedTuple

import numpy as np

from ratercheck.base.arrays import Counts, Exact, Floats, Ints
from ratercheck.base.compiling import inlined_kernel, kernel

AHEAD = 128  # rows fetched at a time


class Members(NamedTuple):
    """The rows of weights in each of some sets: set s has rows[starts[s]:starts[s + 1]]."""

    starts: Ints
    rows: Ints

    @classmethod
    def of(cls, rows: Ints, set_of_row: Ints, n_sets: int) -> "Members":
        starts = np.append(0, np.cumsum(np.bincount(set_of_row, minlength=n_sets)))
        return cls(starts, _sorted_into(starts.copy(), rows, set_of_row))


@kernel
def _sorted_into(free: Ints, rows: Ints, set_of_row: Ints) -> Ints:
    """A counting sort; `free` is each set's first place."""
    out = np.empty(len(rows), np.intp)
    for at in range(len(rows)):
        out[free[set_of_row[at]]] = rows[at]
        free[set_of_row[at]] += 1
    return out


@kernel
def _fetch(array: Counts, rows: Ints, spare: Exact) -> None:
    """Bring these rows into the cache, by reading a little of each into `spare`.

    In a loop this short the processor waits for many rows at once, and in longer ones for each.
    """
    for row in rows:
        spare[0] = array[row, 0] + array[row, array.shape[1] // 2] + array[row, -1]


@inlined_kernel
def _add_up(weight: Counts, starts: Ints, rows: Ints, at: int, total: Exact) -> None:
    first = weight[rows[starts[at]]]
    for b in range(len(total)):
        total[b] = first[b]
    for entry in range(starts[at] + 1, starts[at + 1]):
        own = weight[rows[entry]]
        for b in range(len(total)):
            total[b] += own[b]


@kernel
def set_weights(weight: Counts, starts: Ints, rows: Ints) -> Counts:
    out = np.empty((len(starts) - 1, weight.shape[1]), np.float32)
    for at in range(len(out)):
        _add_up(weight, starts, rows, at, out[at])
    return out


@kernel
def pair_counts(
    weight: Counts, starts: Ints, rows: Ints, major: Ints, minor: Ints, groups: Ints, tree: Counts
) -> Floats:
    """Sweep patterns sorted by (major, minor) with a Fenwick tree over the minor level.

    Group g has the patterns from groups[g] to groups[g + 1], and minor levels of its own from 0.
    Returns the total weight; the sums of squared weights per group, major level, minor level and
    pattern (which count the pairs and their ties); and the weight of discordant pairs.
    """
    lanes = weight.shape[1]
    out = np.zeros((6, lanes))
    major_ties, both_ties, discordant = out[2], out[4], out[5]
    w, above = np.empty(lanes, tree.dtype), np.empty(lanes, tree.dtype)
    run = np.zeros(lanes, tree.dtype)  # the weight of the current major level so far
    for g in range(len(groups) - 1):
        n_minor = minor[groups[g] : groups[g + 1]].max() + 1
        tree[: n_minor + 1] = 0
        for p in range(groups[g], groups[g + 1]):
            if p % AHEAD == 0:
                _fetch(weight, rows[starts[p] : starts[p] + AHEAD], w)
            _add_up(weight, starts, rows, p, w)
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
                run[b] += w[b]
            if p + 1 == len(major) or major[p + 1] != major[p]:
                for b in range(lanes):
                    major_ties[b] += np.float64(run[b]) ** 2
                    run[b] = 0
            node = n_minor - minor[p]
            while node <= n_minor:
                branch = tree[node]
                for b in range(lanes):
                    branch[b] += w[b]
                node += node & -node
        _add_levels(tree[: n_minor + 1], out[0], out[1], out[3])
    return out


@kernel
def _add_levels(tree: Counts, total: Floats, squared_total: Floats, ties: Floats) -> None:
    """Turn a Fenwick tree's partial sums back into each level's weight, and add those up."""
    for node in range(len(tree) - 1, 0, -1):
        parent = node + (node & -node)
        if parent < len(tree):
            above, own = tree[parent], tree[node]
            for b in range(len(own)):
                above[b] -= own[b]
    in_tree = np.zeros(len(total))
    for node in range(1, len(tree)):
        for b in range(len(total)):
            mass = np.float64(tree[node, b])
            in_tree[b] += mass
            ties[b] += mass * mass
    for b in range(len(total)):
        total[b] += in_tree[b]
        squared_total[b] += in_tree[b] * in_tree[b]


@kernel
def midrank_sums(
    weight: Counts,
    level_starts: Ints,
    level_rows: Ints,
    source: Ints,
    starts: Ints,
    level: Ints,
    lists: Ints,
    owner: Ints,
    rank: Exact,
) -> Floats:
    """Rank each list of levels by its cumulative weights, and compare ranks within patterns.

    Pattern p weighs weight[source[p]], has the levels level[starts[p]:starts[p + 1]], and is in the
    list owner[p]. List j has the levels from lists[j] to lists[j + 1]. Returns the total weight of
    the ratings, the spreads of the even and of the odd lists, and the scatter; see `Midranks`.
    """
    lanes = weight.shape[1]
    totals, cubes = _midranks(weight, level_starts, level_rows, lists, rank)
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
def _midranks(
    weight: Counts, starts: Ints, rows: Ints, lists: Ints, rank: Exact
) -> tuple[Floats, Floats]:
    """Fill in each level's midrank. Returns each list's Σ weight and Σ weight³ over its levels."""
    totals = np.zeros((len(lists) - 1, weight.shape[1]))
    all_cubes, w = np.zeros(totals.shape), np.empty(weight.shape[1], rank.dtype)
    for j in range(len(lists) - 1):
        below, cubes = totals[j], all_cubes[j]
        for at in range(lists[j], lists[j + 1]):
            if at % AHEAD == 0:
                _fetch(weight, rows[starts[at] : starts[at] + AHEAD], w)
            _add_up(weight, starts, rows, at, w)
            own = rank[at]
            for b in range(len(own)):
                mass = np.float64(w[b])
                own[b] = below[b] + mass / 2
                below[b] += mass
                cubes[b] += mass * mass * mass
    return totals, all_cubes


@kernel
def _add_scatter(
    weight: Counts, source: Ints, starts: Ints, level: Ints, rank: Exact, owner: Ints, out: Floats
) -> None:
    """Add to out[owner[p]] each pattern's squared rank differences, over its m ratings less one.

    With d a midrank less the pattern's first, its pairs add up to m Σ d² − (Σ d)².
    """
    lanes = weight.shape[1]
    sums, squares = np.zeros(lanes), np.zeros(lanes)
    spare = np.zeros(1, rank.dtype)
    for p in range(len(source)):
        if p % AHEAD == 0:
            _fetch(weight, source[p : p + AHEAD], spare)
            _fetch(rank, level[starts[p] : starts[min(p + AHEAD, len(source))]], spare)
        size, w, scatter = starts[p + 1] - starts[p], weight[source[p]], out[owner[p]]
        first = rank[level[starts[p]]]
        if size == 2:  # which is d² alone
            second = rank[level[starts[p] + 1]]
            for b in range(lanes):
                d = np.float64(second[b] - first[b])
                scatter[b] += w[b] * d * d
            continue
        sums[:] = 0
        squares[:] = 0
        for entry in range(starts[p] + 1, starts[p + 1]):
            midrank = rank[level[entry]]
            for b in range(lanes):
                d = np.float64(midrank[b] - first[b])
                sums[b] += d
                squares[b] += d * d
        share = 1 / (size - 1)
        for b in range(lanes):
            scatter[b] += w[b] * (size * squares[b] - sums[b] ** 2) * share
