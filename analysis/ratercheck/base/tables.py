"""The two shapes of ratings that formulas take."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ratercheck.base.arrays import Floats, Ints, Mask

ROUNDING = 2e-14  # relative differences below this come from floating point, not from raters


@dataclass(frozen=True, eq=False)
class Panel:
    """Ratings by any number of raters, one entry per rating, so sparse designs stay small."""

    item: Ints  # (rows,)
    row: Ints  # (ratings,), rising
    rater: Ints  # (ratings,), rising within a row
    value: Floats  # (ratings,)
    n_raters: int

    @classmethod
    def from_matrix(cls, matrix: Floats, item: Ints) -> "Panel":
        """From (items, raters) with NaN for missing; rows with no rating are left out."""
        n, k = matrix.shape
        missing = np.isnan(matrix)
        if not missing.any():
            return cls(item, np.arange(n).repeat(k), np.tile(np.arange(k), n), matrix.ravel(), k)
        row, rater = np.nonzero(~missing)
        return cls(item, row, rater, matrix[~missing], k).where(np.ones(len(row), bool))

    @classmethod
    def from_ratings(cls, item: Ints, rater: Ints, value: Floats, n_raters: int) -> "Panel":
        order = np.lexsort((rater, item))
        items, row = np.unique(item[order], return_inverse=True)
        return cls(items, row, rater[order], value[order], n_raters)

    def __len__(self) -> int:
        return len(self.item)

    @cached_property
    def sizes(self) -> Ints:
        """How many ratings each row has."""
        return np.bincount(self.row, minlength=len(self))

    @cached_property
    def raters_used(self) -> int:
        return int(np.count_nonzero(np.bincount(self.rater)))

    @cached_property
    def varies(self) -> bool:
        return bool(centre_and_spread(self.value)[1])

    @property
    def complete(self) -> bool:
        return len(self.value) == len(self) * self.raters_used

    def panel(self) -> "Panel":
        return self

    def where(self, keep: Mask) -> "Panel":
        """The ratings marked, without the rows that this empties."""
        if keep.all() and self.sizes.all():
            return self
        rated = np.bincount(self.row[keep], minlength=len(self)) > 0
        row = (np.cumsum(rated) - 1)[self.row[keep]]
        return Panel(self.item[rated], row, self.rater[keep], self.value[keep], self.n_raters)

    def seen_by(self, rater: int) -> "Panel":
        """The rows that this rater rated, whole. Its cost does not grow with the other rows."""
        rows = self.row[self._of_rater[rater]]
        sizes = self.sizes[rows]
        row = np.arange(len(rows)).repeat(sizes)
        first = np.searchsorted(self.row, rows) - (np.cumsum(sizes) - sizes)
        own = first[row] + np.arange(len(row))
        return Panel(self.item[rows], row, self.rater[own], self.value[own], self.n_raters)

    @cached_property
    def _of_rater(self) -> list[Ints]:
        ends = np.cumsum(np.bincount(self.rater, minlength=self.n_raters))
        return np.split(np.argsort(self.rater, kind="stable"), ends[:-1])

    def with_at_least(self, ratings: int) -> "Panel":
        enough = self.sizes >= ratings
        return self if enough.all() else self.where(enough[self.row])

    def split(self, group: Ints, column: Ints, n_columns: int) -> dict[int, "Panel"]:
        """A panel for each group of ratings, in which `column` takes the raters' place."""
        order, item = np.argsort(group, kind="stable"), self.item[self.row]
        groups, starts = np.unique(group[order], return_index=True)
        return {
            int(number): Panel.from_ratings(item[own], column[own], self.value[own], n_columns)
            for number, own in zip(groups, np.split(order, starts[1:]), strict=False)
        }

    def row_sums(self, values: Floats) -> Floats:
        return np.bincount(self.row, values, len(self)).astype(float, copy=False)

    def pair_means(self, distance: Callable[[Ints, Ints], Floats]) -> Floats:
        """Each row's mean of `distance` over its pairs of ratings, given by position."""
        totals = np.zeros(len(self))
        first = np.flatnonzero(self.row[1:] == self.row[:-1])
        row_after = np.append(self.row, -1)
        lag = 1
        while len(first):
            rows = self.row[first]
            totals += np.bincount(rows, distance(first, first + lag), len(self))
            lag += 1
            first = first[row_after[first + lag] == rows]
        return totals / np.maximum(self.sizes * (self.sizes - 1) / 2, 1)

    @cached_property
    def means(self) -> Floats:
        return self.row_sums(self.value) / self.sizes

    def averaged(self, level: Ints) -> "Panel":
        """Each rater's mean over the items of each level, given for every item."""
        k = self.n_raters
        keys, (means,) = _means_by(level[self.item[self.row]] * k + self.rater, self.value)
        return Panel.from_ratings(keys // k, keys % k, means, k)

    def ranked(self) -> "Panel":
        return replace(self, value=levels(self.value).astype(float))


@dataclass(frozen=True)
class Pair:
    """A reference and a candidate on the same rows, with nothing missing.

    `group` marks rows pooled from different raters: statistics that ignore a rater's offset
    compare rows only within a group.
    """

    item: Ints
    reference: Floats
    candidate: Floats
    group: Ints | None = None

    def __len__(self) -> int:
        return len(self.item)

    def panel(self) -> Panel:
        return Panel.from_matrix(np.column_stack([self.reference, self.candidate]), self.item)

    def where(self, keep: Mask | Ints) -> "Pair":
        group = None if self.group is None else self.group[keep]
        return Pair(self.item[keep], self.reference[keep], self.candidate[keep], group)

    def averaged(self, level: Ints) -> "Pair":
        """Both sides' means over the rows of each level, given for every item."""
        n_levels = level.max() + 1
        key = level[self.item] + (0 if self.group is None else n_levels * self.group)
        keys, means = _means_by(key, *self.sides)
        group = None if self.group is None else keys // n_levels
        return Pair(keys % n_levels, means[0], means[1], group)

    def ranked(self) -> "Pair":
        reference, candidate = (levels(side).astype(float) for side in self.sides)
        return replace(self, reference=reference, candidate=candidate)

    @property
    def sides(self) -> tuple[Floats, Floats]:
        return self.reference, self.candidate


Table = Pair | Panel


def _means_by(key: Ints, *columns: Floats) -> tuple[Ints, list[Floats]]:
    keys, place, counts = np.unique(key, return_inverse=True, return_counts=True)
    return keys, [np.bincount(place, column) / counts for column in columns]


def levels(values: Floats) -> Ints:
    """Each value's position among the distinct values; those equal to rounding are tied."""
    if not len(values):
        return np.zeros(0, np.intp)
    low, high = values.min(), values.max()
    if high - low <= len(values) and abs(high) < 1e13 and values[0].is_integer():
        offset = (values - low).astype(np.intp)
        if (offset + low == values).all():  # whole numbers need no sort
            return (np.cumsum(np.bincount(offset) > 0) - 1)[offset]
    order = np.argsort(values)
    rising = values[order]
    # A mean that should be zero carries the rounding error of the typical rating.
    typical = max(abs(rising[len(rising) // 4]), abs(rising[3 * len(rising) // 4]))
    gaps = np.diff(rising) > ROUNDING * np.maximum(np.abs(rising[1:]), typical)
    level = np.zeros(len(values), np.intp)
    level[order[1:]] = np.cumsum(gaps)
    return level


def centre_and_spread(values: Floats) -> tuple[float, float]:
    """What to subtract and divide by so that sums of squares keep their digits.

    The spread is 0 for values that are all equal to within rounding.
    """
    if not len(values):
        return 0.0, 0.0
    low, high = float(values.min()), float(values.max())
    if high - low <= ROUNDING * max(abs(low), abs(high)):
        return low, 0.0
    return float(values.sum()) / len(values), high - low


def standardised(values: Floats) -> tuple[Floats, float]:
    centre, spread = centre_and_spread(values)
    return (values - centre) * (1 / spread if spread else 0.0), spread
