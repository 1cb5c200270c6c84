"""The weighted sums of many tables' features in one product, with shared work done once."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from ratercheck.base.arrays import Floats, Ints
from ratercheck.base.tables import Table
from ratercheck.statistics.weights import SPARSE, Features, Setting, Weights, stack

FEW_UNITS = 1 / 4  # of a row's: changing more costs as much as summing the row afresh
SLIGHT = 1 / 4  # of a row's sum of squares: taking away more would lose digits


def summed(
    features: Callable[..., Features],
    tables: Sequence[Table],
    setting: Setting,
    *more: Iterable[Any],
    alike: int = 0,
) -> Callable[[Weights], Floats]:
    """The weighted sums of each table's features: (features, tables, resamples).

    `features` takes a table, the setting, and the table's own entry in each of `more`. The first
    `alike` of them describe the humans, and so differ between models only where one lacks an item.
    Such a feature's sum is an earlier table's, with those items added or taken away. That rounds
    differently, and may leave 1e-16 for a 0, so these features must be counts or standardised.
    """
    n_units, own = setting.observed.n_units, zip(tables, *more, strict=True)
    filled = sum(min(len(table), n_units) for table in tables)
    if len(tables) > 4 and SPARSE * filled < len(tables) * n_units:
        blocks = (_on_its_own_units(features, table, setting, *rest) for table, *rest in own)
    else:
        blocks = (features(table, setting, *rest) for table, *rest in own)
    if len(tables) == 1:
        [only] = blocks
        return lambda weights: weights.sums(only)[:, None]
    rows = _DistinctRows()
    for block in blocks:
        rows.add(block, alike)
    # From here on the rows run through the tables, and then through the features.
    order = np.arange(len(rows.place)).reshape(len(tables), -1).T.ravel()
    distinct, place = stack(rows.distinct), np.array(rows.place)[order]
    changes = rows.changes(n_units)[order] if rows.changed else None

    def sums(weights: Weights) -> Floats:
        found = weights.sums(distinct)[place]
        if changes is not None:
            weights.add_sums(changes, found)
        return found.reshape(-1, len(tables), found.shape[1])

    return sums


def _on_its_own_units(
    features: Callable[..., Features], table: Table, setting: Setting, *rest: Any
) -> Features:
    """A small table's features, at a cost that does not grow with the units that it lacks."""
    units, place = np.unique(table.item, return_inverse=True)
    narrow = replace(setting, observed=Weights(setting.observed.counts[:, units]))
    block = sparse.csr_array(features(replace(table, item=place), narrow, *rest))
    shape = block.shape[0], setting.observed.n_units
    return sparse.csr_array((block.data, units[block.indices], block.indptr), shape)


class _DistinctRows:
    """Rows of features. Each is the distinct row at its `place`, with a few units `changed`."""

    def __init__(self) -> None:
        self.distinct: list[Features] = []
        self.place: list[int] = []
        self.changed: dict[int, tuple[Ints, Floats]] = {}  # by row: the units, and by how much
        self._n_distinct = 0
        self._by_content: dict[bytes, tuple[int, Floats]] = {}
        self._by_sample: dict[bytes, tuple[int, Floats]] = {}

    def add(self, block: Features, alike: int) -> None:
        if not isinstance(block, np.ndarray):
            self.distinct.append(block)
            self.place += range(self._n_distinct, self._n_distinct + block.shape[0])
            self._n_distinct += block.shape[0]
            return
        for row in block[:alike]:
            self.place.append(self._place_of_similar(row))
        for row in block[alike:]:
            self.place.append(self._kept(row)[0])

    def _kept(self, row: Floats) -> tuple[int, Floats]:
        """The place of the distinct row with this content, and that row."""
        if (content := row.tobytes()) not in self._by_content:
            self.distinct.append(kept := np.frombuffer(content))
            self._by_content[content] = self._n_distinct, kept
            self._n_distinct += 1
        return self._by_content[content]

    def _place_of_similar(self, row: Floats) -> int:
        """Rows that agree on a few units are likely to agree on nearly all."""
        sample = row[:: len(row) // 4 + 1].tobytes()
        if sample in self._by_sample:
            place, similar = self._by_sample[sample]
            [units] = (row != similar).nonzero()
            if not len(units):
                return place
            change = row[units] - similar[units]
            if len(units) <= FEW_UNITS * len(row) and change @ change <= SLIGHT * (row @ row):
                self.changed[len(self.place)] = units, change
                return place
        place, kept = self._kept(row)
        self._by_sample.setdefault(sample, (place, kept))
        return place

    def changes(self, n_units: int) -> sparse.csr_array:
        units, amounts = zip(*self.changed.values(), strict=True)
        rows = np.repeat(list(self.changed), [len(own) for own in units])
        entries = np.concatenate(amounts), (rows, np.concatenate(units))
        return sparse.csr_array(entries, shape=(len(self.place), n_units))
