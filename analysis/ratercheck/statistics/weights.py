"""Item weights, and weighted sums of features: what every formula is built from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from scipy import sparse

from ratercheck.base.arrays import Counts, Floats, Ints
from ratercheck.base.scale import Scale
from ratercheck.statistics.kernels import few_sums, sparse_sums, transposed

NEGLIGIBLE = 1e-13  # on standardised data, a smaller denominator is rounding noise
TILE = 65_536  # weights widened to doubles at a time, to stay in cache
FEW_FEATURES = 6
SPARSE = 16  # a sparse product wins where fewer than one entry in this many is filled

Features: TypeAlias = Floats | sparse.csr_array  # (features, units)


@dataclass(frozen=True)
class Weights:
    """How often each unit counts in each of a block of resamples. All ones is the estimate.

    A unit is a set of items that are always drawn together.
    """

    counts: Counts  # (resamples, units)
    # For raters that are a sample too: a chi-square draw per resample, over its mean.
    rater_noise: Callable[[int], Floats | float] = lambda _: 1.0

    @property
    def n_units(self) -> int:
        return int(self.counts.shape[1])

    @cached_property
    def _strips(self) -> dict[int, list[Counts]]:
        return {}

    def swept(self, sweep: Callable[[Counts], Floats], rows: int) -> Floats:
        """Apply a kernel to strips (units, resamples) narrow enough for its rows to stay cached."""
        width = max(4 * TILE >> rows.bit_length(), 32)
        if width >= len(self.counts):
            return sweep(self._by_unit)
        if width not in self._strips:
            starts = range(0, len(self.counts), width)
            self._strips[width] = [_by_unit(self.counts[at : at + width]) for at in starts]
        return np.hstack([sweep(strip) for strip in self._strips[width]])

    @cached_property
    def squared(self) -> "Weights":
        return Weights(np.square(self.counts, dtype=np.float32))

    @cached_property
    def _by_unit(self) -> Counts:
        return _by_unit(self.counts)

    def sums(self, features: Features) -> Floats:
        """The weighted sum of each feature in each resample: (features, resamples)."""
        if not isinstance(features, np.ndarray):
            out = np.zeros((features.shape[0], len(self.counts)))
            self.add_sums(features.tocsr(), out)
            return out
        if len(features) <= FEW_FEATURES:
            return few_sums(np.ascontiguousarray(features), self.counts)
        width = max(TILE // len(self.counts), 256 if len(features) > 32 else 16)
        total = features[:, :width] @ self.counts[:, :width].astype(float).T
        for start in range(width, self.n_units, width):
            tile = slice(start, start + width)
            total += features[:, tile] @ self.counts[:, tile].astype(float).T
        return total

    def add_sums(self, features: sparse.csr_array, out: Floats) -> None:
        sparse_sums(features.indptr, features.indices, features.data, self._by_unit, out)


def _by_unit(counts: Counts) -> Counts:
    return transposed(counts, np.empty(counts.shape[::-1], counts.dtype))


@dataclass(frozen=True)
class Options:
    """A statistic's variant."""

    weights: str | tuple[tuple[float, ...], ...] | None = None
    level: str | None = None
    tolerance: float | None = None
    label: str | None = None

    def __str__(self) -> str:
        given = [value for value in vars(self).values() if value is not None]
        given = ["custom weights" if isinstance(value, tuple) else value for value in given]
        return ", ".join(value if isinstance(value, str) else f"{value:g}" for value in given)


@dataclass(frozen=True)
class Setting:
    """What a summary needs beside its tables, whose `item` fields number the units."""

    observed: Weights
    scale: Scale
    options: Options

    def totals(self, unit: Ints, values: Floats | None = None) -> Floats:
        """A feature (or, without one, a count of rows) added up per unit."""
        n_units = self.observed.n_units
        if n_units == 1:
            return np.array([len(unit) if values is None else values.sum()], float)
        return np.bincount(unit, values, n_units).astype(float, copy=False)

    def totals_by(self, kind: Ints, kinds: int, unit: Ints, values: Floats | None) -> Features:
        """One feature per kind (rater, label, group); sparse when most are absent from a unit."""
        n_units = self.observed.n_units
        if kinds * n_units <= SPARSE * len(unit):
            place = kind if n_units == 1 else kind * n_units + unit
            flat = np.bincount(place, values, kinds * n_units)
            return flat.astype(float, copy=False).reshape(kinds, n_units)
        data = np.ones(len(unit)) if values is None else values
        return sparse.csr_array((data, (kind, unit)), shape=(kinds, n_units))


def stack(blocks: Sequence[Features]) -> Features:
    """Features of many tables as one matrix, so that one product serves them all."""
    dense = [block for block in blocks if isinstance(block, np.ndarray)]
    if len(dense) == len(blocks):
        return np.vstack(dense)
    return sparse.vstack(
        [sparse.csr_array(np.atleast_2d(b) if isinstance(b, np.ndarray) else b) for b in blocks],
        format="csr",
    )


def ratio(top: Floats | float, bottom: Floats, floor: float = NEGLIGIBLE) -> Floats:
    """top / bottom, undefined where the denominator is not clearly positive."""
    if not np.min(bottom, initial=np.inf) > floor:
        bottom = np.where(np.greater(bottom, floor), bottom, np.nan)
    return np.divide(top, bottom)
