"""The engine against plain loops, and the intervals against their definitions."""

import math
import threading

import joblib
import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from ratercheck import STATISTICS, agreement
from ratercheck.base.scale import Scale
from ratercheck.base.tables import Pair
from ratercheck.resampling import multiplicity
from ratercheck.resampling.design import Design, tally
from ratercheck.resampling.draws import Draws
from ratercheck.resampling.engine import Cell, evaluate
from ratercheck.resampling.runs import mean_over_runs

N = 300
CLUSTERS = {
    "items": (),
    "unequal clusters": (np.sqrt(np.arange(N)).astype(int),),
    "crossed": (np.arange(N) // 10, np.arange(N) % 10),
}
PAIRED = [name for name, s in STATISTICS.items() if s.pair and s.name not in ("auc", "alpha")]


def five_point(n=N, seed=0):
    random = np.random.default_rng(seed)
    return (random.normal(3, 1, (n, 1)) + random.normal(0, 1.1, (n, 2))).round().clip(1, 5)


@pytest.mark.parametrize("unit", CLUSTERS)
@pytest.mark.parametrize("name", PAIRED)
def test_weights_equal_repeating_the_rows(name, unit):
    ratings, design = five_point(), Design(N, CLUSTERS[unit], resamples=8)
    cell = Cell([Pair(np.arange(N), *ratings.T.copy())], Scale.of_range(1, 5), source=None)
    [[draws]] = evaluate(design, [STATISTICS[name]], [cell])
    counts = design.block(0, []).counts[:, design.units_of(np.arange(N))].astype(int)
    options = {"tolerance": 0} if name == "within_tolerance" else {"categories": [1, 2, 3, 4, 5]}
    looped = [
        agreement(ratings.repeat(own, 0), name, resamples=0, **options).estimate for own in counts
    ]
    assert draws.values == pytest.approx(looped)


def test_clusters_are_drawn_uniformly_with_replacement():
    design = Design(20, resamples=20_000)
    counts = np.vstack([design.block(number, []).counts for number in range(design.n_blocks)])
    assert len(counts) == 20_000
    assert (counts.sum(axis=1) == 20).all()
    assert stats.chisquare(counts.sum(axis=0).astype(float)).pvalue > 0.001
    assert (counts == 0).mean() == pytest.approx(0.95**20, abs=0.003)


def test_clusters_drawn_by_stretches_are_still_multinomial(monkeypatch):
    monkeypatch.setattr("ratercheck.resampling.design.STRETCH", 7)
    design = Design(20, resamples=20_000)
    counts = np.vstack([design.block(number, []).counts for number in range(design.n_blocks)])
    assert (counts.sum(axis=1) == 20).all()
    expected = stats.multinomial(20, np.full(20, 1 / 20))
    assert counts.mean(axis=0) == pytest.approx(expected.mean(), abs=0.03)
    assert np.cov(counts.T) == pytest.approx(expected.cov(), abs=0.04)
    in_first_stretch = counts[:, :7].sum(axis=1)
    assert in_first_stretch.var() == pytest.approx(stats.binom(20, 7 / 20).var(), rel=0.05)


def test_the_draws_are_numpys_stream():
    bits, counts = np.random.SFC64(5), np.zeros((3, 10), np.float32)
    tally(bits.state["state"]["state"], counts, np.array([0, 10]), np.full((3, 1), 10))
    drawn = (bits.random_raw(15).view(np.uint32).astype(np.int64) * 10 >> 32).reshape(3, 10)
    np.testing.assert_array_equal(counts, [np.bincount(row, minlength=10) for row in drawn])


def test_crossed_clusters_and_their_intersections_take_turns():
    design = Design(N, CLUSTERS["crossed"], resamples=2100)
    blocks = [design.block(number, []).counts for number in range(design.n_blocks)]
    counts = np.vstack(blocks)[:, design.units_of(np.arange(N))].reshape(-1, 30, 10)
    assert (counts.sum(axis=(1, 2)) == N).all()
    assert not np.ptp(counts[0::3], axis=2).any()
    assert not np.ptp(counts[1::3], axis=1).any()
    assert (np.linalg.matrix_rank(counts[2::3]) > 1).all()


@pytest.mark.parametrize("effects", [0.0, 0.3, 1.0])
def test_crossed_clusters_get_the_two_way_variance(effects):
    random = np.random.default_rng(1)
    first, second = np.arange(1200) // 30, np.arange(1200) % 30
    errors = random.normal(size=1200)
    errors += effects * (random.normal(size=40)[first] + random.normal(size=30)[second])
    table = errors.reshape(40, 30)
    one, two, both = (
        part.var(ddof=1) / len(part) for part in (table.mean(1), table.mean(0), errors)
    )
    found = agreement(np.column_stack([0 * errors, errors]), "bias", clusters=[first, second])
    expected = 2 * stats.t.ppf(0.975, 40) * math.sqrt(max(one + two - both, one, two))
    assert found.high - found.low == pytest.approx(expected, rel=0.06)


@pytest.mark.parametrize(("apart", "widening"), [(0.9, 1), (30, 12.706 * 30 / 1.96)])
def test_only_the_excess_variance_between_runs_is_added(apart, widening):
    """Two runs lie `apart` standard errors from each other; far apart, that is t on 1 df."""
    noise = np.random.default_rng(0).normal(size=(2, 20_000))
    centres = [0, apart * math.sqrt(2)]
    runs = {at: Draws(centres[at], centres[at] + noise[at], 5000, 5000) for at in range(2)}
    found = mean_over_runs(runs, 0).interval()
    assert (found.high - found.low) / 2 == pytest.approx(widening * 1.96 / math.sqrt(2), rel=0.05)


def test_a_mean_errors_upper_limit_is_set_on_the_log_scale():
    random = np.random.default_rng(0)
    errors = random.normal(size=40)
    ratings = random.normal(0, 5, (40, 1)) + np.column_stack([0 * errors, errors])
    found = agreement(ratings, "mse")
    plain = stats.bootstrap(
        (errors**2,), np.mean, method="percentile", random_state=0
    ).confidence_interval
    assert found.high == pytest.approx(found.estimate**2 / found.low)
    assert found.high > 1.04 * plain.high


def test_no_limit_lies_outside_the_scale():
    ratings = np.full((12, 2), 1.0)
    ratings[:, 1] += 0.01 * np.arange(12)
    ratings[0, 1] = 5
    assert agreement(ratings, "mse").high == 16
    assert agreement(ratings, "mae").high <= 4


def test_two_raters_mean_square_is_drawn_on_one_degree_of_freedom():
    """With the items' variances known, ICC(A,1)'s limits follow from χ² quantiles alone."""
    random = np.random.default_rng(0)
    ratings = random.normal(size=(20_000, 1)) + random.normal([0, 0.3], 0.4, (20_000, 2))
    rater = ratings.mean(axis=0).var(ddof=1)
    expected = 1 / (1 + 0.4**2 + rater / stats.chi2.ppf([0.1, 0.9], 1))
    found = agreement(ratings, "icc_a_1", confidence=0.8)
    assert [found.low, found.high] == pytest.approx(expected, abs=0.02)
    alone = agreement(ratings, "icc_a_1", confidence=0.8, raters="fixed")
    assert (found.fixed_low, found.fixed_high) == pytest.approx((alone.low, alone.high))
    assert "for these alone" in repr(found)


@pytest.mark.parametrize("g", [5, 12, 200])
def test_the_interval_is_the_expanded_percentile(g):
    values = np.random.default_rng(0).gamma(3, size=5000)
    tail = stats.norm.cdf(-math.sqrt(g / (g - 1)) * stats.t.ppf(0.975, g - 1))
    found = Draws(3.0, values, 500, g).interval()
    assert [found.low, found.high] == pytest.approx(
        np.quantile(values, [tail, 1 - tail], method="weibull")
    )


@pytest.mark.parametrize("g", [5, 8, 40])
def test_the_p_value_agrees_with_the_interval(g):
    noise = np.random.default_rng(g).normal(size=4000)
    for shift in np.linspace(-7, 7, 281):
        draws = Draws(shift, noise + shift, 100, g)
        found = draws.interval()
        assert (draws.p_value() < 0.05) == (found.low > 0 or found.high < 0)


def test_a_p_value_goes_beyond_the_draws_resolution():
    noise = np.random.default_rng(0).normal(size=1000)
    assert Draws(12.0, noise + 12, 100, 100).p_value() < 1e-15


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("holm", "holm"), ("false_discovery_rate", "fdr_bh")],
)
def test_adjusted_p_values_match_statsmodels(ours, theirs):
    p = (np.random.default_rng(0).random(40) ** 4).round(3)
    assert getattr(multiplicity, ours)(p) == pytest.approx(multipletests(p, method=theirs)[1])


