"""Intervals for rare labels and near-perfect agreement. This method is our own.

A resample can only repeat what was seen, so with no disagreement among the items every resample
is perfect. Such a table gets three pseudo-items, which weigh nothing in the estimate.

The weights come from the mid-p interval for a share. With x events among n items, that interval
is close to the quantiles of an even mixture of Beta(x + 1, n − x) and Beta(x, n − x + 1): half the
time one more event, and half the time one more non-event. Resampling supplies the x and the n − x,
and a Gamma(1) weight the one more. So half the resamples add the item that agrees on a rare value,
with a Gamma(1) weight. The others add a disagreement in each direction, with Gamma(½) each, so
that neither rater is favoured. The same items then serve every other formula.

Two constants were set by simulation; docs/coverage.md has the coverage that they give. `FEW` is
the count from which the pseudo-items no longer matter. And their weight grows with the fourth
root of the items in a cluster, since unseen items may come several to a cluster but seldom fill it.
"""

import numpy as np

from ratercheck.base.arrays import Floats
from ratercheck.base.scale import Scale
from ratercheck.base.tables import Pair, Panel, Table

PSEUDO_ITEMS = 3
FEW = 20  # counts from which resampling needs no help


def pseudo_weights(random: np.random.Generator, size: int, items_per_unit: float) -> Floats:
    disagree = random.random((size, 1)) < 0.5
    weights = random.gamma([0.5, 0.5, 1.0], size=(size, PSEUDO_ITEMS))
    weights *= np.where(disagree, [1, 1, 0], [0, 0, 1])
    # Unseen items may come several to a cluster. Sixteenths add up exactly in single precision.
    return np.round(weights * items_per_unit**0.25 * 16) / 16


def pseudo_ratings(table: Table, scale: Scale) -> Floats | None:
    """The pseudo-items' two alternating ratings, (3, 2), or None if counts are large enough."""
    few = min(FEW, len(table) / 3)
    if len(table) < 2 or len(scale.labels) == 1 or _plainly_enough(table):
        return None
    panel = table.panel()
    common = np.quantile(panel.value, 0.5, method="lower")  # a majority's value is the median
    unusual = panel.value != common
    lone = panel.raters_used == 1
    shared_unusual = np.count_nonzero(panel.row_sums(unusual * 1.0) >= (1 if lone else 2))
    if shared_unusual >= few and (lone or _disagreements(panel) >= few):
        return None
    values, counts = np.unique(panel.value[unusual], return_counts=True)
    if not len(values):
        on_scale = np.array(scale.points or [scale.low, scale.high])
        values = on_scale[np.isfinite(on_scale) & (on_scale != common)]
        values = values if len(values) else np.array([common + 1])
        counts = -np.abs(values - common)
    rare = values[counts.argmax()]
    other = rare
    if scale.ordered and not lone:
        # A rater slips by one step; continuous ratings have none, so take their spread.
        step = panel.value.std() if len(values) > FEW and not scale.labels else 0
        other = values[np.abs(np.abs(values - common) - step).argmin()]
    if lone:
        return np.array([[rare, rare], [rare, rare], [common, common]])
    return np.array([[common, other], [other, common], [rare, rare]])


def one_side_missed(table: Table) -> bool:
    """Whether one of two raters never gave a label that the other gave rarely.

    Their correlation is then 0/0 in the sample, yet the pseudo-items still bound it.
    """
    if not isinstance(table, Pair):
        return False
    counts = sorted(np.unique(side, return_counts=True)[1].tolist() for side in table.sides)
    return sorted(map(len, counts)) == [1, 2] and min(counts[0]) < min(FEW, len(table) / 5)


def _plainly_enough(table: Table) -> bool:
    """A quick look at some rows of two raters, which settles most ordinary tables."""
    if isinstance(table, Pair):
        x, y = table.sides
    elif table.complete and table.raters_used == 2:
        x, y = table.value.reshape(-1, 2).T
    else:
        return False
    if len(x) < 4 * FEW:
        return False
    step = max(len(x) // 256, 1)
    x, y = x[::step], y[::step]
    differences, agreed = np.sort(y - x), np.sort(np.concatenate([x, y]))
    noise = 1e-9 * (agreed[-1] - agreed[0])
    # No single difference covers all but FEW rows, and no single value sits in all but FEW.
    if (differences[len(x) - FEW :] - differences[:FEW] <= noise).any():
        return False
    crowded = agreed[(len(x) - FEW) // 2 :: (len(x) - FEW) // 2, None]
    return bool(((x != crowded) & (y != crowded)).sum(axis=1).min() >= FEW)


def _disagreements(panel: Panel) -> int:
    """Rows that depart from the raters' usual offsets."""
    first = (np.cumsum(panel.sizes) - panel.sizes)[panel.row]
    offsets = panel.value - panel.value[first]
    if panel.complete:
        by_rater = offsets.reshape(len(panel), -1)
        offsets = (by_rater - np.median(by_rater, axis=0)).ravel()
    departs = np.abs(offsets) > 1e-9 * np.ptp(panel.value)
    return int(np.count_nonzero(panel.row_sums(departs * 1.0)))


def with_pseudo_items(table: Table, ratings: Floats, first_unit: int) -> Table:
    """The table with the pseudo-items as three more rows, rated by those who rated its fullest."""
    item = np.append(table.item, first_unit + np.arange(PSEUDO_ITEMS))
    if isinstance(table, Pair):
        group = None if table.group is None else np.append(table.group, [0] * PSEUDO_ITEMS)
        reference, candidate = map(np.append, table.sides, ratings.T)
        return Pair(item, reference, candidate, group)
    raters = table.rater[table.row == table.sizes.argmax()]
    return Panel(
        item,
        np.append(table.row, (len(table) + np.arange(PSEUDO_ITEMS)).repeat(len(raters))),
        np.append(table.rater, np.tile(raters, PSEUDO_ITEMS)),
        np.append(table.value, ratings[:, np.arange(len(raters)) % 2]),
        table.n_raters,
    )
