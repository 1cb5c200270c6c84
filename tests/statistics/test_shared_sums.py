"""Models that lack a few items share the humans' sums, which must change no number."""

import numpy as np
import pytest

from ratercheck import STATISTICS
from ratercheck.base.scale import Scale
from ratercheck.base.tables import Pair
from ratercheck.resampling.design import Design
from ratercheck.resampling.engine import Cell, evaluate
from ratercheck.statistics import sums

N = 240


def plainly(name, x, y):
    if name == "mse":
        return np.mean((x - y) ** 2)
    (xx, xy), (_, yy) = np.cov(x, y, bias=True)
    if name == "pearson":
        return xy / np.sqrt(xx * yy)
    if name == "ccc":
        return 2 * xy / (xx + yy + (x.mean() - y.mean()) ** 2)
    return 2 * xy / (xx + yy)


def holed_pairs(outlier):
    """Eight models, each without some items. The first alone has the humans' item 7."""
    random = np.random.default_rng(0)
    x = random.normal(50, 3, N).round()
    x[7] += outlier
    for model, lacking in enumerate([0, 1, 2, 5, 9, 9, 40, 200]):
        keep = np.ones(N, bool)
        keep[random.choice(N, lacking, replace=False)] = False
        keep[7] = model == 0
        yield Pair(np.arange(N), x, x + random.normal(0, 2, N)).where(keep)


@pytest.mark.parametrize("outlier", [0, 1e12])
@pytest.mark.parametrize("clusters", [(), (np.arange(N) // 4,)])
def test_every_draw_is_that_of_the_repeated_rows(clusters, outlier):
    names, pairs = ["icc_c_1", "pearson", "ccc", "mse"], list(holed_pairs(outlier))
    design = Design(N, clusters, resamples=20)
    cells = [Cell([pair], Scale(), None) for pair in pairs]
    found = evaluate(design, [STATISTICS[name] for name in names], cells)
    counts = design.block(0, []).counts
    for pair, results in list(zip(pairs, found, strict=True))[1:]:
        copies = counts[:, design.units_of(pair.item)]
        for name, draws in zip(names, results, strict=True):
            expected = [plainly(name, *(s.repeat(own) for s in pair.sides)) for own in copies]
            assert draws.values == pytest.approx(expected, rel=1e-11)


def test_a_row_is_shared_only_if_few_units_change_and_by_little():
    rows, whole = sums._DistinctRows(), np.ones((1, 100))
    lacking_few, lacking_many, outlying = whole.copy(), whole.copy(), whole.copy()
    lacking_few[0, 1:4], lacking_many[0, 1:25], outlying[0, 1] = 0, 0, 1e9
    for block in (whole, lacking_few, lacking_many, outlying):
        rows.add(block, alike=1)
    assert rows.place == [0, 0, 1, 2]
    assert rows.changes(100).toarray()[1] == pytest.approx((lacking_few - whole)[0])