def test_copies_of_an_item_add_no_precision_when_clustered():
    ratings = five_point(100)
    alone = agreement(ratings, "pearson")
    copied = agreement(ratings.repeat(9, 0), "pearson", clusters=np.arange(100).repeat(9))
    assert [copied.low, copied.high] == pytest.approx([alone.low, alone.high], abs=0.015)


def test_under_five_clusters_there_is_no_interval():
    result = agreement(five_point(), clusters=np.arange(N) % 4)
    assert not math.isnan(result.estimate)
    assert math.isnan(result.low)
    assert "fewer than 5 clusters" in result.note


def test_undefined_resamples_are_counted_and_noted():
    ratings = five_point()
    ratings[50:, 1] = 3  # the candidate varies in just one cluster of six
    result = agreement(ratings, "pearson", clusters=np.arange(N) // 50)
    assert result.n_undefined / 10_000 == pytest.approx((5 / 6) ** 6, abs=0.02)
    assert "of resamples were undefined" in result.note


def test_a_perfect_share_gets_about_the_mid_p_binomial_limit():
    result = agreement([["a", "a"], ["b", "b"]] * 25, "percent_agreement", resamples=100_000)
    assert result.low == pytest.approx(0.05 ** (1 / 50), abs=0.008)  # p⁵⁰ / 2 = 0.025
    assert result.high == 1


def test_absolute_agreement_carries_the_sampling_of_raters():
    ratings = (
        np.random.default_rng(0).normal(size=(500, 1)) + five_point(500)[:, [0, 1, 1]] + [0, 0.5, 1]
    )
    sampled, fixed = (agreement(ratings, "icc_a_1", raters=who) for who in ("random", "fixed"))
    assert sampled.estimate == fixed.estimate
    assert sampled.high - sampled.low > 3 * (fixed.high - fixed.low)


def test_long_work_uses_every_core(monkeypatch):
    threads, block = set(), Design.block
    monkeypatch.setattr(
        Design, "block", lambda *given: threads.add(threading.get_ident()) or block(*given)
    )
    agreement(five_point(20_000), "kendall")
    assert len(threads) >= min(joblib.cpu_count(), 2)


def test_the_seed_alone_decides_the_draws():
    first, again, other = (agreement(five_point(), seed=seed).low for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(("backend", "workers"), [("threading", 2), ("threading", 5), ("loky", 2)])
def test_workers_change_no_number(backend, workers):
    ratings = five_point(5000)
    with joblib.parallel_config("threading", n_jobs=1):
        alone = [agreement(ratings, name) for name in ("icc_a_1", "kendall")]
    with joblib.parallel_config(backend, n_jobs=workers):
        assert [agreement(ratings, name) for name in ("icc_a_1", "kendall")] == alone


@pytest.mark.parametrize("name", ["pearson", "kendall"])
def test_a_rare_label_that_one_rater_never_gave_still_has_an_interval(name):
    ratings = np.zeros((80, 2))
    ratings[:3, 0] = 1
    found = agreement(ratings, name, categories=[0, 1])
    assert np.isnan(found.estimate)
    assert -1 < found.low < 0 < found.high <= 1


def test_rounding_error_about_zero_is_not_an_interval():
    """As kappa's is against a constant answer."""
    noise = np.random.default_rng(1).normal(0, 1e-16, 1000)
    assert np.isnan(Draws(0.0, noise, 200, 200, possible=(-1, 1)).interval().low)
    assert Draws(0.0, noise * 1e10, 200, 200, possible=(-1e12, 1e12)).interval().low < 0
    assert Draws(0.0, noise, 200, 200).interval().low < 0  # with no bounds, these may be its units
