"""Models that tie must tie exactly, however the sums behind them were rounded."""

import joblib
import numpy as np
import pandas as pd
import pytest

from ratercheck import study_from_frames

NOISE = {"Ash": 0.5, "Box": 1.0, "Elm": 2.0}


def with_twin(seed, shift=0.0):
    """Simulated: Yew repeats Ash, plus a shift, on 50 systems' outputs for 8 inputs."""
    random, item = np.random.default_rng(seed), np.arange(400)
    truth = random.normal(size=50)[item % 50] + random.normal(size=400)
    humans = pd.DataFrame({"id": item, "system": item % 50, "input": item // 50, "score": truth})
    scores = {name: truth + random.normal(size=400) * sd for name, sd in NOISE.items()}
    scores["Yew"] = scores["Ash"] + shift
    models = pd.concat(
        pd.DataFrame({"id": item, "model": name, "score": own}) for name, own in scores.items()
    )
    contrasts = [{"factor": "model", "a": "Ash", "b": other} for other in ("Yew", "Box")]
    keys = {"item": "id", "factors": "model", "cluster": "input", "contrasts": contrasts}
    settings = {"scale": "none", "dimensions": ["score"], "resamples": 200}
    return study_from_frames(humans, models, statistics=["pearson"], **keys, **settings)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("level", "shift"), [("system", 0.0), (None, 1.0)])
def test_a_twin_differs_by_nothing_and_stays_in_its_family_and_place(seed, level, shift):
    study = with_twin(seed, shift).at_level(level)
    study.estimates()
    twin, other = study.contrasts().query("dimension == '(mean)'").itertuples()
    assert (twin.estimate, twin.p) == (0, 1)
    assert other.p_adjusted == pytest.approx(2 * other.p)
    board = study.leaderboard()
    assert (board.model.tolist()[:2], board["rank"].tolist()[:2]) == (["Ash", "Yew"], [1, 1])


def test_systems_means_are_the_same_in_other_processes():
    names = ["mse", "bias", "spearman", "kendall", "ccc"]
    expected = with_twin(0).at_level("system").estimates(names)
    with joblib.parallel_config("loky", n_jobs=2):
        found = with_twin(0).at_level("system").estimates(names)
    pd.testing.assert_frame_equal(found, expected)
