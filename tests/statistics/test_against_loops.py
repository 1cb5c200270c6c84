"""Summaries whose resamples no single call shows, beside plain loops, SciPy and statsmodels."""

from itertools import combinations

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from ratercheck import STATISTICS
from ratercheck.base.scale import Scale
from ratercheck.base.tables import Pair
from ratercheck.resampling.design import Design
from ratercheck.resampling.engine import Cell, evaluate
from ratercheck.statistics.of_values import Values
from ratercheck.statistics.strengths import fit_strengths


def orders(x, y, group):
    """Both sides' order, for every two rows of one group."""
    pairs = [(i, j) for i, j in combinations(range(len(x)), 2) if group[i] == group[j]]
    return np.sign([(x[i] - x[j], y[i] - y[j]) for i, j in pairs]).T


def within_groups(name, x, y, group):
    if name == "kendall":
        a, b = orders(x, y, group)
        return a @ b / np.sqrt((a @ a) * (b @ b))
    x, y = (side - np.array([side[group == own].mean() for own in group]) for side in (x, y))
    if name == "pearson":
        return stats.pearsonr(x, y).statistic
    return 2 * x @ y / (x @ x + y @ y)


@pytest.mark.parametrize("name", ["pearson", "icc_c_1", "kendall"])
def test_pooled_raters_are_compared_within_their_groups(name):
    random, n = np.random.default_rng(0), 40
    group = random.integers(4, size=n)
    x, y = (random.normal(group + random.normal(size=n), 0.7, (2, n))).round()
    design = Design(n, resamples=10)
    cell = Cell([Pair(np.arange(n), x, y, group)], Scale(), None)
    [[draws]] = evaluate(design, [STATISTICS[name]], [cell])
    counts = np.vstack([np.ones(n, int), design.block(0, []).counts])
    expected = [within_groups(name, *(own.repeat(w) for own in (x, y, group))) for w in counts]
    assert [draws.estimate, *draws.values] == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    ("name", "plainly"),
    [
        ("pearson", lambda x, y: stats.pearsonr(x, y).statistic),
        ("spearman", lambda x, y: stats.spearmanr(x, y).statistic),
        ("kendall", lambda x, y: stats.kendalltau(x, y).statistic),
        ("c_index", lambda x, y: (1 + stats.somersd(x, y).statistic) / 2),
        ("pairwise_accuracy", lambda x, y: np.equal(*orders(x, y, 0 * x)).mean()),
    ],
)
def test_systems_means_with_ties_and_gaps(name, plainly):
    x, y = np.random.default_rng(0).integers(4, size=(2, 9, 12)) / 3
    x[4, 0] = y[0, 1] = np.nan
    found = Values(x, y).score(STATISTICS[name])
    assert np.isnan(found[:2]).all()
    assert found[2:] == pytest.approx([plainly(x[:, at], y[:, at]) for at in range(2, 12)])


def test_unlike_tournaments_fitted_together_each_reach_their_own_maximum():
    random, n = np.random.default_rng(0), 6
    wins = np.exp(random.normal(1, 2, (8, n, n))) * (1 - np.eye(n))
    first, second = np.triu_indices(n, 1)
    plays = (np.eye(n)[first] - np.eye(n)[second])[:, 1:]
    for own, found in zip(wins, fit_strengths(wins, np.zeros(n)), strict=True):
        outcomes = np.column_stack([own[first, second], own[second, first]])
        theta = np.append(0, sm.GLM(outcomes, plays, sm.families.Binomial()).fit(tol=1e-12).params)
        assert found == pytest.approx(theta - theta.mean(), abs=1e-8)
