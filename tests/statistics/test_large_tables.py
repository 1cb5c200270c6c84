"""Very large tables take other paths through the rank kernels. Here small ones are sent there."""

import numpy as np
import pytest
from scipy import stats

from ratercheck import agreement
from ratercheck.base.scale import Scale
from ratercheck.base.tables import Pair
from ratercheck.statistics import ranks
from ratercheck.statistics.weights import Options, Setting, Weights


@pytest.fixture
def table():
    """Mostly distinct values, with ties on either side and on both."""
    random = np.random.default_rng(0)
    values = (random.normal(size=(300, 1)) + random.normal(size=(300, 2))).round(2)
    return np.vstack([values, values[:20]])


def limits(table, name):
    result = agreement(table, name, resamples=200)
    return result.estimate, result.low, result.high


@pytest.mark.parametrize("name", ["kendall", "c_index", "pairwise_accuracy"])
def test_pairs_counted_in_bands_are_the_same_pairs(table, name, monkeypatch):
    at_once = limits(table, name)
    monkeypatch.setattr(ranks, "MANY_LEVELS", 10)
    monkeypatch.setattr(ranks, "BAND", 16)
    assert limits(table, name) == at_once
    assert limits(table, "kendall")[0] == pytest.approx(stats.kendalltau(*table.T).statistic)


def test_midranks_lose_nothing_in_single_precision(table, monkeypatch):
    single = limits(table, "spearman")
    monkeypatch.setattr(ranks, "FEW_RATINGS", 0)
    assert limits(table, "spearman") == single


@pytest.mark.parametrize(
    ("name", "peer"), [("spearman", stats.spearmanr), ("kendall", stats.kendalltau)]
)
def test_many_distinct_values_match_scipy(name, peer):
    random = np.random.default_rng(1)
    values = random.normal(size=(300_000, 1)) + random.normal(size=(300_000, 2))
    expected = peer(*values.T).statistic
    assert agreement(values, name, resamples=1).estimate == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("copies", [1, 255])
def test_sums_of_weights_do_not_overflow_two_bytes(table, copies):
    table = np.tile(table, (10, 1))
    pair = Pair(np.arange(len(table)), *table.T).ranked()
    weights = Weights(np.full((1, len(table)), copies, np.uint8))
    counts = ranks.pair_counts([pair], Setting(weights, Scale(), Options()))(weights)
    assert ranks.kendall(counts) == pytest.approx(stats.kendalltau(*table.T).statistic)
