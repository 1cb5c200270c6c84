"""Shortcuts for many raters give what the plain computation does."""

import numpy as np
import pandas as pd
import pytest

from ratercheck import study_from_frames
from ratercheck.base.tables import Panel
from ratercheck.statistics import sums, weights


def crowd(raters=60, each=35):
    """Simulated: every item has two neighbouring raters."""
    random, n = np.random.default_rng(0), raters * each // 2
    truth, item = random.normal(3, 1, n), np.arange(n).repeat(2)
    rater = (item + np.tile([0, 1], n)) % raters

    def scores(items):
        return (truth[items] + random.normal(0, 0.6, len(items))).round().clip(1, 5)

    humans = pd.DataFrame({"id": item, "rater": rater, "score": scores(item)})
    models = pd.DataFrame({"id": range(n), "model": "Ash", "score": scores(np.arange(n))})
    keys = {"item": "id", "rater": "rater", "factors": "model", "resamples": 64}
    return study_from_frames(
        humans, models, scale={"min": 1, "max": 5}, dimensions=["score"], **keys
    )


@pytest.mark.parametrize("statistic", ["icc_c_1", "mse", "cohen_kappa", "f1", "sem"])
def test_sparse_features_change_no_number(statistic, monkeypatch):
    made, plain = [], sums._on_its_own_units
    monkeypatch.setattr(sums, "_on_its_own_units", lambda *a: made.append(1) or plain(*a))
    sparse, n_sparse = crowd().raters(statistic), len(made)
    for module in (sums, weights):
        monkeypatch.setattr(module, "SPARSE", 10**9)
    pd.testing.assert_frame_equal(sparse, crowd().raters(statistic))
    assert len(made) == n_sparse >= 60


def test_a_raters_rows_are_those_of_the_matrix():
    random = np.random.default_rng(0)
    matrix = np.where(random.random((30, 5)) < 0.5, np.nan, random.normal(size=(30, 5)))
    panel = Panel.from_matrix(matrix, np.arange(30))
    for rater in range(5):
        rated = ~np.isnan(matrix[:, rater])
        found, wanted = (
            panel.seen_by(rater),
            Panel.from_matrix(matrix[rated], np.flatnonzero(rated)),
        )
        for field in ("item", "row", "rater", "value"):
            assert getattr(found, field).tolist() == getattr(wanted, field).tolist()
