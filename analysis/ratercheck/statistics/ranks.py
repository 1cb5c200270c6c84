"""Statistics of order: Kendall's tau-b, the C-index, Spearman, Kendall's W, ordinal alpha.

Tables arrive `ranked`: their values are whole numbers that keep order and ties.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ratercheck.base.arrays import Counts, Floats, Ints
from ratercheck.base.tables import Pair, Panel, Table
from ratercheck.statistics import rank_kernels as kernels
from ratercheck.statistics.moments import correlation
from ratercheck.statistics.rank_kernels import Members
from ratercheck.statistics.weights import Setting, Weights, ratio

MANY_LEVELS = 50_000  # a tree over more outgrows the cache
BAND = 1024  # levels that the first of two steps takes as one
FEW_RATINGS = 2**22  # single precision holds the midranks of fewer exactly, with room for resamples


def _distinct(keys: Ints) -> tuple[Ints, Ints]:
    """np.unique with its inverse, without the sort when the keys are few."""
    if keys.max(initial=0) > 4 * len(keys):
        return np.unique(keys, return_inverse=True)
    present = np.bincount(keys) > 0
    return np.flatnonzero(present), (np.cumsum(present) - 1)[keys]


def _whole(values: Floats) -> Ints:
    return (values - values.min(initial=0)).astype(np.intp)


@dataclass(frozen=True)
class _Patterns:
    """A pair's distinct (major, minor) levels, in order. Each group has levels of its own."""

    units: Members
    major: Ints
    minor: Ints
    group: Ints
    swapped: bool  # whether the candidate is the major side

    @classmethod
    def of(cls, pair: Pair) -> "_Patterns":
        major, minor = map(_whole, pair.sides)
        if pair.group is not None:
            major, minor = (_distinct(pair.group * (s.max() + 1) + s)[1] for s in (major, minor))
        swapped = bool(minor.max(initial=0) > major.max(initial=0))  # fewer levels, lower tree
        if swapped:
            major, minor = minor, major
        width = minor.max(initial=0) + 1
        both = major * width + minor
        if np.bincount(major).max(initial=0) == 1:  # with no ties, the major level is the order
            pattern, keys = _distinct(major)[1], np.empty_like(both)
            keys[pattern] = both
        else:
            keys, pattern = _distinct(both)
        group = np.zeros(len(keys), np.intp)
        if pair.group is not None:
            group[pattern] = pair.group
        units = Members.of(pair.item, pattern, len(keys))
        return cls(units, keys // width, keys % width, group, swapped)


class _Sweep:
    """Counts the pairs among some patterns."""

    def __init__(self, patterns: _Patterns) -> None:
        self.patterns, minor = patterns, patterns.minor
        starts = np.flatnonzero(np.diff(patterns.group, prepend=-1))
        self.groups = np.append(starts, len(minor))
        self.minor = minor - np.minimum.reduceat(minor, starts).repeat(np.diff(self.groups))
        self.nodes = int(self.minor.max(initial=0)) + 2

    def __call__(self, strip: Counts) -> Floats:
        own, n_rows = self.patterns, len(self.patterns.units.rows)
        # Where two bytes hold every sum of weights, twice as many are added at once.
        small = strip.dtype == np.uint8 and n_rows < 2**16 and n_rows * int(strip.max()) < 2**16
        tree = np.empty((self.nodes, strip.shape[1]), np.uint16 if small else np.float32)
        sums = kernels.pair_counts(strip, *own.units, own.major, self.minor, self.groups, tree)
        if own.swapped:  # put the reference's ties before the candidate's
            sums[[2, 3]] = sums[[3, 2]]
        return sums


def _in_steps(pair: Pair) -> list[Pair]:
    """The pair to sweep; in two steps if a tree over all its levels would outgrow the cache.

    A discordant pair of rows lies either across two bands of the candidate's levels, or within one.
    """
    if pair.group is not None or min(side.max(initial=0) for side in pair.sides) < MANY_LEVELS:
        return [pair]
    band = _whole(pair.candidate) // BAND
    return [replace(pair, candidate=band.astype(float)), replace(pair, group=band)]


@dataclass(frozen=True)
class PairCounts:
    """Weighted counts of pairs of rows, each (tables, resamples)."""

    lead: Floats  # concordant − discordant
    untied_reference: Floats
    untied_candidate: Floats
    tied_in_both: Floats
    everything: Floats


def pair_counts(pairs: Sequence[Pair], setting: Setting) -> Callable[[Weights], PairCounts]:
    """Concordant less discordant pairs, C − D, and the pairs that each side does not tie.

    With a total weight W there are W² ordered pairs of rows, each row with itself included (with
    groups, Σ W²_g, as rows of different groups are not compared). Of these, T_x = Σ t² are tied in
    x, over its levels' weights t; T_y in y; and T_xy in both. By inclusion and exclusion, C + D =
    (W² − T_x − T_y + T_xy) / 2. So only D needs counting, and C − D is that less 2 D. The pairs not
    tied in x are (W² − T_x) / 2.
    """
    resampled = setting.observed.n_units > 1  # an estimate alone has a small tree
    steps_of = (_in_steps(pair) if resampled else [pair] for pair in pairs)
    prepared = [[_Sweep(_Patterns.of(step)) for step in steps] for steps in steps_of]

    def count_steps(steps: list[_Sweep], weights: Weights) -> Floats:
        counts, *later = (weights.swept(step, step.nodes) for step in steps)
        for within in later:
            counts[3:5] = within[3:5]  # only this step tells the candidate's levels apart
            counts[5] += within[5]
        return counts

    def summarise(weights: Weights) -> PairCounts:
        counts = [count_steps(steps, weights) for steps in prepared]
        total, comparable, x_ties, y_ties, both_ties, discordant = np.stack(counts, axis=1)
        return PairCounts(
            lead=(comparable - x_ties - y_ties + both_ties) / 2 - 2 * discordant,
            untied_reference=(comparable - x_ties) / 2,
            untied_candidate=(comparable - y_ties) / 2,
            tied_in_both=(both_ties - total) / 2,
            everything=(comparable - total) / 2,
        )

    return summarise


def kendall(c: PairCounts) -> Floats:
    """Kendall's (1945) τ_b = (C − D) / √(U_x U_y), where U counts a side's untied pairs."""
    return ratio(c.lead, np.sqrt(np.maximum(c.untied_reference * c.untied_candidate, 0)), 0)


def c_index(c: PairCounts) -> Floats:
    """Harrell's C: pairs tied in the reference are skipped, and ties in the candidate earn half.

    The U_x pairs are concordant, discordant, or tied in y alone. So the index,
    (C + (U_x − C − D) / 2) / U_x, is (1 + (C − D) / U_x) / 2.
    """
    return (1 + ratio(c.lead, c.untied_reference)) / 2


def pairwise_accuracy(c: PairCounts) -> Floats:
    """The share of all N pairs that both sides order alike or both tie (Deutsch et al. 2023).

    With T_xy pairs tied in both, C + D = U_x + U_y − (N − T_xy). The accuracy is (C + T_xy) / N.
    """
    ordered = c.untied_reference + c.untied_candidate - (c.everything - c.tied_in_both)
    return ratio((ordered + c.lead) / 2 + c.tied_in_both, c.everything)


@dataclass(frozen=True)
class Midranks:
    """What `kernels.midrank_sums` returns, each (tables, resamples), and the raters' number.

    Let r be the midranks, centred on zero and divided by their list's total weight. The spreads add
    up to S = Σ r², which for a list of total weight W and levels of weight t is (W³ − Σ t³) /
    (12 W²). For an item with m ratings whose midranks add up to R, the squared differences of its
    pairs add up to m Σ r² − R². The scatter Q is the sum of that over items, each divided by m − 1.
    """

    n: Floats
    even_spread: Floats
    odd_spread: Floats
    scatter: Floats
    k: Floats


class _Lists:
    """A table's ratings sorted into the lists that are ranked apart.

    Where many rows of a pair have the same two ratings, they are first added up as one pattern.
    """

    def __init__(self, table: Table, *, by_rater: bool) -> None:
        self.patterns: _Patterns | None = None
        if isinstance(table, Pair):
            patterns = _Patterns.of(table if by_rater else Pair(table.item, *table.sides))
            if 2 * len(patterns.major) <= len(table):
                self.patterns = patterns
                self.source = chosen = np.arange(len(patterns.major))
            else:
                self.source = patterns.units.rows
                chosen = np.arange(len(patterns.major)).repeat(np.diff(patterns.units.starts))
            self.starts, self.k = np.arange(0, 2 * len(chosen) + 1, 2), 2
            value = np.column_stack([patterns.major[chosen], patterns.minor[chosen]]).ravel()
            rater = (2 * patterns.group[chosen, None] + np.arange(2)).ravel()
        else:
            self.source, self.k = table.item, table.raters_used
            self.starts = np.append(0, np.cumsum(table.sizes))
            value, rater = _whole(table.value), table.rater
        width = value.max(initial=0) + 1
        keys, self.level = _distinct(rater * width + value if by_rater else value)
        self.lists = np.append(np.flatnonzero(np.diff(keys // width, prepend=-1)), len(keys))
        # All the lists that a pattern is in have the same total weight, so its first one serves.
        self.owner = np.searchsorted(self.lists, self.level[self.starts[:-1]], "right") - 1
        self.at_level = Members.of(self.source.repeat(np.diff(self.starts)), self.level, len(keys))
        self.precision = np.float32 if len(table) * self.k < FEW_RATINGS else np.float64

    def __call__(self, strip: Counts) -> Floats:
        if self.patterns:
            strip = kernels.set_weights(strip, *self.patterns.units)
        rank = np.empty((self.lists[-1], strip.shape[1]), self.precision)
        patterns = self.source, self.starts, self.level
        return kernels.midrank_sums(strip, *self.at_level, *patterns, self.lists, self.owner, rank)


def _midranks(
    *, by_rater: bool
) -> Callable[[Sequence[Pair | Panel], Setting], Callable[[Weights], Midranks]]:
    def prepare(tables: Sequence[Pair | Panel], _: Setting) -> Callable[[Weights], Midranks]:
        prepared = [_Lists(table, by_rater=by_rater) for table in tables]
        k = np.array([[lists.k] for lists in prepared], float)

        def summarise(weights: Weights) -> Midranks:
            sums = [weights.swept(own, int(own.lists[-1])) for own in prepared]
            n, even, odd, scatter = np.stack(sums, axis=1)
            return Midranks(n, even, odd, scatter, k)

        return summarise

    return prepare


ranks_by_rater = _midranks(by_rater=True)
ranks_together = _midranks(by_rater=False)


def spearman(m: Midranks) -> Floats:
    """Pearson's r of the midranks.

    With two raters Q = Σ (r_x − r_y)² = S_x + S_y − 2 Σ r_x r_y, which gives the covariance.
    """
    covariance = (m.even_spread + m.odd_spread - m.scatter) / 2
    return correlation(covariance, m.even_spread, m.odd_spread)


def kendall_w(m: Midranks) -> Floats:
    """Kendall and Babington Smith's (1939) W, corrected for ties.

    W = Σ R² / (k S), which without ties is the usual 12 Σ R² / (k² (n³ − n)). Every item has k
    ratings, so (k − 1) Q = k S − Σ R², and W = 1 − (k − 1) Q / (k S).
    """
    return 1 - ratio((m.k - 1) * m.scatter, m.k * (m.even_spread + m.odd_spread))


def ordinal_alpha(m: Midranks) -> Floats:
    """Krippendorff's ordinal distance is the squared difference of midranks among all n ratings.

    So n D_o = 2 Q, and n (n − 1) D_e = 2 n S. Then α = 1 − D_o / D_e = 1 − (n − 1) Q / (n S).
    """
    return 1 - ratio((m.n - 1) * m.scatter, m.n * m.even_spread)
