"""How well a candidate's labels recover the reference's, taken as the truth."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ratercheck.base.arrays import Floats
from ratercheck.base.tables import Pair
from ratercheck.statistics.moments import absolute_error, correlation
from ratercheck.statistics.sums import summed
from ratercheck.statistics.weights import Features, Setting, Weights, ratio, stack


@dataclass(frozen=True)
class Classes:
    """Weighted counts, each (tables, classes, resamples). The last class is the invalid answer."""

    true: Floats
    predicted: Floats
    right: Floats
    label: int | None

    def of_label(self, per_class: Floats) -> Floats:
        """The chosen class's value, or the mean over the classes in the reference."""
        if self.label is not None:
            return per_class[:, self.label]
        present = self.true > 0
        return ratio(np.where(present, per_class, 0).sum(axis=1), present.sum(axis=1).astype(float))


def classes(pairs: Sequence[Pair], setting: Setting) -> Callable[[Weights], Classes]:
    scale, name = setting.scale, setting.options.label
    q = len(scale.points) + 1

    def features(pair: Pair, setting: Setting) -> Features:
        true, predicted = map(scale.codes, pair.sides)
        counted = (true, None), (predicted, None), (true, 1.0 * (true == predicted))
        return stack([setting.totals_by(code, q, pair.item, values) for code, values in counted])

    sums = summed(features, pairs, setting)
    label = None if name is None else scale.names.index(name)

    def summarise(weights: Weights) -> Classes:
        true, predicted, right = sums(weights).reshape(3, q, len(pairs), -1).swapaxes(1, 2)
        return Classes(true, predicted, right, label)

    return summarise


def is_right(pair: Pair, setting: Setting) -> Floats:
    """1 where the labels match. Its mean is the accuracy."""
    errors, scale = absolute_error(pair, setting), setting.scale
    return np.less(errors, np.diff([*scale.points, scale.invalid]).min() / 2, out=errors)


def recall(c: Classes) -> Floats:
    """TP / (TP + FN). Its mean over classes is the balanced accuracy."""
    return c.of_label(ratio(c.right, c.true))


def precision(c: Classes) -> Floats:
    """TP / (TP + FP)."""
    return c.of_label(ratio(c.right, c.predicted))


def f1(c: Classes) -> Floats:
    """2 TP / (2 TP + FP + FN)."""
    return c.of_label(ratio(2 * c.right, c.true + c.predicted))


def mcc(c: Classes) -> Floats:
    """Matthews' correlation, in Gorodkin's (2004) form for any number of classes.

    R_K = (c − Σ_k t_k p_k) / √((1 − Σ_k t²_k) (1 − Σ_k p²_k)), where c is the share of right
    answers, and t_k and p_k are the shares of items that are, and that are predicted to be, in
    class k.
    """
    share = ratio(1.0, c.true.sum(axis=1, keepdims=True))
    true, predicted = c.true * share, c.predicted * share
    return correlation(
        (c.right * share - true * predicted).sum(axis=1),
        1 - (true**2).sum(axis=1),
        1 - (predicted**2).sum(axis=1),
    )
