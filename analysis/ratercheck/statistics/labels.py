"""Agreement on categories: percent agreement, the kappas and AC1, after Gwet (2014)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ratercheck.base.arrays import Floats, Ints
from ratercheck.base.tables import Panel, Table
from ratercheck.statistics.classification import Classes
from ratercheck.statistics.sums import summed
from ratercheck.statistics.weights import Features, Setting, Weights, ratio, stack


def agreement_weights(setting: Setting) -> Floats:
    """w_kl, the agreement that categories k and l earn: (categories, categories).

    Without weights it is 1 if k = l, and else 0. With them it is 1 − (|x_k − x_l| / range)^p, for
    the categories' points x and p = 1 (linear) or 2 (quadratic). Or else they are given.
    """
    if isinstance(setting.options.weights, tuple):
        return np.array(setting.options.weights)
    points = np.array(setting.scale.points)
    power = {"linear": 1, "quadratic": 2}.get(setting.options.weights or "")
    if power is None or len(points) < 2:
        return np.eye(len(points))
    return 1 - (np.abs(points[:, None] - points) / np.ptp(points)) ** power


def row_agreement(table: Table, setting: Setting) -> Floats:
    """Each row's mean w_kl over its pairs of ratings. p_a is their mean over rows with a pair."""
    panel = table.panel()
    return _row_agreement(panel, setting.scale.codes(panel.value), agreement_weights(setting))


def _row_agreement(panel: Panel, code: Ints, earned: Floats) -> Floats:
    flat, start = earned.ravel(), code * len(earned)
    return panel.pair_means(lambda a, b: flat[start[a] + code[b]])


@dataclass(frozen=True)
class Labels:
    observed: Floats  # (tables, resamples)
    counts: Floats  # (tables, lists, categories, resamples); one list, or one per rater
    credit: Floats

    @property
    def shares(self) -> Floats:
        return self.counts / np.maximum(self.counts.sum(axis=2, keepdims=True), 1e-9)

    def chance_between(self, shares: Floats) -> Floats:
        """The credit two independent labels from `shares` (…, categories, resamples) expect."""
        weighted = np.count_nonzero(self.credit) > len(self.credit)
        return np.einsum("...kb,...kb->...b", shares, self.credit @ shares if weighted else shares)

    def corrected(self, chance: Floats) -> Floats:
        """(p_a − p_e) / (1 − p_e). The coefficients differ only in the chance agreement p_e."""
        return ratio(self.observed - chance, 1 - chance)


def _labels(*, by_rater: bool) -> Callable[[Sequence[Table], Setting], Callable[[Weights], Labels]]:
    def prepare(tables: Sequence[Table], setting: Setting) -> Callable[[Weights], Labels]:
        earned = agreement_weights(setting)
        q = len(earned)
        lists = max(getattr(table, "n_raters", 2) for table in tables) if by_rater else 1

        def agreements(table: Table, setting: Setting) -> Features:
            panel = table.panel()
            agreed = _row_agreement(panel, setting.scale.codes(panel.value), earned)
            paired = (panel.sizes > 1).astype(float)
            return stack([setting.totals(panel.item, column) for column in (paired, agreed)])

        def margins(table: Table, setting: Setting) -> Features:
            panel = table.panel()
            code, unit = setting.scale.codes(panel.value), panel.item[panel.row]
            if by_rater:
                return setting.totals_by(panel.rater * q + code, lists * q, unit, None)
            # Each item has one vote, however many rated it.
            return setting.totals_by(code, q, unit, (1 / panel.sizes)[panel.row])

        of_agreements, of_margins = (summed(own, tables, setting) for own in (agreements, margins))

        def summarise(weights: Weights) -> Labels:
            n, agreed = of_agreements(weights)
            counts = np.moveaxis(of_margins(weights).reshape(lists, q, len(tables), -1), 2, 0)
            return Labels(ratio(agreed, n), counts, earned)

        return summarise

    return prepare


labels_by_rater = _labels(by_rater=True)
labels_together = _labels(by_rater=False)


def cohen_kappa(labels: Labels) -> Floats:
    """Cohen (1960, 1968); with more than two raters, Conger's (1980) generalisation.

    With p_gk the share of rater g's labels in category k, p_e is the mean over the r (r − 1)
    ordered pairs of raters g ≠ h of Σ_kl w_kl p_gk p_hl. That is the sum over all pairs, less those
    with g = h.
    """
    shares = labels.shares
    raters = shares.sum(axis=(1, 2))
    everyone = labels.chance_between(shares.sum(axis=1))
    with_self = labels.chance_between(shares).sum(axis=1)
    return labels.corrected(ratio(everyone - with_self, raters * (raters - 1)))


def fleiss_kappa(labels: Labels) -> Floats:
    """Fleiss (1971): p_e = Σ_kl w_kl π_k π_l, where π_k is the items' mean share of category k."""
    return labels.corrected(labels.chance_between(labels.shares[:, 0]))


def ac1(labels: Labels) -> Floats:
    """Gwet's (2008) AC1, or AC2 with weights.

    p_e = T_w / (q (q − 1)) · Σ_k π_k (1 − π_k), for q categories and T_w = Σ_kl w_kl.
    """
    q, shares = len(labels.credit), labels.shares[:, 0]
    scaling = labels.credit.sum() / (q * (q - 1)) if q > 1 else np.nan
    return labels.corrected(scaling * (shares * (1 - shares)).sum(axis=1))


def brennan_prediger(labels: Labels) -> Floats:
    """Brennan and Prediger (1981): p_e = T_w / q². On two categories it is PABAK, 2 p_a − 1."""
    return labels.corrected(np.full_like(labels.observed, labels.credit.mean()))


def pairs_by_label(tables: Sequence[Table], setting: Setting) -> Callable[[Weights], Classes]:
    """Ordered pairs of an item's ratings, as classes whose recall is the specific agreement.

    That is Σ_i r_ik (r_ik − 1) / Σ_i r_ik (r_i − 1), where r_ik of item i's r_i ratings are in
    category k: the chance that another rater chooses k, given that one did (Uebersax 1982).
    """
    q, name = len(setting.scale.points), setting.options.label

    def features(table: Table, setting: Setting) -> Features:
        panel = table.panel()
        code, unit = setting.scale.codes(panel.value), panel.item[panel.row]
        _, cell, alike = np.unique(panel.row * q + code, return_inverse=True, return_counts=True)
        counts = panel.sizes[panel.row], alike[cell]
        return stack([setting.totals_by(code, q, unit, own.astype(float) - 1) for own in counts])

    sums = summed(features, tables, setting)
    label = None if name is None else setting.scale.names.index(name)

    def summarise(weights: Weights) -> Classes:
        pairs, agreed = sums(weights).reshape(2, q, len(tables), -1).swapaxes(1, 2)
        return Classes(pairs, pairs, agreed, label)

    return summarise
