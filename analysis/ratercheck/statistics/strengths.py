"""Win rates and Bradley–Terry (1952) strengths of systems, from weighted counts of their wins.

The model is P(i beats j) = 1 / (1 + exp(θ_j − θ_i)). A tie is half a win for each. The strengths
θ maximise the likelihood, and are centred on zero.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components

from ratercheck.base.arrays import Floats, Mask
from ratercheck.base.compiling import summing_kernel
from ratercheck.base.tables import Pair
from ratercheck.statistics.weights import Setting, Weights, ratio

MAX_STEPS, TOLERANCE = 70, 1e-5  # Newton's error after a step that small is about its square
ROUGH_STEPS = 8  # with the shared inverse; see `fit_strengths`
MAX_NUMBERS = 500_000  # in the matrices of the resamples that are fitted together


@dataclass(frozen=True)
class Standing:
    """Each (systems, tables, resamples)."""

    win_rate: Floats
    strength: Floats


def comparable(wins: Floats) -> Mask:
    """The largest set of systems that each beat every other through some chain of wins.

    Only within such a set are the strengths finite (Ford 1957). `wins` is (winner, loser).
    """
    group = connected_components(wins > 0, connection="strong")[1]
    games = np.bincount(group, ((wins + wins.T) * (group[:, None] == group)).sum(axis=1))
    largest = group == np.lexsort((games, np.bincount(group)))[-1]
    return np.asarray(largest & (largest.sum() > 1))


def fit_strengths(wins: Floats, start: Floats) -> Floats:
    """Newton's method on many matrices of wins at once: (resamples, systems, systems).

    With n_ij games and p_ij from the model, the gradient is Σ_j (w_ij − n_ij p_ij), and the
    information is the Laplacian of n_ij p_ij (1 − p_ij). Adding 1 to it holds the mean at zero.
    The first steps all take the mean information at `start`, which needs just one inverse.
    """
    games, won = wins + wins.swapaxes(1, 2), wins.sum(axis=2)
    theta = np.tile(start, (len(wins), 1))
    usual = _expectations(games.mean(axis=0)[None], np.exp(theta[:1]))[1][0]
    inverse = np.linalg.inv(usual)
    for number in range(MAX_STEPS):
        expected, information = _expectations(games, np.exp(theta))
        if number < ROUGH_STEPS:
            step = (won - expected) @ inverse
        else:
            step = np.linalg.solve(information, (won - expected)[..., None])[..., 0]
        size = np.abs(step).max(axis=1, keepdims=True)
        theta += step / np.maximum(size, 1)  # a longer step could overshoot
        if number >= ROUGH_STEPS and size.max() < TOLERANCE:
            break
    return np.asarray(theta)


@summing_kernel
def _expectations(games: Floats, worth: Floats) -> tuple[Floats, Floats]:
    """Each system's expected wins, and the information plus 1. `worth` is exp(θ)."""
    expected, information = np.empty(worth.shape), np.empty(games.shape)
    for b in range(len(games)):
        for i in range(games.shape[1]):
            wins = spreads = 0.0
            for j in range(games.shape[2]):
                share = 1 / (worth[b, i] + worth[b, j])
                won = games[b, i, j] * (worth[b, i] * share)
                spread = won * (worth[b, j] * share)
                information[b, i, j] = 1 - spread
                wins += won
                spreads += spread
            expected[b, i] = wins
            information[b, i, i] += spreads
    return expected, information


def _finite(wins: Floats, observed: Floats) -> Floats:
    """Where a resample leaves a system undefeated, each system gains half a loss and half a win.

    Its strength is then extreme but finite, so that it stays in the interval's tail.
    """
    played = (observed + observed.T) > 0
    linked = _first_reaches_all(wins) & _first_reaches_all(wins.swapaxes(1, 2))
    wins[~linked] += played * 0.5 / played.sum(axis=1).mean()
    return wins


def _first_reaches_all(wins: Floats) -> Mask:
    """In each resample, whether a chain of wins leads from the first system to every other."""
    reached = np.zeros((len(wins), 1, wins.shape[1]), bool)
    reached[..., 0] = True
    while ((further := reached | (reached @ wins > 0)) != reached).any():
        reached = further
    return np.asarray(reached.all(axis=(1, 2)))


@dataclass(frozen=True)
class Standings:
    """A row's reference is first · n_systems + second, and its candidate the first's win."""

    n_systems: int

    def __call__(self, pairs: Sequence[Pair], setting: Setting) -> Callable[[Weights], Standing]:
        fits = [self._prepare(pair, setting) for pair in pairs]
        return lambda weights: Standing(*np.stack([fit(weights) for fit in fits], axis=2))

    def _prepare(self, pair: Pair, setting: Setting) -> Callable[[Weights], Floats]:
        n = self.n_systems
        first, second = np.divmod(pair.reference.astype(np.intp), n)
        cell, share = np.append(first * n + second, second * n + first), pair.candidate
        won = np.append(share, 1 - share)
        some = won > 0
        features = setting.totals_by(cell[some], n * n, np.tile(pair.item, 2)[some], won[some])
        observed = setting.observed.sums(features).reshape(n, n)
        inside = np.flatnonzero(comparable(observed))
        among = observed[np.ix_(inside, inside)]
        start = fit_strengths(among[None], np.zeros(len(inside)))[0] if len(inside) else np.empty(0)

        def standing(weights: Weights) -> Floats:
            wins = weights.sums(features).reshape(n, n, -1)
            rate = ratio(wins.sum(axis=1), wins.sum(axis=1) + wins.sum(axis=0))
            strength, size = np.full_like(rate, np.nan), max(MAX_NUMBERS // n**2, 1)
            for at in range(0, wins.shape[2] if len(inside) else 0, size):
                own = np.moveaxis(wins[..., at : at + size], 2, 0)[:, inside[:, None], inside]
                own = _finite(np.ascontiguousarray(own), among)
                strength[inside, at : at + size] = fit_strengths(own, start).T
            return np.array([rate, strength])

        return standing
